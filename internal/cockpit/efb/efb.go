// Package efb keeps the solution map, which the MFD window shows on its EFB page.
package efb

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/modes"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/graph"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

// syntaxError matches the ids of the errors that half-typed code gives: a missing
// or stray token, an unclosed literal or comment.
var syntaxError = regexp.MustCompile(`^CS(10[0-3]\d|151[349]|152[05]|8124|8803)$`)

// View is the solution map on the MFD.
type View struct {
	// Solution is nil until the first map.
	Solution *graph.Solution
	Profile  manager.Profile
	// Revision counts the map's changes. It becomes 1 when the solution has loaded.
	Revision int
	// Changed is when the structure last changed.
	Changed time.Time
	// Stale marks a map that Roslyn has not confirmed: one from the last run, or from before a failure.
	Stale   bool
	Problem string
}

// EFB keeps the solution map. It changes after a background compilation or on
// request, and never because of what the cursor or the modes do.
type EFB struct {
	*host.Topic[View]
	// Layout is what the window last gave to Arrange. It is kept between runs.
	Layout *host.Topic[Layout]
	// Change is what was last given to ShowChange.
	Change *host.Topic[Change]
	// Chart is what the page draws. It is kept only while a person is at the windows.
	Chart *host.Topic[Chart]

	host      *host.Host
	documents *documents.Documents
	solution  *solution.Solution
	analysis  *language.Analysis
	modes     *modes.Modes

	view   host.Publisher[View]
	layout host.Publisher[Layout]
	change host.Publisher[Change]
	chart  host.Publisher[Chart]
	wake   host.Wakeup

	mu    sync.Mutex
	due   time.Time // when the next query is due
	drawn storedStructure
	// latest is the last answer. It may differ from drawn in weights and line numbers, which are no reason to redraw.
	latest graph.Map
	// diskChanges counts the changes by other programs that a caller of Map has been answered for.
	diskChanges int
}

// New starts with the last run's map if a person is at the windows, and else with none.
func New(
	h *host.Host, documents *documents.Documents, solution *solution.Solution, analysis *language.Analysis, modes *modes.Modes,
) *EFB {
	e := &EFB{host: h, documents: documents, solution: solution, analysis: analysis, modes: modes, wake: host.NewWakeup()}
	e.Topic, e.Layout, e.Change, e.Chart = &e.view.Topic, &e.layout.Topic, &e.change.Topic, &e.chart.Topic
	e.declareCommands()
	e.useProfile(modes.Get())
	if h.GUI {
		e.restore()
		e.keepLayout()
		e.keepChart()
	}
	// These subscribers run inline, so that the map's profile and revision are right as soon as a pin or a load has ended.
	modes.SubscribeInline(e.useProfile)
	analysis.Status.SubscribeInline(e.analysisChanged)
	host.OnChange(h, analysis.Compiled, func(int) { e.schedule() })
	h.Go(e.follow)
	return e
}

// Map gives one level of the solution map, under the named profile or else the EFB's own. If refresh is set, or there is
// no map yet, it asks Roslyn and brings the EFB up to date.
func (e *EFB) Map(ctx context.Context, level, profileID string, refresh bool) (graph.Map, error) {
	profile, err := e.modes.Profile(profileID, e.Get().Profile)
	if err != nil {
		return graph.Map{}, err
	}
	if _, err := profile.SolutionMap(graph.NewSolution(graph.Map{}), level); err != nil {
		return graph.Map{}, err // a wrong level need not wait for the solution to load
	}
	outdated := e.diskHasChanged(ctx)
	if view := e.Get(); refresh || outdated || view.Solution == nil || view.Stale {
		if err := e.query(ctx, profile, refresh); err != nil && (e.Get().Solution == nil || !profile.AllowStale) {
			return graph.Map{}, err
		}
	}
	e.mu.Lock()
	all, view := e.drawn.Map, e.Get()
	ahead := e.diskChanges > 0 && e.latest.Shape == all.Shape // with the weights and lines of now
	if ahead {
		all = e.latest
	}
	e.mu.Unlock()
	if profileID != "" || ahead {
		view.Solution = profile.Solution(all)
	}
	m, err := profile.SolutionMap(view.Solution, level)
	m.Stale = view.Stale
	return m, err
}

