package shell

import (
	"context"
	"fmt"
	"os"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/graph"
	"flightdeck/internal/store"
	"flightdeck/ui/graphview"
)

// ExportMap asks for a file, and writes the map that a view draws to it. The name that it offers is not taken yet.
func (w *Window) ExportMap(view *graphview.View, m graph.Map) {
	if len(m.Nodes) == 0 {
		w.Host.Alerts.Inform("There is no map to export yet.")
		return
	}
	name, render := view.Export(m)
	stem := strings.TrimSuffix(name, ".svg")
	for n := 2; exists(w.Host.Abs(name)); n++ {
		name = fmt.Sprintf("%s-%d.svg", stem, n)
	}
	w.Ask("Export to (.svg, .png or .dot; relative to the workspace)", name, func(name string) {
		w.Host.Go(func(context.Context) error {
			content, err := render(name)
			if err != nil {
				return err
			}
			if err := store.Write(w.Host.Abs(name), content); err != nil {
				return err
			}
			w.Host.Alerts.Inform("Exported " + w.Host.Rel(w.Host.Abs(name)))
			return nil
		})
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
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
