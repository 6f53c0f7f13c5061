package dap

import "fmt"

// Error is a failure with a code that scripts and agents can rely on.
type Error struct{ Code, Message string }

// The codes of an Error.
const (
	CodeWrongState  = "wrong_state"
	CodeStale       = "stale_reference"
	CodeRefused     = "adapter_refused"
	codeEvaluation  = "evaluation_failed"
	CodeAdapterGone = "adapter_ended"
	CodeUnsupported = "unsupported"
	codeTimedOut    = "timed_out"
)

func (e *Error) Error() string { return e.Message }

// ErrorCode returns the code.
func (e *Error) ErrorCode() string { return e.Code }

func failf(code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

func unsupported(what string) error {
	return failf(CodeUnsupported, "this debug adapter cannot %s", what)
}

// NotStopped is the error of a command that needs a paused program.
func NotStopped(phase Phase) error {
	switch phase {
	case Running:
		return failf(CodeWrongState, "the program is running: pause it, or wait for it to reach a breakpoint")
	case Initializing, Configured:
		return failf(CodeWrongState, "the program is still starting: wait for it to run")
	case Terminated:
		return failf(CodeWrongState, "the program has ended: start it again")
	}
	return failf(CodeWrongState, "nothing is being debugged: start a program first")
}
