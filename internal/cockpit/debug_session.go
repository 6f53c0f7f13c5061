package cockpit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"flightdeck/dap"
)

// CategoryRun is what Flightdeck says about a run in its output, as against what the program and adapter say.
const CategoryRun = "run"

// releaseTimeout is how long an adapter gets to let a program run that is to end.
const releaseTimeout = 2 * time.Second

// killedCode is how a shell, and so an adapter, reports SIGKILL.
const killedCode = 137

// Debuggee is a program to debug, and the adapter to do it with.
type Debuggee struct {
	Title     string
	Type      string // the adapter's id
	Attach    bool
	NoDebug   bool
	Arguments map[string]any
	// Connect starts the adapter, or dials it.
	Connect func(ctx context.Context) (io.ReadWriteCloser, error)
	// Reverse, if set, answers the adapter's own requests.
	Reverse func(ctx context.Context, command string, arguments json.RawMessage) (any, error)
	// Child, if set, says how to reach the adapter for a further process that it wants debugged.
	Child func(configuration map[string]any) func(context.Context) (io.ReadWriteCloser, error)
	// Skips, if set, picks out the files whose breakpoints are not for this adapter.
	Skips func(file string) bool
	// Veil, if set, is that of dap.Config.
	Veil func([]dap.Frame) []string
	// Ending, if set, runs before the adapter is closed. If the program is being
	// stopped, and has not ended by itself, it runs on meanwhile with no breakpoints.
	Ending func(byItself bool)
	// Started, if set, runs in the background once the program does, until it ends.
	Started func(ctx context.Context)
}

// DebugSession runs one program at a time under a debugger.
type DebugSession struct {
	Topic[DebugState]
	Service string
	Output  *Output

	d     *Debug
	drift *drift

	mu  sync.Mutex
	run *debugRun // nil while idle

	binders  map[string]*debugTarget
	bindings map[string]dap.Binding // changed only within an update of Debug.Bindings
}

// debugRun is one run, from its build to the end of its adapter.
type debugRun struct {
	cancel context.CancelFunc
	done   chan struct{}

	// client is set, under the session's lock, once the adapter is there.
	client  *dap.Session
	noDebug bool
	skips   func(string) bool
	ending  func(bool)
	// These are under the session's lock too. The first target is client's.
	targets []*debugTarget
	front   *debugTarget
	closed  bool
	hearing sync.Mutex

	syncing sync.Mutex
	synced  int // the Debug.points that the adapter has
}

func newDebugSession(d *Debug, service string, output *Output) *DebugSession {
	s := &DebugSession{Service: service, Output: output, d: d, drift: &drift{c: d.c}}
	s.Set(DebugState{State: dap.State{Phase: dap.Idle}, Service: service})
	return s
}

func (s *DebugSession) change(apply func(DebugState) DebugState) {
	take := false
	s.Update(func(old DebugState) DebugState {
		now := apply(old)
		take = now.selection != old.selection || now.Run != old.Run && s.Service == ""
		return now
	})
	s.d.publish(s, take)
	s.d.list()
}

// Start ends the run under way, if any, and begins another with what prepare
// gives. It returns once the program runs. Stop, or the end of ctx before then,
// cancels it.
func (s *DebugSession) Start(ctx context.Context, prepare func(context.Context) (Debuggee, error)) error {
	if err := s.d.c.Trust.Require(); err != nil {
		return err
	}
	life, cancel := context.WithCancel(s.d.c.ctx)
	run := &debugRun{cancel: cancel, done: make(chan struct{}), synced: -1}
	s.mu.Lock()
	previous := s.run
	s.run = run
	s.mu.Unlock()
	previous.end()

	defer context.AfterFunc(ctx, cancel)()
	s.begin()
	debuggee, err := s.connect(life, run, prepare)
	if err != nil {
		stopped := life.Err() != nil && ctx.Err() == nil
		s.finish(run)
		s.idle(run)
		close(run.done)
		if stopped {
			return Fail("cancelled", "the start was called off: %w", context.Canceled)
		}
		return err
	}
	if debuggee.Started != nil {
		s.d.c.Go(func(context.Context) error { debuggee.Started(life); return nil })
	}
	// Close waits for this through Stop; Cockpit.Go would refuse it during Close, and leave the adapter.
	go s.supervise(life, run, debuggee)
	return nil
}

// begin clears away the last run.
func (s *DebugSession) begin() {
	s.d.c.Alerts.Clear(s.alertKey())
	if s.Service == "" { // a service's holds its build by now
		s.Output.Clear()
	}
	s.drift.reset(false)
	s.rebind(func(map[string]dap.Binding) map[string]dap.Binding { return nil })
	if s.Service == "" {
		s.d.Hits.Set(nil)
	}
	s.change(func(old DebugState) DebugState {
		return DebugState{State: dap.State{Phase: dap.Initializing}, Service: s.Service, Run: old.Run + 1}
	})
}

func (s *DebugSession) alertKey() string { return "debug:" + s.Service }

