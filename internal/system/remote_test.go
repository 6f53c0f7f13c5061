package system_test

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/system"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/rig"
)

func TestAPipeTransportKeepsThisMachineOutOfTheLaunch(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		".env": "PW=abc #1", "Properties/launchSettings.json": `{"profiles": {"p": {"commandName": "Project", "commandLineArgs": "x"}}}`,
		".vscode/launch.json": `{"configurations": [
			{"name": "far", "type": "coreclr", "program": "dotnet", "args": ["App.dll"], "cwd": "/no/such", "env": [], "envFile": ".env",
			 "sourceFileMap": {"/src": "src"}, "pipeTransport": {"pipeProgram": "pipe", "pipeArgs": ["${debuggerCommand}"]}},
			{"name": "project", "type": "coreclr", "projectPath": "App.csproj", "pipeTransport": {"pipeProgram": "pipe"}},
			{"name": "no pipe", "type": "coreclr", "program": "App.dll", "pipeTransport": {}},
			{"name": "node", "type": "node", "program": "a.js", "pipeTransport": {"pipeProgram": "pipe"}}]}`,
	})
	catalog := load(dir)
	far := catalog.Find("far")
	far.Launch.Listen("http://localhost:5000")
	want := launchjson.Config{
		"name": "far", "type": "coreclr", "request": "launch", "program": "dotnet", "args": []string{"App.dll"}, "cwd": "/no/such",
		"env": map[string]any{"PW": "abc #1"}, "sourceFileMap": map[string]any{"/src": filepath.Join(dir, "src")},
		"pipeTransport": launchjson.Config{"pipeProgram": "pipe", "pipeArgs": []any{"${debuggerCommand}"}, "pipeCwd": dir},
	}
	if diff := cmp.Diff(want, far.Launch.Config); diff != "" || len(far.Problems()) > 0 || adapters.Known(far.Launch.Config) {
		t.Errorf("%v\n%s", far.Problems(), diff)
	}
	for name, code := range map[string]string{
		"project": system.CodeNothingToRun, "no pipe": system.CodeInvalid, "node": system.CodeInvalid,
	} {
		if problems := catalog.Find(name).Problems(); len(problems) != 1 || problems[0].Code != code {
			t.Errorf("%s has the problems %v, want %s", name, problems, code)
		}
	}
}
