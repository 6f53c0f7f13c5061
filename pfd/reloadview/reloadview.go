// Package reloadview puts hot reload in the toolbar: its button, and whether the running programs differ from the source.
package reloadview

import (
	"flightdeck/internal/cockpit/hotreload"
	"flightdeck/pfd"
	"flightdeck/ui"
)

var iconReload = ui.NewIcon("hot-reload", "M14 2 5 13.5h5.5L9.5 22 19 10h-5.8Z")

// Add adds the toolbar's item, which shows only while a program runs.
func Add(w *pfd.Window, model *hotreload.Reloader) {
	words := ui.NewLabel("", ui.Amber)
	button := w.CommandIcon(hotreload.Command, iconReload, ui.Amber)
	row := ui.Row(0, words, ui.Middle(button))
	w.AddToolbarItem(row)
	ui.Watch(w.Surface, model.Topic, func(standing hotreload.Standing) {
		words.Set(describe(standing))
		ui.SetVisible(button, standing != hotreload.NoProgram)
		w.RefreshToolbar()
	})
}

func describe(standing hotreload.Standing) (string, ui.Tone) {
	switch standing {
	case hotreload.Unapplied:
		return "Edits not applied", ui.Amber
	case hotreload.Broken:
		return "Old code: edits have errors", ui.Amber
	case hotreload.NeedsRestart:
		return "Old code: restart to apply", ui.Amber
	case hotreload.Applying:
		return "Applying…", ui.Muted
	default:
		return "", ui.Muted
	}
}
