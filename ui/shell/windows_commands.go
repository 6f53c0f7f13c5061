package shell

import "flightdeck/ui"

func (w *Windows) addCommands() {
	w.pfd.Add(
		ui.Command{
			ID: "view.palette", Title: "View: Command Palette", Keys: []string{"Ctrl+Shift+P", "F1"},
			Run: w.pfd.showPalette,
		},
		ui.Command{ID: "window.switch", Title: "Window: Switch between PFD and MFD", Keys: []string{"F6"}, Run: func() {
			if w.pfd.InFront() {
				w.mfd.Raise()
			} else {
				w.pfd.Raise()
			}
		}},
		ui.Command{ID: "window.swap", Title: "Window: Swap Monitors", Run: w.swap},
		ui.Command{ID: "window.tearOff", Title: "Window: Tear Off the MFD", Run: func() { w.dock(false) }},
		ui.Command{ID: "window.dock", Title: "Window: Dock the MFD as a Tab", Run: func() { w.dock(true) }},
		ui.Command{ID: "help.keys", Title: "Help: Keys", Keys: []string{"Ctrl+K Ctrl+S"}, Run: w.pfd.showKeys},
		ui.Command{ID: "file.quit", Title: "File: Quit", Keys: []string{"Ctrl+Q"}, Run: w.quit},
	)
}

func (w *Windows) swap() {
	if w.placement.Docked {
		w.host.Alerts.Inform("There is only one window to place: tear off the MFD first.")
		return
	}
	w.apply(w.current().Swap())
	w.remember()
}
