package graph

import "slices"

// Components numbers the strongly connected components of a graph, by Tarjan's algorithm. The nodes are 0 to
// len(out)-1, and out lists each node's successors. An edge between two components always leads to the lower number.
func Components(out [][]int) []int {
	component := slices.Repeat([]int{-1}, len(out))
	found := make([]int, len(out))
	var stack []int
	var visited, components int
	var visit func(node int) int
	visit = func(node int) int {
		visited++
		found[node] = visited
		lowest, base := visited, len(stack)
		stack = append(stack, node)
		for _, next := range out[node] {
			if found[next] == 0 {
				lowest = min(lowest, visit(next))
			} else if component[next] < 0 {
				lowest = min(lowest, found[next])
			}
		}
		if lowest == found[node] {
			for _, member := range stack[base:] {
				component[member] = components
			}
			stack, components = stack[:base], components+1
		}
		return lowest
	}
	for node := range out {
		if found[node] == 0 {
			visit(node)
		}
	}
	return component
}

func (m Map) components() (index map[string]int, component []int) {
	index = m.Index()
	out := make([][]int, len(m.Nodes))
	for _, edge := range m.Edges {
		out[index[edge.From]] = append(out[index[edge.From]], index[edge.To])
	}
	return index, Components(out)
}

// markCycles sets Cycle on the edges of m, in place.
func markCycles(m Map) {
	index, component := m.components()
	for i, edge := range m.Edges {
		m.Edges[i].Cycle = component[index[edge.From]] == component[index[edge.To]]
	}
}
