package dap

import (
	"strings"
	"time"

	protocol "github.com/google/go-dap"
)

const (
	// FramesAtStop is how many frames are fetched at a stop, which fills a call stack panel. Deeper frames are fetched on demand.
	FramesAtStop = 50
	// netcoredbg may report a stop a moment before the runtime will show its stack.
	notSynchronized = "0x80131302"
	stackRetries    = 3
	stackRetryDelay = 100 * time.Millisecond
)

// onStopped publishes a stop, or resumes the program if no point or request wanted it to stay stopped.
func (s *Session) onStopped(event protocol.StoppedEventBody) {
	if event.ThreadId == 0 {
		event.ThreadId = s.anyThread(s.ctx)
	}
	stack, hidden := s.stackAtStop(event.ThreadId)
	steppedOn := s.stepThrough(event, hidden)
	if steppedOn {
		return
	}
	stop := &Stop{Reason: event.Reason, Description: event.Description, Text: event.Text, Thread: event.ThreadId}
	wanted := true
	if len(stack) > 0 && (atBreakpoint(event) || event.Reason == ReasonStep && !s.returnedToCall(stack[0])) {
		wanted = s.processHits(event, stack[0], stop)
	}
	peeked := s.servePeek(event, stack)

	s.steering.Lock()
	defer s.steering.Unlock()
	intent := s.currentIntent()
	switch {
	case intent.pausing && (!wanted || peeked):
		stop.Reason, stop.Description = ReasonPause, ""
	case !wanted || peeked || event.Reason == ReasonStep && intent.step != nil && intent.step.interrupted:
		resumed := s.resumeInterrupted(intent.step, event, stack)
		if resumed {
			return
		}
		if intent.step != nil {
			stop.Reason, stop.Description = ReasonStep, ""
		}
	case len(stop.Hit) == 1 && stop.Hit[0] == runToKey:
		stop.Reason, stop.Hit = reasonGoto, nil
	}
	s.dropRunTo()
	s.update(func(state *State) {
		// While the session closes, the adapter can no longer tell us which point caused a stop.
		if state.Phase != Terminated && !s.closing {
			s.leave(state, Stopped)
			stop.Frames, state.Stop, s.intent = s.frames(stack), stop, idle
		}
	})
}

// processHits records in stop the points that stop the program, and reports whether the stop is wanted.
func (s *Session) processHits(event protocol.StoppedEventBody, top protocol.StackFrame, stop *Stop) bool {
	hits := s.hits(event, top)
	for _, h := range hits {
		stops := atBreakpoint(event)
		if h.local {
			stops = s.processHit(h, event.ThreadId, top.Id)
		}
		if stops {
			stop.Hit = append(stop.Hit, h.Key)
		}
	}
	// A stop at no known point is wanted, because the program asked for it, as with Debugger.Break.
	return len(hits) == 0 || len(stop.Hit) > 0 || !atBreakpoint(event)
}

func (s *Session) stackAtStop(thread int) (stack []protocol.StackFrame, hidden int) {
	for attempt := 0; ; attempt++ {
		stack, hidden, err := s.filteredStack(s.ctx, thread, FramesAtStop)
		if err == nil || s.ctx.Err() != nil {
			return stack, hidden
		}
		if attempt == stackRetries || !strings.Contains(err.Error(), notSynchronized) {
			s.print("console", "The call stack cannot be read: "+err.Error()+"\n")
			return nil, 0
		}
		time.Sleep(stackRetryDelay)
	}
}
