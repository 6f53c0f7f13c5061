package tests

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"flightdeck/internal/dotnet/testrun"
	"flightdeck/manager/roslyn"
)

// State says how a test stands.
type State string

// The states of a test.
const (
	NotRun  State = "not_run"
	Running State = "running"
	Passed  State = "passed"
	Failed  State = "failed"
	Skipped State = "skipped"
)

// Test is a test method, or one row of it once its runner has told the rows. It is immutable. Its paths are absolute.
type Test struct {
	// ID stays the same across builds. Name is Namespace.Class.Method, with a row's arguments after it.
	ID, Name string
	// MethodID is the ID of the method, and chooses all its rows.
	MethodID             string
	Project, ProjectName string
	// Framework is empty unless the project has several.
	Framework string
	// Assembly is empty until the project has been built here.
	Assembly string
	// Type is the metadata name of the class that is run, and DeclaringType that of the class which has the method.
	Type, DeclaringType, Method string
	// DisplayName is set if the test has a name of its own.
	DisplayName string
	Traits      []string
	// Explicit marks a test that runs only when it is asked for.
	Explicit bool
	// Active says that the runner has begun the test. Any other test that is Running waits for its turn.
	Active bool
	// Line is that of the method's name. FirstLine and EndLine span the method with its attributes.
	File                     string
	Line, FirstLine, EndLine int
	// ClassPlaces are the declarations of the class that is run.
	ClassPlaces []roslyn.TestPlace
	Result
}

// Result is how a test has last ended. While the test is Running, its other fields are those of the run before.
type Result struct {
	State State
	// Outdated says that what the test ran may have changed since.
	Outdated bool
	// InputsChanged says that a file has changed from which the test's assembly was built.
	InputsChanged bool
	// Run is the Number of the run that gave the result.
	Run                    int
	Duration               time.Duration
	Message, Stack, Output string
	// Comparison holds the values of a failed assertion, if they can be told.
	Comparison *testrun.Comparison
	// FailureFile and FailureLine are where a failed test has failed.
	FailureFile string
	FailureLine int
}

// Row gives the arguments of a row, and "" for a test that is no row.
func (t *Test) Row() string {
	if row, isRow := strings.CutPrefix(t.Name, qualified(t.Type, t.Method)); isRow {
		return row
	}
	return ""
}

// Matches reports whether a filter is a part of the test's name, in any letter case. A dot also matches the plus sign
// before a nested class.
func (t *Test) Matches(filter string) bool { return strings.Contains(fold(t.Name), fold(filter)) }

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "+", ".")) }

func qualified(class, method string) string {
	if class == "" {
		return method
	}
	return class + "." + method
}

// Tally counts tests by their state.
type Tally struct{ Passed, Failed, Skipped, Running, NotRun, Outdated, OutdatedFailures int }

// Add counts one more test. An outdated result counts under its state too.
func (t *Tally) Add(test *Test) {
	switch test.State {
	case Passed:
		t.Passed++
	case Failed:
		t.Failed++
	case Skipped:
		t.Skipped++
	case Running:
		t.Running++
	case NotRun:
		t.NotRun++
	}
	if test.Outdated && test.State != Running {
		t.Outdated++
	}
	if test.Outdated && test.State == Failed {
		t.OutdatedFailures++
	}
}

// Count tallies some tests.
func Count(tests []*Test) (tally Tally) {
	for _, test := range tests {
		tally.Add(test)
	}
	return tally
}

// String has the form "1 failed, 7 passed".
func (t Tally) String() string {
	var parts []string
	for _, part := range []struct {
		count int
		word  string
	}{{t.Failed, "failed"}, {t.Passed, "passed"}, {t.Skipped, "skipped"}, {t.Running, "to go"}, {t.NotRun, "not run"}, {t.Outdated, "outdated"}} {
		if part.count > 0 {
			parts = append(parts, strconv.Itoa(part.count)+" "+part.word)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no tests")
}
