package efbview

import (
	"slices"
	"strings"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/layout"
	"flightdeck/ui"
)

// mostBreakers is how many of a solution's lightest cycles are listed.
const mostBreakers = 6

// showBreakers lists dependencies whose removal would break a cycle.
func (d *details) showBreakers(breakers []graph.Edge) {
	var rows []detailRow
	var last string
	breakers = slices.Clone(breakers[:min(len(breakers), mostBreakers)])
	slices.SortStableFunc(breakers, func(a, b graph.Edge) int {
		return strings.Compare(d.page.chart.Solution.ProjectOf(a.From).ID, d.page.chart.Solution.ProjectOf(b.From).ID)
	})
	for _, edge := range breakers {
		// Among several projects, names such as "(global)" do not say where the cycle is.
		project := d.page.chart.Solution.ProjectOf(edge.From)
		if d.page.selected == "" && project.ID != last && len(d.page.chart.Solution.At(graph.Project).Nodes) > 1 {
			rows = append(rows, row("in "+project.Label, ui.Muted, "", nil))
		}
		rows, last = append(rows, d.edgeRow(edge, ui.Ink)), project.ID
	}
	d.section("Remove to break a cycle", rows)
}

// breakersOf finds those inside a node, and those that start or end at it.
func (d *details) breakersOf(node graph.Node) []graph.Edge {
	solution := d.page.chart.Solution
	around := slices.DeleteFunc(graph.Breakers(solution.Inside(node.Parent)),
		func(edge graph.Edge) bool { return edge.From != node.ID && edge.To != node.ID })
	return append(around, graph.Breakers(solution.Inside(node.ID))...)
}

func (d *details) edgeRow(edge graph.Edge, tone ui.Tone) detailRow {
	return row(d.chain(edge.From, edge.To), tone, layout.Count(edge.Weight, "use"), func() { d.page.revealEdge(edge.From, edge.To) })
}

func (d *details) chain(ids ...string) string {
	solution, names := d.page.chart.Solution, make([]string, len(ids))
	for i, id := range ids {
		names[i] = solution.ShortName(solution.Node(id))
	}
	return strings.Join(names, " › ")
}

// showChange lists what the present change has done within a node. The id "" stands for the solution.
func (d *details) showChange(id string) {
	solution, change := d.page.chart.Solution, d.page.chart.Change
	within := func(other string) bool {
		return id == "" || other == id || slices.Contains(solution.Ancestors(other), id)
	}
	var cycles, added, changed []detailRow
	for _, cycle := range change.Cycles {
		if slices.ContainsFunc(cycle, within) {
			text := d.chain(append(slices.Clone(cycle), cycle[0])...)
			cycles = append(cycles, row(text, ui.Amber, "", func() { d.page.revealEdge(cycle[0], cycle[1]) }))
		}
	}
	for _, edge := range change.Added {
		if within(edge.From) || within(edge.To) {
			added = append(added, d.edgeRow(edge, ui.Green))
		}
	}
	for _, node := range solution.At(graph.Type).Nodes {
		if change.Types[node.ID] > 0 && node.ID != id && within(node.ID) {
			changed = append(changed, d.nodeRow(node))
		}
	}
	d.section("New cycles", cycles)
	d.section("New dependencies", added)
	d.section("Changed types", changed)
}
