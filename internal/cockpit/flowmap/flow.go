// Package flowmap keeps the flow map of the member at the cursor, and lights up the code that has run.
package flowmap

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/hops"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/modes"
	"flightdeck/internal/graph"
	"flightdeck/manager/roslyn"
)

// settleLimit is how long a request for the PFD's map waits for one that is on its way.
const settleLimit = 2 * time.Second

// View is the map on the PFD.
type View struct {
	graph.Map
	// Revision counts the map's changes. The callers, which arrive later, and the note of the cursor's statement do not count.
	Revision int
	// Problem says why the map is stale or missing.
	Problem string
}

// Flow keeps the flow map of the member at the cursor. Outside any member, the last map stays.
type Flow struct {
	*host.Topic[View]

	host      *host.Host
	documents *documents.Documents
	analysis  *language.Analysis
	debugger  *debug.Debugger
	hops      *hops.Hops
	modes     *modes.Modes

	view host.Publisher[View]
	wake host.Wakeup
	// following is set while a new map is expected without a debounce delay.
	following host.Publisher[bool]

	mu sync.Mutex
	flowWants
	cancel func(by flowEvent) // cancels the query under way, if the event makes it out of date
}

// New starts with an empty map, and follows the cursor from then on.
func New(h *host.Host, documents *documents.Documents, analysis *language.Analysis, debugger *debug.Debugger,
	hops *hops.Hops, modes *modes.Modes,
) *Flow {
	f := &Flow{
		host: h, documents: documents, analysis: analysis, debugger: debugger, hops: hops, modes: modes,
		wake: host.NewWakeup(), cancel: func(flowEvent) {},
	}
	f.Topic, f.profile = &f.view.Topic, modes.Get().Profile
	f.view.Set(View{Map: graph.Map{Profile: f.profile.ID}})
	f.declareCommands()
	// These subscribers run inline, so that as soon as an edit, a move or a pin has returned, Shown waits for the new map.
	modes.SubscribeInline(f.useProfile)
	documents.Changed.SubscribeInline(f.edited)
	documents.Cursor.SubscribeInline(f.moved)
	analysis.Status.SubscribeInline(f.analysisChanged)
	host.OnChange(h, analysis.Compiled, func(int) { f.record(flowRecompiled, func() {}) })
	host.OnChange(h, h.Trust.Topic, func(bool) { f.record(flowAsked, func() {}) })
	modes.YieldTo(func(ctx context.Context) { f.Shown(ctx) })
	h.Go(f.follow)
	return f
}

// Shown gives the map on the PFD, once it has caught up with the last navigation or edit.
func (f *Flow) Shown(ctx context.Context) View {
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	_, _ = f.following.Wait(ctx, func(following bool) bool { return !following }) // the last map is the answer either way
	return f.Get()
}

// At maps the member at a line, under the named profile or else the PFD's own. It does not change the PFD. An empty file
// means the cursor's place, and column 0 means the line's first word.
func (f *Flow) At(ctx context.Context, file string, line, column int, profileID string) (graph.Map, error) {
	profile, err := f.modes.Profile(profileID, f.modes.Get().Profile)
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
	_, _ = f.analysis.CatchUp(ctx) // ahead of the profile's time-out; the query reports a failure
	m, err := profile.MapAt(ctx, f.analysis.MapSource(at), true)
	if last := f.Get().Map; errors.Is(err, context.DeadlineExceeded) && profile.AllowStale &&
		last.Covers(f.host.Rel(at.File), at.Line) {
		last.Stale = true
		return last, nil
	}
	return m, err
}

func (f *Flow) locate(file string, line, column int) (roslyn.Position, error) {
	cursor := f.documents.Cursor.Get()
	if file == "" {
		file = cursor.File
	}
	if file == "" {
		return roslyn.Position{}, host.Fail(host.CodeInvalidArgument, "no file is open: name a file and a line")
	}
	document, err := f.documents.Read(file)
	if err != nil {
		return roslyn.Position{}, err
	}
	if line == 0 && document.File == cursor.File {
		return language.PositionOf(cursor), nil
	}
	if lines := document.Text.Lines(); line < 1 || line > lines {
		return roslyn.Position{}, host.Fail("invalid_range", "%s has no line %d: it has %d, counted from 1",
			f.host.Rel(document.File), line, lines)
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
	f.record(flowAsked, func() {
		switch {
		case node.Construct == graph.ConstructFold:
			f.unfolded = true
		case slices.ContainsFunc(m.Nodes, func(n graph.Node) bool { return n.Parent == id }):
			f.opened, f.closed = host.Without(f.opened, within), append(slices.Clip(f.closed), id)
		default:
			f.opened, f.closed = append(slices.Clip(f.opened), id), host.Without(f.closed, within)
		}
	})
}

// FitTo has the map folded until fits reports that the pane is wide enough for it.
func (f *Flow) FitTo(fits func(graph.Map) bool) { f.record(flowAsked, func() { f.fits = fits }) }

// Reset closes the callees that were opened, and folds a long member again.
func (f *Flow) Reset() { f.record(flowAsked, func() { f.byHand = byHand{} }) }

// publish shows a map, and raises the revision if the map differs from the last.
func (f *Flow) publish(m graph.Map, problem string) {
	old := f.Get()
	view := View{m, old.Revision, problem}
	old.Callers = m.Callers
	if !reflect.DeepEqual(graph.WithoutCursor(m), graph.WithoutCursor(old.Map)) && (m.Scope != "" || old.Scope != "") {
		view.Revision++
	}
	if !reflect.DeepEqual(view, f.Get()) {
		f.view.Set(view)
	}
}

// awaitFile waits until a file can be mapped, so that loading the solution does not count against a profile's time-out.
func (f *Flow) awaitFile(ctx context.Context, at roslyn.Position) error {
	if f.analysis.Status.Get().State != roslyn.Loading {
		return nil
	}
	_, err := f.analysis.Member(ctx, at)
	return err
}
