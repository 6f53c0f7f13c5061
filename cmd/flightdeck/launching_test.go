package main

import (
	"fmt"
	"os"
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
