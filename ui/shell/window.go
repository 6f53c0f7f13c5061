// Package shell holds the windows, and everything that a feature's views plug
// into: docks for their panels, the editor area for their tabs, and the commands
// with their keys, menu and palette. It knows the model's host, and no feature.
//
// Everything here runs on the UI thread, unless its comment says otherwise.
package shell

import (
	"context"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"

	"flightdeck/internal/cockpit/host"
	"flightdeck/ui"
)

// Window is the PFD or the MFD, as the views in it see it. The MFD's Window is
// made anew when the MFD is docked or torn off, and whatever its views
// registered with the old one ends with the old one.
type Window struct {
	*ui.Surface
	// Host gives a view the alert line, the settings, the workspace's paths and background goroutines.
	Host *host.Host
	// Commands is the registry that both windows share.
	Commands *Commands
	// DefaultFocus, if set, gives a view the keyboard when the window comes to the front and no view has it.
	DefaultFocus func()

	windows *Windows
	content fyne.CanvasObject
	native  *glfw.Window // nil for a docked MFD, and when there is no display
}

// Add registers the commands of a view, for as long as the window lives.
func (w *Window) Add(commands ...ui.Command) {
	for _, command := range commands {
		w.OnClose(w.Commands.Add(command))
	}
}

// Do makes a handler that runs work in the background. An error from work goes to the alert line.
func (w *Window) Do(work func(ctx context.Context) error) func() {
	return func() { w.Host.Go(work) }
}

// OpenWorkspace closes this workspace and opens the one at path.
func (w *Window) OpenWorkspace(path string) {
	w.windows.next = path
	w.windows.quit()
}

// Raise brings the window to the front. While the MFD is docked, it switches to the window's tab.
func (w *Window) Raise() {
	all := w.windows
	if w.InFront() {
		return
	}
	if !all.placement.Docked {
		all.active = w
		w.FyneWindow().RequestFocus()
		w.ensureFocus()
		return
	}
	// Both tabs share one keyboard focus, so the focus of the tab that is being hidden is set aside.
	focus := all.hiddenFocus
	all.hiddenFocus = w.Canvas().Focused()
	w.Canvas().Unfocus()
	ui.SetVisible(all.pfd.content, w == all.pfd)
	ui.SetVisible(all.mfd.content, w == all.mfd)
	if focus != nil {
		w.Focus(focus)
	}
	w.ensureFocus()
}

func (w *Window) ensureFocus() {
	if w.DefaultFocus != nil && w.Canvas().Focused() == nil {
		w.DefaultFocus()
	}
}

func (w *Window) focused() bool {
	return w.native != nil && w.native.GetAttrib(glfw.Focused) == glfw.True
}

// TopBar makes the bar at the top of a window: its name, "PFD" or "MFD", then the items, and last the menu.
func (w *Window) TopBar(name string, items ...fyne.CanvasObject) fyne.CanvasObject {
	row := ui.Row(ui.Gap, w.nameplate(name))
	row.Objects = append(append(row.Objects, items...), w.menuButton())
	return ui.On(ui.Panel, ui.Sized(0, ui.BarHeight, ui.Inset(ui.Gap, 0, row)))
}

// nameplate shows the window's name. While the MFD is docked, it holds the tabs of both windows.
func (w *Window) nameplate(name string) fyne.CanvasObject {
	plate := ui.Row(ui.Gap)
	draw := func(docked bool) {
		plate.Objects = []fyne.CanvasObject{ui.NewHeading(name)}
		if docked {
			plate.Objects = []fyne.CanvasObject{w.windowTab("PFD", name), w.windowTab("MFD", name)}
		}
		plate.Refresh()
	}
	draw(w.windows.placement.Docked)
	if w == w.windows.pfd { // the MFD is built anew when it is docked
		w.windows.onDock = draw
	}
	return plate
}

func (w *Window) windowTab(name, showing string) fyne.CanvasObject {
	label := ui.NewHeading(name)
	if name != showing {
		return ui.NewTappable(label, func() { w.Commands.Run("window.switch") })
	}
	label.Tone = ui.Ink
	return ui.Grow(label, ui.Column(0, ui.Grow(), ui.Sized(0, 2, ui.NewFill(ui.Cyan))))
}
