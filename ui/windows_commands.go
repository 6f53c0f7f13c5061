package ui

import (
	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit"
)

func (w *Windows) addCommands() {
	d := w.pfd.deck
	d.Add(
		Command{ID: "view.palette", Title: "View: Command Palette", Keys: []string{"Ctrl+Shift+P", "F1"}, Run: d.showPalette},
		Command{ID: "window.switch", Title: "Window: Switch between PFD and MFD", Keys: []string{"F6"}, Run: func() {
			if d.front() == d {
				w.mfd.deck.Raise()
			} else {
				d.Raise()
			}
		}},
		Command{ID: "window.swap", Title: "Window: Swap Monitors", Run: w.swap},
		Command{ID: "window.tearOff", Title: "Window: Tear Off the MFD", Run: func() { w.dock(false) }},
		Command{ID: "window.dock", Title: "Window: Dock the MFD as a Tab", Run: func() { w.dock(true) }},
		Command{ID: "help.keys", Title: "Help: Keys", Keys: []string{"Ctrl+K Ctrl+S"}, Run: d.showKeys},
		Command{ID: "file.quit", Title: "File: Quit", Keys: []string{"Ctrl+Q"}, Run: w.quit},
	)
}

func (w *Windows) swap() {
	if w.placement.Docked {
		w.cockpit.Alerts.Inform("There is only one window to place: tear off the MFD first.")
		return
	}
	w.apply(w.current().Swap())
	w.remember()
}

// front is the Deck that the user is working in, where a picker belongs.
func (d *Deck) front() *Deck {
	w := d.windows
	switch {
	case w == nil || w.mfd.deck == nil:
		return d
	case w.placement.Docked && w.mfd.view.Visible(), w.mfd.focused():
		return w.mfd.deck
	case w.placement.Docked, w.pfd.focused():
		return w.pfd.deck
	}
	return w.active
}

// InFront reports whether the user is working in this Deck's view.
func (d *Deck) InFront() bool { return d.front() == d }

// Raise brings the Deck's view to the front: its window, or its tab.
func (d *Deck) Raise() {
	w := d.windows
	if w == nil || w.mfd.deck == nil || d.InFront() {
		return
	}
	if !w.placement.Docked {
		w.active = d
		d.Window.RequestFocus()
		d.keepKeyboard()
		return
	}
	// Both tabs share one keyboard focus, so the PFD's is set aside while it is hidden.
	focus := w.hiddenFocus
	w.hiddenFocus = d.Window.Canvas().Focused()
	d.Window.Canvas().Unfocus()
	SetVisible(w.pfd.view, d == w.pfd.deck)
	SetVisible(w.mfd.view, d == w.mfd.deck)
	if focus != nil {
		d.Focus(focus)
	}
	d.keepKeyboard()
}

// OpenWorkspace closes this workspace and opens the one at path.
func (d *Deck) OpenWorkspace(path string) {
	if d.windows != nil {
		d.windows.next = path
		d.windows.quit()
	}
}

// Nameplate starts a window's top bar. It shows name, "PFD" or "MFD", and
// while the MFD is docked it holds the tabs for both.
func (d *Deck) Nameplate(name string) fyne.CanvasObject {
	plate := Row(Gap)
	draw := func(docked bool) {
		plate.Objects = []fyne.CanvasObject{NewHeading(name)}
		if docked {
			plate.Objects = []fyne.CanvasObject{d.windowTab("PFD", name), d.windowTab("MFD", name)}
		}
		plate.Refresh()
	}
	if d.windows == nil {
		draw(false)
	} else {
		Watch(d, &d.windows.docked, draw)
	}
	return plate
}

func (d *Deck) windowTab(name, showing string) fyne.CanvasObject {
	label := NewHeading(name)
	if name != showing {
		return NewTappable(label, func() { d.Commands.Run("window.switch") })
	}
	label.Tone = Ink
	return Grow(label, Column(0, Grow(), Sized(0, 2, NewFill(Cyan))))
}

// ListCommands gives the commands of the windows and these views, without showing anything.
func ListCommands(app fyne.App, c *cockpit.Cockpit, views ...View) []Command {
	d := NewDeck(c, &Commands{}, app.NewWindow(""))
	defer d.Close()
	followTheme(app, d)
	for _, view := range views {
		view(d)
	}
	(&Windows{pfd: surface{deck: d}}).addCommands()
	return d.Commands.All()
}
