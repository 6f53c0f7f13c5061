// Package wine runs the Windows build under Wine.
package wine

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/uitest"
)

func TestMain(m *testing.M) { rig.Main(m) }

// TestWindowsBuild uses one Wine prefix for all its parts, because making a prefix is the slowest step.
func TestWindowsBuild(t *testing.T) {
	uitest.Desktop(t)
	t.Setenv("WINEPREFIX", t.TempDir())
	t.Setenv("WINEDEBUG", "-all")
	t.Setenv("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=") // otherwise Wine offers to download the first two
	t.Cleanup(func() {
		_ = exec.Command("wineserver", "--kill").Run() // ends only the server of this prefix
		_ = exec.Command("wineserver", "--wait").Run()
	})
	boot := uitest.Start(t, exec.Command("wine", "wineboot", "--init"))
	tests, program := build(t, "test", "-c", "./internal/uiauto/native"),
		build(t, "build", "-tags", "headless", "./cmd/flightdeck")
	trees := build(t, "test", "-c", "./internal/proc")
	const killed = 128 + 9 // the status of a process that was killed after it had exited for Windows; see run
	if status := boot.ExitCode(); status != 0 && status != killed {
		t.Fatalf("wineboot exited with %d", status)
	}
	supplyRandomLibrary(t)

	t.Run("capture and input", func(t *testing.T) { passes(t, tests, "TestWin32") })
	t.Run("process trees", func(t *testing.T) { passes(t, trees, "TestJobsEndWholeTrees") })
	t.Run("terminal", func(t *testing.T) { passes(t, trees, "TestAPseudoConsoleCarriesKeysOutputAndTheExitCode") })
	t.Run("debugger", debugger)
	t.Run("command line", func(t *testing.T) { commandLine(t, program) })
}

// build compiles for Windows, without cgo.
func build(t *testing.T, verb string, arguments ...string) string {
	t.Helper()
	exe := filepath.Join(t.TempDir(), filepath.Base(arguments[len(arguments)-1])+".exe")
	cmd := exec.Command("go", append([]string{verb, "-ldflags=-s -w", "-o", exe}, arguments...)...)
	cmd.Dir, cmd.Env = rig.Repo(), append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return exe
}

// run returns the output and the exit status of a Windows program. Both go through files. Wine's own services would
// hold a pipe open, and Wine's server sometimes kills a process that has already exited for Windows, so that Linux sees
// no status.
func run(t *testing.T, exe string, arguments ...string) (stdout, stderr string, status int) {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "wine",
		slices.Concat([]string{"cmd", "/v:on", "/c", onZ(exe)}, arguments,
			[]string{"&", "echo", "!errorlevel!", ">", onZ(filepath.Join(dir, "status"))})...)
	out, outErr := os.Create(filepath.Join(dir, "out"))
	rig.Must(t, outErr)
	log, logErr := os.Create(filepath.Join(dir, "log"))
	rig.Must(t, logErr)
	defer func() { _, _ = out.Close(), log.Close() }()
	cmd.Stdout, cmd.Stderr = out, log
	rig.Must(t, cmd.Start())
	_ = cmd.Wait()
	status, err := strconv.Atoi(strings.TrimSpace(rig.Read(t, filepath.Join(dir, "status"))))
	rig.Must(t, err)
	return rig.Read(t, out.Name()), rig.Read(t, log.Name()), status
}

func passes(t *testing.T, tests, name string) {
	t.Helper()
	stdout, stderr, status := run(t, tests, "-test.v", "-test.timeout=5m",
		`-test.run=\A`+name+"$") // cmd would take ^ for an escape
	if status != 0 || !strings.Contains(stdout, "--- PASS: "+name) {
		t.Fatalf("%s exited with %d:\n%s%s", name, status, stdout, stderr)
	}
}
