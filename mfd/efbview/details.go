package efbview

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/layout"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
)

const (
	// mostReferences is more than anyone scrolls through. mostFound leaves the members of a search within reach.
	mostReferences = 500
	mostFound      = 40
	// typingPause keeps Roslyn from searching for each letter of a name.
	typingPause = 150 * time.Millisecond
	titleSize   = 15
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

	depthRow        fyne.CanvasObject
	depth           *ui.Label
	nearer, further *ui.Button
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
	d.depthControl()
	head := ui.Inset(ui.Gap, ui.Gap, ui.Column(4, d.title, d.caption, d.depthRow))
	foot := ui.Inset(ui.Gap, ui.Gap/2, page.switches.content)
	d.content = ui.Inset(ui.Gap/2, ui.Gap/3, ui.Column(0, head, ui.Grow(d.list), foot))
	return d
}

func (d *details) show() {
	p := d.page
	d.request.Cancel()
	d.rows = nil
	d.list.Select(-1) // the list has no rows now, so this clears its selection
	node := p.chart.Solution.Node(p.selected)
	impact := p.impact
	switch {
	case strings.TrimSpace(p.search.Text) != "":
		impact = nil
		d.showFound(p.search.Text)
	case p.selectedTo != "":
		d.showEdge(p.chart.Solution.Edge(p.selected, p.selectedTo))
	case impact != nil && impact.member != nil:
		d.showMemberDependents()
	case impact != nil:
		d.showDependents(node)
	case node.ID != "":
		d.showNode(node)
	default:
		d.showSolution()
	}
	d.showDepth(impact)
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
	if project := d.page.chart.Whole.ProjectOf(node.ID); project.ID != "" && project.ID != node.ID {
		where = project.Label
	}
	cells := []ui.Cell{{Text: node.Label}, {Text: where, Tone: ui.Muted, Grow: true}}
	return detailRow{cells, func() { d.page.reveal(node.ID) }}
}

func (d *details) showSolution() {
	solution := d.page.chart.Solution
	d.head(cmp.Or(solution.Title, solution.Scope), "")
	if len(solution.Nodes) == 0 {
		return
	}
	d.caption.Set("Double-click or zoom in to open a box", ui.Muted)
	d.showChange("")
	d.showProjects("")
	d.showBreakers(d.page.chart.Breakers)
}

// showProjects lists the groups and projects in a group, or at the top.
func (d *details) showProjects(id string) {
	solution := d.page.chart.Solution
	var rows []detailRow
	for _, node := range slices.SortedStableFunc(slices.Values(solution.Children(id)), func(a, b graph.Node) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Label, b.Label))
	}) {
		note := ""
		if node.Kind == graph.Group {
			note = layout.Count(solution.Projects(node.ID), "project")
		} else if d.page.chart.Compiled {
			note = layout.Count(solution.Types(node.ID), "type")
		}
		rows = append(rows, row(solution.ShortName(node), ui.Ink, note, func() { d.page.reveal(node.ID) }))
	}
	d.section("Projects", rows)
}

func (d *details) showNode(node graph.Node) {
	p := d.page
	d.head(node.Label, cmp.Or(node.File, node.Kind))
	usedBy, uses := p.chart.Solution.Neighbours(node.ID)
	rows := func(edges []graph.Edge, other func(graph.Edge) string) (rows []detailRow) {
		for _, edge := range edges {
			label := p.chart.Solution.ShortName(p.chart.Solution.Node(other(edge)))
			rows = append(rows, row(label, ui.Ink, p.references(edge), func() { p.choose(edge.From, edge.To) }))
		}
		return rows
	}
	users := rows(usedBy, func(e graph.Edge) string { return e.From })
	if len(users) > 0 {
		d.rows = append(d.rows, row("What depends on this", ui.Cyan, "", func() { p.showDependents(node.ID) }))
	}
	d.showChange(node.ID)
	d.section("Used by", users)
	d.section("Uses", rows(uses, func(e graph.Edge) string { return e.To }))
	d.showBreakers(d.breakersOf(node))
	switch node.Kind {
	case graph.Group:
		d.showProjects(node.ID)
	case graph.Type:
		d.showMembers(node)
	}
}

func (d *details) showEdge(edge graph.Edge) {
	p := d.page
	from, to := p.chart.Solution.Node(edge.From), p.chart.Solution.Node(edge.To)
	d.head(from.Label, fmt.Sprintf("%s %s · %s", edge.Kind, to.Label, p.references(edge)))
	d.section("Between", []detailRow{d.nodeRow(from), d.nodeRow(to)})
	if from.Kind == graph.Group || to.Kind == graph.Group {
		d.showProjectEdges(edge)
		return
	}
	if !p.chart.Compiled {
		return
	}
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

// showProjectEdges lists the references between projects that a line of a group stands for.
func (d *details) showProjectEdges(line graph.Edge) {
	solution := d.page.chart.Solution
	var rows []detailRow
	for _, edge := range solution.At(graph.Project).Edges {
		if solution.Line(edge.From, edge.To) == (graph.Link{From: line.From, To: line.To}) {
			rows = append(rows, d.edgeRow(edge, ui.Ink))
		}
	}
	d.section("References", rows)
}

// references words the weight of a dependency, which is not known until the types are compiled.
func (p *efbPage) references(edge graph.Edge) string {
	if !p.chart.Compiled {
		return "not counted yet"
	}
	return layout.Count(edge.Weight, "reference")
}

// showFound searches the map on the UI thread, because Enter may follow the last letter sooner than a background search
// would answer. The members follow when Roslyn has found them.
func (d *details) showFound(query string) {
	p := d.page
	found := p.chart.Solution.Search(query)
	if !p.chart.TestsShown {
		found = append(found, slices.DeleteFunc(p.chart.Whole.Search(query), func(n graph.Node) bool { return !p.hidden(n.ID) })...)
	}
	d.head("Find", fmt.Sprintf("%d found", len(found)))
	for _, node := range found[:min(len(found), mostFound)] {
		d.rows = append(d.rows, d.nodeRow(node))
	}
	d.list.Select(0)
	if !p.chart.Compiled {
		return
	}
	ui.LoadAfter(p.Surface, &d.request, typingPause, func(ctx context.Context) ([]roslyn.Symbol, error) {
		return p.analysis.Symbols(ctx, query, mostFound)
	}, func(symbols []roslyn.Symbol, _ error) { // the status line says why Roslyn does not answer
		var rows []detailRow
		for _, symbol := range symbols {
			if isMember(symbol) {
				owner := strings.TrimSuffix(symbol.Symbol, "."+symbol.Name)
				cells := []ui.Cell{{Text: symbol.Name}, {Text: owner[strings.LastIndex(owner, ".")+1:], Tone: ui.Muted, Grow: true}}
				rows = append(rows, detailRow{cells, func() { p.showMember(symbol.Start()) }})
			}
		}
		d.head("Find", fmt.Sprintf("%d found", len(found)+len(rows)))
		d.section("Members", rows)
		if len(found) == 0 {
			d.list.Select(1)
		}
		d.list.Refresh()
	})
}
