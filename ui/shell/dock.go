package shell

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

// Panel is what a feature adds to a Dock: a panel of the PFD, or a page of the MFD.
type Panel struct {
	ui.Tab
	// Status, if set, is shown on a line of its own under the content.
	Status fyne.CanvasObject
	// Command, if it has an id, is registered to show the panel and give it the keyboard. The dock supplies Run.
	Command ui.Command
}

const statusHeight = 30

// Dock shows one of several panels, which it knows by their titles. The window
// that owns a dock places its strip of tabs, its tools and its pages.
type Dock struct {
	*ui.Tabs
	window *Window
	split  *ui.Split // nil for a dock that is always open
	closing
}

// NewDock makes an empty Dock.
func NewDock(w *Window) *Dock {
	d := &Dock{Tabs: ui.NewTabs(), window: w}
	d.OnSelected = func(string) {
		if d.split == nil {
			d.wantedEarly = true
		} else {
			d.show(true)
		}
	}
	return d
}

// Add adds a panel after those that the dock has.
func (d *Dock) Add(panel Panel) {
	if panel.Status != nil {
		foot := ui.On(ui.Panel, ui.Sized(0, statusHeight, ui.Inset(ui.Gap, 0, panel.Status)))
		panel.Content = ui.Column(0, ui.Grow(panel.Content), ui.NewFill(ui.Border), foot)
	}
	d.Append(panel.Tab)
	if panel.Command.ID != "" {
		panel.Command.Run = func() { d.Open(panel.Title) }
		d.window.Add(panel.Command)
	}
}

// Open brings a panel to the front, with its window, and gives it the keyboard.
func (d *Dock) Open(title string) {
	d.window.Raise()
	d.Focus(title)
}

// Reveal shows a panel because of something that has happened, and leaves the keyboard where it is. It does nothing if
// an agent is the cause and the person is typing, because it might hide the place where the keys go.
func (d *Dock) Reveal(title string) {
	if !d.window.Host.Keyboard.Guarded() {
		d.Select(title)
	}
}

// Showing reports whether a panel is at the front of a dock that is open.
func (d *Dock) Showing(title string) bool {
	return d.Selected() == title && (d.split == nil || d.split.PanelShown())
}

// Toggle opens or closes a dock that Beside has placed.
func (d *Dock) Toggle() { d.show(d.closed) }

// Beside puts the dock along one side of main, with an initial width or height. A dock at the left or the right shows its
// tabs only if it has several panels.
func (d *Dock) Beside(main fyne.CanvasObject, side ui.Side, extent float32, background ui.Tone) fyne.CanvasObject {
	var content fyne.CanvasObject = d.Pages
	if side == ui.Bottom || len(d.Strip.Objects) > 1 {
		content = d.Framed()
	}
	if background != ui.Canvas { // the window has that colour already
		content = ui.On(background, content)
	}
	d.split = ui.NewSplit(main, side, extent, content)
	d.placed(side)
	return d.split
}
