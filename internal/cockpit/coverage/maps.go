package coverage

import (
	"slices"
	"strings"

	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/coverage"
	"flightdeck/internal/graph"
)

// Flow is the coverage of a flow map.
type Flow struct {
	// Nodes has the standing and the summary of each step, by its id.
	Nodes map[string]Line
	// Path is the way that the chosen test has taken, and Test that test's name. Both are empty unless it ran the member.
	Path graph.Trace
	Test string
}

// OnFlow gives the coverage of a flow map's steps, and the path of the test that is chosen.
func (c *Coverage) OnFlow(m graph.Map) Flow {
	files := []string{}
	for _, node := range m.Nodes {
		if file := c.host.Abs(node.File); node.File != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	r := c.read(files)
	name, isChosen := c.chosen()
	// The standings take the place of counts, since the graph picks the highest count among a step's statements.
	var standings, path []graph.Ran
	for _, file := range r.files {
		for _, s := range file.Statements {
			ran := graph.Ran{Stop: graph.Stop{
				File: c.host.Rel(file.Path), Line: s.From.Line, Column: s.From.Column, EndLine: s.To.Line, EndColumn: s.To.Column,
			}}
			standings = append(standings, graph.Ran{Stop: ran.Stop, Times: int(r.standing(s))})
			if name != "" && s.RanBy(isChosen) {
				ran.Times = 1
			}
			path = append(path, ran)
		}
	}
	flow := Flow{Nodes: map[string]Line{}, Path: graph.TraceOfRun(m, path)}
	clear(flow.Path.Turns) // the turns of a loop are not counted
	if len(flow.Path.Nodes) > 0 {
		flow.Test = name
	}
	for _, node := range m.Nodes {
		file := r.files[c.host.Abs(node.File)]
		if file == nil || !node.IsStep() {
			continue
		}
		line := r.describe(file.At(node.Line))
		line.Standing = Standing(graph.TimesOf(node, standings))
		if line.Standing != Unknown {
			flow.Nodes[node.ID] = line
		}
	}
	return flow
}

// chosen gives the short name of the chosen test, and a function that knows it and its rows.
func (c *Coverage) chosen() (name string, is func(*coverage.Test) bool) {
	id, all := c.tests.Selected.Get(), c.tests.Get().Tests
	if id == "" {
		return "", nil
	}
	if i := slices.IndexFunc(all, func(test *tests.Test) bool { return test.MethodID == id }); i >= 0 {
		method := all[i]
		return method.Method, func(test *coverage.Test) bool { return test.Type == method.Type && test.Method == method.Method }
	}
	name = "the chosen test" // a row from an earlier session is not listed until it has run again
	if i := slices.IndexFunc(all, func(test *tests.Test) bool { return test.ID == id }); i >= 0 {
		name = all[i].Method + all[i].Row()
	}
	return name, func(test *coverage.Test) bool { return test.ID == id }
}

// Tally counts lines, and those of them that have run.
type Tally = coverage.Tally

// OnSolution tallies the lines of each type, namespace and project that has any, by the id of its node.
// The empty id has the lines of all code under test.
func (c *Coverage) OnSolution(solution *graph.Solution) map[string]Tally {
	type class struct{ module, name string }
	plain := func(name string) string { return name[:strings.IndexAny(name+"`", "`<")] }
	files, types := c.read(nil).files, map[class]Tally{}
	for _, file := range files {
		for _, line := range file.Lines() {
			of := class{file.Module, plain(line.Statements[0].Type)}
			own := types[of]
			own.Add(line)
			types[of] = own
		}
	}
	tallies, counted := map[string]Tally{}, map[class]bool{}
	if total := tally(coverage.Tested(files)); total.Lines > 0 {
		tallies[""] = total
	}
	for _, node := range solution.Nodes {
		file := files[c.host.Abs(node.File)]
		if node.Kind != graph.Type || file == nil {
			continue
		}
		// Types that differ only in their type parameters share a tally, which counts once for what holds them.
		of, holders := class{file.Module, plain(node.Symbol)}, []string{node.ID}
		if !counted[of] {
			holders, counted[of] = append(holders, solution.Ancestors(node.ID)...), true
		}
		for _, id := range holders {
			if own := types[of]; own.Lines > 0 {
				tallies[id] = Tally{Lines: tallies[id].Lines + own.Lines, Covered: tallies[id].Covered + own.Covered}
			}
		}
	}
	return tallies
}

func tally(files []*coverage.File) (total Tally) {
	for _, file := range files {
		for _, line := range file.Lines() {
			total.Add(line)
		}
	}
	return total
}
