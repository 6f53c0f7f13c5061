package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	protocol "github.com/google/go-dap"

	"flightdeck/internal/testkit/figure"
)

// measure is one thing that is measured.
type measure struct{ name, unit string }

var (
	launch          = measure{"launch to a breakpoint", "ms"}
	step            = measure{"step over", "ms"}
	firstLocals     = measure{"list 16 locals, the first time", "ms"}
	laterLocals     = measure{"list 16 locals, at later stops", "ms"}
	firstEvaluation = measure{"evaluate a property, the first time", "ms"}
	evaluation      = measure{"evaluate a property, at later stops", "ms"}
	falseConditions = measure{"false conditions", "a second"}
	caughtException = measure{"a caught exception", "ms"}

	measures = []measure{launch, step, firstLocals, laterLocals, firstEvaluation, evaluation, falseConditions,
		caughtException}
)

// figures are the results of one run.
type figures map[measure]float64

const (
	stepsPerRun = 21
	localCount  = 16
)

// session is one run of the program under one adapter.
type session struct {
	*client
	program program
	thread  int
	top     protocol.StackFrame // where the program last stopped
}

func timed(action func()) (milliseconds float64) {
	started := time.Now()
	action()
	return time.Since(started).Seconds() * 1000
}

// measureOnce starts a fresh adapter and takes it through the whole program.
// A spare adapter is timed from when it is ready, as the cockpit keeps one waiting for F5.
func measureOnce(a *adapter, p program) (figures, error) {
	command := a.command
	cmd := exec.Command(command[0], command[1:]...)
	// netcoredbg looks for dotnet on PATH.
	cmd.Env = append(os.Environ(), "PATH="+p.sdk.Root+string(os.PathListSeparator)+os.Getenv("PATH"))
	if a.spare != nil {
		cmd = a.spare()
	}
	started := time.Now()
	c, err := startClient(cmd)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if a.spare != nil {
		c.awaitEvent("flightdeck/ready", nil)
		started = time.Now()
	}
	s := &session{client: c, program: p}
	s.launchToBreakpoint()
	result := figures{launch: time.Since(started).Seconds() * 1000}
	result[firstLocals] = timed(s.listLocals)
	result[firstEvaluation] = timed(s.evaluateProperty)

	// Each sample follows a step, so that the adapter cannot answer from what it learnt at the stop before.
	s.setBreakpoints()
	var steps, lists, evaluations []float64
	for range stepsPerRun {
		steps = append(steps, timed(s.stepOver))
		lists = append(lists, timed(s.listLocals))
		evaluations = append(evaluations, timed(s.evaluateProperty))
	}
	result[step], result[laterLocals], result[evaluation] = figure.Median(steps), figure.Median(lists),
		figure.Median(evaluations)

	// The condition is true only after the timed loop. The stop there proves that the adapter evaluates it.
	s.setBreakpoints(object{"line": p.lines["condition"], "condition": "pass < 0"}, object{"line": p.lines["end"]})
	s.continueTo("condition")
	s.expectValue("pass", "-1")
	s.continueTo("end")
	s.request("disconnect", object{"terminateDebuggee": true}, nil)
	if s.err != nil {
		return nil, s.err
	}
	loops, err := p.takeResults()
	maps.Copy(result, loops)
	return result, err
}

func (s *session) launchToBreakpoint() {
	var capabilities protocol.Capabilities
	s.request("initialize", object{"adapterID": "coreclr", "linesStartAt1": true, "columnsStartAt1": true,
		"pathFormat": "path"}, &capabilities)
	// Some adapters answer the launch request only after configurationDone.
	awaitLaunch := s.send("launch", object{
		"type": "coreclr", "request": "launch", "program": s.program.assembly,
		"args": []string{s.program.results}, "cwd": filepath.Dir(s.program.source),
	})
	s.awaitEvent("initialized", nil)
	s.setBreakpoints(object{"line": s.program.lines["start"]})
	// Exceptions are measured with the filters that an editor switches on by default.
	filters := []string{}
	for _, filter := range capabilities.ExceptionBreakpointFilters {
		if filter.Default {
			filters = append(filters, filter.Filter)
		}
	}
	s.request("setExceptionBreakpoints", object{"filters": filters}, nil)
	s.request("configurationDone", object{}, nil)
	awaitLaunch(nil)
	s.awaitStopAt("start")
}

func (s *session) setBreakpoints(breakpoints ...object) {
	s.request("setBreakpoints", object{"source": object{"path": s.program.source},
		"breakpoints": append([]object{}, breakpoints...)}, nil)
}

// awaitStop returns once the place of the stop is known, which is when an editor can show it.
func (s *session) awaitStop() {
	var stopped protocol.StoppedEventBody
	s.awaitEvent("stopped", &stopped)
	s.thread = stopped.ThreadId
	var stack protocol.StackTraceResponseBody
	s.request("stackTrace", object{"threadId": s.thread}, &stack)
	if len(stack.StackFrames) == 0 {
		s.failf("the stop has no stack frame")
		return
	}
	s.top = stack.StackFrames[0]
}

func (s *session) awaitStopAt(marker string) {
	s.awaitStop()
	if want := s.program.lines[marker]; s.top.Line != want {
		s.failf("the program stopped at line %d instead of line %d", s.top.Line, want)
	}
}

func (s *session) continueTo(marker string) {
	s.request("continue", object{"threadId": s.thread}, nil)
	s.awaitStopAt(marker)
}

func (s *session) stepOver() {
	before := s.top.Line
	s.request("next", object{"threadId": s.thread}, nil)
	s.awaitStop()
	if s.top.Line == before {
		s.failf("a step did not leave line %d", before)
	}
}

func (s *session) listLocals() {
	var scopes protocol.ScopesResponseBody
	s.request("scopes", object{"frameId": s.top.Id}, &scopes)
	if len(scopes.Scopes) == 0 {
		s.failf("the frame has no scope")
		return
	}
	var locals protocol.VariablesResponseBody
	s.request("variables", object{"variablesReference": scopes.Scopes[0].VariablesReference}, &locals)
	isFlight := func(v protocol.Variable) bool { return v.Name == "flight" && v.Value == `"FD 117"` }
	if len(locals.Variables) != localCount || !slices.ContainsFunc(locals.Variables, isFlight) {
		s.failf("the locals are wrong: %+v", locals.Variables)
	}
}

func (s *session) evaluateProperty() { s.expectValue("aircraft.Seats", "180") }

func (s *session) expectValue(expression, want string) {
	var answer protocol.EvaluateResponseBody
	s.request("evaluate", object{"expression": expression, "frameId": s.top.Id, "context": "watch"}, &answer)
	if answer.Result != want {
		s.failf("%s is %s instead of %s", expression, answer.Result, want)
	}
}
