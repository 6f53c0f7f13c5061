// Package debug holds the debug state that the person and the agent share: the sessions, the breakpoints, and what is
// read from a paused program. It starts no program by itself, which is the job of package run.
//
// Each session has a goroutine that sends the breakpoints to its adapter, so that an adapter that hangs delays no other
// session. Each running program has one more goroutine, which waits for the program's end.
package debug

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/libraries"
	"flightdeck/internal/proc/reaper"
)

// Debugger publishes the state of the session in focus, which is the one that was last started or last stopped.
type Debugger struct {
	*host.Topic[State]
	// Live lists the sessions that have a program, so that the person can switch between them.
	Live *host.Topic[[]State]
	// Started names each session in which a new run begins.
	Started *host.Event[*Session]
	// Bindings says where each point has bound, by a breakpoint's ID or an
	// ObserverKey. A point that no run has seen is absent.
	Bindings *host.Topic[map[string]dap.Binding]
	// Hits counts, by ID, the hits of breakpoints and tracepoints since F5.
	Hits *host.Topic[map[string]int]

	Breakpoints *Breakpoints
	Trace       *TraceLog
	Snapshots   *Snapshots
	Inspector   *Inspector
	Console     *Console
	Processes   *reaper.Registry

	host      *host.Host
	documents *documents.Documents
	libraries *libraries.Libraries
	spare     *spare
	ownFailed atomic.Bool
	// focus takes no lock, so that a session can take it in the same step that publishes its stop.
	focus atomic.Pointer[Session]
	// beforeMove is set before any program runs.
	beforeMove func(context.Context, *Session)

	state    host.Publisher[State]
	live     host.Publisher[[]State]
	started  host.Emitter[*Session]
	bindings host.Publisher[map[string]dap.Binding]
	hits     host.Publisher[map[string]int]
	settings host.Publisher[Settings]
	// points counts the changes to the breakpoints and observers that the sessions need.
	points host.Counter

	mu        sync.Mutex
	sessions  []*Session // the first is the session of F5
	replay    *Session
	observers map[string][]Observer
	findNamed func(name string) *Session
}

// New loads the stored breakpoints, and ends any debugged program that outlived an earlier Flightdeck.
func New(h *host.Host, documents *documents.Documents, libraries *libraries.Libraries) *Debugger {
	d := &Debugger{
		host: h, documents: documents, libraries: libraries,
		observers: map[string][]Observer{}, findNamed: func(string) *Session { return nil },
		Processes: reaper.NewRegistry(h.PersonalFile("processes.json")),
	}
	d.Topic, d.Live, d.Started, d.Bindings, d.Hits = &d.state.Topic, &d.live.Topic, &d.started.Event, &d.bindings.Topic, &d.hits.Topic
	d.Breakpoints, d.Trace, d.Snapshots = newBreakpoints(d), newTraceLog(d), newSnapshots(d)
	d.Inspector, d.Console = newInspector(d), newConsole(d)
	d.sessions = []*Session{newSession(d, "", h.Output)}
	d.Focus(d.Main())
	d.declareCommands()
	d.followSettings()
	// A session must know of an edit before the breakpoints move, or it would send its adapter the buffer's lines.
	documents.Changed.SubscribeInline(d.noteEdit)
	d.Breakpoints.start()
	d.spare = newSpare(d)
	h.Go(func(context.Context) error { return d.Processes.Reap() })
	if h.GUI {
		d.Inspector.start()
		h.Go(d.showStops)
	}
	h.OnClose(d.stopAll)
	return d
}

func (d *Debugger) noteEdit(change documents.Change) {
	for _, s := range d.Sessions() {
		s.drift.note(change)
	}
}

func (d *Debugger) stopAll() {
	for _, s := range d.Sessions() {
		s.Stop()
	}
}

// showStops brings the editor to each frame that gets selected, and keeps an
// exception on the alert line for as long as the program is paused at it.
func (d *Debugger) showStops(ctx context.Context) error {
	const exceptionKey = "exception"
	var last *dap.Stop
	shown, shownFile := 0, ""
	d.Follow(ctx, func(state State) {
		if stop := state.Stop; stop == nil || stop.Reason != dap.ReasonException {
			d.host.Alerts.Clear(exceptionKey)
		} else if !stop.Is(last) {
			text := cmp.Or(stop.Text, stop.Description, "The program threw an exception.")
			d.host.Alerts.Raise(host.Alert{
				Key: exceptionKey, Level: host.LevelFailure, Text: text, File: state.Frame.File, Line: state.Frame.Line,
			})
		}
		arrived, reread := state.Stop != last, state.Stop != last && state.Stop.Is(last)
		last = state.Stop
		frame := state.Frame
		if state.selection == shown || frame.File == "" {
			return
		}
		stays := reread && frame.File == shownFile // an edit that is applied leaves the cursor where the person is typing
		shown, shownFile = state.selection, frame.File
		if stays {
			return
		}
		if arrived && d.host.Keyboard.Guarded() {
			d.documents.OpenAfterTyping(frame.File, frame.Line, frame.Column, func() bool { return d.Get().Stop.Is(state.Stop) })
		} else {
			d.host.Alerts.Notify(d.documents.Open(frame.File, frame.Line, frame.Column))
		}
	})
	return nil
}
