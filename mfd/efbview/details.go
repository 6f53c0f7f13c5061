package efbview

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/layout"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
)

const (
	// mostReferences and mostFound are more than anyone scrolls through.
	mostReferences = 500
	mostFound      = 200
	titleSize      = 15
)

// details is the panel beside the EFB. It lists the results of a search if there is one. Otherwise it describes the
// selection, or the solution if nothing is selected.
type details struct {
	page           *efbPage
	content        fyne.CanvasObject
	title, caption *ui.Label
	list           *ui.List
	rows           []detailRow
	request        ui.Request
}

type detailRow struct {
	cells []ui.Cell
	run   func() // nil for a heading or a gap
}

func newDetails(page *efbPage) *details {
	d := &details{
		page: page, title: ui.NewLabel("", ui.Ink).Stretch(), caption: ui.NewLabel("", ui.Muted).Small().Stretch(),
	}
	d.title.TextSize, d.title.Style.Bold = titleSize, true
	d.list = ui.NewList(func() int { return len(d.rows) }, func(i int) []ui.Cell { return d.rows[i].cells })
	d.list.OnActivate = func(i int) {
		if run := d.rows[i].run; run != nil {
			run()
		}
	}
	d.list.Surface, d.list.Tip = page.Surface, func(i int) (text string) {
		for _, cell := range d.rows[i].cells {
			text += cell.Text + "\n"
		}
		return strings.TrimSpace(text)
	}
	head := ui.Inset(ui.Gap, ui.Gap, ui.Column(4, d.title, d.caption))
	d.content = ui.Inset(ui.Gap/2, ui.Gap/3, ui.Column(0, head, ui.Grow(d.list)))
	return d
}

func (d *details) show() {
	p := d.page
	d.request.Cancel()
	d.rows = nil
	d.list.Select(-1) // the list has no rows now, so this clears its selection
	node := p.shown.Solution.Node(p.selected)
	switch {
	case strings.TrimSpace(p.search.Text) != "":
		d.showFound(p.search.Text)
	case p.selectedTo != "":
		d.showEdge(p.edge(p.selected, p.selectedTo))
	case p.dependents != nil:
		d.showDependents(node)
	case node.ID != "":
		d.showNode(node)
	default:
		d.showSolution()
	}
	d.list.Refresh()
}

func (d *details) head(title, caption string) {
	d.title.Set(title, ui.Ink)
	d.caption.Set(caption, ui.Muted)
}

func (d *details) section(title string, rows []detailRow) {
	if len(rows) == 0 {
		return
	}
	if len(d.rows) > 0 {
		d.rows = append(d.rows, detailRow{})
	}
	d.rows = slices.Concat(d.rows, []detailRow{{cells: []ui.Cell{{Text: title, Heading: true}}}}, rows)
}

func row(text string, tone ui.Tone, note string, run func()) detailRow {
	return detailRow{[]ui.Cell{{Text: text, Tone: tone, Grow: true}, {Text: note, Tone: ui.Muted}}, run}
}

// nodeRow makes a row that names a node and its project. A click on the row selects the node.
func (d *details) nodeRow(node graph.Node) detailRow {
	where := node.Kind
	if holders := d.page.shown.Solution.Ancestors(node.ID); len(holders) > 0 {
		where = d.page.shown.Solution.Node(holders[len(holders)-1]).Label
	}
	cells := []ui.Cell{{Text: node.Label}, {Text: where, Tone: ui.Muted, Grow: true}}
	return detailRow{cells, func() { d.page.reveal(node.ID) }}
}

func (d *details) showSolution() {
	solution := d.page.shown.Solution
	d.head(cmp.Or(solution.Title, solution.Scope), "")
	if len(solution.Nodes) == 0 {
		return
	}
	d.caption.Set("Double-click a project to open it", ui.Muted)
	var rows []detailRow
	for _, project := range solution.Children("") {
		rows = append(rows, row(project.Label, ui.Ink, layout.Count(solution.Types(project.ID), "type"), func() {
			d.page.reveal(project.ID)
		}))
	}
	d.section("Projects", rows)
	d.showCycles(func(graph.Node) bool { return true })
}

