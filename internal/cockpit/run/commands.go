package run

import (
	"context"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
)

// repeatedKey is how long after continuing a service F5 still means "continue", and does not start the launch profile.
const repeatedKey = 3 * time.Second

// RestartArguments say which program to restart, and how.
type RestartArguments struct {
	debug.Address
	Rebuild *bool `json:"rebuild,omitempty" jsonschema:"save and build first; true by default"`
}

// AttachArguments name the process to attach to.
type AttachArguments struct {
	debug.Address
	ProcessID int `json:"process_id"`
}

func (r *Runner) declareCommands() {
	commands := r.host.Commands
	host.Declare(commands, host.Command[host.NoArguments]{
		ID: "debug.start", Title: "Debug: Start or Continue", Keys: []string{"F5"}, Access: host.Changes,
		// F5 can start the launch profile beside a service that runs.
		Enabled: func() bool { return r.debugger.Get().Settled() || !r.debugger.Main().Get().Active() },
		Run:     host.Action(r.startOrContinue),
	})
	host.Declare(commands, host.Command[host.NoArguments]{
		ID: "debug.run", Title: "Debug: Start Without Debugging", Keys: []string{"Ctrl+F5"}, Access: host.Changes,
		Run: host.Action(func(ctx context.Context) error { return r.launch(ctx, Request{NoDebug: true}) }),
	})
	host.Declare(commands, r.StopCommand())
	host.Declare(commands, r.RestartCommand())
	host.Declare(commands, r.AttachCommand())
	r.declareStepCommands()
	host.EnabledDependsOn(commands, &r.last.Topic)
	host.EnabledDependsOn(commands, r.debugger.Live)
}

func (r *Runner) launch(ctx context.Context, request Request) error {
	request.ByPerson = true
	_, err := r.Launch(ctx, request)
	return err
}

func (r *Runner) startOrContinue(ctx context.Context) error {
	state, continued := r.debugger.Get(), r.continued.Load()
	switch {
	case state.Stop != nil:
		r.continued.Store(new(time.Now()))
		return unlessRunning(r.debugger.Current().Move(ctx, 0, (*dap.Session).Continue))
	case r.debugger.Main().Get().Active(), state.Active() && continued != nil && time.Since(*continued) < repeatedKey:
		return nil
	}
	return r.launch(ctx, Request{})
}

// StopCommand declares the command that ends a program.
func (r *Runner) StopCommand() host.Command[debug.Address] {
	return host.Command[debug.Address]{
		ID: "debug.stop", Title: "Debug: Stop", Keys: []string{"Shift+F5"}, Access: host.Destroys, Idempotent: true,
		Enabled: func() bool { return r.debugger.Get().Active() },
		Run: func(ctx context.Context, _ host.Call, in debug.Address) (host.Result, error) {
			session, err := r.debugger.Session(in.Service)
			if err != nil {
				return host.Result{}, err
			}
			// One F5 has started an app host's projects, so one Stop ends them, whichever of them has the focus.
			if run := r.latest(session); in.Service == "" && run != nil && run.job.Parent != nil {
				return host.Result{}, run.job.Parent.Stop(ctx)
			}
			return host.Result{}, r.Stop(ctx, session)
		},
	}
}

// RestartCommand declares the command that repeats the last launch of a session. Its Data is a Launched, unless it restarted a service.
func (r *Runner) RestartCommand() host.Command[RestartArguments] {
	return host.Command[RestartArguments]{
		ID: "debug.restart", Title: "Debug: Restart", Keys: []string{"Ctrl+Shift+F5"}, Access: host.Changes,
		Enabled: func() bool {
			state := r.debugger.Get()
			return !state.Attached && (state.Service != "" || r.last.Get() != nil || r.lastTests() != nil)
		},
		Run: func(ctx context.Context, call host.Call, in RestartArguments) (host.Result, error) {
			session, err := r.debugger.Session(in.Service)
			if err != nil {
				return host.Result{}, err
			}
			if session.Get().Attached && strings.HasPrefix(session.Service, attachedPrefix) {
				return host.Result{}, errAttached
			}
			if tests := r.lastTests(); tests != nil && session.Service == "" {
				launched := Launched{Application: dotnet.Application{Assembly: tests.job.Assembly}}
				return host.Result{Data: launched}, tests.job.Restart(ctx, call)
			}
			if session.Service == "" {
				r.handOver(call)
				launched, err := r.Restart(ctx, in.Rebuild == nil || *in.Rebuild)
				return host.Result{Data: launched}, err
			}
			if run := r.latest(session); run != nil && run.job.Restart != nil {
				return host.Result{}, run.job.Restart(ctx, call)
			}
			return host.Result{}, host.Fail(dap.CodeWrongState,
				"%s has not been started yet, so there is nothing to restart", session.Service)
		},
	}
}

// handOver makes the last launch that of whoever now repeats it.
func (r *Runner) handOver(call host.Call) {
	r.last.Update(func(last *Launched) *Launched {
		if last != nil {
			last = new(*last)
			last.request.ByPerson = !call.ByAgent
		}
		return last
	})
}

// lastTests gives the main session's latest run if that debugged tests, and otherwise nil.
func (r *Runner) lastTests() *Run {
	if run := r.latest(r.debugger.Main()); run != nil && run.job.Kind == AsTest {
		return run
	}
	return nil
}

// AttachCommand declares the command that debugs a running process. Its Data is the name of the session, as Attach gives it.
func (r *Runner) AttachCommand() host.Command[AttachArguments] {
	return host.Command[AttachArguments]{
		ID: "debug.attach", Title: "Debug: Attach to Process…", Keys: []string{"Ctrl+Alt+A"}, Access: host.Changes,
		Run: func(ctx context.Context, _ host.Call, in AttachArguments) (host.Result, error) {
			service, err := r.Attach(ctx, in.ProcessID)
			return host.Result{Data: service}, err
		},
	}
}
