package dap

import (
	"context"

	protocol "github.com/google/go-dap"
)

// GoToMoment is the request that shows a moment of a recording. Its argument moment is a Stop's Moment, or Present.
const (
	GoToMoment = "flightdeck/goToMoment"
	Present    = "present"
)

// StoppedEvent is the protocol's event, with what an adapter adds when it shows the past.
type StoppedEvent struct {
	protocol.StoppedEventBody
	Moment string `json:"flightdeckMoment,omitempty"`
	// Path has the last statements that the innermost call has run, up to this one.
	Path []Frame `json:"flightdeckPath,omitempty"`
}

// StepBack goes to an earlier statement. The stride is "over", "into" or "out".
func (s *Session) StepBack(ctx context.Context, thread int, stride string) error {
	return s.travel(ctx, "stepBack", thread, map[string]any{"flightdeckStride": stride})
}

// ReverseContinue goes back to the last breakpoint that the program has passed.
func (s *Session) ReverseContinue(ctx context.Context, thread int) error {
	return s.travel(ctx, "reverseContinue", thread, nil)
}

// GoTo shows a moment of the recording, or the Present.
func (s *Session) GoTo(ctx context.Context, moment string) error {
	return s.travel(ctx, GoToMoment, 0, map[string]any{"moment": moment})
}

func (s *Session) travel(ctx context.Context, command string, thread int, extra map[string]any) error {
	if !s.Capabilities().SupportsStepBack {
		return unsupported("go back in time")
	}
	return s.move(ctx, command, thread, extra)
}

// onStoppedInPast publishes a past moment. No point's rules apply to it, since the program has not run.
func (s *Session) onStoppedInPast(event StoppedEvent) {
	stack, _ := s.stackAtStop(event.ThreadId)
	s.steering.Lock()
	defer s.steering.Unlock()
	s.dropRunTo()
	s.update(func(state *State) {
		if state.Phase != Terminated && !s.closing {
			s.leave(state, Stopped)
			state.Stop, s.intent = &Stop{
				Reason: event.Reason, Description: event.Description, Text: event.Text, Thread: event.ThreadId,
				Frames: s.frames(stack), Moment: event.Moment, Path: event.Path,
			}, idle
		}
	})
}
