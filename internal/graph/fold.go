package graph

import (
	"cmp"
	"slices"
	"strings"
)

// foldPreview is how many of a fold's calls are named when the pointer hovers over the fold.
const foldPreview = 8

func closeCallees(m Map, limit int) Map {
	for len(m.Nodes) > limit {
		depth, deepest := map[string]int{}, Node{}
		for _, node := range m.Nodes {
			if node.Parent != "" && node.Kind != Cause {
				depth[node.ID] = depth[node.Parent] + 1
				if depth[node.ID] >= depth[deepest.ID] {
					deepest = node
				}
			}
		}
		if deepest.ID == "" {
			break
		}
		m = CloseCallees(m, deepest.Parent)
	}
	return m
}

// CloseCallees removes the bodies of the methods that the given calls have opened in a flow map.
func CloseCallees(m Map, calls ...string) Map {
	dropped := map[string]bool{}
	for _, node := range m.Nodes {
		if node.Parent != "" && node.Kind != Cause && (dropped[node.Parent] || slices.Contains(calls, node.Parent)) {
			dropped[node.ID] = true
		}
	}
	return bypass(m, dropped)
}

// contract replaces each run by one node. The nodes of a run are neighbours in execution order, so that makes no cycle.
func contract(m Map, runs [][]Node) Map {
	hasMerges := slices.ContainsFunc(m.Nodes, func(n Node) bool { return n.Kind == Merge })
	folds := map[string]*Node{}
	for _, run := range runs {
		fold := foldOf(run)
		if !hasMerges {
			fold.Kind = run[0].Kind // the profile may exclude merge nodes
		}
		for _, node := range run {
			folds[node.ID] = &fold
		}
	}
	var edges []Edge
	joined := map[[3]string]int{} // where in edges each way into or out of a fold is
	for _, edge := range m.Edges {
		from, to := folds[edge.From], folds[edge.To]
		if from != nil {
			edge.From, edge.Label = from.ID, ""
		}
		if to != nil {
			edge.To = to.ID
		}
		ends := [3]string{edge.From, edge.To}
		if edge.Kind == MultiBranch { // the drawing names all the cases that lead to one fold
			ends[2] = edge.Label
		}
		switch i, known := joined[ends]; {
		case from == nil && to == nil || from != to && !known:
			joined[ends], edges = len(edges), append(edges, edge)
		case from != to && !slices.Contains(strings.Split(edges[i].Returns, " or "), edge.Returns):
			edges[i].Returns += " or " + edge.Returns
		}
	}
	var nodes []Node
	for _, node := range m.Nodes {
		if fold := folds[node.ID]; fold == nil {
			nodes = append(nodes, node)
		} else if fold.ID == foldPrefix+node.ID {
			nodes = append(nodes, *fold)
		}
	}
	m.Nodes, m.Edges = nodes, edges
	return m
}

const foldPrefix = "fold:"

// foldOf names a fold after what it does most. A call of the solution's own code counts more than one of a library.
func foldOf(run []Node) Node {
	first := run[0]
	fold := Node{
		ID: foldPrefix + first.ID, Kind: Merge, Construct: ConstructFold,
		File: first.File, Line: first.Line, Column: 1,
	}
	var calls []string
	weights, throwing := map[string]int{}, map[int]bool{}
	for _, node := range run {
		for line := node.Line; node.Kind == Throw && line <= max(node.Line, node.EndLine); line++ {
			throwing[line] = true
		}
	}
	for _, node := range run {
		fold.Folded, fold.Conditions = fold.Folded+max(node.Folded, 1), append(fold.Conditions, node.Conditions...)
		if node.Line > 0 {
			fold.Line, fold.EndLine = min(cmp.Or(fold.Line, node.Line), node.Line), max(fold.EndLine, node.Line, node.EndLine)
		}
		if (node.Symbol != "" || node.Folded > 0) && len(calls) < foldPreview {
			calls = append(calls, node.Label)
		}
		weights[node.Label] += weightInFold(node, throwing[node.Line])
		if weights[node.Label] > weights[fold.Label] {
			fold.Label = node.Label
		}
	}
	fold.Label, fold.Detail = cmp.Or(fold.Label, "…"), strings.Join(calls, ", ")
	return fold
}

func weightInFold(n Node, makesException bool) int {
	switch {
	case n.Label == "":
		return 0
	case n.Folded > 0 && n.Detail != "" && !makesException:
		return 4 * n.Folded
	case n.Kind == Throw:
		return 3
	case n.Kind != Call && n.Kind != Await || n.Noise != "" || makesException:
		return 1
	case minor(n):
		return 4
	}
	return 16
}

// cut keeps only the first nodes. It is used when the limit is too small for folding.
func cut(m Map, limit int) Map {
	first := Map{Nodes: m.Nodes[:limit]}.Index()
	return m.keep(func(n Node) bool { _, kept := first[n.ID]; return kept })
}
