package debug

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

// Session runs one program at a time under a debugger.
type Session struct {
	*host.Topic[State]
	// Service is empty for the session of F5.
	Service string
	Output  *host.Output

	debugger *Debugger
	state    host.Publisher[State]
	drift    *drift
	// sendingSince is when the adapter was sent the points that it has not confirmed yet.
	sendingSince atomic.Pointer[time.Time]

	mu  sync.Mutex
	run *Reservation // nil while idle

	// These change only within an update of Debugger.Bindings.
	binders  map[string]*connection
	bindings map[string]dap.Binding
}

func newSession(d *Debugger, service string, output *host.Output) *Session {
	s := &Session{Service: service, Output: output, debugger: d, drift: &drift{host: d.host, documents: d.documents}}
	s.Topic = &s.state.Topic
	s.state.Set(State{State: dap.State{Phase: dap.Idle}, Service: service})
	d.host.Go(func(ctx context.Context) error {
		// The error is ignored, because an adapter that fails ends its session, which reports the failure.
		d.points.Follow(ctx, func(int) { _ = s.SendPoints(ctx) })
		return nil
	})
	return s
}

func (s *Session) change(apply func(State) State) {
	take := false
	s.state.Update(func(old State) State {
		now := apply(old)
		take = now.selection != old.selection || now.Run != old.Run && s.Service == ""
		if take { // whoever sees the stop may next use the session in focus
			s.debugger.focus.Store(s)
		}
		return now
	})
	s.debugger.publish(s, take)
	s.debugger.list()
}

func (s *Session) alertKey() string { return "debug:" + s.Service }

// DismissFailure withdraws the alert about a failed adapter, for a caller that reports the failure itself.
func (s *Session) DismissFailure() { s.debugger.host.Alerts.Clear(s.alertKey()) }

func (s *Session) showState(now dap.State) {
	old := s.Get()
	if now.Stop != nil && !now.Stop.Is(old.Stop) {
		s.debugger.count(now.Stop.Hit...)
	}
	if now.Pid != old.Pid && !old.Attached {
		s.register(now.Pid, "debuggee", old.Title)
	}
	// A run that was ended on purpose goes straight to Idle, without passing through Terminated.
	if now.Phase != dap.Terminated {
		s.change(func(state State) State { return state.follow(now, s.drift.frames) })
	}
}

func (s *Session) register(pid int, role, program string) {
	s.debugger.Processes.Add(pid, role, program, fmt.Sprintf("%s#%d", s.Service, s.Get().Run))
	s.debugger.host.Go(func(context.Context) error { return s.debugger.Processes.Save() })
}

// idle forgets a run that is over, unless another has taken its place.
func (s *Session) idle(run *Reservation) {
	if run == nil {
		s.becomeIdle(nil)
		return
	}
	// Stop and Release may both get here, and the second must not return before the first has published the state.
	run.idling.Do(func() { s.becomeIdle(run) })
}

func (s *Session) becomeIdle(run *Reservation) {
	s.mu.Lock()
	current := s.run == run
	if current {
		s.run = nil
	}
	s.mu.Unlock()
	if current {
		s.change(func(old State) State {
			return State{State: dap.State{Phase: dap.Idle}, Service: s.Service, Run: old.Run, selection: old.selection}
		})
	}
}

// Stop ends a launched program, or detaches from an attached one, and waits until that is done. Output, traces and
// snapshots are kept.
func (s *Session) Stop() {
	s.mu.Lock()
	run := s.run
	s.mu.Unlock()
	run.end()
	s.idle(run)
}

// Client gives the adapter's session, for callers that only read or change values.
func (s *Session) Client() (*dap.Session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := s.Get(); s.run == nil || s.run.client == nil || !state.Active() {
		return nil, dap.NotStopped(state.Phase)
	}
	return s.run.front.client, nil
}

// Paused gives the adapter's session and the state, provided that the program is stopped.
func (s *Session) Paused() (*dap.Session, State, error) {
	client, err := s.Client()
	state := s.Get()
	if err == nil && state.Stop == nil {
		err = dap.NotStopped(state.Phase)
	}
	return client, state, err
}
