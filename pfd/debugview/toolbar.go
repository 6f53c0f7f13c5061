package debugview

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/ui"
)

var (
	iconRun      = ui.NewIcon("run", "M5 3 21 12 5 21Z")
	iconPause    = ui.NewIcon("pause", "M6 4h4v16H6ZM14 4h4v16h-4Z")
	iconStop     = ui.NewIcon("stop", "M6.5 5h11Q19 5 19 6.5v11Q19 19 17.5 19h-11Q5 19 5 17.5v-11Q5 5 6.5 5Z")
	iconRestart  = ui.NewIcon("restart", "M4 3h2v3.7A8.5 8.5 0 1 1 3.6 14h2.1A6.5 6.5 0 1 0 7.2 8.4H11v2H4Z")
	iconStepOver = ui.NewIcon("step-over",
		"M1 14C3 3 15 1.5 20.5 10.5V6h2v8.5H14v-2h5.2C15 4 5 5 3 14.4ZM12 15.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 1 0 0-5Z")
	iconStepInto = ui.NewIcon("step-into",
		"M11 1h2v11l3.8-3.8 1.4 1.4L12 15.8 5.8 9.6l1.4-1.4L11 12ZM12 18a2.5 2.5 0 1 0 0 5 2.5 2.5 0 1 0 0-5Z")
	iconStepOut = ui.NewIcon("step-out",
		"M11 15.5h2v-11l3.8 3.8 1.4-1.4L12 .7 5.8 6.9l1.4 1.4L11 4.5ZM12 18a2.5 2.5 0 1 0 0 5 2.5 2.5 0 1 0 0-5Z")
)

// newRunControls makes the toolbar's buttons and the words that say what the program is doing.
func (v *view) newRunControls() fyne.CanvasObject {
	start, pause := v.CommandIcon("debug.start", iconRun, ui.Green), v.CommandIcon("debug.pause", iconPause, ui.Cyan)
	buttons := ui.Row(0, start, pause,
		v.CommandIcon("debug.stop", iconStop, ui.Red),
		v.CommandIcon("debug.restart", iconRestart, ui.Cyan),
		v.CommandIcon("debug.stepOver", iconStepOver, ui.Cyan),
		v.CommandIcon("debug.stepInto", iconStepInto, ui.Cyan),
		v.CommandIcon("debug.stepOut", iconStepOut, ui.Cyan))
	status, place := ui.NewLabel("", ui.Muted), ui.NewLabel("", ui.Muted).Stretch()
	row := ui.Row(ui.Gap, ui.Middle(buttons), status, ui.Grow(place))
	row.Objects = slices.Insert(row.Objects, 1, v.newSessionSwitcher(row.Refresh))
	ui.Watch(v.Surface, v.debugger.Topic, func(state debug.State) {
		// Pause takes the place of Start, unless both are enabled, as they are while only a service runs.
		canPause := v.Commands.Enabled("debug.pause")
		ui.SetVisible(start, !canPause || v.Commands.Enabled("debug.start"))
		ui.SetVisible(pause, canPause)
		status.Set(runStatus(state))
		place.Set(runPlace(state), ui.Muted)
		row.Refresh()
	})
	return row
}

func runStatus(state debug.State) (string, ui.Tone) {
	switch {
	case state.Moment() != "":
		return "In the past", ui.Amber
	case state.Stop != nil:
		return pauseStatus(state.Stop.Reason), ui.Magenta
	case state.Phase == dap.Running && state.NoDebug:
		return "Running without debugger", ui.Green
	case state.Phase == dap.Running:
		return "Running", ui.Green
	case state.Active():
		return "Starting…", ui.Muted
	case state.Failure != nil:
		return "Debugger ended", ui.Red
	case state.ExitCode != nil && *state.ExitCode != 0:
		return fmt.Sprint("Exited with code ", *state.ExitCode), ui.Amber
	case state.Phase == dap.Terminated:
		return "Exited", ui.Muted
	}
	return "", ui.Muted
}

func pauseStatus(reason string) string {
	switch {
	case strings.HasSuffix(reason, "breakpoint"):
		return "Paused at breakpoint"
	case reason == dap.ReasonException || reason == "entry":
		return "Paused at " + reason
	}
	return "Paused"
}

func runPlace(state debug.State) string {
	if frame := state.Frame; frame.File != "" {
		return fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
	}
	if state.Service != "" && state.Active() { // the session switcher shows the service's name
		return ""
	}
	return state.Title
}
