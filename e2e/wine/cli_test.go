package wine

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/winetest"
)

// commandLine tries the commands that need no .NET SDK, on a machine that has none.
func commandLine(t *testing.T, exe string) {
	for _, name := range []string{"DOTNET_ROOT", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, "")
	}
	dir := filepath.Join(winetest.DriveC(), "My Shöp")
	rig.Must(t, os.RemoveAll(dir))
	const workspace = `C:\My Shöp`
	flightdeck := func(status int, arguments ...string) (stdout string, result agenttest.Result) {
		t.Helper()
		stdout, stderr, got := winetest.Run(t, nil, exe, arguments...)
		if got != status {
			t.Fatalf("flightdeck %q exited with %d:\n%s%s", arguments, got, stdout, stderr)
		}
		_ = json.Unmarshal([]byte(stdout), &result.Value)
		return stdout, result
	}
	if version, _ := flightdeck(0, "--version"); !strings.HasPrefix(version, "flightdeck version ") {
		t.Fatal(version)
	}
	_, failure := flightdeck(2, "profiles", "list", "--nope", "--json")
	failure.Expect(t, "error.code", "usage")

	flightdeck(0, "demo", workspace, "--no-open")
	flightdeck(0, "profiles", "use", "Shop.Cli/complaint", "-w", `c:/my shöp`)
	_, profile := flightdeck(0, "profiles", "show", "--json", "-w", workspace)
	profile.Expect(t, "id", "Shop.Cli/complaint", "project", "src/Shop.Cli/Shop.Cli.csproj")
	if stored := rig.Read(t, filepath.Join(dir, ".cascade-ide", "launch-profiles.toml")); strings.Contains(stored, `\`) {
		t.Fatalf("the stored paths would not hold on another platform:\n%s", stored)
	}
	_, services := flightdeck(0, "services", "list", "--json", "-w", workspace)
	if cwd := services.Text("services.0.cwd"); !strings.HasPrefix(cwd, workspace) {
		t.Fatalf("a service's folder is %s, in %s", cwd, services)
	}
	report, _ := flightdeck(1, "doctor", "-w", workspace)
	for _, finding := range []string{".NET SDK", "verified under Wine, not on Windows", "projects: "} {
		if !strings.Contains(report, finding) {
			t.Fatalf("doctor does not say %q:\n%s", finding, report)
		}
	}

	const file = "src/Shop.Core/Pricing.cs"
	agent := agenttest.Connect(t, &mcp.CommandTransport{Command: exec.Command("wine", exe, "mcp", "--project", workspace)})
	agent.Call("add_breakpoint", agenttest.Args{"file": workspace + `\src\Shop.Core\Pricing.cs`, "line": 10})
	agent.Call("apply_edit", agenttest.Args{"file": file, "line": 1, "column": 1, "end_line": 1, "end_column": 1,
		"text": "// é\n"})
	agent.Call("get_cockpit_state", nil).Expect(t, "data.file", file, "data.gui", "false")
	agent.Call("save_file", agenttest.Args{"file": file})
	if !strings.HasPrefix(rig.Read(t, filepath.Join(dir, file)), "// é\n") {
		t.Fatal("the edit was not saved")
	}
	joined := agenttest.Connect(t, &mcp.CommandTransport{Command: exec.Command("wine", exe, "mcp", "--project", workspace)})
	joined.Call("get_cockpit_state", nil).Expect(t, "data.file", file) // it has joined the first through the named pipe
	agent.Refused("path_not_allowed", "open_file", agenttest.Args{"file": `..\windows\win.ini`})
	agent.Refused("sdk_missing", "debug_launch", nil)
	agent.Refused("wrong_state", "ui_take_screenshot", nil)
}
