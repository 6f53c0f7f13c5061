package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

type args = agenttest.Args

// app is Flightdeck with its windows open, and an agent joined to look inside.
type app struct {
	*desk
	*agenttest.Client
	dir, log string
	process  *proc.Process
	pfd      window
}

// open starts Flightdeck on a workspace, and waits until the PFD has the keyboard.
func (d *desk) open(dir string, flags ...string) *app {
	d.t.Helper()
	a := d.start(dir, flags...)
	a.Client = d.agent(dir)
	return a
}

// start is open without the agent.
func (d *desk) start(dir string, flags ...string) *app {
	d.t.Helper()
	log, err := os.Create(filepath.Join(d.t.TempDir(), "log"))
	rig.Must(d.t, err)
	cmd := d.command(d.program, append([]string{dir}, flags...)...)
	cmd.Stdout, cmd.Stderr = log, log
	process, err := proc.Start(cmd)
	rig.Must(d.t, err)
	d.t.Cleanup(func() {
		if d.t.Failed() {
			d.keep(strings.ReplaceAll(d.t.Name(), "/", "-") + "-failed")
			_ = cmd.Process.Signal(syscall.SIGQUIT) // if the program hangs, its goroutines' stacks show why
			process.Stop(5 * time.Second)
			d.t.Logf("flightdeck printed:\n%.6000s", rig.Read(d.t, log.Name()))
		}
		process.Kill()
		_ = log.Close()
	})
	a := &app{desk: d, dir: dir, log: log.Name(), process: process}
	a.pfd = rig.Await(d.t, "the PFD window", func() (window, bool) {
		w, ok := d.find("PFD")
		return w, ok && w.bounds.Dx() > monitorWidth*3/4 && d.hasFocus(w)
	})
	return a
}

// agent runs `flightdeck mcp` on a workspace.
func (d *desk) agent(dir string) *agenttest.Client {
	d.t.Helper()
	return agenttest.Connect(d.t, &mcp.CommandTransport{Command: d.command(d.program, "mcp", "--project", dir)})
}

// awaitState waits for a field of get_cockpit_state to have a value.
func (a *app) awaitState(field, want string) agenttest.Result {
	a.t.Helper()
	return a.Await("get_cockpit_state", nil, "data."+field, want).At("data")
}

// lineOf finds a line of a workspace file by its text.
func (a *app) lineOf(file, text string) int { return rig.LineOf(a.t, filepath.Join(a.dir, file), text) }

// quit closes the PFD as a person would, and checks that no process stays behind.
func (a *app) quit() {
	a.t.Helper()
	a.endBy(func() { a.run("wmctrl", "-i", "-c", a.pfd.id) })
	if code := a.process.ExitCode(); code != 0 {
		a.t.Fatalf("flightdeck exited with %d", code)
	}
	if printed := rig.Read(a.t, a.log); strings.Contains(printed, "level=ERROR") {
		a.t.Fatalf("flightdeck logged errors:\n%s", printed)
	}
}

func (a *app) endBy(end func()) {
	a.t.Helper()
	self, _ := proc.Identify(a.process.Pid())
	tree := append(proc.Descendants(self.Pid), self)
	end()
	rig.Await(a.t, "every process to end", func() ([]proc.Identity, bool) {
		tree = slices.DeleteFunc(tree, func(id proc.Identity) bool { return !id.Alive() })
		return tree, len(tree) == 0
	})
}
