package graphview

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/store"
	"flightdeck/manager"
	"flightdeck/ui"
)

var unfitForFileNames = regexp.MustCompile(`[^\pL\pN._-]+`)

// Commands describes a map to AddCommands.
type Commands struct {
	// ID starts the ids of its commands, and Name is what their titles call it.
	ID, Name string
	Surface  manager.Surface
	// Map gives the map that is drawn.
	Map func() graph.Map
	// Move is told of the arrow keys.
	Move func(direction draw.Point)
}

// AddCommands registers what both maps can do. The keys apply while the view has the keyboard.
func (v *View) AddCommands(c Commands) {
	add := func(id, title string, run func(), keys ...string) {
		v.deck.Add(ui.Command{ID: c.ID + "." + id, Title: "Map: " + fmt.Sprintf(title, c.Name), Keys: keys, When: v.Focused, Run: run})
	}
	add("fit", "Fit the %s", v.Fit, "0", "F")
	add("zoom_in", "Zoom In on the %s", func() { v.zoomBy(zoomStep) }, "=", "Shift+=")
	add("zoom_out", "Zoom Out of the %s", func() { v.zoomBy(1 / zoomStep) }, "-")
	add("export", "Export the %s as SVG, PNG or DOT", func() { v.export(c.Map()) })
	add("profile", "Choose the Roslyn Profile of the %s", func() { v.pickProfile(c.Surface) })
	for _, arrow := range []struct {
		key       string
		direction draw.Point
	}{{"Up", draw.Pt(0, -1)}, {"Down", draw.Pt(0, 1)}, {"Left", draw.Pt(-1, 0)}, {"Right", draw.Pt(1, 0)}} {
		id, pan := c.ID+"."+strings.ToLower(arrow.key), arrow.direction.Scale(-keptInView)
		v.deck.Add(
			ui.Command{
				ID: id, Title: "Map: Move " + arrow.key + " in the " + c.Name, Keys: []string{arrow.key}, When: v.Focused, Hidden: true,
				Run: func() { c.Move(arrow.direction) },
			},
			ui.Command{
				ID: id + "_pan", Title: "Map: Pan the " + c.Name + " " + arrow.key, Keys: []string{"Shift+" + arrow.key}, When: v.Focused, Hidden: true,
				Run: func() { v.panBy(fyne.NewDelta(float32(pan.X), float32(pan.Y))) },
			})
	}
}

// CommonMenu ends a target's menu with the commands of the map whose ids start with id.
func (v *View) CommonMenu(id string, items ...*fyne.MenuItem) []*fyne.MenuItem {
	if len(items) > 0 {
		items = append(items, fyne.NewMenuItemSeparator())
	}
	return append(items,
		fyne.NewMenuItem("Fit", v.Fit),
		fyne.NewMenuItem("Export…", func() { v.deck.Commands.Run(id + ".export") }),
		fyne.NewMenuItem("Roslyn Profile…", func() { v.deck.Commands.Run(id + ".profile") }))
}

func (v *View) pickProfile(surface manager.Surface) {
	modes := v.deck.Cockpit.Modes
	pin := func(id string) func() {
		return v.deck.Do(func(context.Context) error { return modes.PinProfile(id, string(surface)) })
	}
	items := []ui.Item{{Label: "Automatic", Detail: "as the settings say", Run: pin(string(manager.Auto))}}
	for _, p := range modes.Get().Config.Profiles {
		detail := fmt.Sprintf("%s, %d nodes, depth %d, declutter %s", p.Preset, p.MaxNodes, p.Depth, p.Declutter)
		items = append(items, ui.Item{Label: p.ID, Detail: detail, Run: pin(p.ID)})
	}
	v.deck.Pick(ui.Picker{Placeholder: "Roslyn profile of the " + strings.ToUpper(string(surface)), Items: items})
}

// export asks for a file, whose ending chooses the format. The name that it offers is not taken.
func (v *View) export(m graph.Map) {
	c, drawing, painter := v.deck.Cockpit, v.drawing, draw.Painter{Font: Font(), Light: ui.Light()}
	if len(m.Nodes) == 0 {
		c.Alerts.Inform("There is no map to export yet.")
		return
	}
	stem := unfitForFileNames.ReplaceAllString(m.Scope, "-")
	name := stem + ".svg"
	for n := 2; exists(c.Abs(name)); n++ {
		name = fmt.Sprintf("%s-%d.svg", stem, n)
	}
	v.deck.Ask("Export to (.svg, .png or .dot; relative to the workspace)", name, func(name string) {
		c.Go(func(context.Context) error {
			var content bytes.Buffer
			format := strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
			if err := layout.Export(&content, format, m, drawing, painter); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if err := store.Write(c.Abs(name), content.Bytes()); err != nil {
				return err
			}
			c.Alerts.Inform("Exported " + c.Rel(c.Abs(name)))
			return nil
		})
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
