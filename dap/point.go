package dap

import "time"

// Point is a breakpoint, a logpoint or an observer. Several may share a line.
type Point struct {
	// Key names it in Config.Bound and Stop.Hit.
	Key string
	// Its place is a File and Line, or else a Function.
	File     string
	Line     int
	Function string

	Condition    string
	HitCondition string // see ParseHitCondition
	// LogMessage makes it print and go on. Text in braces is evaluated.
	LogMessage string
	// Observer, if set, makes it evaluate and go on, whatever the fields above say.
	Observer *Observer
}

// Observer evaluates expressions each time a line is reached. It does not stop
// the program, nor end a step.
type Observer struct {
	Expressions []string
	// Timeout bounds each evaluation; 0 leaves that to the adapter.
	Timeout time.Duration
	// Interval is the least time between evaluations. Hits within it are Skipped.
	Interval time.Duration
	// Seen hears every hit, on the dispatcher.
	Seen func(Observation)
}

// Observation is one hit of an Observer.
type Observation struct {
	Thread  int     `json:"threadId"`
	Values  []Value `json:"values"` // one for each expression, unless Skipped
	Skipped bool    `json:"skipped"`
}

// Value is what an observed expression gave.
type Value struct {
	Value    string `json:"value"`
	Type     string `json:"type"`
	Error    string `json:"error"`
	TimedOut bool   `json:"timedOut"`
}

// Binding says whether a point can be hit, and on which line.
type Binding struct {
	Verified bool
	Line     int
	Message  string // why not
}

// ExceptionFilter is a kind of exception to stop at.
type ExceptionFilter struct {
	ID string `json:"id"` // such as "all" or "user-unhandled"
	// Condition narrows it, in the adapter's terms: for .NET, a list of types.
	Condition string `json:"condition,omitempty"`
}

// Points is all that a program is to stop at or report.
type Points struct {
	List       []Point
	Exceptions []ExceptionFilter
}
