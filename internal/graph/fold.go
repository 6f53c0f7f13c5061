package graph

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// foldPreview is how many of a fold's calls are named when the pointer hovers over the fold.
	foldPreview = 8
	// nestingCost is how many steps of distance from the focus weigh as much as one level of nesting aside from it.
	nestingCost = 24
	// minorCost is the same for a call that says little, such as that of an accessor.
	minorCost = 12
	// focusGrain is how many steps the focus can move before distances count from another place, which keeps the map calm.
	focusGrain = 8
)

// Fold reduces a flow map to at most limit nodes, and marks it as truncated if that removed anything. It first closes
// the opened callees, starting with the deepest. It then keeps the statement at the focus and the branches that lead to it,
// and folds what is far from it or nested deeply. Causes are removed last.
func Fold(m Map, limit int, focus Place) Map {
	if len(m.Nodes) <= limit {
		return m
	}
	m.Truncated = true
	m = closeCallees(m, limit)
	if len(m.Nodes) <= limit {
		return m
	}
	steps := slices.DeleteFunc(slices.Clone(m.Nodes), func(n Node) bool {
		return n.Kind == Entry || n.Kind == Exit || n.Kind == Cause
	})
	reach, opener := spans(steps, m.Edges)
	costs := remoteness(steps, reach, opener, focus)
	kept := keepWithin(costs, limit-(len(m.Nodes)-len(steps)))
	nextKept := len(steps)
	for i, step := range slices.Backward(steps) { // a branch whose ways all end in one fold would show no choice
		if step.Kind == Branch && costs[i] >= 0 && reach[i] > i && reach[i] < nextKept {
			kept[i] = false
		}
		if kept[i] {
			nextKept = i
		}
	}
	var runs [][]Node
	for start, end := 0, 0; start < len(steps); start = end + 1 {
		for end = start; end < len(steps) && !kept[end]; {
			end++
		}
		if end-start > 1 {
			runs = append(runs, steps[start:end])
		}
	}
	m = contract(m, runs)
	return cut(m, min(limit, len(m.Nodes)))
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

// keepWithin chooses the steps to show, the least remote first. Each run of the others takes up one node.
func keepWithin(remoteness []int, room int) (kept []bool) {
	kept = make([]bool, len(remoteness))
	order := make([]int, len(kept))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(remoteness[a], remoteness[b]) })
	nodes := 1
	for _, i := range order {
		// The step divides its run. That adds a node for each side on which some of the run is left.
		for _, side := range []int{i - 1, i + 1} {
			if side >= 0 && side < len(kept) && !kept[side] {
				nodes++
			}
		}
		if nodes > room {
			break
		}
		kept[i] = true
	}
	return kept
}

// remoteness says for each step how little it has to do with the focus.
func remoteness(steps []Node, reach, opener []int, focus Place) []int {
	depth, change := make([]int, len(steps)), make([]int, len(steps)+1)
	for start, end := range reach {
		if end > start {
			change[start+1]++
			change[end]--
		}
		depth[start] = change[start] + depth[max(start-1, 0)]
	}
	at := stepAt(steps, focus)
	costs := make([]int, len(steps))
	for _, direction := range []int{-1, 1} {
		for i, shallowest := at, len(steps); i >= 0 && i < len(steps); i += direction {
			shallowest = min(shallowest, depth[i])
			centre := at - at%focusGrain
			costs[i] = nestingCost*(depth[i]-shallowest) + max(i-centre, centre-i)
			switch step := steps[i]; {
			case i == at || step.File == focus.File && step.Line == focus.Line:
				costs[i] = -2 * len(steps)
			case i < at && reach[i] >= at:
				costs[i] = -i // it leads to the focus, and the innermost of those matters most
			case step.Noise != "" || minor(step):
				costs[i] += minorCost
			}
		}
	}
	for i, step := range steps { // paths are seen to meet if they were seen to part
		if step.Kind == Merge && step.Construct == "" && opener[i] < i {
			costs[i] = max(costs[opener[i]], 0)
		}
	}
	return costs
}

// spans gives for each step the last step that an edge joins it to, and the first.
func spans(steps []Node, edges []Edge) (reach, opener []int) {
	index := Map{Nodes: steps}.Index()
	reach, opener = make([]int, len(steps)), slices.Repeat([]int{len(steps)}, len(steps))
	for _, edge := range edges {
		from, known := index[edge.From]
		if to, alsoKnown := index[edge.To]; known && alsoKnown {
			first, last := min(from, to), max(from, to)
			reach[first], opener[last] = max(reach[first], last), min(opener[last], first)
		}
	}
	return reach, opener
}

// stepAt finds the step at a place, or else the first one after it.
func stepAt(steps []Node, focus Place) int {
	id := Map{Nodes: steps}.NodeAt(focus.File, focus.Line, focus.Column)
	at := slices.IndexFunc(steps, func(n Node) bool { return n.ID == id || id == "" && n.Parent == "" && n.Line >= focus.Line })
	if at < 0 {
		return len(steps) - 1
	}
	return at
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
	joined := map[[2]string]bool{}
	for _, edge := range m.Edges {
		from, to := folds[edge.From], folds[edge.To]
		if from != nil {
			edge.From, edge.Label, edge.Returns = from.ID, "", ""
		}
		if to != nil {
			edge.To = to.ID
		}
		if ends := [2]string{edge.From, edge.To}; from == nil && to == nil || from != to && !joined[ends] {
			joined[ends], edges = true, append(edges, edge)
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
		ID: foldPrefix + first.ID, Kind: Merge, Construct: ConstructFold, Folded: len(run),
		File: first.File, Line: first.Line, Column: 1,
	}
	var calls []string
	weights, throwing := map[string]int{}, map[int]bool{}
	for _, node := range run {
		throwing[node.Line] = throwing[node.Line] || node.Kind == Throw
	}
	for _, node := range run {
		if node.Line > 0 {
			fold.Line, fold.EndLine = min(cmp.Or(fold.Line, node.Line), node.Line), max(fold.EndLine, node.Line, node.EndLine)
		}
		if node.Symbol != "" && len(calls) < foldPreview {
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
