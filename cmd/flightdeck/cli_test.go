package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

// asProgram makes the test binary act as flightdeck itself.
const asProgram = "FLIGHTDECK_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	rig.Main(m)
}

func flightdeck(t *testing.T, dir string, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	self, err := os.Executable()
	rig.Must(t, err)
	var out, errOut strings.Builder
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(os.Environ(), asProgram+"=1", "DISPLAY=", "LANG=C"), &out, &errOut
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), errOut.String()
}

func decoded(t *testing.T, text string) (result agenttest.Result) {
	t.Helper()
	rig.Must(t, json.Unmarshal([]byte(text), &result.Value))
	return result
}

func TestExitStatusAndMessages(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"taken/file": ""})
	for _, c := range []struct {
		args   string
		status int
		says   string
	}{
		{"doktor", exitUsage, `did you mean "doctor"?`},
		{"doctor --nope", exitUsage, "unknown flag"},
		{"mcp --project . --project-from-cwd", exitUsage, "project-from-cwd"},
		{"mcp --project missing", exitFailure, "missing"},
		{".", exitFailure, "DISPLAY"},
		{"demo taken --no-open", exitFailure, "holds other files"},
	} {
		status, stdout, stderr := flightdeck(t, dir, strings.Fields(c.args)...)
		if status != c.status || stdout != "" || !strings.HasPrefix(stderr, "flightdeck: ") ||
			!strings.Contains(stderr, c.says) {
			t.Errorf("%s: status %d, printed %q and %q", c.args, status, stdout, stderr)
		}
	}
	_, stdout, _ := flightdeck(t, dir, "profiles", "list", "--json", "--nope")
	decoded(t, stdout).Expect(t, "error.code", "usage")
}

func TestTheDemoKeepsItsUsersChanges(t *testing.T) {
	dir := rig.Dir(t, nil)
	flightdeck(t, dir, "demo", "shop", "--no-open")
	changed, deleted := filepath.Join(dir, "shop", "README.md"), filepath.Join(dir, "shop", "nuget.config")
	rig.Write(t, changed, "mine")
	rig.Must(t, os.Remove(deleted))
	if status, _, stderr := flightdeck(t, dir, "demo", "shop", "--no-open"); status != 0 ||
		rig.Read(t, changed) != "mine" || rig.Read(t, deleted) == "" {
		t.Fatalf("status %d: %s", status, stderr)
	}
}

func TestSetupThenDoctor(t *testing.T) {
	dir := rig.Demo(t)
	_, snippet, _ := flightdeck(t, dir, "setup")
	decoded(t, snippet).Expect(t, "mcpServers.flightdeck.args", `["mcp","--project-from-cwd"]`)
	_, report, _ := flightdeck(t, dir, "doctor", "--json")
	decoded(t, report).Expect(t, "ok", "true", "checks.1.detail", "compiled", "checks.2.detail", "compiled")

	t.Setenv("DOTNET_ROOT", "")
	t.Setenv("PATH", dir)
	status, report, _ := flightdeck(t, dir, "doctor", "--json")
	if message := decoded(t, report).Text("error.message"); status != exitFailure ||
		!strings.Contains(message, "flightdeck setup") {
		t.Fatalf("without an SDK: status %d, %s", status, report)
	}
}
