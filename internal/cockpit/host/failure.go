package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
)

// CodeInvalidArgument is the code of an argument that a command cannot use.
const CodeInvalidArgument = "invalid_argument"

// Failure is an error with a code that scripts and agents can rely on.
type Failure struct {
	code string
	err  error
}

// Fail makes a Failure. The message, formatted as by fmt.Errorf, says what to do.
func Fail(code, format string, args ...any) error {
	return &Failure{code, fmt.Errorf(format, args...)}
}

func (f *Failure) Error() string { return f.err.Error() }
func (f *Failure) Unwrap() error { return f.err }

// ErrorCode returns the code.
func (f *Failure) ErrorCode() string { return f.code }

// Code gives the code of any error. A package below the cockpit supplies its
// own by giving its error an ErrorCode method.
func Code(err error) string {
	var coded interface{ ErrorCode() string }
	var problem *store.Problem
	switch {
	case errors.As(err, &coded):
		return coded.ErrorCode()
	case errors.Is(err, dotnet.ErrNoSDK):
		return "sdk_missing"
	case errors.As(err, &problem):
		return "invalid_file"
	case errors.Is(err, fs.ErrNotExist):
		return "not_found"
	case errors.Is(err, context.DeadlineExceeded):
		return "timed_out"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	}
	return "failed"
}
