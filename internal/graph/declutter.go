package graph

import (
	"cmp"
	"maps"
	"slices"
)

// The levels of decluttering.
const (
	// DeclutterOff keeps everything.
	DeclutterOff = "off"
	// DeclutterNormal drops logging, trivial getters, framework plumbing, and the branches that only chose between those.
	DeclutterNormal = "normal"
	// DeclutterQuiet also drops calls into code without source, getters, disposals, and every empty branch.
	DeclutterQuiet = "quiet"
)

// Declutter drops the nodes of a flow map that say nothing about the member's intent, and joins up the paths that led
// through them. A node that has an edge to a cause always stays, and so does one call of an arm that would be left empty.
func Declutter(m Map, level string) Map {
	if level != DeclutterOff {
		needed := map[string]bool{}
		for _, edge := range m.Edges {
			needed[edge.From] = needed[edge.From] || edge.Kind == Cause
		}
		calm := dropNoise(m, needed, level)
		if fillers := armFillers(m, calm); len(fillers) > 0 {
			maps.Copy(needed, fillers)
			calm = dropNoise(m, needed, level)
		}
		m = calm
	}
	return withoutCursor(m, func(note Node) bool {
		return slices.ContainsFunc(m.Nodes, func(n Node) bool {
			return n.ID != note.ID && n.Kind != Entry && n.Parent == "" && n.drawn() && note.spans(n.File, n.Line) &&
				note.holds(n.Line, n.Column)
		})
	})
}

// WithoutCursor gives a flow map without the note that stands for the cursor's statement.
func WithoutCursor(m Map) Map { return withoutCursor(m, func(Node) bool { return true }) }

func withoutCursor(m Map, needless func(note Node) bool) Map {
	dropped := map[string]bool{}
	for _, node := range m.Nodes {
		if node.Construct == ConstructCursor && needless(node) {
			dropped[node.ID] = true
		}
	}
	return bypass(m, dropped)
}

func dropNoise(m Map, needed map[string]bool, level string) Map {
	dropped := map[string]bool{}
	for _, node := range m.Nodes {
		noisy := node.Noise != "" || level == DeclutterQuiet && minor(node)
		if dropped[node.Parent] || noisy && !needed[node.ID] {
			dropped[node.ID] = true
			if node.Kind == Call && !dropped[node.Parent] {
				m.Hidden++
			}
		}
	}
	return dropEmptyBranches(bypass(m, dropped), needed, level)
}

// armFillers picks a node of the whole map for each arm that the calm one would draw empty.
func armFillers(whole, calm Map) map[string]bool {
	fillers, index, shown, ways := map[string]bool{}, whole.Index(), calm.Index(), whole.outgoing()
	for _, edge := range calm.Edges {
		if edge.Kind != ConditionalCall && edge.Kind != MultiBranch || edge.Label == "else" || calm.Nodes[shown[edge.To]].drawn() ||
			calm.Nodes[shown[edge.To]].Kind == Exit && edge.Returns != "" {
			continue
		}
		for _, way := range ways[edge.From] {
			for at := index[way.To]; way.Label == edge.Label && at < index[edge.To]; at++ {
				node := whole.Nodes[at]
				if _, isShown := shown[node.ID]; isShown {
					break
				}
				// The last call of a statement is the one that the others serve.
				if next := whole.Nodes[at+1]; node.drawn() && node.Kind != Branch && (next.Line != node.Line || next.Kind != Call) {
					fillers[node.ID] = true
					break
				}
			}
		}
	}
	return fillers
}

func minor(n Node) bool {
	external := n.Target == nil && len(n.Implementations) == 0
	return n.Kind == Call && !n.Changes && (external || slices.Contains([]string{"get", "dispose"}, n.Construct))
}

