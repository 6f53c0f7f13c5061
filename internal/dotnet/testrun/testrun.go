// Package testrun holds what the two .NET test protocols have in common: test cases, results, their messages and
// stacks, and .runsettings files. The packages below it speak the protocols.
package testrun

import (
	"encoding/json"
	"time"
)

// Case is a test as its runner knows it. Runners differ in which fields they fill in, and only ID is certain.
type Case struct {
	ID string
	// Type is the metadata name of the class, and Method has no parameters.
	Type, Method string
	// Fixture holds the arguments with which the class is made, such as "(1)".
	Fixture     string
	DisplayName string
	File        string
	Line        int
	// Traits have the form "Category=Fast".
	Traits []string
	// Raw is what the runner must be sent to run this case.
	Raw json.RawMessage
}

// Outcome says how a test has ended. Of several results for one case, the one with the greatest outcome counts.
type Outcome int

// The outcomes.
const (
	Skipped Outcome = iota + 1
	Passed
	Failed
)

// Result is the end of one case. A case whose rows are known only at run time has a result for each row.
type Result struct {
	Case Case
	// DisplayName, if set, names the row.
	DisplayName            string
	Outcome                Outcome
	Duration               time.Duration
	Message, Stack, Output string
	// Comparison is set only if the runner sends one apart from the message.
	Comparison *Comparison
}

// Listener follows a discovery or a run. Its methods are called on the goroutine that made the request.
type Listener interface {
	Found(Case)
	Started(Case)
	Ended(Result)
	// Logged passes on what the runner says, and whether the runner calls that an error.
	Logged(text string, isError bool)
}

// Trait writes a trait as a Case holds it. Some runners give a category as a name with no value.
func Trait(name, value string) string {
	if value == "" {
		return "Category=" + name
	}
	return name + "=" + value
}
