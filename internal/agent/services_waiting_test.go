package agent_test

import (
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestAServiceWaitsOnlyForThoseThatAreNotUp(t *testing.T) {
	t.Parallel()
	up := fields{"serverReadyAction": fields{"pattern": "up"}}
	dir := rig.Dir(t, map[string]string{".vscode/launch.json": strings.Replace(launchFile(
		script("db", "until [ -e go ]; do sleep 0.02; done; echo up; sleep 600", up),
		script("api", "echo up; sleep 600", up), script("web", "echo up; sleep 600", up),
	), "{", `{"compounds": [{"name": "all", "configurations": ["db", "api", "web"]}],
		"flightdeck": {"web": {"startsAfter": ["api", "db"]}},`, 1)})
	agent, c := agenttest.Open(t, dir)
	agent.Call("list_services", nil)
	ran := make(chan error)
	go func() { ran <- c.Services.Run(t.Context(), c.Services.Get().Current(), services.StartOptions{}) }()
	rig.Await(t, "web to wait for db alone", func() (string, bool) {
		web, _ := c.Services.Get().Find("web")
		return web.Doing, web.Doing == "waiting for db"
	})
	rig.Write(t, filepath.Join(dir, "go"), "")
	rig.Must(t, <-ran)
}
