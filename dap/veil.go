package dap

import (
	"slices"

	protocol "github.com/google/go-dap"
)

// veiled applies Config.Veil. covered counts the innermost frames that it has taken
// out. A stack of which nothing would be left stays as it is.
func (s *Session) veiled(stack []protocol.StackFrame) (shown []protocol.StackFrame, covered int) {
	if s.config.Veil == nil {
		return stack, 0
	}
	frames := make([]Frame, len(stack))
	for i, f := range stack {
		frames[i] = Frame{Name: f.Name, File: fileOf(f), Line: f.Line}
	}
	names := s.config.Veil(frames)
	for i, f := range stack {
		if f.Name = names[i]; f.Name != "" {
			shown = append(shown, f)
		}
	}
	if len(shown) == 0 {
		return stack, 0
	}
	return shown, slices.IndexFunc(names, func(name string) bool { return name != "" })
}

// stepThrough takes a step further that has ended in veiled code, and reports whether it has.
func (s *Session) stepThrough(event protocol.StoppedEventBody, covered int) bool {
	s.steering.Lock()
	defer s.steering.Unlock()
	intent := s.currentIntent()
	if covered == 0 || event.Reason != ReasonStep || intent.step == nil || intent.pausing || intent.peek != nil {
		return false
	}
	command := intent.step.command
	if covered > 1 { // what veiled code calls for itself is not walked line by line
		command = stepOut
	}
	return s.Call(s.ctx, command, map[string]int{"threadId": event.ThreadId}, nil) == nil
}
