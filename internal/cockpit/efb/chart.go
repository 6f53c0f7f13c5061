package efb

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/graph"
)

// Chart is the solution map as the page draws it: grouped, without the tests unless they are switched on, and with the
// present change marked. Until Roslyn has answered, it has the projects as their files describe them.
type Chart struct {
	// Solution is what is drawn, and Whole also has the tests. Neither is nil.
	Solution, Whole *graph.Solution
	// Tests are the ids of the test projects.
	Tests               map[string]bool
	TestsShown, Grouped bool
	// Compiled is false while the chart has only projects.
	Compiled bool
	// Breakers are the dependencies within projects whose removal would break a cycle, with the lightest first.
	Breakers []graph.Edge
	// Change is the present change, within Solution.
	Change graph.ChangeMarks
}

// Arrangement names how the chart's projects are put together. Their slots hold for one arrangement only.
func (c Chart) Arrangement() string {
	return fmt.Sprintf("tests=%t groups=%t", c.TestsShown, c.Grouped)
}

// chartSource is all that a chart is made from, apart from the change.
type chartSource struct {
	mapped   *graph.Solution
	projects *workspace.Solution
	tests    bool
	groups   string
}

// keepChart makes the first chart at once, so that it is in the first frame, and from then on follows its sources.
func (e *EFB) keepChart() {
	var source chartSource
	var change Change
	update := func() {
		layout, chart := e.Layout.Get(), e.Chart.Get()
		now, nowChange := chartSource{e.Get().Solution, e.solution.Get(), layout.Tests, layout.Groups}, e.Change.Get()
		if now == source && reflect.DeepEqual(nowChange, change) {
			return
		}
		if now != source {
			chart = e.chartOf(now)
		}
		source, change = now, nowChange
		chart.Change = change.on(chart.Solution)
		e.chart.Set(chart)
	}
	update()
	wake := host.NewWakeup()
	e.SubscribeInline(func(View) { wake.Signal() })
	e.Layout.SubscribeInline(func(Layout) { wake.Signal() })
	e.Change.SubscribeInline(func(Change) { wake.Signal() })
	e.solution.SubscribeInline(func(*workspace.Solution) { wake.Signal() })
	wake.Signal()
	e.host.Go(func(ctx context.Context) error {
		for wake.Wait(ctx, host.Never) {
			update()
		}
		return nil
	})
}

func (e *EFB) chartOf(source chartSource) Chart {
	all, folders := e.outline(source.projects)
	if source.mapped != nil {
		all = source.mapped.Map
	}
	chart := Chart{Whole: source.mapped, Compiled: source.mapped != nil, Tests: graph.TestProjects(all, folders)}
	if !chart.Compiled {
		chart.Whole = graph.NewSolution(all)
	}
	if len(chart.Tests) == chart.Whole.Projects("") {
		chart.Tests = nil // hiding them would leave nothing
	}
	chart.TestsShown = source.tests
	chart.Grouped = source.groups == GroupsOn ||
		source.groups != GroupsOff && chart.Whole.Projects("")-len(chart.Tests) > graph.MostSideBySide
	if !chart.TestsShown {
		all = graph.WithoutProjects(all, chart.Tests)
	}
	if source.groups != GroupsOff {
		all = graph.Grouped(all, folders, chart.Tests, chart.Grouped)
	}
	chart.Solution = graph.NewSolution(all)
	for _, project := range chart.Solution.At(graph.Project).Nodes {
		if !chart.Tests[project.ID] {
			chart.Breakers = append(chart.Breakers, graph.Breakers(chart.Solution.Inside(project.ID))...)
		}
	}
	slices.SortStableFunc(chart.Breakers, func(a, b graph.Edge) int { return cmp.Compare(a.Weight, b.Weight) })
	return chart
}

// outline maps the projects and their references from the project files alone, with the ids that Roslyn will give them.
// It also gives each project's solution folder.
func (e *EFB) outline(solution *workspace.Solution) (all graph.Map, folders map[string]string) {
	all, folders = graph.Map{Scope: solution.Name}, map[string]string{}
	id := func(file string) string { return "p:" + e.host.Rel(file) }
	projects := slices.SortedFunc(slices.Values(solution.Available()),
		func(a, b workspace.Project) int { return cmp.Compare(a.File, b.File) })
	for _, project := range projects {
		folders[id(project.File)] = project.Folder
		all.Nodes = append(all.Nodes, graph.Node{
			ID: id(project.File), Kind: graph.Project, Label: project.Name, Symbol: project.Name,
			File: e.host.Rel(project.File), Line: 1, Column: 1, Construct: string(project.Kind),
		})
		for _, reference := range project.References {
			all.Edges = append(all.Edges, graph.Edge{From: id(project.File), To: id(reference), Kind: graph.References})
		}
	}
	return all, folders
}
