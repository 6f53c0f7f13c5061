package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestServicesUpGoesThroughThePipeToOurOwnProgram(t *testing.T) {
	self, err := os.Executable()
	rig.Must(t, err)
	configuration := func(name, pipeArgs string) string {
		return fmt.Sprintf(`{"name": %q, "type": "coreclr", "program": "/usr/bin/env", "pipeTransport":
			{"pipeProgram": "env", "pipeArgs": %s, "quoteArgs": false, "debuggerPath": %q}}`, name, pipeArgs, self)
	}
	dir := rig.Dir(t, map[string]string{".vscode/launch.json": `{"configurations": [` +
		configuration("far", `["SIDE=far"]`) + "," + configuration("broken", `["false"]`) + "]}"})

	status, stdout, stderr := flightdeck(t, dir, "services", "up", "far")
	if status != 0 || !strings.Contains(stdout, "SIDE=far") || strings.Contains(stdout, "FLIGHTDECK_FAMILY") {
		t.Errorf("status %d: %s\n%s", status, stdout, stderr)
	}
	status, stdout, stderr = flightdeck(t, dir, "services", "up", "broken")
	if status != exitFailure || stdout != "" || !strings.Contains(stderr, "pipeProgram env ended with code 1") {
		t.Errorf("with a broken pipe, status %d: %s\n%s", status, stdout, stderr)
	}
}

func TestAFileBasedAppRunsAndItsBrokenSettingsAreNamed(t *testing.T) {
	rig.Slow(t)
	const settings = `{"profiles": {"count": {"commandName": "Project", "commandLineArgs": "one two"}}}`
	dir := rig.Dir(t, map[string]string{
		"nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
		"other.cs":     "Console.WriteLine(0);\n", "tally.run.json": settings,
		"tally.cs": "#:property PublishAot=false\nConsole.WriteLine(Count(args));\nstatic int Count(string[] words) " +
			"=> words.Length;\n",
	})
	if status, stdout, stderr := flightdeck(t, dir, "run", "tally.cs"); status != 0 || stdout != "2\n" {
		t.Fatalf("status %d: %q\n%s", status, stdout, stderr)
	}

	flightdeck(t, dir, "profiles", "import")
	rig.Write(t, filepath.Join(dir, "tally.run.json"), "{\n\n]")
	if _, _, stderr := flightdeck(t, dir, "run"); !strings.Contains(stderr, "tally.run.json:3: ") {
		t.Errorf("with broken launch settings it printed %q", stderr)
	}
}
