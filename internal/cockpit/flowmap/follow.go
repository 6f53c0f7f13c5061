package flowmap

import (
	"context"
	"errors"
	"reflect"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/modes"
	"flightdeck/internal/graph"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

// unfoldedLimit stands in for a profile's limit once the person has opened something by hand.
const unfoldedLimit = 1000

// flowEvent is a reason to look at the flow map again.
type flowEvent int

const (
	flowRecompiled flowEvent = iota // other code has changed: follow it after the debounce
	flowEdited                      // the same, and any query under way is out of date
	flowNavigated                   // follow at once, if the cursor is in another member
	flowAsked                       // follow at once
)

// byHand is what the person has opened and closed in the member that is shown.
type byHand struct {
	opened, closed []string // ids of calls
	unfolded       bool
}

// flowWants is what the map should show, and which events it has yet to catch up with.
type flowWants struct {
	cursor documents.Cursor
	// anchor is the last cursor that was in a member, kept in step with edits.
	anchor  documents.Cursor
	profile manager.Profile
	byHand
	// fits, if set, reports whether the pane is wide enough for a map.
	fits func(graph.Map) bool

	lastEdit                 time.Time
	behind, navigated, asked bool
}

// due is when the map next needs a query.
func (w flowWants) due() time.Time {
	switch {
	case w.navigated || w.asked:
		return time.Now()
	case w.behind:
		return w.pauseEnds()
	}
	return host.Never
}

// imminent reports whether a new map is due without a debounce delay.
func (w flowWants) imminent() bool {
	return w.navigated || w.asked || w.behind && w.profile.Debounce == 0
}

func (w flowWants) pauseEnds() time.Time {
	if w.lastEdit.IsZero() {
		return time.Now()
	}
	return w.lastEdit.Add(w.profile.Debounce)
}

// record notes an event, and lets change store its details.
func (f *Flow) record(event flowEvent, change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	switch event {
	case flowRecompiled, flowEdited:
		f.behind = true
	case flowNavigated:
		f.navigated = true
	case flowAsked:
		f.asked = true
	}
	f.following.Set(f.imminent())
	f.cancel(event)
	f.wake.Signal()
}

func (f *Flow) edited(change documents.Change) {
	f.record(flowEdited, func() {
		f.lastEdit = time.Now()
		if change.File == f.anchor.File {
			f.anchor.Line, _ = change.MapLine(f.anchor.Line)
		}
	})
}

func (f *Flow) moved(cursor documents.Cursor) {
	event := flowNavigated
	if cursor.Typing {
		event = flowEdited
	}
	f.record(event, func() { f.cursor = cursor })
}

func (f *Flow) useProfile(status modes.Status) {
	f.mu.Lock()
	same := reflect.DeepEqual(f.profile, status.Profile)
	f.mu.Unlock()
	if same {
		return
	}
	event := flowEdited
	if status.Pinned || status.ProfilePinned || status.Mode != manager.Echelon {
		event = flowAsked
	}
	f.record(event, func() { f.profile = status.Profile })
}

func (f *Flow) analysisChanged(status roslyn.Status) {
	f.record(flowRecompiled, func() {
		if m := f.Get().Map; status.Restarting && m.Scope != "" {
			m.Stale = true
			f.publish(m, "Roslyn is restarting")
		}
	})
}

// follow is the one goroutine that queries for the PFD.
func (f *Flow) follow(ctx context.Context) error {
	for due := host.Never; f.wake.Wait(ctx, due); {
		f.mu.Lock()
		due = f.due()
		f.mu.Unlock()
		if !due.IsZero() && !due.After(time.Now()) {
			f.refresh(ctx)
			f.wake.Signal()
		}
	}
	return nil
}

func (f *Flow) refresh(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f.mu.Lock()
	wants := f.flowWants
	// After navigation, typing does not cancel the query, so that the map of the new member still appears.
	outdatedBy := flowEdited
	if wants.navigated {
		outdatedBy = flowNavigated
	}
	overtaken := false
	f.cancel = func(by flowEvent) {
		overtaken = overtaken || by <= flowEdited
		if by >= outdatedBy {
			cancel()
		}
	}
	f.mu.Unlock()

	m, at, err := f.query(ctx, wants)

	f.mu.Lock()
	if ctx.Err() != nil {
		f.mu.Unlock()
		return
	}
	holding := !wants.asked && f.behind && f.pauseEnds().After(time.Now())
	f.navigated, f.asked, outdatedBy = false, false, flowEdited
	shown := f.accept(m, at, err, holding)
	f.behind = overtaken || f.behind && !shown
	f.following.Set(f.imminent())
	f.mu.Unlock()
	if shown && err == nil && m.Scope != "" && !m.IsSolution() && (wants.behind || f.Get().Callers == nil) {
		f.addCallers(ctx, at, wants.profile)
	}
}

// query maps the cursor's member, or failing that the one that is shown.
func (f *Flow) query(ctx context.Context, wants flowWants) (graph.Map, documents.Cursor, error) {
	for _, at := range []documents.Cursor{wants.cursor, wants.anchor} {
		if !language.CanAnalyse(at.File) {
			continue
		}
		if err := f.awaitFile(ctx, language.PositionOf(at)); err != nil {
			return graph.Map{}, at, err
		}
		if m, err := f.mapAt(ctx, at, wants); err != nil || m.Scope != "" {
			return m, at, err
		}
	}
	return graph.Map{Profile: wants.profile.ID}, documents.Cursor{}, nil
}

func (f *Flow) mapAt(ctx context.Context, at documents.Cursor, wants flowWants) (graph.Map, error) {
	source := f.analysis.MapSource(language.PositionOf(at))
	if wants.unfolded || len(wants.opened)+len(wants.closed) > 0 {
		wide := wants.profile
		if wants.unfolded || len(wants.opened) > 0 {
			wide.MaxNodes = max(wide.MaxNodes, unfoldedLimit)
		}
		m, err := wide.MapAt(ctx, source, false, wants.opened...)
		if err != nil || m.Scope == f.Get().Scope {
			return graph.CloseCallees(m, wants.closed...), err
		}
	}
	m, err := wants.profile.MapAt(ctx, source, false)
	if err == nil && wants.fits != nil {
		m = graph.Narrow(m, source.Focus, wants.fits)
	}
	return m, err
}

// accept publishes an answer, and reports whether it did. It does not publish an answer for the same member while the map
// is holding still.
func (f *Flow) accept(m graph.Map, at documents.Cursor, err error, holding bool) bool {
	old := f.Get().Map
	switch {
	case err != nil && errors.Is(err, context.DeadlineExceeded) && !f.profile.AllowStale:
		f.publish(graph.Map{Profile: f.profile.ID}, err.Error())
	case err != nil:
		old.Stale = old.Scope != ""
		f.publish(old, err.Error())
	case m.Scope == "" && old.Scope != "":
	case !m.SameMember(old):
		if m.Scope != old.Scope {
			f.byHand = byHand{}
		}
		f.anchor = at
		f.publish(m, "")
	case holding:
		return false
	default:
		m.Callers, f.anchor = old.Callers, at
		f.publish(m, "")
	}
	return true
}

// addCallers adds the callers to the map. They come in a separate query, so that the flow need not wait for their search.
func (f *Flow) addCallers(ctx context.Context, at documents.Cursor, profile manager.Profile) {
	ctx, cancel := context.WithTimeout(ctx, profile.Timeout)
	defer cancel()
	found, err := f.analysis.Flow(ctx, language.PositionOf(at),
		roslyn.Limits{MaxNodes: unfoldedLimit, Callers: true, EntryOnly: true})
	f.mu.Lock()
	defer f.mu.Unlock()
	if view := f.Get(); err == nil && found.Scope == view.Scope {
		view.Callers = append([]graph.Node{}, graph.SetCallersApart(found).Callers...)
		f.publish(view.Map, view.Problem)
	}
}
