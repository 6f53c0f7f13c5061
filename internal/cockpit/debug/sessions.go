package debug

import (
	"errors"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

// Main is the session of F5.
func (d *Debugger) Main() *Session { return d.Sessions()[0] }

// Current is the session in focus.
func (d *Debugger) Current() *Session { return d.focus.Load() }

// Get returns the state of the session in focus. It asks that session, because the topic follows a moment later.
func (d *Debugger) Get() State { return d.Current().Get() }

// Sessions lists every session, running or not.
func (d *Debugger) Sessions() []*Session {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.sessions
}

// Session finds a service's session. The empty name is the session in focus.
func (d *Debugger) Session(service string) (*Session, error) {
	if service == "" {
		return d.Current(), nil
	}
	d.mu.Lock()
	findNamed := d.findNamed
	d.mu.Unlock()
	if s := findNamed(service); s != nil {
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
		return nil, host.Fail("service_not_found",
			"no service %q is being debugged: leave out service to reach the launched program", service)
	}
	return nil, host.Fail("service_not_found", "no service %q is being debugged: choose one of %s", service,
		strings.Join(known, ", "))
}

// NameSessions registers the function that maps a service's name to its session. find gives nil for any other name.
func (d *Debugger) NameSessions(find func(name string) *Session) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.findNamed = find
}

// SessionFor gives a service its session, which has output of its own and shares
// the breakpoints and observers. The same name always gives the same session.
func (d *Debugger) SessionFor(service string) *Session {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.sessions, func(s *Session) bool { return s.Service == service }); i >= 0 {
		return d.sessions[i]
	}
	s, limits := newSession(d, service, host.NewOutput()), d.Limits()
	s.Output.SetLimits(limits.MaxOutputBytes, limits.MaxOutputEntry)
	d.sessions = append(slices.Clip(d.sessions), s)
	return s
}

// Cleanup ends every session, and any registered process that is left after that.
func (d *Debugger) Cleanup() error {
	processes, err := d.Processes.List()
	d.stopAll()
	for _, process := range processes {
		process.Kill()
	}
	return errors.Join(err, d.Processes.Save())
}

// Focus makes a session the one that the windows show and that the keys control.
func (d *Debugger) Focus(s *Session) { d.publish(s, true) }

func (d *Debugger) list() {
	sessions := d.Sessions()
	d.live.Update(func([]State) (live []State) {
		for _, s := range sessions {
			if state := s.Get(); state.Active() {
				live = append(live, state)
			}
		}
		return live
	})
}

// publish publishes a session's state if the session has the focus. If take is set, the session gets the focus first. A
// service that starts takes the focus from an idle session, and a service that has been stopped passes the focus to
// another session.
func (d *Debugger) publish(s *Session, take bool) {
	switch focus, phase := d.Current(), s.Get().Phase; {
	case take:
		d.focus.Store(s)
	case phase == dap.Initializing && !focus.Get().Active():
		d.focus.CompareAndSwap(focus, s)
	case focus != s:
		return
	case phase == dap.Idle && s.Service != "":
		d.focus.CompareAndSwap(s, d.successor())
	}
	d.state.Update(func(State) State { return d.Get() })
}

// successor is a session that is paused, or else one that runs, or else the session of F5.
func (d *Debugger) successor() *Session {
	sessions := d.Sessions()
	i := slices.IndexFunc(sessions, func(s *Session) bool { return s.Get().Stop != nil })
	if i < 0 {
		i = slices.IndexFunc(sessions, func(s *Session) bool { return s.Get().Active() })
	}
	return sessions[max(i, 0)]
}
