package native

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"

	"flightdeck/internal/uiauto"
	"flightdeck/internal/uiauto/atspi"
	"flightdeck/internal/uiauto/x11"
)

type desktop struct {
	*x11.Screen
	*atspi.Tree
}

func (d desktop) Close() {
	d.Tree.Close()
	d.Screen.Close()
}

// Open connects to a process on the display and the bus that it was started with, which need not be ours.
func Open(pid int) (uiauto.Desktop, error) {
	getenv := environmentOf(pid)
	if getenv("DISPLAY") == "" && getenv("WAYLAND_DISPLAY") != "" {
		return nil, uiauto.Fail(uiauto.CodeUnavailable,
			"the program runs on Wayland, which lets no program capture or operate another: turn on XWayland, and start it again")
	}
	screen, err := x11.Open(getenv("DISPLAY"), pid)
	if err != nil {
		return nil, err
	}
	tree := atspi.New(pid, func(ctx context.Context) string {
		return atspi.FindBus(ctx, getenv, screen.AccessibilityBus(), false)
	})
	screen.Drain = tree.Drain
	return desktop{screen, tree}, nil
}

func environmentOf(pid int) func(string) string {
	block, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	if err != nil || len(block) == 0 {
		return os.Getenv
	}
	variables := map[string]string{}
	for entry := range strings.SplitSeq(string(block), "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	return func(name string) string { return variables[name] }
}

// Host provides what programs need in order to be operated. The zero Host is ready to use.
type Host struct {
	mu  sync.Mutex
	bus *atspi.Bus
}

// Prepare adds to the environment variables that a program with windows starts with. It keeps the given variables. If
// withinReach is set, it also makes the program show its windows where they can be operated.
func (h *Host) Prepare(ctx context.Context, given map[string]string, withinReach bool) map[string]string {
	getenv := func(name string) string {
		if value, ok := given[name]; ok {
			return value
		}
		return os.Getenv(name)
	}
	if getenv("DISPLAY") == "" {
		return given
	}
	// Containers and some desktops turn the tree off.
	variables := map[string]string{"NO_AT_BRIDGE": "0", "GTK_A11Y": "atspi", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1"}
	// A Wayland window cannot be operated, and neither can a file dialog that another process shows.
	if withinReach {
		maps.Copy(variables, map[string]string{"GDK_BACKEND": "x11", "QT_QPA_PLATFORM": "xcb", "GTK_USE_PORTAL": "0"})
	}
	if address := h.busFor(ctx, getenv); address != "" {
		variables[atspi.AddressVariable] = address
	}
	maps.Copy(variables, given)
	return variables
}

func (h *Host) busFor(ctx context.Context, getenv func(string) string) string {
	screen, err := x11.Open(getenv("DISPLAY"), 0)
	if err != nil {
		return ""
	}
	defer screen.Close()
	if address := atspi.FindBus(ctx, getenv, screen.AccessibilityBus(), true); address != "" {
		return address
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.bus != nil && !h.bus.Alive() {
		h.bus.Stop()
		h.bus = nil
	}
	if h.bus == nil && ctx.Err() == nil {
		h.bus, _ = atspi.StartBus() // without a bus the program has no tree, which the tools then explain
	}
	if h.bus == nil {
		return ""
	}
	return h.bus.Address
}

// Close ends what Prepare has started.
func (h *Host) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.bus != nil {
		h.bus.Stop()
		h.bus = nil
	}
}

// Examine says what the ui_* tools have and lack on this machine. It starts nothing.
func Examine(ctx context.Context) []Finding {
	input := Finding{screenFinding, "X11 capture and input; verified with GTK 3 under Xvfb", ""}
	tree := Finding{treeFinding, "AT-SPI on the session's bus; verified with GTK 3", ""}
	advertised := ""
	if screen, err := x11.Open(os.Getenv("DISPLAY"), 0); err != nil {
		input.Detail, input.Fix = "no X display can be opened, so agents cannot see or operate a program's windows",
			"run under X11, XWayland or Xvfb"
	} else {
		defer screen.Close()
		advertised = screen.AccessibilityBus()
		switch {
		case !screen.XTest:
			input.Detail, input.Fix = "the X display lacks XTEST, so agents cannot click or type", "turn that extension on"
		case os.Getenv("WAYLAND_DISPLAY") != "":
			input.Detail = "through XWayland, which is not verified; the compositor may ask before it allows input"
		}
	}
	switch {
	case atspi.FindBus(ctx, os.Getenv, advertised, false) != "":
	case atspi.CanStartBus():
		tree.Detail = "AT-SPI, on a bus that is started with the program; verified with GTK 3"
	default:
		tree.Detail, tree.Fix = "there is no accessibility bus, so agents get only screenshots, coordinates and keys",
			"install dbus and at-spi2-core"
	}
	return []Finding{input, tree}
}
