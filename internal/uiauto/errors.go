package uiauto

import (
	"errors"
	"fmt"
)

// The codes of an Error.
const (
	CodeUnavailable   = "ui_unavailable" // the platform lacks something
	CodeNoWindow      = "no_window"
	CodeNoTree        = "no_accessibility_tree"
	CodeNotFound      = "element_not_found"
	CodeGone          = "element_gone"
	CodeDisabled      = "element_disabled"
	CodeOffScreen     = "element_off_screen"
	CodeOutside       = "outside_window"
	CodeCovered       = "window_covered"
	CodeUnsupported   = "unsupported"
	CodeNotResponding = "not_responding"
	CodeInvalid       = "invalid_argument"
	CodeNoEffect      = "no_effect"
)

// Error is a failure with a code that agents can rely on.
type Error struct {
	Code, Message string
	// Nearest holds the elements that are most like the one that was not found.
	Nearest []*Element
}

// Fail makes an Error. The message says what to do.
func Fail(code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// ErrorCode returns the code.
func (e *Error) ErrorCode() string { return e.Code }

// Is reports whether err has this code.
func Is(err error, code string) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Code == code
}

// These errors can occur on every platform.
var (
	ErrUnsupported   = Fail(CodeUnsupported, "the element cannot do that")
	ErrGone          = Fail(CodeGone, "the element is no longer there: look for it again")
	ErrNotResponding = Fail(CodeNotResponding,
		"the program runs, but its UI thread does not answer: pause it to see what that thread is doing")
	ErrCovered = Fail(CodeCovered,
		"another program is in the way, so nothing was sent: ask the person to bring the window to the front")
)
