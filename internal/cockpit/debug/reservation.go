package debug

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/proc"
)

// releaseTimeout is how long an adapter gets to resume a program, so that the program can end in good order.
const releaseTimeout = 2 * time.Second

// KilledCode is the exit code by which a shell, and so an adapter, reports SIGKILL.
const KilledCode = 137

// Reservation holds a session for one program, from the program's build to the end of its adapter. One goroutine owns the
// Reservation, and calls Release at the end whether or not it has called Start.
type Reservation struct {
	session *Session
	number  int // the session's State.Run
	ctx     context.Context
	cancel  context.CancelFunc
	done    chan struct{}
	started bool
	// attached says that this run did not launch the program, so the run detaches from it instead of ending it.
	attached bool
	// last is the state in which the program ended by itself. It is set before done closes.
	last *State

	// The session's lock guards these. client belongs to the first connection, and is set once the adapter has started.
	client      *dap.Session
	connections []*connection
	front       *connection
	noDebug     bool
	closed      bool
	skips       func(file string) bool
	ending      func(byItself bool)
	terminal    *Terminal

	// reporting keeps the connections' changes of state in order.
	reporting sync.Mutex

	syncing sync.Mutex
	synced  int // the value of Debugger.points that the adapter has
	idling  sync.Once
}

// Reserve ends the session's present run, if there is one, and shows a new run as starting.
func (s *Session) Reserve() *Reservation {
	r := &Reservation{session: s, done: make(chan struct{}), synced: -1}
	r.ctx, r.cancel = context.WithCancel(s.debugger.host.Context())
	s.mu.Lock()
	previous := s.run
	s.run = r
	s.mu.Unlock()
	previous.end()

	s.DismissFailure()
	if s.Service == "" { // a service's output already holds the new run's build, and must stay
		s.Output.Clear()
		s.debugger.hits.Set(nil)
	}
	s.drift.reset(false)
	s.rebind(func(map[string]dap.Binding) map[string]dap.Binding { return nil })
	s.debugger.started.Emit(s)
	s.change(func(old State) State {
		r.number = old.Run + 1
		return State{State: dap.State{Phase: dap.Initializing}, Service: s.Service, Run: r.number}
	})
	return r
}

// Context ends when the session is stopped or reserved again, and when the program ends.
func (r *Reservation) Context() context.Context { return r.ctx }

// Owns reports whether a state of the session belongs to this run.
func (r *Reservation) Owns(state State) bool { return state.Run == r.number }

// Start starts the adapter and the program, and returns once the program runs. If ctx ends before then, the start is cancelled.
func (r *Reservation) Start(ctx context.Context, debuggee Debuggee) error {
	defer context.AfterFunc(ctx, r.cancel)()
	s := r.session
	r.attached = debuggee.Attach
	s.mu.Lock()
	r.terminal = debuggee.Terminal
	s.mu.Unlock()
	s.debugger.Breakpoints.anchor("")
	s.drift.reset(true)
	s.change(func(state State) State {
		state.Title, state.NoDebug, state.Attached = debuggee.Title, debuggee.NoDebug, debuggee.Attach
		return state
	})
	if err := r.launch(debuggee); err != nil {
		return err
	}
	r.started = true
	// Close waits for this goroutine through Session.Stop. Host.Go is not used, because during Close it would refuse to
	// start the goroutine, which would leave the adapter running.
	go r.supervise(debuggee)
	return nil
}

// launch tells a failure of the adapter itself from a launch that the adapter has refused.
func (r *Reservation) launch(debuggee Debuggee) error {
	client, err := r.session.open(r.ctx, r, debuggee)
	if err == nil {
		err = client.Start(r.ctx)
	}
	refused := err != nil && client != nil && host.Code(err) != dap.CodeAdapterGone
	if debuggee.AdapterStarted == nil || refused || r.ctx.Err() != nil {
		return err
	}
	return debuggee.AdapterStarted(err)
}

// Wait returns when a started program has ended, has been stopped, or ctx has ended.
// If the program or its adapter ended by itself, Wait gives the session's last state.
func (r *Reservation) Wait(ctx context.Context) (last State, byItself bool) {
	select {
	case <-r.done:
		if r.last != nil {
			return *r.last, true
		}
	case <-ctx.Done():
	}
	return State{}, false
}

// AwaitExitCode waits a while for the adapter to report the exit code of a program that has gone. Only a Debuggee's Ending
// may call it.
func (r *Reservation) AwaitExitCode(limit time.Duration) *int {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	last, _ := r.client.Wait(ctx, func(state dap.State) bool { return !state.Active() })
	return last.ExitCode
}

// Release ends whatever is left of the run. If the program ended by itself, the session goes on showing its last state.
// Otherwise the session becomes idle.
func (r *Reservation) Release() {
	if r.started {
		r.end()
	} else {
		r.closeAdapter()
		defer close(r.done)
	}
	if r.last == nil {
		r.session.idle(r)
	}
}

func (r *Reservation) end() {
	if r != nil {
		r.cancel()
		<-r.done
	}
}

// supervise waits for the end of a started program, reports it, and closes the adapter.
func (r *Reservation) supervise(debuggee Debuggee) {
	defer close(r.done)
	defer r.closeAdapter()
	s, alerts, title := r.session, r.session.debugger.host.Alerts, debuggee.Title
	last, err := r.client.Wait(r.ctx, func(state dap.State) bool { return !state.Active() })
	if err != nil {
		return
	}
	if debuggee.LateOutput {
		r.client.AwaitLastOutput(r.ctx)
	}
	if last.ExitCode != nil && r.terminal != nil {
		r.terminal.Drain()
	}
	if last.ExitCode != nil && s.Service == "" {
		s.Output.Append(host.CategoryRun, fmt.Sprintf("%s exited with code %d.\n", title, *last.ExitCode))
		if *last.ExitCode == KilledCode {
			alerts.Notify(fmt.Errorf("%s was killed from outside, or for lack of memory (exit code %d); its output is kept", title, KilledCode))
		}
	}
	alerts.Report(s.alertKey(), last.Failure)
	s.change(func(state State) State { return state.follow(last, nil) })
	r.last = new(s.Get())
}

func (r *Reservation) closeAdapter() {
	s := r.session
	r.cancel()
	defer s.drift.reset(false)
	if r.client == nil {
		return
	}
	if r.ending != nil {
		byItself := !r.client.State().Active()
		ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
		s.runFree(ctx, r)
		cancel()
		r.ending(byItself)
	}
	s.mu.Lock()
	r.closed = true
	s.mu.Unlock()
	// Some adapters end only the program itself. Its child processes cannot be found after that, so they are listed now.
	var children []proc.Identity
	if state := r.client.State(); state.Active() && state.Pid != 0 && !r.attached {
		children = proc.Descendants(state.Pid)
	}
	for _, client := range slices.Backward(s.clients(r)) {
		client.Close()
	}
	for _, child := range children {
		child.Kill()
	}
	s.debugger.host.Alerts.Notify(s.debugger.Processes.Save())
}
