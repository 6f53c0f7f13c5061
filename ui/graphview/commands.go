package graphview

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/ui"
)

var unfitForFileNames = regexp.MustCompile(`[^\pL\pN._-]+`)

// Commands lists the commands that move around a map. Their ids start with id,
// their titles call the map name, and their keys apply while the view has the
// keyboard. The arrow keys call move, which changes the owner's selection.
func (v *View) Commands(id, name string, move func(direction draw.Point)) (commands []ui.Command) {
	add := func(suffix, title string, hidden bool, run func(), keys ...string) {
		commands = append(commands, ui.Command{
			ID: id + "." + suffix, Title: "Map: " + title, Keys: keys, When: v.Focused, Hidden: hidden, Run: run,
		})
	}
	add("fit", "Fit the "+name, false, v.Fit, "0", "F")
	add("zoom_in", "Zoom In on the "+name, false, func() { v.zoomBy(zoomStep) }, "=", "Shift+=")
	add("zoom_out", "Zoom Out of the "+name, false, func() { v.zoomBy(1 / zoomStep) }, "-")
	for _, arrow := range Arrows {
		suffix, by := strings.ToLower(arrow.Key), arrow.Direction.Scale(-keptInView)
		pan := func() { v.panBy(fyne.NewDelta(float32(by.X), float32(by.Y))) }
		add(suffix, "Move "+arrow.Key+" in the "+name, true, func() { move(arrow.Direction) }, arrow.Key)
		add(suffix+"_pan", "Pan the "+name+" "+arrow.Key, true, pan, "Shift+"+arrow.Key)
	}
	return commands
}

// Arrows are the arrow keys, with the direction of each in a drawing.
var Arrows = []struct {
	Key       string
	Direction draw.Point
}{{"Up", draw.Pt(0, -1)}, {"Down", draw.Pt(0, 1)}, {"Left", draw.Pt(-1, 0)}, {"Right", draw.Pt(1, 0)}}

// Export prepares to export the map that the view draws now. It returns a file
// name for it, and a function that any goroutine may call for the content of a
// file. The ending of that file's name chooses the format.
func (v *View) Export(m graph.Map) (name string, render func(name string) ([]byte, error)) {
	drawing, painter := v.drawing, draw.Painter{Font: Font(), Light: ui.Light()}
	return unfitForFileNames.ReplaceAllString(m.Scope, "-") + ".svg", func(name string) ([]byte, error) {
		var content bytes.Buffer
		format := strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
		if err := layout.Export(&content, format, m, drawing, painter); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return content.Bytes(), nil
	}
}
