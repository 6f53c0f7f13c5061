package tests

import (
	"context"
	"fmt"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/store"
)

const (
	// briefMessage and briefFrames keep a failure short enough for an agent to read many.
	briefMessage = 1000
	briefFrames  = 4
)

type listArguments struct {
	Filter string `json:"filter,omitempty" jsonschema:"a part of Namespace.Class.Method"`
}

type runArguments struct {
	Filter   string `json:"filter,omitempty" jsonschema:"a part of Namespace.Class.Method"`
	Affected bool   `json:"affected,omitempty" jsonschema:"only failed and new tests, and those that edits can reach"`
	Debug    bool   `json:"debug,omitempty" jsonschema:"under the debugger; then call wait_for_stop"`
	Record   bool   `json:"record,omitempty" jsonschema:"as debug, and record for step_back and find_origin"`
}

func (t *Tests) declareTools() {
	host.Declare(t.host.Commands, host.Command[listArguments]{
		Tool: "list_tests", Family: host.FamilyTests, Access: host.Reads, Run: t.listTests,
		Description: "The tests in the code as it is now, with no build, and each one's last result. " +
			"An outdated result is from code that has changed since.",
	})
	host.Declare(t.host.Commands, host.Command[runArguments]{
		Tool: "run_tests", Family: host.FamilyTests, Access: host.Changes, Run: t.runTests,
		Description: "Saves, builds and runs tests, by default all, and gives their results with failures first. " +
			"With debug it returns once they run, as debug_launch does: set breakpoints first.",
	})
}

func (t *Tests) listTests(ctx context.Context, _ host.Call, in listArguments) (host.Result, error) {
	listed, err := t.ListMatching(ctx, in.Filter)
	if err != nil {
		return host.Result{}, err
	}
	return host.Result{
		Message: fmt.Sprintf("Tests: %d (%v).", len(listed), Count(listed)), Data: t.DescribeList(listed), Next: []string{"run_tests"},
	}, nil
}

// ListMatching is List for the tests that have a filter in their name.
func (t *Tests) ListMatching(ctx context.Context, filter string) ([]*Test, error) {
	all, err := t.List(ctx)
	return host.Without(all, func(test *Test) bool { return filter != "" && !test.Matches(filter) }), err
}

func (t *Tests) runTests(ctx context.Context, _ host.Call, in runArguments) (host.Result, error) {
	request := Request{Filter: in.Filter, Affected: in.Affected, Record: in.Record}
	if in.Debug || in.Record {
		return t.debugTests(ctx, request)
	}
	report, err := t.Run(ctx, request)
	if err != nil {
		return afterFailure(err), err
	}
	answer := host.Result{Message: "Tests: " + report.String() + ".", Data: t.DescribeReport(report), Next: []string{"list_tests"}}
	if len(report.Tests) == 0 && report.Good() {
		answer.Message = "No test is affected."
	}
	if len(report.Problems) > 0 {
		answer.Message += " Also, " + t.host.Relative(report.Problems[0].Error())
	}
	if report.Failed > 0 {
		answer.Next = []string{"add_breakpoint", "apply_edit", "run_tests"}
	}
	return answer, nil
}

func (t *Tests) debugTests(ctx context.Context, request Request) (host.Result, error) {
	started, err := t.Debug(ctx, request)
	if err != nil {
		return afterFailure(err), err
	}
	return host.Result{
		Message: "The tests of " + t.host.Rel(started.Project) + " run under the debugger. When they have ended, list_tests gives their states.",
		Data:    host.Object{"success": true, "program": t.host.Rel(started.Assembly), "processId": t.debugger.Main().Get().Pid},
		Next:    []string{"wait_for_stop", "list_tests", "stop_debug"},
	}, nil
}

func afterFailure(err error) host.Result {
	if host.Code(err) == "build_failed" {
		return host.Result{Next: []string{"get_build_diagnostics", "get_diagnostics", "apply_edit", "run_tests"}}
	}
	return host.Result{Next: []string{"list_tests"}}
}

// DescribeList gives tests as scripts and agents get them.
func (t *Tests) DescribeList(tests []*Test) host.Object {
	type entry struct {
		ID          string   `json:"id"`
		Name        string   `json:"name"`
		DisplayName string   `json:"display_name,omitempty"`
		Traits      []string `json:"traits,omitempty"`
		Project     string   `json:"project"`
		Framework   string   `json:"framework,omitempty"`
		File        string   `json:"file"`
		Line        int      `json:"line"`
		State       State    `json:"state"`
		Outdated    bool     `json:"outdated"`
	}
	entries := make([]entry, len(tests))
	for i, test := range tests {
		entries[i] = entry{
			test.ID, test.Name, test.DisplayName, test.Traits, t.rel(test.Project), test.Framework, t.rel(test.File), test.Line,
			test.State, test.Outdated,
		}
	}
	return host.Object{"tests": entries}
}

// DescribeReport gives a run as scripts and agents get it. A failure's file and line are where it has failed.
func (t *Tests) DescribeReport(report Report) host.Object {
	type entry struct {
		ID           string  `json:"id"`
		Name         string  `json:"name"`
		State        State   `json:"state"`
		Milliseconds float64 `json:"duration_ms"`
		Message      string  `json:"message"`
		File         string  `json:"file"`
		Line         int     `json:"line"`
		Outdated     bool    `json:"outdated,omitempty"`
		// Stack has only the frames in the workspace.
		Stack  []string `json:"stack,omitempty"`
		Output string   `json:"output,omitempty"`
	}
	entries := make([]entry, len(report.Tests))
	for i, test := range report.Tests {
		e := entry{
			ID: test.ID, Name: test.Name, State: test.State, Milliseconds: float64(test.Duration.Microseconds()) / 1000,
			Message: shorten(t.host.Relative(test.Message), briefMessage), File: t.rel(test.File), Line: test.Line,
			Outdated: test.Outdated,
		}
		if test.State == Failed {
			e.File, e.Line, e.Output = t.rel(test.FailureFile), test.FailureLine, shorten(test.Output, briefMessage)
			e.Stack = t.OwnFrames(test)
			e.Stack = e.Stack[:min(len(e.Stack), briefFrames)]
		}
		entries[i] = e
	}
	problems := []string{}
	for _, problem := range report.Problems {
		problems = append(problems, t.host.Relative(problem.Error()))
	}
	return host.Object{
		"passed": report.Passed, "failed": report.Failed, "skipped": report.Skipped, "not_run": report.NotRun,
		"problems": problems, "notes": append([]string{}, report.Notes...), "results": entries,
	}
}

// OwnFrames gives the frames of a failure that lie in the workspace, as "Method at file:line".
func (t *Tests) OwnFrames(test *Test) (frames []string) {
	for _, frame := range testrun.Frames(test.Stack) {
		if frame.File == "" || frame.File != test.File && !store.Within(t.host.Root, frame.File) {
			continue
		}
		text := fmt.Sprintf("%s at %s:%d", frame.Method(), t.host.Rel(frame.File), frame.Line)
		if len(frames) == 0 || !strings.EqualFold(frames[len(frames)-1], text) { // NUnit repeats the stack of a failed assertion
			frames = append(frames, text)
		}
	}
	return frames
}

func (t *Tests) rel(file string) string {
	if file == "" {
		return ""
	}
	return t.host.Rel(file)
}
