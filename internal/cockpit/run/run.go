package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
)

// State is a run at one moment.
type State struct {
	// Doing says what the run waits for before it is launched, such as "building".
	Doing string
	// Notes are what the person should know about how the program runs.
	Notes []string
	// Launched means that the program has started, Debugged that it did so under a debugger,
	// and Paused that it is stopped in that debugger now.
	Launched, Debugged, Paused bool
	// Pid is the process of a test host, of an app host's project, or of a program without a debug adapter, once it is launched.
	Pid int
	// ExitCode is that of a program that has ended or has been stopped, where it is known.
	ExitCode *int
	// Stopping means that the run was told to stop. It stays set when the run is over.
	Stopping bool
	// Over means that the run and its OnEnd steps have ended, and that Outcome is set.
	Over    bool
	Outcome Outcome
}

// Outcome says how a run has ended.
type Outcome struct {
	// Exited means that the program ended by itself. ExitCode is then nil only if the adapter has not said.
	Exited   bool
	ExitCode *int
	// Err says why the program did not start, or why its adapter failed. It is context.Canceled for a run that was stopped.
	Err error
}

// Run is one launch of a program, from its first step to its end.
type Run struct {
	*host.Topic[State]

	runner *Runner
	job    Job
	state  host.Publisher[State]
	ctx    context.Context
	cancel context.CancelFunc
	// done closes once the run is over and its inline subscribers have been told so.
	done chan struct{}

	// These belong to the run's goroutine.
	reservation *debug.Reservation
	endSteps    []func(Outcome)
	// appHost and beforeStop are set before the program starts.
	appHost    bool
	beforeStop func()
	// hosted has, as its keys, the session of each project that an app host has asked for.
	hosted sync.Map
}

// NewRun makes a run of a job. The caller may subscribe to the run, and must then call Begin.
func (r *Runner) NewRun(job Job) *Run {
	run := &Run{runner: r, job: job, done: make(chan struct{})}
	run.Topic = &run.state.Topic
	run.ctx, run.cancel = context.WithCancel(r.host.Context())
	if job.Parent != nil {
		job.Parent.hosted.Store(job.Session, true)
	}
	return run
}

// Begin sets the run going in the background. If the folder is not trusted, the run ends at once with that error.
func (r *Run) Begin() {
	if err := r.runner.host.Trust.Require(); err != nil {
		r.finish(Outcome{Err: err})
		return
	}
	previous := r.register()
	accepted := r.runner.host.Go(func(context.Context) error {
		outcome := Outcome{Err: errors.New("the launch has failed through a fault in Flightdeck")}
		defer func() { r.finish(outcome) }() // after a panic too, so that the session is released
		outcome = r.execute(previous)
		return nil
	})
	if !accepted {
		r.finish(Outcome{Err: context.Canceled})
	}
}

// register makes this run the latest of its session, and gives the run before it.
func (r *Run) register() (previous *Run) {
	runner, session := r.runner, r.job.Session
	if session == nil {
		return nil
	}
	if r.job.Kind != AsService {
		runner.beginning.Lock()
		defer runner.beginning.Unlock()
		r.reservation = session.Reserve()
	}
	runner.mu.Lock()
	defer runner.mu.Unlock()
	previous, runner.runs[session] = runner.runs[session], r
	return previous
}

// execute takes the four steps, and returns when the program is gone.
func (r *Run) execute(previous *Run) Outcome {
	life, end := context.WithCancel(r.ctx)
	defer end()
	launch := &Launch{Kind: r.job.Kind, Run: r}
	if err := r.prepare(life, previous, launch); err != nil {
		return Outcome{Err: err}
	}
	return r.start(life, launch)
}

// prepare takes the three steps before the start.
func (r *Run) prepare(ctx context.Context, previous *Run, launch *Launch) error {
	if r.reservation != nil { // stopping the session, or launching again, calls the build off
		defer context.AfterFunc(r.reservation.Context(), r.cancel)()
	}
	if previous != nil {
		if err := previous.AwaitEnd(ctx); err != nil {
			return err
		}
	}
	if err := r.job.Resolve(ctx, launch); err != nil {
		return err
	}
	if err := r.build(ctx, launch); err != nil {
		return err
	}
	if r.job.Complete != nil {
		if err := r.job.Complete(ctx, launch); err != nil {
			return err
		}
	}
	if err := r.chooseAdapter(ctx, launch); err != nil {
		return err
	}
	launch.AppHost = r.runner.isAppHost(launch)
	r.appHost = launch.AppHost
	if launch.Config.Remote() { // amenders add files and addresses of this machine
		r.note("It runs at the other end of its pipeTransport, where it is not traced.")
		return nil
	}
	return r.runner.amend(ctx, launch)
}

func (r *Run) finish(outcome Outcome) {
	defer close(r.done)
	r.release()
	if r.ctx.Err() != nil || errors.Is(outcome.Err, context.Canceled) {
		outcome = Outcome{Err: context.Canceled}
		r.change(func(state *State) { state.Stopping = true })
	}
	r.cancel()
	for _, step := range slices.Backward(r.endSteps) {
		step(outcome)
	}
	r.change(func(state *State) {
		state.Over, state.Paused, state.Outcome, state.ExitCode = true, false, outcome, cmp.Or(outcome.ExitCode, state.ExitCode)
	})
}

// release gives the debug session back, if the run holds it.
func (r *Run) release() {
	if r.reservation != nil {
		r.reservation.Release()
		r.reservation = nil
	}
}

// OnEnd adds a step that runs when the program is gone, before the run counts as over. Steps run newest first.
// Call it before Begin, or from one of the run's own steps.
func (r *Run) OnEnd(step func(Outcome)) { r.endSteps = append(r.endSteps, step) }

// BeforeStop sets a step that runs before an app host and its processes are asked to end. Call it from an amender.
func (r *Run) BeforeStop(step func()) { r.beforeStop = step }

// Stop ends the run, and waits until it is over.
func (r *Run) Stop(ctx context.Context) error {
	r.change(func(state *State) { state.Stopping = true })
	r.cancel()
	return r.AwaitEnd(ctx)
}

// AwaitEnd waits until the run is over.
func (r *Run) AwaitEnd(ctx context.Context) error {
	select {
	case <-r.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// AwaitLaunch returns once the program has started, or says why it has not. The end of ctx before then stops the run.
func (r *Run) AwaitLaunch(ctx context.Context) error {
	state, err := r.Wait(ctx, func(state State) bool { return state.Launched || state.Over })
	switch {
	case err != nil:
		return errors.Join(err, r.Stop(context.WithoutCancel(ctx)))
	case state.Launched:
		return nil
	case state.Stopping:
		return host.Fail("cancelled", "the start was called off: %w", context.Canceled)
	case state.Outcome.Err == nil:
		return errors.New("the program ended before its debugger had started")
	}
	return state.Outcome.Err
}

// SetDoing says what the run waits for.
func (r *Run) SetDoing(what string) { r.change(func(state *State) { state.Doing = what }) }

func (r *Run) markLaunched() { r.change(func(state *State) { state.Launched, state.Doing = true, "" }) }

func (r *Run) change(apply func(*State)) {
	r.state.Update(func(state State) State {
		apply(&state)
		return state
	})
}

func (r *Run) log(format string, args ...any) {
	if r.job.Log != nil {
		r.job.Log(fmt.Sprintf(format, args...))
	}
}
