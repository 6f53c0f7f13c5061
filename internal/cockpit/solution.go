package cockpit

import (
	"os"
	"path/filepath"

	"flightdeck/internal/store"
)

// Locate gives the folder of the workspace that path names.
func Locate(path string) (string, error) {
	path = store.Resolve(path)
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return path, err
	}
	return filepath.Dir(path), nil
}

// Solution is the open solution and its projects.
type Solution struct{ c *Cockpit }

func newSolution(c *Cockpit) *Solution { return &Solution{c: c} }

func (*Solution) start() {}
