package debug

import (
	"context"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

// Move resumes the program by one of dap.Session's Continue and Step methods,
// once the adapter has every breakpoint set so far. Thread 0 is the selected one.
func (s *Session) Move(ctx context.Context, thread int, how func(*dap.Session, context.Context, int) error) error {
	client, state, err := s.Paused()
	if err != nil {
		return err
	}
	if thread == 0 {
		thread = state.Thread
	}
	if prepare := s.debugger.beforeMove; prepare != nil {
		prepare(ctx, s)
	}
	if err := s.SendPoints(ctx); err != nil {
		return err
	}
	return how(client, ctx, thread)
}

// BeforeMove registers work that must be done before a stopped program continues or steps. Call it from a constructor.
func (d *Debugger) BeforeMove(prepare func(context.Context, *Session)) { d.beforeMove = prepare }

// StepInto enters one of the calls that dap.Session.StepTargets lists. A nil target means the first call.
func (s *Session) StepInto(ctx context.Context, thread int, target *int) error {
	if target == nil {
		return s.Move(ctx, thread, (*dap.Session).StepInto)
	}
	return s.Move(ctx, thread, func(client *dap.Session, ctx context.Context, thread int) error {
		return client.StepIntoTarget(ctx, thread, *target)
	})
}

// RunTo resumes the program until it reaches a line.
func (s *Session) RunTo(ctx context.Context, file string, line int) error {
	return s.Move(ctx, 0, func(client *dap.Session, ctx context.Context, _ int) error {
		return client.RunTo(ctx, file, s.drift.toBuilt(file, line))
	})
}

// Jump makes a line the next statement.
func (s *Session) Jump(ctx context.Context, file string, line int) error {
	return s.Move(ctx, 0, func(client *dap.Session, ctx context.Context, thread int) error {
		return client.Jump(ctx, thread, file, s.drift.toBuilt(file, line))
	})
}

// Pause asks the program to stop. Thread 0 means any thread.
func (s *Session) Pause(ctx context.Context, thread int) error {
	client, err := s.Client()
	if err != nil {
		return err
	} else if s.Get().NoDebug {
		return host.Fail(dap.CodeWrongState,
			"the program runs without the debugger, so it cannot pause: stop it and start debugging")
	}
	return client.Pause(ctx, thread)
}

// AwaitStop returns at the next stop or exit, or at once if nothing is running.
func (s *Session) AwaitStop(ctx context.Context) (State, error) {
	return s.Wait(ctx, State.Settled)
}

// Stack gives up to levels frames of a thread. Thread 0 means the selected thread, and 0 levels means all frames.
func (s *Session) Stack(ctx context.Context, thread, levels int) ([]dap.Frame, error) {
	client, state, err := s.Paused()
	if err != nil {
		return nil, err
	}
	if thread == 0 {
		thread = state.Thread
	}
	frames, err := client.Stack(ctx, thread, levels)
	return s.drift.frames(frames), err
}

// SelectThread shows a thread's stack.
func (s *Session) SelectThread(ctx context.Context, thread int) error {
	stop := s.Get().Stop
	frames, err := s.Stack(ctx, thread, dap.FramesAtStop)
	if err == nil {
		s.change(func(state State) State {
			if !state.Stop.Is(stop) {
				return state
			}
			return state.selectThread(thread, frames)
		})
	}
	return err
}

// SelectFrame makes a frame of the shown stack the one that values are read in.
func (s *Session) SelectFrame(frame dap.Frame) {
	s.change(func(state State) State {
		if state.Stop == nil || frame.Label {
			return state
		}
		return state.selectFrame(frame)
	})
}

// Evaluate gives an expression's value in a frame. Frame 0 means the selected frame.
func (s *Session) Evaluate(ctx context.Context, frame int, expression, purpose string) (dap.Variable, error) {
	client, state, err := s.Paused()
	if err != nil {
		return dap.Variable{}, err
	}
	if frame == 0 {
		frame = state.Frame.ID
	}
	if purpose == dap.ForConsole { // the expression may be an assignment
		defer s.debugger.Inspector.invalidate()
	}
	return client.Evaluate(ctx, frame, expression, purpose)
}

// SetVariable assigns the value of an expression to the named child of reference.
func (s *Session) SetVariable(ctx context.Context, reference int, name, value string) (dap.Variable, error) {
	client, _, err := s.Paused()
	if err != nil {
		return dap.Variable{}, err
	}
	defer s.debugger.Inspector.invalidate()
	return client.SetVariable(ctx, reference, name, value)
}

// cutLength is where our adapter cuts a string.
const cutLength = 4096

// FullText gives the whole text of a value that lists show cut short or escaped. The value is evaluated again only if it
// was cut, because evaluating may repeat a side effect.
func (s *Session) FullText(ctx context.Context, v dap.Variable) string {
	if client, err := s.Client(); err == nil && v.Expression != "" && len(v.Value) >= cutLength {
		if whole, err := client.Evaluate(ctx, v.Frame, v.Expression+",nq", dap.ForClipboard); err == nil {
			return whole.Value
		}
	}
	return dap.Unquote(v.Value)
}

// Input types text on the program's terminal.
func (s *Session) Input(ctx context.Context, text string) error {
	client, err := s.Client()
	if err != nil {
		return err
	}
	s.mu.Lock()
	terminal := s.run.terminal
	s.mu.Unlock()
	if terminal != nil {
		return terminal.Type(text)
	}
	err = client.Call(ctx, "flightdeck/input", map[string]string{"text": text}, nil)
	if host.Code(err) == dap.CodeRefused {
		return host.Fail(dap.CodeUnsupported,
			"the program takes no input here; only one launched under Flightdeck's own debugger does (%w)", err)
	}
	return err
}
