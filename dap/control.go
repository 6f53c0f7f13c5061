package dap

import (
	"context"
	"maps"
	"slices"
	"time"

	protocol "github.com/google/go-dap"
)

const (
	resume   = "continue"
	stepOver = "next"
	stepInto = "stepIn"
	stepOut  = "stepOut"

	// runToKey is the key of the temporary breakpoint that RunTo sets.
	runToKey = "run to cursor"
	// pauseGrace is how long a refused pause waits for a stop that was already on its way.
	pauseGrace = time.Second
)

// intent holds the step, pause or evaluation that the running program has been asked for.
type intent struct {
	step    *step
	pausing bool
	peek    *peek
}

var idle intent

func (s *Session) currentIntent() intent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.intent
}

// Continue resumes the program. Like the step methods, it returns once the program is running, and thread 0 means the
// thread that stopped.
func (s *Session) Continue(ctx context.Context, thread int) error {
	return s.move(ctx, resume, thread, nil)
}

// StepOver runs to the next line.
func (s *Session) StepOver(ctx context.Context, thread int) error {
	return s.move(ctx, stepOver, thread, nil)
}

// StepOut runs until the function returns.
func (s *Session) StepOut(ctx context.Context, thread int) error {
	return s.move(ctx, stepOut, thread, nil)
}

// StepInto enters the first call of the current line.
func (s *Session) StepInto(ctx context.Context, thread int) error {
	return s.move(ctx, stepInto, thread, nil)
}

// StepIntoTarget enters one of the calls that StepTargets lists.
func (s *Session) StepIntoTarget(ctx context.Context, thread, target int) error {
	return s.move(ctx, stepInto, thread, map[string]any{"targetId": target})
}

// StepTargets lists the calls of a frame's current line.
func (s *Session) StepTargets(ctx context.Context, frame int) ([]StepTarget, error) {
	_, remote, err := s.remoteFrame(frame)
	if err != nil {
		return nil, err
	} else if !s.Capabilities().SupportsStepInTargetsRequest {
		return nil, unsupported("choose which call to step into")
	}
	var body protocol.StepInTargetsResponseBody
	err = s.Call(ctx, "stepInTargets", protocol.StepInTargetsArguments{FrameId: remote}, &body)
	return body.Targets, err
}

// move sends a command that resumes the program. It leaves the stopped state first, because the next stop may arrive
// before the response. If the adapter refuses the command, move restores the stopped state.
func (s *Session) move(ctx context.Context, command string, thread int, extra map[string]any) error {
	s.steering.Lock()
	defer s.steering.Unlock()
	stop, err := s.stopped()
	if err != nil {
		return err
	}
	if thread == 0 {
		thread = stop.Thread
	}
	next := idle
	if command == stepOver || command == stepInto || command == stepOut {
		next.step = &step{command: command, thread: thread, from: s.wholeStack(ctx, stop, thread)}
	}
	var before handles
	s.update(func(state *State) {
		if state.Stop != nil {
			before, s.intent = s.handles, next
			s.leave(state, Running)
		}
	})
	arguments := map[string]any{"threadId": thread}
	maps.Copy(arguments, extra)
	// Once the request is sent, the adapter acts on it even if the caller has stopped waiting.
	err = s.Call(context.WithoutCancel(ctx), command, arguments, nil)
	if err != nil {
		s.update(func(state *State) {
			if state.Phase == Running {
				state.Phase, state.Stop, s.handles, s.intent = Stopped, stop, before, idle
			}
		})
	}
	return err
}

// Pause asks the program to stop, and does nothing if it is stopped already. Thread 0 means any thread.
func (s *Session) Pause(ctx context.Context, thread int) error {
	return s.interrupt(ctx, thread, func(i *intent) { i.pausing = true })
}

func (s *Session) interrupt(ctx context.Context, thread int, mark func(*intent)) error {
	if thread == 0 {
		thread = s.anyThread(ctx)
	}
	s.steering.Lock()
	s.mu.Lock()
	phase, before := s.state.Phase, s.intent
	if phase == Running {
		mark(&s.intent)
	}
	s.mu.Unlock()
	var err error
	if phase == Running {
		err = s.Call(ctx, "pause", protocol.PauseArguments{ThreadId: thread}, nil)
	} else if phase != Stopped {
		err = NotStopped(phase)
	}
	s.steering.Unlock()
	if err == nil || phase != Running {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, pauseGrace)
	defer cancel()
	if _, late := s.Wait(ctx, func(state State) bool { return state.Stop != nil }); late == nil {
		return nil
	}
	s.update(func(*State) { s.intent = before })
	return err
}

func (s *Session) anyThread(ctx context.Context) int {
	threads := s.State().Threads
	if len(threads) == 0 {
		threads, _ = s.Threads(ctx)
	}
	if len(threads) == 0 {
		return 0
	}
	return threads[0].Id
}

// RunTo resumes the program until it reaches a line, or stops for another reason.
func (s *Session) RunTo(ctx context.Context, file string, line int) error {
	if _, err := s.stopped(); err != nil {
		return err
	}
	binding, err := s.setRunTo(ctx, &Point{Key: runToKey, File: file, Line: line})
	if err == nil && !binding.Verified {
		err = failf(CodeRefused, "the program cannot run to line %d: %s", line, binding.Message)
	}
	if err == nil {
		err = s.Continue(ctx, 0)
	}
	if err != nil {
		s.dropRunTo()
	}
	return err
}

func (s *Session) setRunTo(ctx context.Context, point *Point) (Binding, error) {
	p := s.points
	p.sending.Lock()
	defer p.sending.Unlock()
	if p.runTo == point {
		return Binding{}, nil
	}
	p.runTo = point
	if err := s.sendPoints(ctx, false); err != nil || point == nil {
		return Binding{}, err
	}
	slots := p.slots[point.File]
	return slots[slices.IndexFunc(slots, func(s *slot) bool {
		return slices.Contains(s.trackers, p.trackers[runToKey])
	})].binding, nil
}

func (s *Session) dropRunTo() { _, _ = s.setRunTo(s.ctx, nil) }

// Jump makes a line the next one to run, without running the code in between.
func (s *Session) Jump(ctx context.Context, thread int, file string, line int) error {
	if _, err := s.stopped(); err != nil {
		return err
	} else if !s.Capabilities().SupportsGotoTargetsRequest {
		return unsupported("set the next statement")
	}
	var body protocol.GotoTargetsResponseBody
	if err := s.Call(ctx, "gotoTargets", protocol.GotoTargetsArguments{Source: s.sourceOf(file), Line: line},
		&body); err != nil {
		return err
	} else if len(body.Targets) == 0 {
		return failf(CodeRefused, "line %d cannot be the next statement: choose one in the method that is paused", line)
	}
	return s.move(ctx, "goto", thread, map[string]any{"targetId": body.Targets[0].Id})
}

// Terminate asks the program to exit gracefully.
func (s *Session) Terminate(ctx context.Context) error {
	if !s.Capabilities().SupportsTerminateRequest {
		return unsupported("ask a program to end")
	}
	return s.Call(ctx, "terminate", struct{}{}, nil)
}
