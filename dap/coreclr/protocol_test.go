//go:build linux

package coreclr_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/internal/testkit/rig"
)

func TestAClientThatCountsFromZeroAndUsesURIs(t *testing.T) {
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Lab",
		object{"linesStartAt1": false, "columnsStartAt1": false, "pathFormat": "uri", "supportsMemoryReferences": false})
	folder := filepath.Join(t.TempDir(), "grön #1")
	rig.Must(t, os.Symlink(s.root, folder))
	s.launch(object{"args": "breakpoints", "sourceFileMap": object{s.root: folder}})
	line := s.place("inline-lambda").line - 1
	uri := (&url.URL{Scheme: "file", Path: filepath.Join(folder, "Lab", "Places.cs")}).String()
	source := object{"path": uri}
	contains(t, "a breakpoint before its module",
		string(s.do("setBreakpoints", object{"source": source, "lines": []int{line}})), `"reason":"pending"`)
	s.stops(s.resume("continue", nil), "breakpoint", "")
	top := s.top()
	same(t, "the place", fmt.Sprintln(top.Source.Path, top.Line, top.Column), fmt.Sprintln(uri, line, 8))
	contains(t, "a breakpoint past the end",
		string(s.do("setBreakpoints", object{"source": source, "lines": []int{9999}})), `"reason":"failed"`)
	same(t, "an address that was not asked for", s.variable("label").MemoryReference, "")

	for bound, want := range map[string]int{"column": 39, "endColumn": 8} {
		found := call[dap.BreakpointLocationsResponseBody](s.client, "breakpointLocations",
			object{"source": source, "line": line, bound: 20}).Breakpoints
		if len(found) != 1 || found[0].Column != want {
			t.Errorf("the locations with %s 20: got %v, want one in column %d", bound, found, want)
		}
	}
	completion := call[dap.CompletionsResponseBody](s.client, "completions",
		object{"frameId": top.Id, "text": "1 + dep", "column": 7}).Targets[0]
	same(t, "a completion", fmt.Sprintln(completion.Label, completion.Start, completion.Length), "depth 4 3\n")

	for want, format := range map[string]object{
		"Lab.Places.Nested(int depth = 5)": {"parameterValues": true},
		"Lab.Places.Nested(0x00000005)": {
			"parameterValues": true, "parameterTypes": false, "parameterNames": false, "hex": true,
		},
		fmt.Sprint("Lab.dll!Lab.Places.Nested Line ", line+1): {"parameters": false, "module": true, "line": true},
	} {
		same(t, "a formatted frame", s.formatted(format)[0].Name, want)
	}
	s.runTo("later")
	if all, own := len(s.formatted(object{"includeAll": true})), len(s.formatted(nil)); all <= own {
		t.Errorf("includeAll gives %d frames, and leaving it out %d", all, own)
	}
}

func (s *session) formatted(format object) []dap.StackFrame {
	s.t.Helper()
	return call[dap.StackTraceResponseBody](s.client, "stackTrace",
		object{"threadId": s.stop.ThreadId, "format": format}).StackFrames
}

func TestAFilterThatIsSetTwice(t *testing.T) {
	t.Parallel()
	s := launch(t, rig.SDK(t), "throws")
	s.do("setExceptionBreakpoints", object{"filterOptions": []object{
		{"filterId": "all", "condition": "ArgumentException"}, {"filterId": "all", "condition": "FormatException"},
	}})
	s.reach("exception", "throw-argument")
	s.reach("exception", "throw-format")
}

func TestARefusedTerminalAndAnEnvFile(t *testing.T) {
	t.Parallel()
	dir := rig.Dir(t, map[string]string{".env": "\ufeff# tides\r\nexport TIDE = \"a=b\"\r\nLogging:Level=Trace\r\n"})
	s := initialize(t, rig.SDK(t), "Lab", object{"supportsANSIStyling": true})
	contains(t, "the capabilities", string(s.messages()[0].Body), `"supportsANSIStyling":true`)

	seq := s.send("launch", object{"program": s.program, "console": "integratedTerminal", "env": object{"PORT": 80}})
	request := s.await("runInTerminal", 0, func(m message) bool { return m.Command == "runInTerminal" })
	same(t, "a number in env", decode[dap.RunInTerminalRequestArguments](t, request.Arguments).Env["PORT"], any("80"))
	refusal, _ := json.Marshal(object{"type": "response", "command": "runInTerminal", "success": false, "message": "no xterm"})
	rig.Must(t, dap.WriteBaseMessage(s.stdin, refusal))
	contains(t, "the failure",
		s.await("the answer to launch", 0, func(m message) bool { return m.RequestSeq == seq }).Message, "no xterm")

	s.launch(object{"args": "process", "cwd": dir, "envFile": ".env", "env": object{"Logging:Level": "Debug"}})
	s.finish()
	contains(t, "the output", s.output("stdout"), "env [a=b|Debug]", "\x1b[32mgrön")
}

func TestAttachingByName(t *testing.T) {
	t.Parallel()
	sdk, name := rig.SDK(t), fmt.Sprint("lab", os.Getpid())
	s := initialize(t, sdk, "Lab")
	cmd := sdk.Command("idle")
	cmd.Path, cmd.Env = filepath.Join(t.TempDir(), name), append(cmd.Env, "DOTNET_ROOT="+sdk.Root)
	cmd.Args[0] = cmd.Path
	rig.Must(t, os.Symlink(strings.TrimSuffix(s.program, ".dll"), cmd.Path))
	s.refuses("attach", object{"processName": name}, "No process is called")
	log := startLogged(t, cmd)
	rig.Eventually(t, "the program to run", func() bool { return rig.Read(t, log) != "" })
	s.do("attach", object{"processName": name})
	s.runTo("beat")
	same(t, "what it can no longer do", events[object](s.client, "capabilities"),
		[]object{{"capabilities": object{"supportsRestartRequest": false}}})
}
