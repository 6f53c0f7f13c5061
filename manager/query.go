package manager

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flightdeck/internal/graph"
	"flightdeck/manager/roslyn"
)

// Source answers a profile's queries about one position in the code.
type Source struct {
	// Focus is that position, in the form that a map's nodes have.
	Focus     graph.Place
	Flow      func(context.Context, roslyn.Limits) (graph.Map, error)
	Structure func(context.Context) (graph.Map, error)
}

// MapAt makes the map at a position. It runs the query that the preset names, within the time-out. It then declutters
// the result and folds it to the profile's limits.
func (p Profile) MapAt(ctx context.Context, source Source, callers bool, open ...string) (graph.Map, error) {
	return p.within(ctx, func(ctx context.Context) (graph.Map, error) {
		if p.Preset == presetStructure {
			return p.structureAt(ctx, source)
		}
		m, err := source.Flow(ctx, roslyn.Limits{MaxNodes: p.MaxNodes, Depth: max(p.Depth, 1),
			Cause: p.Preset == presetCause, Callers: callers, Statement: true, Open: open})
		m = graph.OnlyKinds(graph.Declutter(graph.SetCallersApart(m), p.Declutter), p.Kinds, p.edgeKinds)
		return graph.Fold(m, p.MaxNodes, source.Focus), err
	})
}

// structureAt maps the type at the position and its neighbouring types.
func (p Profile) structureAt(ctx context.Context, source Source) (graph.Map, error) {
	member, err := source.Flow(ctx, roslyn.Limits{MaxNodes: 1, Depth: 1})
	if err != nil {
		return graph.Map{}, err
	}
	all, err := source.Structure(ctx)
	if err != nil {
		return graph.Map{}, err
	}
	solution := p.Solution(all)
	for _, node := range solution.At(graph.Type).Nodes {
		if strings.HasPrefix(member.Scope, node.Symbol+".") {
			m := graph.Heaviest(graph.OnlyKinds(solution.Around(node.ID, p.Depth), p.Kinds, nil), p.MaxNodes, node.ID)
			m.Scope, m.Title = node.Symbol, node.Label
			return m, nil
		}
	}
	return p.SolutionMap(solution, graph.Project)
}

// Structure queries the structure of the solution, within the time-out.
func (p Profile) Structure(ctx context.Context, source Source) (graph.Map, error) {
	return p.within(ctx, source.Structure)
}

// Solution declutters the result of Structure.
func (p Profile) Solution(all graph.Map) *graph.Solution {
	if p.Declutter == graph.DeclutterQuiet {
		all = graph.WithoutTests(all)
	}
	all.Profile = p.ID
	return graph.NewSolution(graph.OnlyKinds(all, nil, p.edgeKinds))
}

// Levels lists the levels that the EFB may show. They are the levels that the profile's kinds allow, down to its depth.
func (p Profile) Levels() []string {
	var levels []string
	for depth, level := range graph.Levels() {
		if (len(p.Kinds) == 0 || slices.Contains(p.Kinds, level)) && (depth < p.Depth || len(levels) == 0) {
			levels = append(levels, level)
		}
	}
	return levels
}

// SolutionMap returns one level of a solution, within the profile's limits. The empty level means projects. A level
// that is named overrides the profile's depth.
func (p Profile) SolutionMap(solution *graph.Solution, level string) (graph.Map, error) {
	if level == "" {
		level = graph.Project
	}
	if err := oneOf("level", &level, graph.Levels()...); err != nil {
		return graph.Map{}, err
	}
	return graph.Heaviest(graph.OnlyKinds(solution.At(level), p.Kinds, p.edgeKinds), p.MaxNodes), nil
}

func (p Profile) within(ctx context.Context, query func(context.Context) (graph.Map, error)) (graph.Map, error) {
	limited, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	m, err := query(limited)
	if err == nil {
		m.Profile = p.ID
		return m, nil
	}
	if ctx.Err() == nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("no map within the %d ms of profile %s; raise its timeout_ms (%w)", p.Timeout.Milliseconds(),
			p.ID, limited.Err())
	}
	return graph.Map{}, err
}
