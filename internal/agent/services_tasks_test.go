package agent_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/system"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestARunWaitsForWhatSomeoneElseHasStartedMeanwhile(t *testing.T) {
	t.Parallel()
	up := fields{"serverReadyAction": fields{"pattern": "up"}}
	dir := rig.Dir(t, map[string]string{".vscode/launch.json": strings.Replace(launchFile(
		script("db", "until [ -e go ]; do sleep 0.02; done; echo up; sleep 600", up), script("web", "echo up; sleep 600", up),
	), "{", `{"compounds": [{"name": "all", "configurations": ["db", "web"]}], "flightdeck": {"web": {"startsAfter": ["db"]}},`, 1)})
	agent, c := agenttest.Open(t, dir)
	agent.Call("list_services", nil)
	ran := make(chan error)
	go func() { ran <- c.Services.Run(t.Context(), c.Services.Get().Current(), services.StartOptions{}) }()
	awaitService(t, c, "db", system.Starting)
	agent.Call("start_service", named("web"))
	rig.Write(t, filepath.Join(dir, "go"), "")
	rig.Must(t, <-ran)
}

func TestACompoundsTaskCompilesTypeScriptAndDotNetAndHidesAPassword(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	const password = "hunter 2's"
	dir := rig.Dir(t, map[string]string{
		"web/main.ts":       `const word: string = "compiled"; console.log(word); setInterval(() => {}, 1000);`,
		"web/tsconfig.json": `{"compilerOptions": {"outDir": "out", "noCheck": true, "types": [], "lib": ["es5"]}}`,
		"api/Api.proj":      `<Project><Target Name="Build"><WriteLinesToFile File="../built" Lines="by MSBuild"/></Target><Target Name="Restore"/></Project>`,
		".vscode/tasks.json": `{"inputs": [{"id": "key", "type": "promptString", "password": true}], "tasks": [
			{"label": "all", "dependsOn": ["dotnet: build api/Api.proj", "tsc: watch - web/tsconfig.json", "log in"]},
			{"label": "log in", "type": "shell", "command": "printf", "args": ["%s", "${input:key}", ">key"]}]}`,
		".vscode/launch.json": strings.Replace(launchFile(
			fields{
				"name": "web", "type": "node", "program": "web/out/main.js", "noDebug": true, "serverReadyAction": fields{
					"pattern": "^compiled",
				},
			},
			script("api", "cat built; sleep 600", fields{"serverReadyAction": fields{"pattern": "by MSBuild"}}),
		), "{", `{"compounds": [{"name": "Shop", "configurations": ["web", "api"], "preLaunchTask": "all"}],`, 1),
	})
	rig.Must(t, os.Symlink(filepath.Join(rig.Repo(), "e2e/tsclient/node_modules"), filepath.Join(dir, "node_modules")))
	agent, c := agenttest.Open(t, dir)
	showLogs(t, c)
	agent.Call("run_canvas", agenttest.Args{"inputs": fields{"key": password}, "wait_seconds": 200}).
		Expect(t, "data.services.0.state", "running", "data.services.1.state", "running")
	if key, log := rig.Read(t, filepath.Join(dir, "key")), logOf(c,
		""); key != password || strings.Contains(log, "hunter") || !strings.Contains(log, "printf %s •••••• >key") {
		t.Errorf("the task got %q, and the log has\n%s", key, log)
	}
}
