package efb

import (
	"encoding/json"
	"path/filepath"
	"time"

	"flightdeck/internal/graph"
	"flightdeck/internal/store"
)

// storedStructure is the answer to the solution's query, as it is cached.
type storedStructure struct {
	Map     graph.Map `json:"map"`
	Changed time.Time `json:"changed"`
}

func (e *EFB) cacheFile() string {
	return filepath.Join(store.WorkspaceCacheDir(e.host.Root), "structure.json")
}

// restore shows the last run's map, so that it is there with the first frame.
func (e *EFB) restore() {
	var stored storedStructure
	if data, err := store.Read(e.cacheFile()); err != nil || json.Unmarshal(data, &stored) != nil {
		return
	}
	e.drawn, e.latest = stored, stored.Map
	profile := e.Get().Profile
	e.view.Set(View{Solution: profile.Solution(stored.Map), Profile: profile, Revision: 1, Changed: stored.Changed, Stale: true})
}

// cache stores the drawn map for restore. If that fails, the next start only shows the map later.
func (e *EFB) cache() {
	if !e.host.GUI {
		return
	}
	if data, err := json.Marshal(e.drawn); err == nil {
		_ = store.Write(e.cacheFile(), data)
	}
}
