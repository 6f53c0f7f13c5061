package efbview

import (
	"cmp"
	"context"
	"fmt"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/efb"
	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/manager"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

func (p *efbPage) addCommands() {
	p.Add(p.canvas.Commands("efb", "EFB", p.move)...)
	p.Add(ui.Command{
		ID: "efb.export", Title: "Map: Export the EFB as SVG, PNG or DOT", When: p.canvas.Focused,
		Run: func() { p.ExportMap(p.canvas, p.laidOut.Shown, p.docs) },
	})
	p.Add(ui.Command{
		ID: "efb.profile", Title: "Map: Choose the Roslyn Profile of the EFB", When: p.canvas.Focused,
		Run: func() {
			p.PickOption("set_roslyn_profile", "Roslyn profile of the MFD", p.modes.ProfileOptions(manager.MFD))
		},
	})
	onMap := func(id, title string, run func(), keys ...string) ui.Command {
		return ui.Command{ID: id, Title: title, Keys: keys, When: p.canvas.Focused, Run: run}
	}
	p.Add(
		onMap("efb.find", "Map: Find in the EFB", func() { p.Pages.Open("EFB"); p.Focus(p.search) }, "Ctrl+F", "/"),
		onMap("efb.dependents", "Map: What Depends on This", func() { p.showDependents(p.selected) }, "D"),
		onMap("efb.open", "Map: Open the EFB's Selection", func() { p.open(p.selected) }, "Enter"),
		onMap("efb.clear", "Map: Clear the EFB's Selection", func() { p.choose("", "") }, "Escape"),
		onMap("efb.open_all", "Map: Open Everything in the EFB", func() { p.openAll(true) }),
		onMap("efb.close_all", "Map: Close Everything in the EFB", func() { p.openAll(false) }),
		onMap("efb.tidy", "Map: Lay Out the EFB Afresh", p.tidy),
	)
	p.KeysWhen("efb.refresh", p.canvas.Focused)
}

// choose selects the node with an id. If the argument to is not empty, choose selects the edge between the two nodes instead.
func (p *efbPage) choose(id, to string) {
	p.selected, p.selectedTo, p.dependents = id, to, nil
	p.search.SetText("")
	p.relayout(nil)
}

// reveal selects a node, opens the nodes that hold it, and brings it into view.
func (p *efbPage) reveal(id string) {
	p.remember(func(l *efb.Layout) {
		for _, holder := range p.shown.Solution.Ancestors(id) {
			l.Open[holder] = true
		}
	})
	p.after = func() { p.refit(id, foundZoom) }
	p.choose(id, "")
	p.Focus(p.canvas)
}

// refit moves the view after a change that the person asked for. It fits the whole map into the view. If the person has
// panned or zoomed, it only brings a node into view.
func (p *efbPage) refit(id string, zoom float64) {
	if !p.canvas.Panned() {
		p.canvas.Fit()
	}
	p.canvas.Reveal(id, zoom)
}

func (p *efbPage) toggle(id string) {
	p.remember(func(l *efb.Layout) { l.Open[id] = !l.Open[id] })
	if p.model.Layout.Get().Open[id] {
		p.after = func() { p.refit(id, foundZoom) }
	} else {
		p.after = p.canvas.Fit
	}
	p.choose(id, "")
}

func (p *efbPage) openAll(open bool) {
	p.remember(func(l *efb.Layout) {
		for _, node := range p.shown.Solution.Nodes {
			l.Open[node.ID] = open && node.Kind != graph.Type
		}
	})
	p.relayout(p.canvas.Fit)
}

func (p *efbPage) tidy() {
	p.remember(func(l *efb.Layout) { l.Slots = nil })
	p.relayout(p.canvas.Fit)
}

// open shows a type in the PFD's editor, and opens or closes anything else.
func (p *efbPage) open(id string) {
	switch p.shown.Solution.Node(id).Kind {
	case "":
	case graph.Type:
		p.edit(id)
	default:
		p.toggle(id)
	}
}

func (p *efbPage) edit(id string) {
	p.Host.Go(func(context.Context) error { return p.model.Open(id) })
}

func (p *efbPage) showDependents(id string) {
	switch {
	case id == "":
		p.Host.Alerts.Inform("Select a project, namespace or type in the EFB first.")
	case p.dependents != nil && id == p.selected:
		p.choose(id, "")
	default:
		p.selected, p.selectedTo, p.dependents = id, "", p.shown.Solution.Dependents(id)
		p.relayout(nil)
	}
}

func (p *efbPage) move(direction draw.Point) {
	if next := p.canvas.Neighbour(p.selected, direction); next != "" {
		p.canvas.Reveal(next, 0)
		p.choose(next, "")
	}
}

func (p *efbPage) clicked(target graphview.Target, twice bool) {
	switch {
	case target.Part == draw.Opener || twice:
		p.open(target.ID)
	case target.From != "":
		p.choose(target.From, target.To)
	default:
		p.choose(target.ID, "")
	}
}

func (p *efbPage) searchKey(key fyne.KeyName) bool {
	switch key {
	case fyne.KeyEscape:
		p.search.SetText("")
		p.Focus(p.canvas)
		return true
	case fyne.KeyHome, fyne.KeyEnd:
		return false
	}
	return p.details.list.HandleKey(key)
}

func (p *efbPage) menu(target graphview.Target) []*fyne.MenuItem {
	var items []*fyne.MenuItem
	node := p.shown.Solution.Node(target.ID)
	if node.ID != "" {
		items = append(items, fyne.NewMenuItem("What Depends on This", func() { p.showDependents(node.ID) }))
	}
	if node.ID != "" && node.Kind != graph.Type {
		items = append(items, fyne.NewMenuItem("Open or Close", func() { p.toggle(node.ID) }))
	}
	if node.File != "" {
		items = append(items, fyne.NewMenuItem("Show in the Editor", func() { p.edit(node.ID) }))
	}
	return append(p.MapMenu("efb", items...),
		p.CommandItemNamed("Open Everything", "efb.open_all"),
		p.CommandItemNamed("Close Everything", "efb.close_all"),
		p.CommandItemNamed("Lay Out Afresh", "efb.tidy"),
		p.CommandItemNamed("Refresh", "efb.refresh"))
}

func (p *efbPage) tip(target graphview.Target) string {
	solution := p.shown.Solution
	node := solution.Node(target.ID)
	switch {
	case target.From != "":
		edge := p.edge(target.From, target.To)
		tip := fmt.Sprintf("%s %s %s: %s", solution.Node(edge.From).Label, edge.Kind, solution.Node(edge.To).Label,
			layout.Count(edge.Weight, "reference"))
		if edge.Cycle {
			tip += ", part of a cycle"
		}
		return tip
	case target.Part == draw.Opener:
		return "Open or close " + node.Label
	case node.ID != "" && p.tallies[node.ID].Lines > 0:
		return cmp.Or(node.Construct, node.Kind) + " " + cmp.Or(node.Symbol, node.Label) + "\n" + describeTally(p.tallies[node.ID])
	case node.Kind == graph.Type || node.ID != "" && p.canvas.Shrunk() && !p.model.Layout.Get().Open[node.ID]:
		return cmp.Or(node.Construct, node.Kind) + " " + cmp.Or(node.Symbol, node.Label)
	}
	return ""
}

func (p *efbPage) edge(from, to string) graph.Edge {
	_, uses := p.shown.Solution.Neighbours(from)
	for _, edge := range uses {
		if edge.To == to {
			return edge
		}
	}
	return graph.Edge{From: from, To: to}
}
