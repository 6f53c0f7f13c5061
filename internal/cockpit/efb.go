package cockpit

import (
	"context"
	"encoding/json"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"time"

	"flightdeck/internal/graph"
	"flightdeck/internal/store"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

// syntaxError matches the ids of the errors that half-typed code gives: a missing
// or stray token, an unclosed literal or comment.
var syntaxError = regexp.MustCompile(`^CS(10[0-3]\d|151[349]|152[05]|8124|8803)$`)

// EFBView is the solution map on the MFD.
type EFBView struct {
	// Solution is nil until the first map.
	Solution *graph.Solution
	Profile  manager.Profile
	// Revision counts the map's changes. It is 1 from when the solution has loaded.
	Revision int
	// Changed is when the structure last changed.
	Changed time.Time
	// Stale marks a map that Roslyn has not confirmed: one from the last run, or from before a failure.
	Stale   bool
	Problem string
}

// storedStructure is the answer to the solution's query, as it is cached.
type storedStructure struct {
	Map     graph.Map `json:"map"`
	Changed time.Time `json:"changed"`
}

// EFB keeps the solution map. It hears of background compilations and of
// requests, and of nothing that the cursor or the modes do.
type EFB struct {
	Topic[EFBView]
	// Layout is set by the window that draws the map, and kept between runs.
	Layout Topic[EFBLayout]

	c    *Cockpit
	wake wakeup

	mu    sync.Mutex
	due   time.Time // of the next query
	drawn storedStructure
	// latest may differ from drawn in weights and lines, which are no reason to redraw.
	latest graph.Map
}

func newEFB(c *Cockpit) *EFB {
	return &EFB{c: c, wake: newWakeup()}
}

func (e *EFB) start() {
	e.reprofile(e.c.Modes.Get())
	if e.c.Options.GUI {
		e.restore()
		e.keepLayout()
	}
	e.c.Modes.Subscribe(e.reprofile)
	e.c.Analysis.Status.Subscribe(e.analysisChanged)
	e.c.Analysis.Compiled.Subscribe(func(int) { e.schedule() })
	e.c.Go(e.follow)
}

// Map gives one level of the solution map, under a profile or else the EFB's.
// With refresh, or before the first map, it asks Roslyn and brings the EFB up to date.
func (e *EFB) Map(ctx context.Context, level, profileID string, refresh bool) (graph.Map, error) {
	profile, err := e.c.Modes.profile(profileID, e.Get().Profile)
	if err != nil {
		return graph.Map{}, err
	}
	if _, err := profile.SolutionMap(graph.NewSolution(graph.Map{}), level); err != nil {
		return graph.Map{}, err // a wrong level need not wait for the solution to load
	}
	if view := e.Get(); refresh || view.Solution == nil || view.Stale {
		if err := e.query(ctx, profile, refresh); err != nil && (e.Get().Solution == nil || !profile.AllowStale) {
			return graph.Map{}, err
		}
	}
	e.mu.Lock()
	all, view := e.drawn.Map, e.Get()
	e.mu.Unlock()
	if profileID != "" {
		view.Solution = profile.Solution(all)
	}
	m, err := profile.SolutionMap(view.Solution, level)
	m.Stale = view.Stale
	return m, err
}

// Refresh brings the EFB up to date, weights included.
func (e *EFB) Refresh(ctx context.Context) error { return e.query(ctx, e.Get().Profile, true) }

// Open shows the declaration of a type, or a project's file, in the editor.
func (e *EFB) Open(id string) error {
	e.mu.Lock()
	node, found := e.latest.Find(id)
	e.mu.Unlock()
	if !found || node.File == "" {
		return Fail("not_found", "%s has no source to open; refresh the EFB", id)
	}
	return e.c.Documents.Open(node.File, node.Line, node.Column)
}

func (e *EFB) reprofile(status ModeStatus) {
	if reflect.DeepEqual(e.Get().Profile, status.MFD) {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	view := e.Get()
	same := view.Profile.ShowsAs(status.MFD)
	if view.Profile = status.MFD; view.Solution != nil && !same {
		view.Solution, view.Revision = view.Profile.Solution(e.drawn.Map), view.Revision+1
	}
	e.Set(view)
}

func (e *EFB) analysisChanged(status roslyn.Status) {
	loaded := status.State == roslyn.Ready || status.State == roslyn.Degraded
	e.mu.Lock()
	if view := e.Get(); loaded && view.Revision == 0 {
		view.Revision = 1
		e.Set(view)
	} else if status.Restarting || status.State == roslyn.Failed {
		view.Stale, view.Problem = view.Solution != nil, status.Problem
		e.Set(view)
	}
	e.mu.Unlock()
	if loaded {
		e.schedule()
	}
}

// schedule asks for a query after the debounce, or at once if there is no confirmed map to show meanwhile.
func (e *EFB) schedule() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.due = time.Now()
	if view := e.Get(); view.Solution != nil && !view.Stale {
		e.due = e.due.Add(view.Profile.Debounce)
	}
	e.wake.signal()
}

func (e *EFB) follow(ctx context.Context) error {
	for due := never; e.wake.wait(ctx, due); {
		e.mu.Lock()
		due = e.due
		ripe := !due.IsZero() && !due.After(time.Now())
		if ripe {
			due, e.due = never, never
		}
		e.mu.Unlock()
		if ripe {
			_ = e.query(ctx, e.Get().Profile, false) // the view says what went wrong
		}
	}
	return nil
}

func (e *EFB) query(ctx context.Context, profile manager.Profile, requested bool) error {
	ask := e.c.Analysis.Structure
	// A server's first answer binds the whole solution, which no profile's time-out should cut short.
	if view := e.Get(); view.Solution != nil && !view.Stale {
		ask = func(ctx context.Context) (graph.Map, error) {
			return profile.Structure(ctx, e.c.mapSource(roslyn.Position{}))
		}
	}
	all, err := ask(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	view := e.Get()
	if err != nil {
		if view.Solution != nil && !view.Profile.AllowStale {
			view.Solution, view.Revision = nil, view.Revision+1
		}
		view.Stale, view.Problem = view.Solution != nil, err.Error()
		e.Set(view)
		return err
	}
	all.Profile, all.Scope = "", e.c.Solution.Get().Name
	e.accept(all, view, requested)
	return nil
}

func (e *EFB) accept(all graph.Map, view EFBView, requested bool) {
	reshaped := all.Shape != e.drawn.Map.Shape
	if reshaped && !requested && view.Solution != nil && !view.Stale && e.halfTyped(all) {
		return
	}
	e.latest = all
	changed := reshaped || requested && !reflect.DeepEqual(all, e.drawn.Map)
	if !changed && view.Solution != nil && !view.Stale {
		return
	}
	if changed && view.Solution != nil || view.Revision == 0 {
		view.Revision++
	}
	if e.drawn.Map = all; reshaped {
		e.drawn.Changed = time.Now()
	}
	view.Solution, view.Changed, view.Stale, view.Problem = view.Profile.Solution(all), e.drawn.Changed, false, ""
	e.Set(view)
	if data, err := json.Marshal(e.drawn); err == nil && e.c.Options.GUI {
		_ = store.Write(e.cacheFile(), data) // without it, the next start only shows the map later
	}
}

// halfTyped reports whether a map lacks something that is drawn while an unsaved
// file does not parse. One open brace can swallow every type after it.
func (e *EFB) halfTyped(all graph.Map) bool {
	broken := slices.ContainsFunc(e.c.Problems.Get(), func(d Diagnostic) bool {
		if !syntaxError.MatchString(d.ID) {
			return false
		}
		document, _ := e.c.Documents.Lookup(d.File)
		return document.Dirty
	})
	return broken && !all.Contains(e.drawn.Map)
}

func (e *EFB) cacheFile() string {
	return filepath.Join(store.WorkspaceCacheDir(e.c.Root), "structure.json")
}

// restore shows the last run's map, so that it is there with the first frame.
func (e *EFB) restore() {
	var stored storedStructure
	if data, err := store.Read(e.cacheFile()); err != nil || json.Unmarshal(data, &stored) != nil {
		return
	}
	e.drawn, e.latest = stored, stored.Map
	profile := e.Get().Profile
	e.Set(EFBView{Solution: profile.Solution(stored.Map), Profile: profile, Revision: 1, Changed: stored.Changed, Stale: true})
}
