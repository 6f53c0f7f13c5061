package shell

import (
	"context"

	"fyne.io/fyne/v2"

	"flightdeck/internal/graph"
	"flightdeck/ui/graphview"
)

// Exporter is the part of the model that writes exported files.
type Exporter interface {
	UnusedName(name string) string
	Export(file string, content []byte) error
}

// ExportMap asks for a file, and writes the map that a view draws to it. The name that it offers is not taken yet.
func (w *Window) ExportMap(view *graphview.View, m graph.Map, files Exporter) {
	if len(m.Nodes) == 0 {
		w.Host.Alerts.Inform("There is no map to export yet.")
		return
	}
	name, render := view.Export(m)
	w.Ask("Export to (.svg, .png or .dot; relative to the workspace)", files.UnusedName(name), func(name string) {
		w.Host.Go(func(context.Context) error {
			content, err := render(name)
			if err != nil {
				return err
			}
			return files.Export(name, content)
		})
	})
}

// MapMenu ends the items of a map's menu with the commands that every map has. Their ids start with id.
func (w *Window) MapMenu(id string, items ...*fyne.MenuItem) []*fyne.MenuItem {
	if len(items) > 0 {
		items = append(items, fyne.NewMenuItemSeparator())
	}
	return append(items,
		w.CommandItemNamed("Fit", id+".fit"),
		w.CommandItemNamed("Export…", id+".export"),
		w.CommandItemNamed("Roslyn Profile…", id+".profile"))
}