func (s *DebugSession) connect(ctx context.Context, run *debugRun, prepare func(context.Context) (Debuggee, error)) (Debuggee, error) {
	debuggee, err := prepare(ctx)
	if err != nil {
		return debuggee, err
	}
	s.d.Breakpoints.anchor("")
	s.drift.reset(true)
	s.change(func(state DebugState) DebugState {
		state.Title, state.NoDebug, state.Attached = debuggee.Title, debuggee.NoDebug, debuggee.Attach
		return state
	})
	client, err := s.open(ctx, run, debuggee)
	if err != nil {
		return debuggee, err
	}
	return debuggee, client.Start(ctx)
}

func (s *DebugSession) heard(now dap.State) {
	old := s.Get()
	if now.Stop != nil && now.Stop != old.Stop {
		s.d.count(now.Stop.Hit...)
	}
	if now.Pid != old.Pid && !old.Attached {
		s.register(now.Pid, "debuggee", old.Title)
	}
	// A run that was ended on purpose goes straight to Idle, with no moment as Terminated.
	if now.Phase != dap.Terminated {
		s.change(func(state DebugState) DebugState { return state.follow(now, s.drift.frames) })
	}
}

func (s *DebugSession) register(pid int, role, program string) {
	s.d.Processes.Add(pid, role, program, fmt.Sprintf("%s#%d", s.Service, s.Get().Run))
	s.d.c.Go(func(context.Context) error { return s.d.Processes.Save() })
}

// supervise owns a started run until it is over.
func (s *DebugSession) supervise(life context.Context, run *debugRun, debuggee Debuggee) {
	defer close(run.done)
	last, err := run.client.Wait(life, func(state dap.State) bool { return !state.Active() })
	if err == nil {
		if last.ExitCode != nil && s.Service == "" {
			s.Output.Append(CategoryRun, fmt.Sprintf("%s exited with code %d.\n", debuggee.Title, *last.ExitCode))
			if *last.ExitCode == killedCode {
				s.d.c.Alerts.Notify(fmt.Errorf("%s was killed from outside, or for lack of memory (exit code %d); its output is kept", debuggee.Title, killedCode))
			}
		}
		s.d.c.Alerts.Report(s.alertKey(), last.Failure)
		s.change(func(state DebugState) DebugState { return state.follow(last, nil) })
	}
	s.finish(run)
}

func (s *DebugSession) finish(run *debugRun) {
	run.cancel()
	if run.client != nil {
		if run.ending != nil {
			byItself := !run.client.State().Active()
			ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
			s.release(ctx, run)
			cancel()
			run.ending(byItself)
		}
		s.mu.Lock()
		run.closed = true
		s.mu.Unlock()
		for _, client := range slices.Backward(s.clients(run)) {
			client.Close()
		}
		s.d.c.Alerts.Notify(s.d.Processes.Save())
	}
	s.drift.reset(false)
}

func (r *debugRun) end() {
	if r != nil {
		r.cancel()
		<-r.done
	}
}

// idle forgets a run that is over, unless another has taken its place.
func (s *DebugSession) idle(run *debugRun) {
	s.mu.Lock()
	current := s.run == run
	if current {
		s.run = nil
	}
	s.mu.Unlock()
	if current {
		s.change(func(old DebugState) DebugState {
			return DebugState{State: dap.State{Phase: dap.Idle}, Service: s.Service, Run: old.Run, selection: old.selection}
		})
	}
}

// Stop ends a launched program, or lets an attached one go, and waits for that.
// Output, traces and snapshots stay.
func (s *DebugSession) Stop() {
	s.mu.Lock()
	run := s.run
	s.mu.Unlock()
	run.end()
	s.idle(run)
}

// Client is the adapter's session, for what only reads or changes values.
func (s *DebugSession) Client() (*dap.Session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := s.Get(); s.run == nil || s.run.client == nil || !state.Active() {
		return nil, dap.NotStopped(state.Phase)
	}
	return s.run.front.client, nil
}

// Paused gives the adapter's session and the state, provided that the program is stopped.
func (s *DebugSession) Paused() (*dap.Session, DebugState, error) {
	client, err := s.Client()
	state := s.Get()
	if err == nil && state.Stop == nil {
		err = dap.NotStopped(state.Phase)
	}
	return client, state, err
}

// sync gives the adapter the current points.
func (s *DebugSession) sync(ctx context.Context) error {
	s.mu.Lock()
	run := s.run
	ready := run != nil && run.client != nil && !run.noDebug
	s.mu.Unlock()
	if !ready {
		return nil
	}
	run.syncing.Lock()
	defer run.syncing.Unlock()
	revision := s.d.points.Get()
	if run.synced == revision {
		return nil
	}
	points := s.d.wantedPoints(s.drift)
	if run.skips != nil {
		points.List = without(points.List, func(p dap.Point) bool { return run.skips(p.File) })
	}
	var err error
	for _, client := range s.clients(run) {
		if failure := client.SetPoints(ctx, points); Code(failure) != dap.CodeAdapterGone {
			err = errors.Join(err, failure)
		}
	}
	if err == nil {
		run.synced = revision
	}
	return err
}
