package flowview

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/manager"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

func (p *flowPane) addCommands() {
	p.Add(p.canvas.Commands("flow", "Flow Map", p.move)...)
	p.Add(ui.Command{
		ID: "flow.export", Title: "Map: Export the Flow Map as SVG, PNG or DOT", When: p.canvas.Focused,
		Run: func() { p.ExportMap(p.canvas, p.shown, p.model.Documents) },
	})
	p.Add(ui.Command{
		ID: "flow.profile", Title: "Map: Choose the Roslyn Profile of the Flow Map", When: p.canvas.Focused,
		Run: func() {
			p.PickOption("set_roslyn_profile", "Roslyn profile of the PFD", p.model.Modes.ProfileOptions(manager.PFD))
		},
	})
	onNode := func(id, title, key string, run func(id string)) ui.Command {
		return ui.Command{
			ID: id, Title: title, Keys: []string{key}, When: p.canvas.Focused, Hidden: true,
			Run: func() { run(p.marks.Cursor) },
		}
	}
	p.Add(
		ui.Command{ID: "flow.callers", Title: "Map: List the Callers", Run: p.pickCaller},
		onNode("flow.source", "Map: Go to the Node's Source", "Enter", p.goToSource),
		onNode("flow.callee", "Map: Go to the Node's Callee", "F12", p.goToCallee),
		onNode("flow.open", "Map: Open or Close the Node", "Space", p.toggle),
		onNode("flow.breakpoint", "Map: Toggle a Breakpoint on the Node", "F9", p.model.Flow.ToggleBreakpoint),
		onNode("flow.leave", "Map: Back to the Editor", "Escape", func(string) { p.Editors.Focus() }),
	)
}

func (p *flowPane) focus() {
	p.Focus(p.canvas)
	p.choose(cmp.Or(p.marks.Cursor, "entry"))
}

func (p *flowPane) choose(id string) {
	p.chosen, p.chosenAt = id, p.model.Documents.Cursor.Get()
	p.redraw()
}

func (p *flowPane) move(direction draw.Point) {
	if next := p.canvas.Neighbour(p.marks.Cursor, direction); next != "" {
		p.choose(next)
		p.canvas.ShowTipOf(next)
	}
}

func (p *flowPane) clicked(target graphview.Target, twice bool) {
	switch {
	case target.Part == draw.Opener:
		p.toggle(target.ID)
	case target.Part == draw.Margin:
		p.model.Flow.ToggleBreakpoint(target.ID)
	case twice:
		p.goToCallee(target.ID)
	default:
		p.goToSource(target.ID)
	}
}

func (p *flowPane) toggle(id string) {
	if node, _ := p.shown.Find(id); node.Opens() {
		p.model.Flow.Toggle(id)
	}
}

func (p *flowPane) opener(file string, line, column int) func() {
	return p.Do(func(context.Context) error { return p.model.Documents.Open(file, line, column) })
}

func (p *flowPane) goToSource(id string) {
	if node, _ := p.shown.Find(id); id == layout.MoreCallers {
		p.pickCaller()
	} else if node.File != "" {
		p.opener(node.File, node.Line, node.Column)()
	}
}

// goToCallee opens the method that a call runs. For a call through an interface, that is one of the implementations.
func (p *flowPane) goToCallee(id string) {
	node, _ := p.shown.Find(id)
	places := node.Implementations
	if len(places) == 0 && node.Target != nil {
		places = []graph.Place{*node.Target}
	}
	switch {
	case node.Folded > 0:
		p.toggle(id)
	case len(places) == 1:
		p.opener(places[0].File, places[0].Line, places[0].Column)()
	case len(places) > 1:
		p.pickPlace("Implementations of "+node.Label, places)
	}
}

func (p *flowPane) pickCaller() {
	var places []graph.Place
	for _, n := range p.shown.Callers {
		places = append(places, graph.Place{Label: n.Label, File: n.File, Line: n.Line, Column: n.Column})
	}
	p.pickPlace("Callers of "+p.title.Text, places)
}

func (p *flowPane) pickPlace(title string, places []graph.Place) {
	items := make([]ui.Item, len(places))
	for i, at := range places {
		items[i] = ui.Item{
			Label: at.Label, Detail: fmt.Sprintf("%s:%d", at.File, at.Line), Run: p.opener(at.File, at.Line, at.Column),
		}
	}
	p.Pick(ui.Picker{Placeholder: title, Items: items, Empty: "None"})
}

func (p *flowPane) menu(target graphview.Target) []*fyne.MenuItem {
	var items []*fyne.MenuItem
	add := func(offered bool, label string, run func(id string)) {
		if offered {
			items = append(items, fyne.NewMenuItem(label, func() { run(target.ID) }))
		}
	}
	node, _ := p.shown.Find(target.ID)
	add(node.File != "", "Go to Source", p.goToSource)
	add(node.Opens() && node.Folded == 0, "Go to Callee", p.goToCallee)
	add(node.Opens(), "Open or Close in Place", p.toggle)
	add(node.File != "" && node.Kind != graph.Cause, "Toggle Breakpoint", p.model.Flow.ToggleBreakpoint)
	return p.MapMenu("flow", items...)
}

func (p *flowPane) tip(target graphview.Target) string {
	node, found := p.shown.Find(target.ID)
	switch {
	case target.From != "":
		i := slices.IndexFunc(p.shown.Edges, func(e graph.Edge) bool {
			return e.From == target.From && e.To == target.To && e.Label != ""
		})
		if i < 0 {
			return ""
		}
		return p.shown.Edges[i].Label
	case target.Part == draw.Margin:
		return fmt.Sprintf("Breakpoint on line %d", node.Line)
	case target.Part == draw.Opener:
		return "Open or close in place"
	case !found || node.Kind == graph.Exit || node.Kind == graph.Merge && node.Construct == "":
		return ""
	}
	lines := []string{cmp.Or(node.Detail, node.Symbol, node.Label)}
	for _, implementation := range node.Implementations {
		lines = append(lines, "runs "+implementation.Label)
	}
	if node.File != "" {
		lines = append(lines, fmt.Sprintf("%s:%d", path.Base(node.File), node.Line))
	}
	lines = append(lines, p.coverageOf(p.shown).Nodes[node.ID].Summary)
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
