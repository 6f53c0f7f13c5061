//go:build linux

package coreclr_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-dap"

	"flightdeck/internal/dotnet"
)

// session drives a fixture as an editor would, and names its lines by their markers.
type session struct {
	*client
	fixture
	configured bool
	stop       dap.StoppedEventBody
	files      map[string]bool
}

func initialize(t testing.TB, sdk dotnet.SDK, project string, options ...object) *session {
	t.Helper()
	s := &session{fixture: built(t, sdk, project), client: connect(t, sdk), files: map[string]bool{}}
	arguments := object{"adapterID": "coreclr", "supportsRunInTerminalRequest": true, "supportsMemoryReferences": true}
	for _, option := range options {
		maps.Copy(arguments, option)
	}
	s.do("initialize", arguments)
	return s
}

// launch starts one of Lab's scenarios. It runs at the first resume.
func launch(t testing.TB, sdk dotnet.SDK, scenario string, options ...object) *session {
	t.Helper()
	s := initialize(t, sdk, "Lab")
	s.launch(append([]object{{"args": []string{scenario}}}, options...)...)
	return s
}

func (s *session) launch(options ...object) {
	s.t.Helper()
	arguments := object{"program": s.program}
	for _, option := range options {
		maps.Copy(arguments, option)
	}
	s.do("launch", arguments)
	s.await("initialized", 0, func(m message) bool { return m.Event == "initialized" })
}

func (s *session) place(marker string) place {
	s.t.Helper()
	p, ok := s.markers[marker]
	if !ok {
		s.t.Fatalf("no line is marked @%s", marker)
	}
	return p
}

// source is the arguments that name a marked line.
func (s *session) source(marker string) object {
	return object{"source": object{"path": s.place(marker).file}, "line": s.place(marker).line, "threadId": s.stop.ThreadId}
}

// set replaces the breakpoints in a marker's file with one there for each set of options.
func (s *session) set(marker string, options ...object) []dap.Breakpoint {
	s.t.Helper()
	for _, option := range options {
		option["line"] = s.place(marker).line
	}
	return s.setIn(s.place(marker).file, options...)
}

func (s *session) setIn(file string, breakpoints ...object) []dap.Breakpoint {
	s.t.Helper()
	s.files[file] = len(breakpoints) > 0
	return call[dap.SetBreakpointsResponseBody](s.client, "setBreakpoints",
		object{"source": object{"path": file}, "breakpoints": breakpoints}).Breakpoints
}

func (s *session) clear() {
	s.t.Helper()
	for file, hasAny := range s.files {
		if hasAny {
			s.setIn(file)
		}
	}
}

// latest is a breakpoint as the adapter last described it.
func (s *session) latest(breakpoint dap.Breakpoint) dap.Breakpoint {
	for _, body := range events[dap.BreakpointEventBody](s.client, "breakpoint") {
		if body.Breakpoint.Id == breakpoint.Id {
			breakpoint = body.Breakpoint
		}
	}
	return breakpoint
}

// resume sends a request that moves the program, and returns a position in the log from before its effects.
func (s *session) resume(command string, arguments object) int {
	s.t.Helper()
	since := len(s.messages())
	if !s.configured {
		s.configured, command = true, "configurationDone"
	}
	if arguments == nil {
		arguments = object{}
	}
	arguments["threadId"] = s.stop.ThreadId
	s.do(command, arguments)
	return since
}

func (s *session) halt(since int) message {
	s.t.Helper()
	return s.await("a stop or an exit", since, func(m message) bool { return m.Event == "stopped" || m.Event == "exited" })
}

// stops waits for a stop and checks its reason, and its line if a marker is given.
func (s *session) stops(since int, reason, marker string) {
	s.t.Helper()
	halt := s.halt(since)
	if halt.Event == "exited" {
		s.t.Fatalf("the program exited instead of stopping at @%s; output:\n%s", marker, s.output(""))
	}
	s.stop = decode[dap.StoppedEventBody](s.t, halt.Body)
	if at := s.where(s.top()); s.stop.Reason != reason || (marker != "" && at != marker) {
		s.t.Fatalf("stopped for %q at %s (%s), want %q at %s", s.stop.Reason, at, s.stop.Text, reason, marker)
	}
}

func (s *session) reach(reason, marker string) {
	s.t.Helper()
	s.stops(s.resume("continue", nil), reason, marker)
}

