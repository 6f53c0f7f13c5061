// Package uitest gives tests a desktop of their own, and a .NET program with GTK windows.
package uitest

import (
	"bufio"
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

//go:embed form
var files embed.FS

// BuildForm builds the program, unless this SDK has built this source before.
func BuildForm(t testing.TB) daptest.Sample {
	t.Helper()
	source, _ := fs.Sub(files, "form")
	return daptest.Build(t, "Form", source)
}

// LeaveDesktop changes this process's environment so that it names no existing display or bus.
func LeaveDesktop(t testing.TB) {
	t.Helper()
	home, err := os.MkdirTemp("", "fd") // the name is short, because the path of a socket has a length limit
	rig.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	for _, name := range []string{"DISPLAY", "AT_SPI_BUS_ADDRESS", "WAYLAND_DISPLAY", "XAUTHORITY", "GDK_SCALE",
		"GTK_THEME", "GTK_IM_MODULE"} {
		t.Setenv(name, "")
		rig.Must(t, os.Unsetenv(name))
	}
	for name, value := range map[string]string{
		"XDG_RUNTIME_DIR": home, "XDG_CONFIG_HOME": filepath.Join(home, "config"), "LC_ALL": "C.UTF-8",
		"GSETTINGS_BACKEND": "memory", "GIO_USE_VFS": "local",
		"DBUS_SESSION_BUS_ADDRESS": "unix:path=" + filepath.Join(home, "bus"),
		"DBUS_SYSTEM_BUS_ADDRESS":  "unix:path=" + filepath.Join(home, "none"),
	} {
		t.Setenv(name, value)
	}
}

// Display starts an X server, and points this process's environment at it and at no other desktop.
func Display(t testing.TB) {
	t.Helper()
	LeaveDesktop(t)
	t.Setenv("DISPLAY", ":"+serve(t, "Xvfb", "-displayfd", "1", "-screen", "0", "1600x1200x24", "-nolisten", "tcp",
		"-noreset"))
}

// Desktop is like Display, but also starts a window manager, and a session bus that starts the accessibility bus on
// demand.
func Desktop(t testing.TB) {
	t.Helper()
	Display(t)
	serve(t, "dbus-daemon", "--session", "--nofork", "--print-address", "--address="+os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	Start(t, exec.Command("openbox"))
	rig.Eventually(t, "the window manager", func() bool { return exec.Command("wmctrl", "-m").Run() == nil })
}

// serve starts a server, and gives the line that it prints once it is ready.
func serve(t testing.TB, name string, args ...string) string {
	t.Helper()
	server, _, out, err := proc.Pipes(exec.Command(name, args...))
	rig.Must(t, err)
	t.Cleanup(func() { server.Stop(time.Second) })
	line, err := bufio.NewReader(out).ReadString('\n')
	rig.Must(t, err)
	return strings.TrimSpace(line)
}

// Start runs a program until the test ends.
func Start(t testing.TB, cmd *exec.Cmd) *proc.Process {
	t.Helper()
	process, err := proc.Start(cmd)
	rig.Must(t, err)
	t.Cleanup(process.Kill)
	return process
}

// Run runs a tool to its end, and gives what it printed.
func Run(t testing.TB, name string, args ...string) string {
	t.Helper()
	output, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	return strings.TrimSpace(string(output))
}
