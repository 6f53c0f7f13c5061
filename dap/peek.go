package dap

import (
	"context"
	"slices"

	protocol "github.com/google/go-dap"
)

// peek is an evaluation that waits for the program to pause.
type peek struct {
	expression string
	done       context.CancelFunc
	value      protocol.Variable
	err        error
	served     chan struct{}
}

// Peek evaluates an expression in a running program, which it pauses for a moment. That pause is not published as a
// stop, so the value has no children that could be opened.
func (s *Session) Peek(ctx context.Context, expression string) (Variable, error) {
	s.peeking.Lock()
	defer s.peeking.Unlock()
	waiting, done := context.WithCancel(ctx)
	defer done()
	p := &peek{expression: expression, done: done, served: make(chan struct{})}
	if err := s.interrupt(ctx, 0, func(i *intent) { i.peek = p }); err != nil {
		return Variable{}, err
	}
	state, _ := s.Wait(waiting, func(state State) bool { return state.Phase != Running })
	select {
	case <-p.served:
		return Variable{Name: expression, Value: p.value.Value, Type: p.value.Type}, p.err
	default:
	}
	if ctx.Err() != nil {
		return Variable{}, ctx.Err()
	} else if state.Stop == nil {
		return Variable{}, NotStopped(state.Phase)
	}
	return s.Evaluate(ctx, FirstWithSource(state.Stop.Frames).ID, expression, ForWatch)
}

// servePeek answers a waiting Peek, and reports whether the program stopped only for that Peek.
func (s *Session) servePeek(event protocol.StoppedEventBody, stack []protocol.StackFrame) bool {
	s.mu.Lock()
	p := s.intent.peek
	s.intent.peek = nil
	s.mu.Unlock()
	if p == nil {
		return false
	}
	p.value, p.err = s.evaluate(s.ctx, s.userFrame(stack), p.expression, ForWatch)
	close(p.served)
	p.done()
	return event.Reason == ReasonPause
}

// userFrame finds a frame with source, in this stack or else in another thread's.
func (s *Session) userFrame(stack []protocol.StackFrame) int {
	hasSource := func(f protocol.StackFrame) bool { return fileOf(f) != "" }
	if i := slices.IndexFunc(stack, hasSource); i >= 0 {
		return stack[i].Id
	}
	for _, thread := range s.State().Threads {
		other, _ := s.stackTrace(s.ctx, thread.Id, FramesAtStop)
		if i := slices.IndexFunc(other, hasSource); i >= 0 {
			return other[i].Id
		}
	}
	if len(stack) == 0 {
		return 0
	}
	return stack[0].Id
}
