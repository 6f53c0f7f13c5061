// Package wine runs the Windows build under Wine, without its windows.
package wine

import (
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/uitest"
	"flightdeck/internal/testkit/winetest"
)

func TestMain(m *testing.M) { rig.Main(m) }

// TestWindowsBuild uses one Wine prefix for all its parts, because making a prefix is the slowest step.
func TestWindowsBuild(t *testing.T) {
	uitest.Desktop(t)
	ready := winetest.Boot(t)
	program := winetest.Build(t, "build", "-tags", "headless", "./cmd/flightdeck")
	windows, processes := winetest.Build(t, "test", "-c", "./internal/uiauto/native"), winetest.Build(t, "test", "-c", "./internal/proc")
	files := winetest.Build(t, "test", "-c", "./internal/store")
	ready()

	t.Run("capture and input", func(t *testing.T) { passes(t, windows, "TestWin32") })
	t.Run("processes", func(t *testing.T) { passes(t, processes, "TestWindows") })
	t.Run("files", func(t *testing.T) { passes(t, files, "TestWindows") })
	t.Run("command line", func(t *testing.T) { commandLine(t, program) })
	t.Run("F5", func(t *testing.T) { buildAndDebug(t, program) })
}

// passes runs the tests whose names start with prefix.
func passes(t *testing.T, tests, prefix string) {
	t.Helper()
	stdout, stderr, status := winetest.Run(t, nil, tests, "-test.v", "-test.timeout=5m", `-test.run=\A`+prefix) // cmd would take ^ for an escape
	if status != 0 || !strings.Contains(stdout, "--- PASS: "+prefix) {
		t.Fatalf("%s exited with %d:\n%s%s", prefix, status, stdout, stderr)
	}
}
