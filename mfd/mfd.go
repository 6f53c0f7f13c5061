// Package mfd is the frame of the second window, which shows one page at a time.
// The pages come from the folders below, one for each feature's views. A page
// changes only when the solution's structure does, or when someone asks.
package mfd

import (
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/ui"
	"flightdeck/ui/shell"
)

// Window is the MFD, to which each feature adds a page.
type Window struct {
	*shell.Window
	Pages *shell.Dock
}

// New returns the builder of an MFD that holds the pages that addViews adds.
// addViews is called again whenever the MFD is docked or torn off.
func New(addViews func(*Window)) shell.Builder {
	return func(window *shell.Window) fyne.CanvasObject {
		w := &Window{Window: window, Pages: shell.NewDock(window)}
		addViews(w)
		w.DefaultFocus = func() { w.Pages.Focus(w.Pages.Selected()) }
		bar := w.TopBar("MFD", w.Pages.Strip, ui.Grow(), w.Pages.Tools)
		return ui.Column(0, bar, ui.NewFill(ui.Border), ui.Grow(w.Pages.Pages))
	}
}

// AddPage adds a page, and the command that opens it. status, unless it is nil, is shown at the foot of the page.
func (w *Window) AddPage(page ui.Tab, status fyne.CanvasObject) {
	open := ui.Command{ID: "view." + strings.ToLower(page.Title), Title: "View: " + page.Title + " Page"}
	w.Pages.Add(shell.Panel{Tab: page, Status: status, Command: open})
}
