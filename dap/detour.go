package dap

import (
	"context"
	"slices"

	protocol "github.com/google/go-dap"
)

// step is a step under way. An adapter forgets it at any breakpoint, so after one
// that only the client wanted, the client finishes the step itself.
type step struct {
	command string
	thread  int
	// from is the stack that it started on, or at least its top.
	from []Frame
	// interrupted means that the adapter's next step is only a leg of this one.
	interrupted bool
	// climbing means that the leg under way is a step out.
	climbing bool
}

// returnedToCall reports whether a step has ended in the middle of a line that
// had been reached before, which is no new hit of that line's points.
func (s *Session) returnedToCall(top protocol.StackFrame) bool {
	step := s.currentIntent().step
	if step == nil {
		return false
	}
	return step.climbing || step.command == stepOut ||
		slices.ContainsFunc(step.from, func(f Frame) bool { return f.Name == top.Name && f.Line == top.Line })
}

// wholeStack is the stack that a step starts on. It is worth a request only if a
// point might interrupt the step.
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

// carryOn resumes what an unwanted stop interrupted. It reports false if that was
// a step which has now arrived, or if the program cannot be resumed.
func (s *Session) carryOn(step *step, event protocol.StoppedEventBody, stack []protocol.StackFrame) bool {
	command, thread := resume, event.ThreadId
	if step != nil && len(step.from) > 0 {
		// After an await, a method goes on in another thread.
		if thread != step.thread && len(stack) > 0 && stack[0].Name == step.from[0].Name && !s.stillInside(step) {
			return false
		}
		if thread != step.thread || len(stack) == FramesAtStop {
			stack, _ = s.stackTrace(s.ctx, step.thread, 0)
		}
		if command = step.nextLeg(stack, thread == step.thread); command == "" {
			return false
		}
		thread, step.interrupted, step.climbing = step.thread, true, command == stepOut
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

// nextLeg is the command that brings the stepping thread closer to where the
// step would have ended, or nothing if it is there.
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
	case !stoppedHere || deeper == 0 && stack[0].Line == st.from[0].Line && st.climbing:
		return stepOver
	}
	return ""
}
