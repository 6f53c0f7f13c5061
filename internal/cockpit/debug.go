package cockpit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"flightdeck/dap"
	"flightdeck/internal/proc/reaper"
)

// Debug is the one debug state of person and agent. Its Topic is that of the
// session in focus: the one that was last started or last stopped.
type Debug struct {
	Topic[DebugState]

	// Live lists the sessions that have a program, for the switcher.
	Live        Topic[[]DebugState]
	Breakpoints *Breakpoints
	// Bindings says where each point has bound, by a breakpoint's ID or an
	// ObserverKey. A point that no run has seen is absent.
	Bindings Topic[map[string]dap.Binding]
	// Hits counts, by ID, the hits of breakpoints and tracepoints since F5.
	Hits      Topic[map[string]int]
	Trace     *TraceLog
	Snapshots *Snapshots
	Inspector *Inspector
	Console   *DebugConsole
	Processes *reaper.Registry

	c        *Cockpit
	settings Topic[DebugSettings]
	launched Topic[*Launched] // what Restart repeats
	// points counts the changes to what the sessions are to stop at or observe.
	points Topic[int]

	mu        sync.Mutex
	sessions  []*DebugSession // the first is that of F5
	focus     *DebugSession
	observers map[string][]Observer
}

func newDebug(c *Cockpit) *Debug {
	d := &Debug{c: c, observers: map[string][]Observer{}, Processes: reaper.NewRegistry(c.personalFile("processes.json"))}
	d.Breakpoints, d.Trace, d.Snapshots = newBreakpoints(d), &TraceLog{d: d}, &Snapshots{d: d}
	d.Inspector, d.Console = newInspector(d), newDebugConsole(d)
	d.focus = newDebugSession(d, "", c.Output)
	d.sessions = []*DebugSession{d.focus}
	d.Set(d.focus.Get())
	return d
}

func (d *Debug) start() {
	d.followSettings()
	d.Breakpoints.start()
	d.c.Documents.Changed.Subscribe(func(change Change) {
		for _, s := range d.Sessions() {
			s.drift.note(change)
		}
	})
	d.c.Go(func(ctx context.Context) error {
		d.points.Follow(ctx, func(int) { _ = d.Sync(ctx) }) // a session that fails says so itself
		return nil
	})
	d.c.Go(func(context.Context) error { return d.Processes.Reap() })
	if d.c.Options.GUI {
		d.Inspector.start()
		d.c.Go(d.showStops)
	}
	d.c.onClose(func() {
		for _, s := range d.Sessions() {
			s.Stop()
		}
	})
}

// showStops brings the editor to each frame that gets selected, and keeps an
// exception on the alert line for as long as the program is paused at it.
func (d *Debug) showStops(ctx context.Context) error {
	const exceptionKey = "exception"
	var last *dap.Stop
	shown := 0
	d.Follow(ctx, func(state DebugState) {
		if stop := state.Stop; stop == nil || stop.Reason != dap.ReasonException {
			d.c.Alerts.Clear(exceptionKey)
		} else if stop != last {
			text := cmp.Or(stop.Text, stop.Description, "The program threw an exception.")
			d.c.Alerts.Raise(Alert{Key: exceptionKey, Level: LevelFailure, Text: text, File: state.Frame.File, Line: state.Frame.Line})
		}
		last = state.Stop
		if frame := state.Frame; state.selection != shown && frame.File != "" {
			shown = state.selection
			d.c.Alerts.Notify(d.c.Documents.Open(frame.File, frame.Line, frame.Column))
		}
	})
	return nil
}

// Main is the session of F5.
func (d *Debug) Main() *DebugSession { return d.Sessions()[0] }

// Current is the session in focus.
func (d *Debug) Current() *DebugSession {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.focus
}

// Sessions lists every session, running or not.
func (d *Debug) Sessions() []*DebugSession {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.sessions
}

// Session finds a service's session. The empty name is the session in focus.
func (d *Debug) Session(service string) (*DebugSession, error) {
	if service == "" {
		return d.Current(), nil
	}
	if s := d.c.Services.session(service); s != nil {
		return s, nil
	}
	var known []string
	for _, s := range d.Sessions()[1:] {
		if s.Service == service {
			return s, nil
		}
		known = append(known, s.Service)
	}
	if len(known) == 0 {
		return nil, Fail("service_not_found", "no service %q is being debugged: leave out service to reach the launched program", service)
	}
	return nil, Fail("service_not_found", "no service %q is being debugged: choose one of %s", service, strings.Join(known, ", "))
}

// SessionFor gives a service its session, which has output of its own and shares
// the breakpoints and observers. The same name always gives the same session.
func (d *Debug) SessionFor(service string) *DebugSession {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.sessions, func(s *DebugSession) bool { return s.Service == service }); i >= 0 {
		return d.sessions[i]
	}
	s, limits := newDebugSession(d, service, newOutput()), d.Limits()
	s.Output.SetLimits(limits.MaxOutputBytes, limits.MaxOutputEntry)
	d.sessions = append(slices.Clip(d.sessions), s)
	return s
}

// Cleanup ends every session, and any registered process that is left after that.
func (d *Debug) Cleanup() error {
	processes, err := d.Processes.List()
	for _, s := range d.Sessions() {
		s.Stop()
	}
	for _, process := range processes {
		process.Kill()
	}
	return errors.Join(err, d.Processes.Save())
}

// Focus makes a session the one that the windows show and the keys work.
func (d *Debug) Focus(s *DebugSession) { d.publish(s, true) }

func (d *Debug) list() {
	sessions := d.Sessions()
	d.Live.Update(func([]DebugState) (live []DebugState) {
		for _, s := range sessions {
			if state := s.Get(); state.Active() {
				live = append(live, state)
			}
		}
		return live
	})
}

// publish passes on a session's state if it has the focus, or takes it. A service
// that starts takes a focus that is on nothing, and one that is stopped hands it on.
func (d *Debug) publish(s *DebugSession, take bool) {
	d.mu.Lock()
	if phase := s.Get().Phase; take || phase == dap.Initializing && !d.focus.Get().Active() {
		d.focus = s
	}
	focused := d.focus == s
	if focused && !take && s.Service != "" && s.Get().Phase == dap.Idle {
		paused := slices.IndexFunc(d.sessions, func(other *DebugSession) bool { return other.Get().Stop != nil })
		if paused < 0 {
			paused = slices.IndexFunc(d.sessions, func(other *DebugSession) bool { return other.Get().Active() })
		}
		d.focus = d.sessions[max(paused, 0)]
	}
	d.mu.Unlock()
	if focused {
		d.Update(func(DebugState) DebugState { return d.Current().Get() })
	}
}