func (d *details) showNode(node graph.Node) {
	p := d.page
	d.head(node.Label, cmp.Or(node.File, node.Kind))
	usedBy, uses := p.shown.Solution.Neighbours(node.ID)
	rows := func(edges []graph.Edge, other func(graph.Edge) string) (rows []detailRow) {
		for _, edge := range edges {
			label := p.shown.Solution.ShortName(p.shown.Solution.Node(other(edge)))
			rows = append(rows, row(label, ui.Ink, layout.Count(edge.Weight, "reference"), func() {
				p.choose(edge.From, edge.To)
			}))
		}
		return rows
	}
	users := rows(usedBy, func(e graph.Edge) string { return e.From })
	if len(users) > 0 {
		users = append(users, row("What depends on this", ui.Cyan, "", func() { p.showDependents(node.ID) }))
	}
	d.section("Used by", users)
	d.section("Uses", rows(uses, func(e graph.Edge) string { return e.To }))
	d.showCycles(func(member graph.Node) bool {
		return member.ID == node.ID || slices.Contains(p.shown.Solution.Ancestors(member.ID), node.ID)
	})
}

func (d *details) showCycles(concerns func(graph.Node) bool) {
	var rows []detailRow
	for _, cycle := range d.page.shown.Solution.Cycles() {
		if !slices.ContainsFunc(cycle, concerns) {
			continue
		}
		name := d.page.shown.Solution.ShortName
		text := fmt.Sprintf("%s and %s use each other", name(cycle[0]), name(cycle[1]))
		if len(cycle) > 2 {
			text = fmt.Sprintf("%d %ss, with %s", len(cycle), cycle[0].Kind, name(cycle[0]))
		}
		rows = append(rows, detailRow{
			[]ui.Cell{{Text: text, Tone: ui.Amber, Grow: true}}, func() { d.page.reveal(cycle[0].ID) },
		})
	}
	d.section("Cycles", rows)
}

func (d *details) showDependents(node graph.Node) {
	p := d.page
	d.head(node.Label, layout.Count(len(p.dependents)-1, node.Kind)+" would feel a change to it")
	var direct, indirect []detailRow
	for _, id := range slices.Sorted(maps.Keys(p.dependents)) {
		if distance := p.dependents[id]; distance == 1 {
			direct = append(direct, d.nodeRow(p.shown.Solution.Node(id)))
		} else if distance > 1 {
			indirect = append(indirect, d.nodeRow(p.shown.Solution.Node(id)))
		}
	}
	d.section("Directly", direct)
	d.section("Through others", indirect)
}

func (d *details) showEdge(edge graph.Edge) {
	p := d.page
	from, to := p.shown.Solution.Node(edge.From), p.shown.Solution.Node(edge.To)
	d.head(from.Label, fmt.Sprintf("%s %s · %s", edge.Kind, to.Label, layout.Count(edge.Weight, "reference")))
	d.section("Between", []detailRow{d.nodeRow(from), d.nodeRow(to)})
	ui.Load(p.Surface, &d.request, func(ctx context.Context) ([]roslyn.Reference, error) {
		return p.analysis.EdgeReferences(ctx, edge.From, edge.To, mostReferences)
	}, func(found []roslyn.Reference, err error) {
		p.Host.Alerts.Notify(err)
		var rows []detailRow
		for _, at := range slices.CompactFunc(found,
			func(a, b roslyn.Reference) bool { return a.File == b.File && a.Line == b.Line }) {
			open := p.Do(func(context.Context) error { return p.docs.Open(at.File, at.Line, at.Column) })
			place := fmt.Sprintf("%s:%d", path.Base(at.File), at.Line)
			rows = append(rows, detailRow{[]ui.Cell{{Text: place}, {Text: at.Text, Tone: ui.Muted, Grow: true}}, open})
		}
		d.section("References", rows)
		d.list.Refresh()
	})
}

// showFound searches on the UI thread, because Enter may follow the last letter sooner than a background search would
// answer.
func (d *details) showFound(query string) {
	found := d.page.shown.Solution.Search(query)
	d.head("Find", fmt.Sprintf("%d found", len(found)))
	for _, node := range found[:min(len(found), mostFound)] {
		d.rows = append(d.rows, d.nodeRow(node))
	}
	d.list.Select(0)
}
