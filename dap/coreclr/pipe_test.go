//go:build linux

package coreclr_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/dap/coreclr"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// pipeFolder has two programs. pipe notes how it was called, and then runs its arguments as ssh does: the first names
// a machine, and the rest are a line for the shell. adapter stands for the debugger on that machine.
func pipeFolder(t *testing.T) string {
	t.Helper()
	adapter, err := coreclr.Command(t.Context(), rig.SDK(t), nil)
	rig.Must(t, err)
	dir := rig.Dir(t, nil)
	for name, script := range map[string]string{
		"pipe":    `printf '%s|' "$KEY" "$@" >called; shift; TIDE=remote exec sh -c "$*"`,
		"adapter": `exec '` + strings.Join(adapter.Args, `' '`) + `'`,
	} {
		rig.Must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700))
	}
	return dir
}

func TestAPipeTransportCarriesTheSession(t *testing.T) {
	t.Parallel()
	// The client has the sources in a folder that the other side does not have, perhaps even on Windows.
	carriesTheSession(t, "/client/sources", "/client/sources/Lab/Program.cs")
	carriesTheSession(t, `c:\sources`, `C:\sources\Lab\Program.cs`)
}

func carriesTheSession(t *testing.T, here, file string) {
	dir := pipeFolder(t)
	rig.Write(t, filepath.Join(dir, "local.env"), "Logging:Level=Trace\n")
	s := initialize(t, rig.SDK(t), "Lab")
	s.launch(object{
		"args": []string{"process"}, "sourceFileMap": object{s.root: here}, "envFile": filepath.Join(dir, "local.env"),
		"pipeTransport": object{
			"pipeProgram": "plink.exe", "pipeArgs": []string{"a box"}, "pipeCwd": dir, "pipeEnv": object{"KEY": "k"},
			"debuggerPath": "./adapter", "linux": object{"pipeProgram": "./pipe"}, "osx": object{"pipeArgs": []string{}},
		},
	})
	s.setIn(file, object{"line": s.place("first-line").line})
	s.reach("breakpoint", "first-line")
	same(t, "the frame's file", s.top().Source.Path, file)
	same(t, "exit code", s.finish(), 9)
	contains(t, "stdout", s.output("stdout"), "env [remote|Trace]", "tuning []")
	same(t, "the pipe's arguments", rig.Read(t, filepath.Join(dir, "called")), "k|a box|./adapter --interpreter=vscode|")
	same(t, "the process", events[dap.ProcessEventBody](s.client, "process"),
		[]dap.ProcessEventBody{{Name: s.program, StartMethod: "launch"}})
}

func TestAPipesArguments(t *testing.T) {
	t.Parallel()
	dir := pipeFolder(t)
	for want, transport := range map[string]object{
		"|box|false|--interpreter=vscode|":              {"pipeArgs": []string{"box"}, "quoteArgs": false},
		"|a b|false|--interpreter=vscode|x|":            {"pipeArgs": `"a b" ${debuggerCommand} x`, "quoteArgs": false},
		"|box|cd /; false --interpreter=vscode; false|": {"pipeArgs": []string{"box", "cd /; ${debuggerCommand}; false"}},
		"|box|-T|false --interpreter=vscode|":           {"pipeArgs": "box -T"},
	} {
		maps.Copy(transport, object{"pipeProgram": "./pipe", "pipeCwd": dir, "debuggerPath": "false"})
		s := initialize(t, rig.SDK(t), "Lab")
		s.refuses("launch", object{"program": s.program, "pipeTransport": transport}, "pipe ended with code")
		same(t, "the pipe's arguments", rig.Read(t, filepath.Join(dir, "called")), want)
	}
}

func TestAFailingPipeRunsNothingHere(t *testing.T) {
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Lab")
	refuses := func(transport any, reason string) {
		s.refuses("launch", object{
			"program": s.program, "args": []string{"process"}, "noDebug": true, "pipeTransport": transport,
		}, reason)
	}
	refuses(object{}, "no pipeProgram")
	refuses("ssh", "must be an object")
	refuses(object{"pipeProgram": "no-such-pipe"}, "no-such-pipe cannot be started")
	refuses(object{"pipeProgram": "sh", "pipeCwd": "/no/such"}, "/no/such does not exist")
	refuses(object{"pipeProgram": "sh", "pipeArgs": []string{"-c", "echo no such container >&2; exit 5"}},
		"code 5. no such container")
	same(t, "stdout", s.output("stdout"), "")
}

func TestAProgramBehindAPipeEndsWithTheAdapter(t *testing.T) {
	t.Parallel()
	transport := object{"pipeProgram": "./pipe", "pipeArgs": []string{"box"}, "pipeCwd": pipeFolder(t), "debuggerPath": "./adapter"}
	s := launch(t, rig.SDK(t), "idle", object{"pipeTransport": transport})
	s.runTo("beat")
	s.stops(s.resume("restart", object{"arguments": object{
		"program": s.program, "args": []string{"idle"}, "stopAtEntry": true, "pipeTransport": transport,
	}}), "entry", "entry")
	family := proc.Descendants(s.adapter.Pid())
	_ = s.stdin.Close()
	for _, member := range family {
		rig.Eventually(t, "the other side to end", func() bool { return !member.Alive() })
	}
}

func TestEnvFilesAndEmptyTables(t *testing.T) {
	t.Parallel()
	var want map[string]string
	samples := rig.Repo("internal", "system", "launchjson", "testdata", "csharp")
	rig.Must(t, json.Unmarshal([]byte(rig.Read(t, samples+".json")), &want))
	s := initialize(t, rig.SDK(t), "Lab")
	s.launch(object{
		"program": "/usr/bin/env", "args": []string{"-0"}, "noDebug": true, "env": []any{}, "envFile": samples + ".env",
	})
	s.resume("continue", nil)
	s.await("terminated", 0, func(m message) bool { return m.Event == "terminated" })
	got := map[string]string{}
	for variable := range strings.SplitSeq(s.output("stdout"), "\x00") {
		name, value, _ := strings.Cut(variable, "=")
		if _, wanted := want[name]; wanted {
			got[name] = value
		}
	}
	same(t, "variables", got, want)
	contains(t, "the warning", s.output("important"), "csharp.env:3: the line is left out")
}
