// Package mfd is the strategic window. Its pages change only when the
// solution's structure does, or when someone asks.
package mfd

import (
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

const statusHeight = 30

// view is the window's content, and what its pages share.
type view struct {
	*ui.Deck
	pages *ui.Tabs
}

// page is a tab with its own line at the foot of the window.
type page struct {
	ui.Tab
	status fyne.CanvasObject // optional
}

// New builds the MFD.
func New(d *ui.Deck) fyne.CanvasObject {
	v := &view{Deck: d, pages: ui.NewTabs()}
	for _, p := range []page{v.newEFBPage(), v.newServicesPage(), v.newProfilesPage(), v.newAgentPage()} {
		if p.status != nil {
			foot := ui.On(ui.Panel, ui.Sized(0, statusHeight, ui.Inset(ui.Gap, 0, p.status)))
			p.Content = ui.Column(0, ui.Grow(p.Content), ui.NewFill(ui.Border), foot)
		}
		v.pages.Append(p.Tab)
		v.Add(ui.Command{ID: "view." + strings.ToLower(p.Title), Title: "View: " + p.Title + " Page", Run: func() { v.show(p.Title) }})
	}
	d.FocusHome = func() { v.pages.Focus(v.pages.Selected()) }
	bar := ui.Row(ui.Gap, v.Nameplate("MFD"), v.pages.Strip, ui.Grow(), v.pages.Tools, v.MenuButton())
	return ui.Column(0, ui.On(ui.Panel, ui.Sized(0, ui.BarHeight, ui.Inset(ui.Gap, 0, bar))), ui.NewFill(ui.Border), ui.Grow(v.pages.Pages))
}

// show brings a page to the front and gives it the keyboard.
func (v *view) show(title string) {
	v.Raise()
	v.pages.Focus(title)
}
