package run

import (
	"context"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
)

// StepIntoArguments pick a thread, and one of the calls of its current line.
type StepIntoArguments struct {
	debug.ThreadArguments
	TargetID *int `json:"target_id,omitempty" jsonschema:"from get_step_in_targets"`
}

// The step commands are declared here, and not in package debug, because a step key starts the program when none runs.
func (r *Runner) declareStepCommands() {
	commands := r.host.Commands
	host.Declare(commands, r.StepOverCommand())
	host.Declare(commands, r.StepIntoCommand())
	host.Declare(commands, r.StepOutCommand())
	host.Declare(commands, host.Command[debug.Line]{
		ID: "debug.runToCursor", Title: "Debug: Run to Cursor", Keys: []string{"Ctrl+F10"}, Access: host.Changes,
		Run: func(ctx context.Context, _ host.Call, at debug.Line) (host.Result, error) {
			return host.Result{}, r.RunTo(ctx, at.File, at.Line)
		},
	})
}

// StepOverCommand declares the command that runs the current line.
func (r *Runner) StepOverCommand() host.Command[debug.ThreadArguments] {
	return host.Command[debug.ThreadArguments]{
		ID: "debug.stepOver", Title: "Debug: Step Over", Keys: []string{"F10"}, Access: host.Changes, Enabled: r.paused,
		Run: func(ctx context.Context, call host.Call, in debug.ThreadArguments) (host.Result, error) {
			return r.stepOrStart(ctx, call, in.Address, func(s *debug.Session) error {
				return s.Move(ctx, in.ThreadID, (*dap.Session).StepOver)
			})
		},
	}
}

// StepIntoCommand declares the command that enters a call of the current line.
func (r *Runner) StepIntoCommand() host.Command[StepIntoArguments] {
	return host.Command[StepIntoArguments]{
		ID: "debug.stepInto", Title: "Debug: Step Into", Keys: []string{"F11"}, Access: host.Changes, Enabled: r.paused,
		Run: func(ctx context.Context, call host.Call, in StepIntoArguments) (host.Result, error) {
			return r.stepOrStart(ctx, call, in.Address, func(s *debug.Session) error {
				return s.StepInto(ctx, in.ThreadID, in.TargetID)
			})
		},
	}
}

// StepOutCommand declares the command that runs to the end of the current method.
func (r *Runner) StepOutCommand() host.Command[debug.ThreadArguments] {
	return host.Command[debug.ThreadArguments]{
		ID: "debug.stepOut", Title: "Debug: Step Out", Keys: []string{"Shift+F11"}, Access: host.Changes, Enabled: r.paused,
		Run: func(ctx context.Context, call host.Call, in debug.ThreadArguments) (host.Result, error) {
			return r.step(call, in.Address, func(s *debug.Session) error {
				return s.Move(ctx, in.ThreadID, (*dap.Session).StepOut)
			})
		},
	}
}

func (r *Runner) paused() bool { return r.debugger.Get().Stop != nil }

// stepOrStart is step, except that the person's key starts the program, paused at its first line, when none runs.
func (r *Runner) stepOrStart(
	ctx context.Context, call host.Call, at debug.Address, move func(*debug.Session) error,
) (host.Result, error) {
	if !call.ByAgent && !r.debugger.Get().Active() {
		return host.Result{}, r.launch(ctx, Request{StopAtEntry: true})
	}
	return r.step(call, at, move)
}

func (r *Runner) step(call host.Call, at debug.Address, move func(*debug.Session) error) (host.Result, error) {
	session, err := r.debugger.Session(at.Service)
	if err != nil {
		return host.Result{}, err
	}
	if call.ByAgent {
		return host.Result{}, move(session)
	}
	return host.Result{}, unlessRunning(move(session))
}

// unlessRunning passes over the error of a key that came while the program ran, as happens when F10 is held down.
func unlessRunning(err error) error {
	if host.Code(err) == dap.CodeWrongState {
		return nil
	}
	return err
}

// RunTo resumes the program in focus until it reaches a line. It starts the launch profile first if no program runs.
func (r *Runner) RunTo(ctx context.Context, file string, line int) error {
	if !r.debugger.Get().Active() {
		if err := r.launch(ctx, Request{StopAtEntry: true}); err != nil {
			return err
		}
		if _, err := r.debugger.Main().AwaitStop(ctx); err != nil {
			return err
		}
	}
	return r.debugger.Current().RunTo(ctx, file, line)
}
