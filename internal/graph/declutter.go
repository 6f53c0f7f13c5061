package graph

import (
	"cmp"
	"slices"
)

// The levels of decluttering.
const (
	// DeclutterOff keeps everything.
	DeclutterOff = "off"
	// DeclutterNormal drops logging, trivial getters, framework plumbing, and the branches that only chose between those.
	DeclutterNormal = "normal"
	// DeclutterQuiet also drops calls into code without source, accessors, disposals, and every empty branch.
	DeclutterQuiet = "quiet"
)

// Declutter drops the nodes of a flow map that say nothing about the member's intent, and joins up the paths that led
// through them. A node that has an edge to a cause always stays.
func Declutter(m Map, level string) Map {
	if level == DeclutterOff {
		return m
	}
	offending := map[string]bool{}
	for _, edge := range m.Edges {
		offending[edge.From] = offending[edge.From] || edge.Kind == Cause
	}
	dropped := map[string]bool{}
	for _, node := range m.Nodes {
		noisy := node.Noise != "" || level == DeclutterQuiet && minor(node)
		if dropped[node.Parent] || noisy && !offending[node.ID] {
			dropped[node.ID] = true
			if node.Kind == Call && !dropped[node.Parent] {
				m.Hidden++
			}
		}
	}
	return dropEmptyBranches(bypass(m, dropped), offending, level)
}

func minor(n Node) bool {
	external := n.Target == nil && len(n.Implementations) == 0
	return n.Kind == Call && !n.Changes && (external || slices.Contains([]string{"get", "set", "dispose"}, n.Construct))
}

// dropEmptyBranches removes each branch whose arms all lead straight to one node. It then removes each merge that has
// nothing left to merge.
func dropEmptyBranches(m Map, offending map[string]bool, level string) Map {
	for {
		in, out := map[string][]string{}, map[string][]string{}
		for _, edge := range m.Edges {
			in[edge.To], out[edge.From] = append(in[edge.To], edge.From), append(out[edge.From], edge.To+edge.Returns)
		}
		dropped := map[string]bool{}
		for _, node := range m.Nodes {
			// The cases of a switch say something even if nothing is drawn in them.
			mayGo := level == DeclutterQuiet || node.Construct == "if" || node.Construct == "conditional"
			empty := node.Kind == Branch && mayGo && len(slices.Compact(out[node.ID])) == 1
			idle := node.Kind == Merge && node.Construct == "" && len(in[node.ID]) == 1 && len(out[node.ID]) == 1
			if (empty || idle) && !offending[node.ID] {
				dropped[node.ID] = true
			}
		}
		if len(dropped) == 0 {
			return m
		}
		m = bypass(m, dropped)
	}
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
	out := map[string][]Edge{}
	for _, edge := range m.Edges {
		out[edge.From] = append(out[edge.From], edge)
	}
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
