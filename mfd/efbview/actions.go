package efbview

import (
	"cmp"
	"context"
	"fmt"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/efb"
	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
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
		onMap("efb.further", "Map: Show Further Dependents", func() { p.deepen(1) }, "]"),
		onMap("efb.nearer", "Map: Show Only Nearer Dependents", func() { p.deepen(-1) }, "["),
		onMap("efb.tests", "Map: Show or Hide the Tests in the EFB", p.toggleTests, "T"),
		onMap("efb.groups", "Map: Group or Ungroup the Projects in the EFB", p.toggleGroups, "G"),
		onMap("efb.open", "Map: Open the EFB's Selection", func() { p.open(p.selected) }, "Enter"),
		onMap("efb.clear", "Map: Clear the EFB's Selection", func() { p.choose("", "") }, "Escape"),
		onMap("efb.open_all", "Map: Open Everything in the EFB", func() { p.openAll(true) }),
		onMap("efb.close_all", "Map: Close Everything in the EFB", func() { p.openAll(false) }),
		onMap("efb.tidy", "Map: Lay Out the EFB Afresh", p.tidy),
	)
	p.Add(ui.Command{
		ID: "efb.dependents_at_cursor", Title: "Map: What Depends on the Member at the Cursor", Keys: []string{"Shift+Alt+D"},
		Run: p.showDependentsAtCursor,
	})
	p.KeysWhen("efb.refresh", p.canvas.Focused)
}

// choose selects the node with an id. If the argument to is not empty, choose selects the edge between the two nodes instead.
func (p *efbPage) choose(id, to string) {
	p.asking.Cancel()
	p.selected, p.selectedTo, p.impact = id, to, nil
	p.search.SetText("")
	p.redraw(aim{})
}

// hidden reports whether a node is left out because it belongs to the tests.
func (p *efbPage) hidden(id string) bool {
	return p.chart.Solution.Node(id).ID == "" && p.chart.Whole.Node(id).ID != ""
}

// reveal selects a node, opens the nodes that hold it, and puts it in the middle of the view.
func (p *efbPage) reveal(id string) { p.revealWith(id, nil) }

// revealWith is reveal, and then shows the answer to a question about the node, unless that is nil.
func (p *efbPage) revealWith(id string, question *impact) {
	if p.hidden(id) {
		p.whenTestsShow = func() { p.revealWith(id, question) }
		p.remember(func(l *efb.Layout) { l.Tests = true })
		return
	}
	p.openHolders(id)
	p.choose(id, "")
	p.impact = question
	if question != nil && question.member == nil {
		question.nodes = p.chart.Solution.Dependents(id)
	}
	p.redraw(aim{then: func() { p.centre(id) }})
	p.Focus(p.canvas)
}

// revealEdge selects a dependency, and shows the line that stands for it.
func (p *efbPage) revealEdge(from, to string) {
	line := p.chart.Solution.Line(from, to)
	p.openHolders(line.From)
	p.choose(from, to)
	p.relayout(aim{fit: true, then: func() { p.centre(line.From) }})
}

func (p *efbPage) openHolders(id string) {
	p.remember(func(l *efb.Layout) {
		for _, holder := range p.chart.Solution.Ancestors(id) {
			l.Open[holder] = true
			delete(p.folded, holder)
		}
	})
}

// toggle opens or closes a node. It then shows the whole map if that is readable, and otherwise the node.
func (p *efbPage) toggle(id string) {
	open := !p.isOpen(id)
	p.remember(func(l *efb.Layout) { l.Open[id] = open })
	delete(p.folded, id)
	p.choose(id, "")
	p.relayout(aim{fit: true, then: func() { p.frame(id) }})
}

func (p *efbPage) openAll(open bool) {
	p.remember(func(l *efb.Layout) {
		for _, node := range p.chart.Solution.Nodes {
			l.Open[node.ID] = open && node.Kind != graph.Type
		}
	})
	clear(p.folded)
	p.relayout(aim{fit: true})
}

func (p *efbPage) tidy() {
	p.remember(func(l *efb.Layout) { l.Slots = nil })
	p.fit()
}

// open shows a type in the PFD's editor, and opens or closes anything else.
func (p *efbPage) open(id string) {
	switch p.chart.Solution.Node(id).Kind {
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
	node := p.chart.Solution.Node(target.ID)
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
	solution := p.chart.Solution
	node := solution.Node(target.ID)
	switch {
	case target.From != "":
		edge := solution.Edge(target.From, target.To)
		tip := fmt.Sprintf("%s %s %s: %s", solution.Node(edge.From).Label, edge.Kind, solution.Node(edge.To).Label,
			p.references(edge))
		if edge.Cycle && solution.Node(edge.From).Kind != graph.Group && solution.Node(edge.To).Kind != graph.Group {
			tip += ", part of a cycle"
		}
		return tip
	case target.Part == draw.Opener:
		return "Open or close " + node.Label
	case node.ID != "" && p.tallies[node.ID].Lines > 0:
		return cmp.Or(node.Construct, node.Kind) + " " + cmp.Or(node.Symbol, node.Label) + "\n" + describeTally(p.tallies[node.ID])
	case node.Kind == graph.Type || node.ID != "" && p.canvas.Shrunk() && !p.isOpen(node.ID):
		return cmp.Or(node.Construct, node.Kind) + " " + cmp.Or(node.Symbol, node.Label)
	}
	return ""
}
