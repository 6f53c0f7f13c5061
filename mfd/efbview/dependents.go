package efbview

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/layout"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
)

// mostMembers bounds the search for what depends on a member, which binds code for each one that it finds.
const mostMembers = 1000

// impact is the question "what depends on this", about the selected node or about one of its members, and the answer.
type impact struct {
	// depth is the greatest distance that is listed and lit.
	depth int
	// nodes are all the dependents of a node, at any distance.
	nodes []graph.Dependent

	// member is set if the question is about a member. Its dependents are known only as far as depth.
	member    *roslyn.Position
	members   roslyn.Dependents
	searching bool
}

func (p *efbPage) showDependents(id string) {
	switch {
	case id == "":
		p.Host.Alerts.Inform("Select a project, namespace or type in the EFB first.")
	case p.impact != nil && id == p.selected:
		p.choose(id, "")
	default:
		p.asking.Cancel()
		p.selected, p.selectedTo, p.impact = id, "", &impact{depth: 1, nodes: p.chart.Solution.Dependents(id)}
		p.redraw(aim{})
		p.Focus(p.canvas)
	}
}

func (p *efbPage) showDependentsAtCursor() {
	cursor := p.docs.Cursor.Get()
	if cursor.File == "" {
		p.Host.Alerts.Inform("Put the cursor on a member or a type first.")
		return
	}
	p.Pages.Open("EFB")
	p.showMember(roslyn.Position{File: cursor.File, Line: cursor.Line, Column: cursor.Column})
}

// showMember shows what depends on the member that is named at a position, or else on the one around it.
func (p *efbPage) showMember(at roslyn.Position) {
	p.search.SetText("")
	p.selectedTo, p.impact = "", &impact{depth: 1, member: &at}
	p.Focus(p.canvas)
	p.findMembers()
}

func (p *efbPage) findMembers() {
	asked := p.impact
	at, depth, first := *asked.member, asked.depth, asked.members.Of.Title == ""
	asked.searching = true
	p.details.show()
	ui.Load(p.Surface, &p.asking, func(ctx context.Context) (roslyn.Dependents, error) {
		return p.analysis.Dependents(ctx, at, depth, mostMembers)
	}, func(found roslyn.Dependents, err error) {
		asked.members, asked.searching = found, false
		switch {
		case err != nil:
			p.Host.Alerts.Notify(err)
			p.choose(p.selected, "")
		case p.chart.Whole.Node(found.Of.Node).ID == "" && found.IsType:
			p.Host.Alerts.Inform(found.Of.Title + " is not a type of this solution.")
			p.choose(p.selected, "")
		case found.IsType:
			p.revealWith(found.Of.Node, &impact{depth: 1})
		case first:
			p.revealWith(found.Of.Node, asked)
		default:
			p.redraw(aim{})
		}
	})
}

// deepen changes the distance up to which dependents show.
func (p *efbPage) deepen(by int) {
	p.Focus(p.canvas)
	i := p.impact
	if i == nil || i.depth+by < 1 || by > 0 && !i.goesFurther() {
		return
	}
	i.depth += by
	if i.member != nil {
		p.findMembers()
		return
	}
	p.redraw(aim{})
}

func (i *impact) goesFurther() bool {
	if i.member == nil {
		return len(i.nodes) > 0 && i.nodes[len(i.nodes)-1].Distance > i.depth
	}
	items := i.members.Items
	return i.searching || len(items) > 0 && items[len(items)-1].Distance == i.depth && !i.members.Truncated
}

// lit names the selection, the nodes that depend on it within the depth, and all that holds them.
func (p *efbPage) lit() map[string]bool {
	if p.impact == nil {
		return nil
	}
	ids, lit := []string{p.selected}, map[string]bool{}
	for _, dependent := range p.impact.nodes {
		if dependent.Distance <= p.impact.depth {
			ids = append(ids, dependent.ID)
		}
	}
	for _, dependent := range p.impact.members.Items {
		ids = append(ids, dependent.Node)
	}
	for _, id := range ids {
		for _, holder := range append(p.chart.Solution.Ancestors(id), id) {
			lit[holder] = true
		}
	}
	return lit
}

func (d *details) showDependents(node graph.Node) {
	p, solution := d.page, d.page.chart.Solution
	byDistance, further := make([][]detailRow, p.impact.depth), 0
	for _, dependent := range p.impact.nodes {
		if dependent.Distance > p.impact.depth {
			if dependent.Distance == p.impact.depth+1 {
				further++
			}
			continue
		}
		note := layout.Count(dependent.Weight, "reference")
		if dependent.Distance > 1 {
			note = "via " + solution.ShortName(solution.Node(dependent.Through))
		}
		name := solution.ShortName(solution.Node(dependent.ID))
		byDistance[dependent.Distance-1] = append(byDistance[dependent.Distance-1],
			detailRow{[]ui.Cell{{Text: name}, {Text: note, Tone: ui.Muted, Grow: true}}, func() { p.reveal(dependent.ID) }})
	}
	noun := node.Kind
	if noun == graph.Group {
		noun = graph.Project
	}
	inTests := 0
	if !p.chart.TestsShown {
		for _, dependent := range p.chart.Whole.Dependents(node.ID) {
			if dependent.Distance <= p.impact.depth && p.hidden(dependent.ID) {
				inTests++
			}
		}
	}
	d.showDistances(node.Label, noun, byDistance, inTests)
	if further > 0 {
		text := fmt.Sprintf("%d more at distance %d", further, p.impact.depth+1)
		d.rows = append(d.rows, detailRow{}, row(text, ui.Cyan, "", func() { p.deepen(1) }))
	}
}

