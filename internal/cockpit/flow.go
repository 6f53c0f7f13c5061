package cockpit

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/graph"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

// settleLimit is how long a request for the PFD's map waits for one that is on its way.
const settleLimit = 2 * time.Second

// FlowView is the map on the PFD.
type FlowView struct {
	graph.Map
	// Revision counts the map's changes. Its callers, which arrive later, complete a revision.
	Revision int
	// Problem says why the map is stale or missing.
	Problem string
}

// Flow keeps the flow map of the member at the cursor. Outside any member, the last one stays.
type Flow struct {
	Topic[FlowView]
	c    *Cockpit
	wake wakeup
	// following is set while a map is on its way that no debounce holds back.
	following Topic[bool]

	mu sync.Mutex
	flowWants
	cancel func(by flowEvent) // gives up the query under way, if the event outdates it
}

func newFlow(c *Cockpit) *Flow {
	return &Flow{c: c, wake: newWakeup(), cancel: func(flowEvent) {}}
}

func (f *Flow) start() {
	f.profile = f.c.Modes.Get().Profile
	f.Set(FlowView{Map: graph.Map{Profile: f.profile.ID}})
	f.c.Modes.Subscribe(f.reprofile)
	f.c.Documents.Changed.Subscribe(f.edited)
	f.c.Documents.Cursor.Subscribe(f.moved)
	f.c.Analysis.Compiled.Subscribe(func(int) { f.hear(flowRecompiled, func() {}) })
	f.c.Analysis.Status.Subscribe(f.analysisChanged)
	f.c.Trust.Subscribe(func(bool) { f.hear(flowAsked, func() {}) })
	f.c.Go(f.follow)
}

// Shown gives the map on the PFD, once it has caught up with the last navigation or edit.
func (f *Flow) Shown(ctx context.Context) FlowView {
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	_, _ = f.following.Wait(ctx, func(following bool) bool { return !following }) // the last map is the answer either way
	return f.Get()
}

// At maps the member at a line, under a profile or else the PFD's. It leaves the
// PFD alone. The empty file stands for the cursor's place, and column 0 for the
// line's first word.
func (f *Flow) At(ctx context.Context, file string, line, column int, profileID string) (graph.Map, error) {
	profile, err := f.c.Modes.profile(profileID, f.c.Modes.Get().Profile)
	if err != nil {
		return graph.Map{}, err
	}
	at, err := f.locate(file, line, column)
	if err == nil {
		err = f.awaitFile(ctx, at)
	}
	if err != nil {
		return graph.Map{}, err
	}
	m, err := profile.MapAt(ctx, f.c.mapSource(at), true)
	if last := f.Get().Map; errors.Is(err, context.DeadlineExceeded) && profile.AllowStale && last.Covers(f.c.Rel(at.File), at.Line) {
		last.Stale = true
		return last, nil
	}
	return m, err
}

func (f *Flow) locate(file string, line, column int) (roslyn.Position, error) {
	cursor := f.c.Documents.Cursor.Get()
	if file == "" {
		file = cursor.File
	}
	if file == "" {
		return roslyn.Position{}, Fail("invalid_argument", "no file is open: name a file and a line")
	}
	document, err := f.c.Documents.Read(file)
	if err != nil {
		return roslyn.Position{}, err
	}
	if line == 0 && document.File == cursor.File {
		return positionOf(cursor), nil
	}
	if lines := document.Text.Lines(); line < 1 || line > lines {
		return roslyn.Position{}, Fail("invalid_range", "%s has no line %d: it has %d, counted from 1", f.c.Rel(document.File), line, lines)
	}
	if text := document.Text.Line(line); column < 1 {
		column = len(text) - len(strings.TrimLeft(text, " \t")) + 1
	}
	return roslyn.Position{File: document.File, Line: line, Column: column}, nil
}

// Toggle opens the callee of a call in place, or closes it again. On a fold it shows the whole member.
func (f *Flow) Toggle(id string) {
	m := f.Get().Map
	node, _ := m.Find(id)
	within := func(o string) bool { return o == id || strings.HasPrefix(o, id+"/") }
	f.hear(flowAsked, func() {
		switch {
		case node.Construct == graph.ConstructFold:
			f.unfolded = true
		case slices.ContainsFunc(m.Nodes, func(n graph.Node) bool { return n.Parent == id }):
			f.opened, f.closed = without(f.opened, within), append(slices.Clip(f.closed), id)
		default:
			f.opened, f.closed = append(slices.Clip(f.opened), id), without(f.closed, within)
		}
	})
}

// Reset closes the callees that were opened, and folds a long member again.
func (f *Flow) Reset() { f.hear(flowAsked, func() { f.byHand = byHand{} }) }

// publish shows a map, and counts it if it differs from the last.
func (f *Flow) publish(m graph.Map, problem string) {
	old := f.Get()
	view := FlowView{m, old.Revision, problem}
	if old.Callers = m.Callers; !reflect.DeepEqual(m, old.Map) && (m.Scope != "" || old.Scope != "") {
		view.Revision++
	}
	if !reflect.DeepEqual(view, f.Get()) {
		f.Set(view)
	}
}

// mapSource answers a profile's queries from the analysis.
func (c *Cockpit) mapSource(at roslyn.Position) manager.Source {
	return manager.Source{
		Flow: func(ctx context.Context, limits roslyn.Limits) (graph.Map, error) {
			return c.Analysis.Flow(ctx, at, limits)
		},
		Structure: c.Analysis.Structure,
	}
}

// awaitFile waits until a file can be mapped: loading the solution counts against no profile's time-out.
func (f *Flow) awaitFile(ctx context.Context, at roslyn.Position) error {
	if f.c.Analysis.Status.Get().State != roslyn.Loading {
		return nil
	}
	_, err := f.c.Analysis.Member(ctx, at)
	return err
}
