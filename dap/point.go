package dap

import "time"

// Point is a breakpoint, a logpoint or an observer. Several may share a line.
type Point struct {
	// Key identifies the point in Config.Bound and Stop.Hit.
	Key string
	// The point is at a File and Line, or else at a Function.
	File     string
	Line     int
	Function string

	Condition    string
	HitCondition string // see ParseHitCondition
	// LogMessage makes the point print a message and continue. Text in braces is evaluated.
	LogMessage string
	// Observer, if set, makes the point evaluate expressions and continue, whatever the fields above say.
	Observer *Observer
}

// Observer evaluates expressions each time a line is reached. It neither stops the program nor ends a step.
type Observer struct {
	Expressions []string
	// Timeout limits each evaluation. With 0, the adapter chooses the limit.
	Timeout time.Duration
	// Interval is the shortest time between two evaluations. A hit within that time is Skipped.
	Interval time.Duration
	// Seen is called for every hit, on the dispatcher goroutine.
	Seen func(Observation)
}

// Observation is one hit of an Observer.
type Observation struct {
	Thread  int     `json:"threadId"`
	Values  []Value `json:"values"` // one for each expression, unless Skipped
	Skipped bool    `json:"skipped"`
}

// Value is the result of an observed expression.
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
	Message  string // why the point is not verified
}

// ExceptionFilter is a kind of exception to stop at.
type ExceptionFilter struct {
	ID string `json:"id"` // such as "all" or "user-unhandled"
	// Condition narrows the filter, in the adapter's own syntax. For .NET, it is a list of exception types.
	Condition string `json:"condition,omitempty"`
}

// Points is everything that a program should stop at or report.
type Points struct {
	List       []Point
	Exceptions []ExceptionFilter
}
