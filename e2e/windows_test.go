package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func (d *desk) awaitNo(title string) {
	d.t.Helper()
	rig.Eventually(d.t, "the "+title+" window to go", func() bool {
		_, shown := d.find(title)
		return !shown
	})
}

func TestWindowsFollowTheMonitors(t *testing.T) {
	dir, d := rig.Dir(t, map[string]string{"notes.txt": "text\n"}), newDesk(t, 1)
	a := d.open(dir, "--trust")
	d.awaitOn("PFD", 0)
	d.awaitTone("the annunciator", modeArea, "cyan")
	d.awaitNo("MFD")
	d.key("F6")
	rig.Eventually(t, "the MFD's tab", func() bool { return d.count(modeArea, "cyan") == 0 })
	d.keep("docked")
	d.key("F6")
	d.awaitTone("the PFD's tab", modeArea, "cyan")

	d.plug(1)
	d.focus(d.awaitOn("MFD", 1))
	d.palette("Swap Monitors") // keys work in either window
	d.awaitOn("PFD", 1)
	d.awaitOn("MFD", 0)
	a.quit()

	a = d.open(dir, "--trust")
	d.awaitOn("PFD", 1)
	d.awaitOn("MFD", 0)
	d.unplug(1)
	d.awaitOn("PFD", 0)
	d.awaitNo("MFD")
	d.focus(a.pfd)
	d.palette("Tear Off")
	rig.Eventually(t, "the MFD to be torn off", func() bool {
		w, shown := d.find("MFD")
		return shown && w.bounds.In(monitor(0))
	})
	a.endBy(func() { rig.Must(t, syscall.Kill(a.process.Pid(), syscall.SIGTERM)) })
}

func TestAWindowWorksWhateverIsWrong(t *testing.T) {
	d := newDesk(t, 2)
	for name, c := range map[string]struct {
		dir, alert string
		files      map[string]string
		env        []string
	}{
		"no project": {dir: rig.Dir(t, nil), alert: "project"},
		"no SDK":     {dir: rig.Demo(t), alert: "flightdeck setup", env: []string{"DOTNET_ROOT=", "PATH=/nowhere"}},
		"broken TOML": {
			dir: rig.Demo(t), alert: "launch-profiles.toml:2", files: map[string]string{
				".cascade-ide/launch-profiles.toml": "version = 1\n[profiles\n",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := &desk{
				t: t, program: d.program, display: d.display, config: d.config,
				env: append(d.env[:len(d.env):len(d.env)], c.env...),
			}
			notes := filepath.Join(c.dir, "notes.txt")
			rig.Write(t, notes, "")
			for file, content := range c.files {
				rig.Write(t, filepath.Join(c.dir, file), content)
			}
			a := d.open(c.dir, "--trust")
			rig.Await(t, "an alert about "+c.alert, func() (string, bool) {
				alerts := a.Call("get_cockpit_state", nil).Text("data.alerts")
				return alerts, strings.Contains(alerts, c.alert)
			})
			rig.Eventually(t, "the alert to show", func() bool { return d.count(alertArea, "red")+d.count(alertArea, "amber") > 0 })
			a.goTo("notes.txt", "")
			a.typeText("still works")
			a.key("ctrl+s")
			rig.Eventually(t, "the file to be saved", func() bool { return rig.Read(t, notes) == "still works" })
			a.keep(name)
			a.quit()
		})
	}
}