func (d *details) showMemberDependents() {
	p, found := d.page, d.page.impact.members
	byDistance, inTests := make([][]detailRow, p.impact.depth), 0
	for _, dependent := range found.Items {
		if dependent.Distance > p.impact.depth {
			continue
		}
		if p.hidden(dependent.Node) {
			inTests++
			continue
		}
		// The member's own name comes first, because there is seldom room for that of its type too.
		at := dependent.At
		note, name, _ := strings.Cut(dependent.Title, ".")
		if dependent.Distance > 1 {
			note += ", via " + dependent.Through
		}
		byDistance[dependent.Distance-1] = append(byDistance[dependent.Distance-1], detailRow{
			[]ui.Cell{{Text: name}, {Text: note, Tone: ui.Muted, Grow: true}},
			p.Do(func(context.Context) error { return p.docs.Open(at.File, at.Line, at.Column) }),
		})
	}
	d.showDistances(found.Of.Title, "member", byDistance, inTests)
	if p.impact.searching {
		d.caption.Set("Searching…", ui.Muted)
	} else if found.Truncated {
		d.caption.Set(fmt.Sprintf("Only the nearest %d members were searched", mostMembers), ui.Muted)
	}
}

// showDistances lists dependents under a heading for each distance.
func (d *details) showDistances(title, noun string, byDistance [][]detailRow, inTests int) {
	total := len(slices.Concat(byDistance...))
	caption := fmt.Sprintf("Used by %s within distance %d", layout.Count(total, noun), len(byDistance))
	if len(byDistance) == 1 {
		caption = "Used directly by " + layout.Count(total, noun)
	}
	d.head(title, caption)
	if inTests > 0 {
		d.rows = append(d.rows, row(fmt.Sprintf("and by %d in hidden tests", inTests), ui.Muted, "", d.page.toggleTests))
	}
	for i, rows := range byDistance {
		heading := fmt.Sprintf("Distance %d · %d", i+1, len(rows))
		if i == 0 {
			heading = fmt.Sprintf("Directly · %d", len(rows))
		}
		d.section(heading, rows)
	}
}

// depthControl is the row of buttons that changes the depth.
func (d *details) depthControl() {
	p := d.page
	d.nearer = ui.NewButton(p.Surface, "−", func() { p.deepen(-1) })
	d.further = ui.NewButton(p.Surface, "+", func() { p.deepen(1) })
	d.nearer.Tip = func() string { return "Show only nearer dependents ([)" }
	d.further.Tip = func() string { return "Show further dependents (])" }
	d.depth = ui.NewLabel("", ui.Ink)
	d.depthRow = ui.Row(ui.Gap/2, d.nearer, d.depth, d.further)
}

func (d *details) showDepth(i *impact) {
	ui.SetVisible(d.depthRow, i != nil)
	if i != nil {
		d.depth.Set(fmt.Sprintf("Depth %d", i.depth), ui.Ink)
		d.nearer.SetEnabled(i.depth > 1)
		d.further.SetEnabled(i.goesFurther())
	}
	d.content.Refresh()
}

// showMembers lists the members that a type's main file declares. A click on one shows what depends on it.
func (d *details) showMembers(node graph.Node) {
	p := d.page
	ui.Load(p.Surface, &d.request, func(ctx context.Context) ([]roslyn.OutlineItem, error) {
		return p.analysis.Outline(ctx, node.File)
	}, func(items []roslyn.OutlineItem, _ error) { // the status line says why Roslyn does not answer
		own := slices.IndexFunc(items, func(item roslyn.OutlineItem) bool { return item.Line == node.Line && item.Column == node.Column })
		var rows []detailRow
		for i := own + 1; own >= 0 && i < len(items) && items[i].Depth > items[own].Depth; i++ {
			if item := items[i]; isMember(item.Symbol) {
				rows = append(rows, row(item.Name, ui.Ink, item.Kind, func() { p.showMember(item.Start()) }))
			}
		}
		d.section("Members", rows)
		d.list.Refresh()
	})
}

func isMember(symbol roslyn.Symbol) bool {
	return slices.Contains([]string{"method", "constructor", "property", "field", "constant", "event"}, symbol.Kind)
}
