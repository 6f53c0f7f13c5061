package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// foldPreview is how many of a fold's calls are named when the pointer hovers over the fold.
const foldPreview = 8

// Fold reduces a flow map to at most limit nodes, and marks it as truncated if that removed anything. It first closes
// the opened callees, starting with the deepest. It then folds runs of nodes into one node each. The most deeply nested
// runs fold first, so that the outline of the member stays. Causes are removed last.
func Fold(m Map, limit int) Map {
	if len(m.Nodes) <= limit {
		return m
	}
	m.Truncated = true
	m = closeCallees(m, limit)
	for len(m.Nodes) > limit {
		run := nextRun(m, len(m.Nodes)-limit)
		if len(run) < 2 {
			return cut(m, limit)
		}
		m = contract(m, run)
	}
	return m
}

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

// nextRun picks the nodes to fold next, but no more than it takes to save excess nodes. They are neighbours in
// execution order, so folding them makes no cycle.
func nextRun(m Map, excess int) []Node {
	steps := slices.DeleteFunc(slices.Clone(m.Nodes), func(n Node) bool {
		return n.Kind == Entry || n.Kind == Exit || n.Kind == Cause
	})
	depth := nesting(steps, m.Edges)
	var best []Node
	for level := slices.Max(append(depth, 0)); level >= 0; level-- {
		for start, end := 0, 0; start < len(steps); start = end + 1 {
			for end = start; end < len(steps) && depth[end] >= level; {
				end++
			}
			if end-start >= len(best) {
				best = steps[start:end]
			}
		}
		// A fold that hides only two nodes is no easier to read than those nodes.
		if len(best) > 2 {
			break
		}
	}
	return best[max(0, len(best)-excess-1):]
}

// nesting counts, for each step, the branches and loops that enclose it.
func nesting(steps []Node, edges []Edge) []int {
	index := Map{Nodes: steps}.Index()
	reach := make([]int, len(steps)) // for each step, the furthest step that an edge joins it to
	for _, edge := range edges {
		from, known := index[edge.From]
		if to, alsoKnown := index[edge.To]; known && alsoKnown {
			reach[min(from, to)] = max(reach[min(from, to)], from, to)
		}
	}
	depth := make([]int, len(steps))
	for start, end := range reach {
		for i := start + 1; i < end; i++ {
			depth[i]++
		}
	}
	return depth
}

func contract(m Map, run []Node) Map {
	fold, inside := foldOf(run), Map{Nodes: run}.Index()
	if !slices.ContainsFunc(m.Nodes, func(n Node) bool { return n.Kind == Merge }) {
		fold.Kind = run[0].Kind // the profile may exclude merge nodes
	}
	var edges []Edge
	for _, edge := range m.Edges {
		_, from := inside[edge.From]
		_, to := inside[edge.To]
		if from {
			edge.From, edge.Label = fold.ID, ""
		}
		if to {
			edge.To = fold.ID
		}
		twice := (from || to) && slices.ContainsFunc(edges, func(e Edge) bool {
			return e.From == edge.From && e.To == edge.To
		})
		if (!from || !to) && !twice {
			edges = append(edges, edge)
		}
	}
	var nodes []Node
	for _, node := range m.Nodes {
		if i, folded := inside[node.ID]; !folded {
			nodes = append(nodes, node)
		} else if i == 0 {
			nodes = append(nodes, fold)
		}
	}
	m.Nodes, m.Edges = nodes, edges
	return m
}

func foldOf(run []Node) Node {
	first := run[0]
	fold := Node{
		ID: "fold:" + strings.TrimPrefix(first.ID, "fold:"), Kind: Merge, Construct: ConstructFold,
		File: first.File, Line: first.Line, Column: 1,
	}
	var calls []string
	for _, node := range run {
		fold.Folded += max(node.Folded, 1)
		if node.Line > 0 {
			fold.Line, fold.EndLine = min(cmp.Or(fold.Line, node.Line), node.Line), max(fold.EndLine, node.Line, node.EndLine)
		}
		if node.Symbol != "" && len(calls) < foldPreview {
			calls = append(calls, node.Label)
		}
	}
	fold.Label, fold.Detail = fmt.Sprintf("%d steps folded", fold.Folded), strings.Join(calls, ", ")
	return fold
}

// cut keeps only the first nodes. It is used when the limit is too small for folding.
func cut(m Map, limit int) Map {
	first := Map{Nodes: m.Nodes[:limit]}.Index()
	return m.keep(func(n Node) bool { _, kept := first[n.ID]; return kept })
}