// runTo gets to a marker by a breakpoint, and leaves none behind.
func (s *session) runTo(marker string) {
	s.t.Helper()
	s.clear()
	s.set(marker, object{})
	s.reach("breakpoint", marker)
	s.clear()
}

// step repeats a step, once for each marker that it must land on.
func (s *session) step(command string, markers ...string) {
	s.t.Helper()
	for _, marker := range markers {
		s.stops(s.resume(command, nil), "step", marker)
	}
}

// finish lets the program end, with whatever breakpoints are set, and returns its exit code.
func (s *session) finish() int {
	s.t.Helper()
	since := s.resume("continue", nil)
	halt := s.halt(since)
	if halt.Event != "exited" {
		s.stop = decode[dap.StoppedEventBody](s.t, halt.Body)
		s.t.Fatalf("stopped at %s instead of exiting: %s", s.where(s.top()), halt.Body)
	}
	s.await("terminated", since, func(m message) bool { return m.Event == "terminated" })
	return decode[dap.ExitedEventBody](s.t, halt.Body).ExitCode
}

func (s *session) frames(thread int) []dap.StackFrame {
	s.t.Helper()
	return call[dap.StackTraceResponseBody](s.client, "stackTrace", object{"threadId": thread}).StackFrames
}

func (s *session) top() dap.StackFrame {
	s.t.Helper()
	return call[dap.StackTraceResponseBody](s.client, "stackTrace", object{"threadId": s.stop.ThreadId, "levels": 1}).StackFrames[0]
}

// where is a frame's marker, failing that its line, failing that its name.
func (s *session) where(frame dap.StackFrame) string {
	if frame.Source == nil {
		return frame.Name
	}
	for marker, p := range s.markers {
		if filepath.Base(p.file) == frame.Source.Name && p.line == frame.Line {
			return marker
		}
	}
	return fmt.Sprintf("%s:%d", frame.Source.Name, frame.Line)
}

func (s *session) trail(thread int) (places []string) {
	s.t.Helper()
	for _, frame := range s.frames(thread) {
		places = append(places, s.where(frame))
	}
	return places
}

func (s *session) scope(frame dap.StackFrame) dap.Variable {
	s.t.Helper()
	scope := call[dap.ScopesResponseBody](s.client, "scopes", object{"frameId": frame.Id}).Scopes[0]
	return dap.Variable{Name: scope.Name, VariablesReference: scope.VariablesReference}
}

func (s *session) children(parent dap.Variable, paging ...object) []dap.Variable {
	s.t.Helper()
	arguments := object{"variablesReference": parent.VariablesReference}
	for _, option := range paging {
		maps.Copy(arguments, option)
	}
	return call[dap.VariablesResponseBody](s.client, "variables", arguments).Variables
}

// variable follows names down from the top frame's locals.
func (s *session) variable(path ...string) dap.Variable {
	s.t.Helper()
	found := s.scope(s.top())
	for _, name := range path {
		children := s.children(found)
		i := slices.IndexFunc(children, func(v dap.Variable) bool { return v.Name == name })
		if i < 0 {
			s.t.Fatalf("%s has no %s: %q", found.Name, name, lines(children))
		}
		found = children[i]
	}
	return found
}

func lines(variables []dap.Variable) (shown []string) {
	for _, v := range variables {
		shown = append(shown, strings.TrimSuffix(v.Name+" = "+v.Value, " = "))
	}
	return shown
}

// shows checks all the children of a variable, named by a path with slashes; "" is the locals.
func (s *session) shows(path string, want ...string) {
	s.t.Helper()
	parent := s.variable(strings.FieldsFunc(path, func(r rune) bool { return r == '/' })...)
	same(s.t, "the children of "+parent.Name, lines(s.children(parent)), want)
}

func (s *session) expression(text string) object {
	return object{"expression": text, "frameId": s.top().Id, "context": "watch"}
}

// gives checks pairs of an expression and its result.
func (s *session) gives(pairs ...string) {
	s.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		response := s.try("evaluate", s.expression(pair[0]))
		if !response.Success {
			s.t.Errorf("%s: %s", pair[0], response.Message)
			continue
		}
		same(s.t, pair[0], decode[dap.EvaluateResponseBody](s.t, response.Body).Result, pair[1])
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !cmp.Equal(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func contains(t testing.TB, what, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want it to hold %q", what, got, want)
		}
	}
}