// diskHasChanged reports whether another program has changed the solution since it was last asked.
func (e *EFB) diskHasChanged(ctx context.Context) bool {
	changes, _ := e.analysis.CatchUp(ctx) // the query reports a failure
	changes += e.documents.Reloads.Get()
	e.mu.Lock()
	defer e.mu.Unlock()
	before := e.diskChanges
	e.diskChanges = changes
	return changes != before
}

// Refresh brings the EFB up to date, weights included.
func (e *EFB) Refresh(ctx context.Context) error { return e.query(ctx, e.Get().Profile, true) }

// Open shows the declaration of a type, or a project's file, in the editor.
func (e *EFB) Open(id string) error {
	e.mu.Lock()
	node, found := e.latest.Find(id)
	e.mu.Unlock()
	if chart := e.Chart.Get(); !found && chart.Whole != nil && !chart.Compiled {
		node = chart.Whole.Node(id)
	}
	if node.File == "" {
		return host.Fail("not_found", "%s has no source to open; refresh the EFB", id)
	}
	return e.documents.Open(node.File, node.Line, node.Column)
}

func (e *EFB) useProfile(status modes.Status) {
	if reflect.DeepEqual(e.Get().Profile, status.MFD) {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	view := e.Get()
	same := view.Profile.ShowsAs(status.MFD)
	view.Profile = status.MFD
	if view.Solution != nil && !same {
		view.Solution, view.Revision = view.Profile.Solution(e.drawn.Map), view.Revision+1
	}
	e.view.Set(view)
}

func (e *EFB) analysisChanged(status roslyn.Status) {
	loaded := status.State == roslyn.Ready || status.State == roslyn.Degraded
	e.mu.Lock()
	if view := e.Get(); loaded && view.Revision == 0 {
		view.Revision = 1
		e.view.Set(view)
	} else if status.Restarting || status.State == roslyn.Failed {
		view.Stale, view.Problem = view.Solution != nil, status.Problem
		e.view.Set(view)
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
	e.wake.Signal()
}

func (e *EFB) follow(ctx context.Context) error {
	for due := host.Never; e.wake.Wait(ctx, due); {
		e.mu.Lock()
		due = e.due
		isDue := !due.IsZero() && !due.After(time.Now())
		if isDue {
			due, e.due = host.Never, host.Never
		}
		e.mu.Unlock()
		if isDue {
			_ = e.query(ctx, e.Get().Profile, false) // the view says what went wrong
		}
	}
	return nil
}

func (e *EFB) query(ctx context.Context, profile manager.Profile, requested bool) error {
	ask := e.analysis.Structure
	// A server's first answer binds the whole solution, which no profile's time-out should cut short.
	if view := e.Get(); view.Solution != nil && !view.Stale {
		ask = func(ctx context.Context) (graph.Map, error) {
			return profile.Structure(ctx, e.analysis.MapSource(roslyn.Position{}))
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
		e.view.Set(view)
		return err
	}
	all.Profile, all.Scope = "", e.solution.Get().Name
	e.accept(all, view, requested)
	return nil
}

func (e *EFB) accept(all graph.Map, view View, requested bool) {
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
	e.drawn.Map = all
	if reshaped {
		e.drawn.Changed = time.Now()
	}
	view.Solution, view.Changed, view.Stale, view.Problem = view.Profile.Solution(all), e.drawn.Changed, false, ""
	e.view.Set(view)
	e.cache()
}

// halfTyped reports whether a new map lacks something that is drawn now, while an unsaved file has a syntax error. One
// unclosed brace can hide every type after it.
func (e *EFB) halfTyped(all graph.Map) bool {
	broken := slices.ContainsFunc(e.host.Problems.Get(), func(d host.Diagnostic) bool {
		if !syntaxError.MatchString(d.ID) {
			return false
		}
		document, _ := e.documents.Lookup(d.File)
		return document.Dirty
	})
	return broken && !all.Contains(e.drawn.Map)
}
