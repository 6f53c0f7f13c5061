package dap

import (
	"context"
	"slices"

	protocol "github.com/google/go-dap"
)

// step is a step in progress. An adapter cancels a step at any breakpoint. So when the client resumes from a breakpoint
// that the person should not see, the client finishes the step itself. It does so with one or more further steps, which
// are called legs.
type step struct {
	command string
	thread  int
	// from is the stack on which the step started, or at least the top of that stack.
	from []Frame
	// interrupted means that the adapter's next step is only a leg of this one.
	interrupted bool
	// steppingOut means that the current leg is a step out.
	steppingOut bool
}

// returnedToCall reports whether a step has returned into the middle of a line that was reached before. Such a stop is
// not a new hit of that line's points.
func (s *Session) returnedToCall(top protocol.StackFrame) bool {
	step := s.currentIntent().step
	if step == nil {
		return false
	}
	return step.steppingOut || step.command == stepOut ||
		slices.ContainsFunc(step.from, func(f Frame) bool { return f.Name == top.Name && f.Line == top.Line })
}

// wholeStack returns the stack on which a step starts. It asks the adapter for the whole stack only if a point might
// interrupt the step.
func (s *Session) wholeStack(ctx context.Context, stop *Stop, thread int) []Frame {
	s.points.sending.Lock()
	interruptible := false
	for _, slots := range s.points.slots {
		interruptible = interruptible || slices.ContainsFunc(slots, func(s *slot) bool { return s.local })
	}
	s.points.sending.Unlock()
	if !interruptible && thread == stop.Thread {
		return stop.Frames
	}
	frames, _ := s.Stack(ctx, thread, 0)
	return frames
}

// resumeInterrupted resumes the run or the step that an unwanted stop interrupted. It reports false if the step has now
// reached its end, or if the program cannot be resumed.
func (s *Session) resumeInterrupted(step *step, event protocol.StoppedEventBody, stack []protocol.StackFrame) bool {
	command, thread := resume, event.ThreadId
	if step != nil && len(step.from) > 0 {
		// After an await, a method may continue on another thread.
		if thread != step.thread && len(stack) > 0 && stack[0].Name == step.from[0].Name && !s.stillInside(step) {
			return false
		}
		if thread != step.thread || len(stack) == FramesAtStop {
			stack, _ = s.stackTrace(s.ctx, step.thread, 0)
		}
		command = step.nextLeg(stack, thread == step.thread)
		if command == "" {
			return false
		}
		thread, step.interrupted, step.steppingOut = step.thread, true, command == stepOut
	}
	err := s.Call(s.ctx, command, map[string]int{"threadId": thread}, nil)
	if err != nil && command != resume {
		err = s.Call(s.ctx, resume, map[string]int{"threadId": event.ThreadId}, nil)
	}
	return err == nil || s.ctx.Err() != nil
}

func (s *Session) stillInside(step *step) bool {
	stack, _ := s.stackTrace(s.ctx, step.thread, 0)
	return slices.ContainsFunc(stack, func(f protocol.StackFrame) bool { return f.Name == step.from[0].Name })
}

// nextLeg returns the command that brings the stepping thread closer to where the step would have ended. It returns ""
// if the thread is there already.
func (st *step) nextLeg(stack []protocol.StackFrame, stoppedHere bool) string {
	deeper := len(stack) - len(st.from)
	switch {
	case len(stack) == 0:
		return resume
	case st.command == stepInto && stoppedHere:
		return ""
	case st.command == stepInto:
		return stepInto
	case deeper > 0 || deeper == 0 && st.command == stepOut:
		return stepOut
	case !stoppedHere || deeper == 0 && stack[0].Line == st.from[0].Line && st.steppingOut:
		return stepOver
	}
	return ""
}
