package dap

import (
	"slices"

	protocol "github.com/google/go-dap"
)

// filterFrames applies Config.FrameFilter. It also counts the innermost frames that the filter has hidden. If the
// filter would hide every frame, the stack stays as it is.
func (s *Session) filterFrames(stack []protocol.StackFrame) (shown []protocol.StackFrame, hidden int) {
	if s.config.FrameFilter == nil {
		return stack, 0
	}
	frames := make([]Frame, len(stack))
	for i, f := range stack {
		frames[i] = Frame{Name: f.Name, File: fileOf(f), Line: f.Line}
	}
	names := s.config.FrameFilter(frames)
	for i, f := range stack {
		f.Name = names[i]
		if f.Name != "" {
			shown = append(shown, f)
		}
	}
	if len(shown) == 0 {
		return stack, 0
	}
	return shown, slices.IndexFunc(names, func(name string) bool { return name != "" })
}

// stepThrough continues a step that has ended in hidden code, and reports whether it did so.
func (s *Session) stepThrough(event protocol.StoppedEventBody, hidden int) bool {
	s.steering.Lock()
	defer s.steering.Unlock()
	intent := s.currentIntent()
	if hidden == 0 || event.Reason != ReasonStep || intent.step == nil || intent.pausing || intent.peek != nil {
		return false
	}
	command := intent.step.command
	// The functions that hidden code calls are not stepped through line by line.
	if hidden > 1 {
		command = stepOut
	}
	return s.Call(s.ctx, command, map[string]int{"threadId": event.ThreadId}, nil) == nil
}
