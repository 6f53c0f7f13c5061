// Package e2e runs the real program in real windows under Xvfb, and works it
// with a real keyboard and mouse.
package e2e

import (
	"bufio"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// program is the flightdeck binary under test.
var program = rig.Program()

func TestMain(m *testing.M) { rig.Main(m) }

const monitorWidth, monitorHeight = 1280, 900

func monitor(index int) image.Rectangle {
	return image.Rect(index*monitorWidth, 0, (index+1)*monitorWidth, monitorHeight)
}

// desk is an X display with a window manager, and user folders of its own.
type desk struct {
	t       *testing.T
	display string
	program string
	env     []string
	config  string // the user's flightdeck config folder
}

// newDesk starts a desk with one or two monitors.
func newDesk(t *testing.T, monitors int) *desk {
	t.Helper()
	screen := fmt.Sprintf("%dx%dx24", 2*monitorWidth, monitorHeight)
	server, _, out, err := proc.Pipes(exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp",
		"-noreset",
		"-ardelay", "60000")) // on a busy machine, xdotool can hold a key long enough for it to repeat
	rig.Must(t, err)
	t.Cleanup(func() { server.Stop(time.Second) })
	number, err := bufio.NewReader(out).ReadString('\n')
	rig.Must(t, err)
	config := t.TempDir()
	d := &desk{t: t, program: program, display: ":" + strings.TrimSpace(number), config: filepath.Join(config, "flightdeck")}
	d.env = append(os.Environ(), "DISPLAY="+d.display, "XDG_CONFIG_HOME="+config, "FYNE_SCALE=1", "LANG=C.UTF-8")
	for index := range monitors {
		d.plug(index)
	}
	manager, err := proc.Start(d.command("openbox"))
	rig.Must(t, err)
	t.Cleanup(manager.Kill)
	rig.Eventually(t, "the window manager", func() bool { return d.command("wmctrl", "-m").Run() == nil })
	return d
}

func (d *desk) plug(index int) {
	geometry := fmt.Sprintf("%d/338x%d/238+%d+0", monitorWidth, monitorHeight, index*monitorWidth)
	d.run("xrandr", "--setmonitor", "M"+strconv.Itoa(index), geometry, []string{"screen", "none"}[index])
}

func (d *desk) unplug(index int) { d.run("xrandr", "--delmonitor", "M"+strconv.Itoa(index)) }

func (d *desk) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = d.env
	return cmd
}

func (d *desk) run(name string, args ...string) string {
	d.t.Helper()
	output, err := d.command(name, args...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	return string(output)
}

// key presses keys in xdotool's spelling, such as "ctrl+shift+p" or "F5".
func (d *desk) key(keys ...string) { d.run("xdotool", append([]string{"key"}, keys...)...) }

func (d *desk) typeText(text string) { d.run("xdotool", "type", "--", text) }

// palette runs the command that best matches a title.
func (d *desk) palette(title string) {
	d.key("ctrl+shift+p")
	d.typeText(title)
	d.key("Return")
}

type window struct {
	id     string
	bounds image.Rectangle // without its frame
}

// find looks for the window whose title holds a word.
func (d *desk) find(title string) (window, bool) {
	ids, _ := d.command("xdotool", "search", "--onlyvisible", "--name", title).Output()
	id, _, _ := strings.Cut(string(ids), "\n")
	number, err := strconv.ParseUint(id, 10, 32)
	if err != nil {
		return window{}, false
	}
	bounds, err := d.boundsOf(uint32(number))
	return window{id, bounds}, err == nil
}

// awaitOn waits for a window to fill most of a monitor, and nothing outside it.
func (d *desk) awaitOn(title string, index int) window {
	d.t.Helper()
	return rig.Await(d.t, fmt.Sprintf("the %s window on monitor %d", title, index), func() (window, bool) {
		w, ok := d.find(title)
		return w, ok && w.bounds.In(monitor(index)) && w.bounds.Dx() > monitorWidth*3/4
	})
}

func (d *desk) focus(w window) { d.run("xdotool", "windowactivate", "--sync", w.id) }

func (d *desk) hasFocus(w window) bool {
	id, _ := d.command("xdotool", "getactivewindow").Output()
	return strings.TrimSpace(string(id)) == w.id
}

func (d *desk) awaitFocus(w window) {
	d.t.Helper()
	rig.Eventually(d.t, "the window to take the keyboard", func() bool { return d.hasFocus(w) })
}
