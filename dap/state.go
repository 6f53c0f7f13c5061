package dap

import (
	"cmp"

	protocol "github.com/google/go-dap"
)

// Phase is where a session is in its life.
type Phase string

// The phases. Idle means that there is no session at all.
const (
	Idle         Phase = "idle"
	Initializing Phase = "initializing"
	Configured   Phase = "configured"
	Running      Phase = "running"
	Stopped      Phase = "stopped"
	Terminated   Phase = "terminated"
)

// The reasons for a stop that the client treats specially.
const (
	ReasonStep      = "step"
	ReasonPause     = "pause"
	ReasonException = "exception"
	reasonGoto      = "goto"
)

// State is an immutable snapshot of a session.
type State struct {
	Phase Phase
	Stop  *Stop // set while Stopped
	// ExitCode is nil until the program has exited. It stays nil if the session ended before the program did.
	ExitCode *int
	// Failure says why the session ended, if the adapter died.
	Failure     error
	Pid         int
	ProcessName string
	// Threads are the threads that the adapter last reported. Session.Threads asks the adapter again.
	Threads []Thread
	Modules []Module
}

// Active reports whether there is a program, or one is being started.
func (s State) Active() bool { return s.Phase != Idle && s.Phase != Terminated && s.Phase != "" }

// Stop is one stop of the program.
type Stop struct {
	Reason, Description, Text string
	Thread                    int
	// Frames is the top of that thread's stack.
	Frames []Frame
	// Hit holds the keys of the points that caused the stop.
	Hit []string
	// Moment is set if the stop shows the past. Path then has the last statements of the innermost call, up to this one.
	Moment string
	Path   []Frame

	first *Stop // the stop as it was first published, if its frames have been read again since
}

// Is reports whether two values describe the same stop. A stop is published anew when a frame's source arrives.
func (s *Stop) Is(other *Stop) bool {
	return s != nil && other != nil && cmp.Or(s.first, s) == cmp.Or(other.first, other)
}

// Frame is a row of a call stack.
type Frame struct {
	ID                               int
	Name                             string
	File                             string // empty without source
	Line, Column, EndLine, EndColumn int
	// Label marks a row that is not a call, such as [External Code].
	Label bool
}

// FirstWithSource returns the frame that a person wants to see. That is the innermost frame with source, or the
// innermost frame if none has source.
func FirstWithSource(frames []Frame) (frame Frame) {
	for i, f := range frames {
		if f.File != "" {
			return f
		} else if i == 0 {
			frame = f
		}
	}
	return frame
}

// These types need no translation, so they are the protocol's own.
type (
	// Thread is a thread of the program.
	Thread = protocol.Thread
	// Module is a loaded assembly or library.
	Module = protocol.Module
	// Exception describes the exception that a thread stopped at.
	Exception = protocol.ExceptionInfoResponseBody
	// ExceptionDetails is one exception of a chain.
	ExceptionDetails = protocol.ExceptionDetails
	// StepTarget is a call on the current line that can be stepped into.
	StepTarget = protocol.StepInTarget
	// Completion continues an expression that is being typed.
	Completion = protocol.CompletionItem
)

// Capabilities is what an adapter can do.
type Capabilities struct {
	protocol.Capabilities
	// Observers means that the adapter accepts several breakpoints on a line, and evaluates an observer's expressions
	// itself without reporting a stop.
	Observers bool `json:"supportsFlightdeckObservers"`
	// RunCode means that a request for values can forbid it to run the program's code.
	RunCode bool `json:"supportsFlightdeckRunCode"`
}