// dropEmptyBranches removes each branch whose arms all lead straight to one node. It then removes each merge that has
// nothing left to merge.
func dropEmptyBranches(m Map, needed map[string]bool, level string) Map {
	out, dropped := m.outgoing(), map[string]bool{}
	beyond := map[string]string{} // for a node that shows nothing, where it leads and what is returned there
	goal := func(e Edge) string { return cmp.Or(beyond[e.To], e.To+e.Returns) }
	isJunction := func(n Node) bool { return n.Kind == Merge && n.Construct == "" && len(out[n.ID]) == 1 && !needed[n.ID] }
	for _, node := range slices.Backward(m.Nodes) {
		ways := out[node.ID]
		// The cases of a switch say something even if nothing is drawn in them.
		mayGo := level == DeclutterQuiet || node.Construct == "if" || node.Construct == "conditional"
		if node.Kind == Branch && mayGo && len(ways) > 0 && !slices.ContainsFunc(ways, func(e Edge) bool { return goal(e) != goal(ways[0]) }) {
			dropped[node.ID] = true
			out[node.ID] = []Edge{{From: node.ID, To: ways[0].To, Kind: Call, Returns: ways[0].Returns}}
		}
		if (dropped[node.ID] || isJunction(node)) && ways[0].Kind != Loop {
			beyond[node.ID] = goal(ways[0])
		}
	}
	var edges []Edge
	arrivals := map[string]int{}
	for i, node := range m.Nodes {
		if isJunction(node) && arrivals[node.ID] <= 1 && out[node.ID][0].Kind != Loop {
			dropped[node.ID] = true
		}
		if i == 0 || arrivals[node.ID] > 0 || !dropped[node.ID] {
			for _, edge := range out[node.ID] {
				edges = append(edges, edge)
				arrivals[edge.To]++
			}
		}
	}
	if len(dropped) > 0 {
		m.Edges = edges
	}
	return bypass(m, dropped)
}

// OnlyKinds keeps the nodes and edges of the given kinds. An empty list allows every kind. In a flow map, the paths
// that led through the removed nodes are joined up.
func OnlyKinds(m Map, nodeKinds, edgeKinds []string) Map {
	allowed := func(kinds []string, kind string) bool { return len(kinds) == 0 || slices.Contains(kinds, kind) }
	dropped := map[string]bool{}
	for _, node := range m.Nodes {
		if !allowed(nodeKinds, node.Kind) {
			dropped[node.ID] = true
		}
	}
	if m.IsSolution() {
		m = m.keep(func(n Node) bool { return !dropped[n.ID] })
	} else {
		m = bypass(m, dropped)
	}
	m.Edges = slices.DeleteFunc(slices.Clone(m.Edges), func(e Edge) bool { return !allowed(edgeKinds, e.Kind) })
	return m
}

// bypass removes nodes. Each edge that entered a removed node is connected to the nodes that followed that node.
func bypass(m Map, dropped map[string]bool) Map {
	if len(dropped) == 0 {
		return m
	}
	out := m.outgoing()
	var edges []Edge
	added := map[Edge]bool{}
	var follow func(edge Edge, passed map[string]bool)
	follow = func(edge Edge, passed map[string]bool) {
		switch {
		case !dropped[edge.To]:
			if !added[edge] {
				added[edge], edges = true, append(edges, edge)
			}
		case !passed[edge.To]:
			passed[edge.To] = true
			for _, next := range out[edge.To] {
				follow(joined(edge, next), passed)
			}
		}
	}
	for _, edge := range m.Edges {
		if !dropped[edge.From] {
			follow(edge, map[string]bool{})
		}
	}
	m.Edges = edges
	return m.keep(func(n Node) bool { return !dropped[n.ID] })
}

// joined returns one edge that replaces two edges in a row. It takes the more informative of their two kinds.
func joined(first, second Edge) Edge {
	telling := []string{Call, Merge, ConditionalCall, MultiBranch, Cause, Loop}
	edge := first
	if slices.Index(telling, second.Kind) > slices.Index(telling, first.Kind) {
		edge = second
	}
	edge.From, edge.To, edge.Label = first.From, second.To, cmp.Or(edge.Label, first.Label, second.Label)
	edge.Returns = second.Returns
	return edge
}

// SetCallersApart moves the callers from m.Nodes, where a query lists them, to m.Callers.
func SetCallersApart(m Map) Map {
	m.Callers = slices.Clip(m.Callers)
	for _, node := range m.Nodes {
		if isCaller(node) {
			m.Callers = append(m.Callers, node)
		}
	}
	return m.keep(func(n Node) bool { return !isCaller(n) })
}

func isCaller(n Node) bool { return n.Kind == Entry && n.Construct == ConstructCaller }
