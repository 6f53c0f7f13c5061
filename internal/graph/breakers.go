package graph

import (
	"cmp"
	"slices"
)

const (
	// mostBreakers is how many dependencies of one map are marked, so that a mark stays rare.
	mostBreakers = 3
	// mostTried bounds the search in a large tangle. The dependencies that it leaves untried are the heaviest.
	mostTried = 200
	// siftings is how often each node looks for a better place in the order. Further rounds seldom find one.
	siftings = 3
)

// Ranks orders the nodes of m so that few references run against the order. It gives the rank of each node, by its place
// in m.Nodes. Ranks can be compared only among the members of one cycle.
func Ranks(m Map) []int {
	index, component := m.components()
	// lead[a][b] is how many more references run from a to b than back.
	lead, net := make([]map[int]int, len(m.Nodes)), make([]int, len(m.Nodes))
	members := make([][]int, len(m.Nodes))
	for i, c := range component {
		lead[i], members[c] = map[int]int{}, append(members[c], i)
	}
	for _, edge := range m.Edges {
		if from, to := index[edge.From], index[edge.To]; component[from] == component[to] {
			weight := max(edge.Weight, 1)
			lead[from][to], net[from] = lead[from][to]+weight, net[from]+weight
			lead[to][from], net[to] = lead[to][from]-weight, net[to]-weight
		}
	}
	ranks := make([]int, len(m.Nodes))
	for _, order := range members {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(net[b], net[a]) })
		for range siftings {
			for _, node := range slices.Clone(order) {
				order = sift(order, node, lead[node])
			}
		}
		for rank, node := range order {
			ranks[node] = rank
		}
	}
	return ranks
}

// sift moves a node to the place in the order at which the fewest of its references run backwards.
func sift(order []int, node int, lead map[int]int) []int {
	was := slices.Index(order, node)
	order = slices.Delete(order, was, was+1)
	best, least, cost := 0, 0, 0
	for i, other := range order {
		cost += lead[other]
		if cost < least || cost == least && i+1 == was {
			best, least = i+1, cost
		}
	}
	return slices.Insert(order, best, node)
}

// Breakers lists the few dependencies of m that are worth removing, with the lightest first. Each runs against the
// direction of most references, and its removal alone would leave its two ends in no cycle together.
func Breakers(m Map) []Edge {
	index, component := m.components()
	ranks, out := Ranks(m), map[string][]string{}
	var backwards, breakers []Edge
	for _, edge := range m.Edges {
		if from, to := index[edge.From], index[edge.To]; component[from] == component[to] {
			out[edge.From] = append(out[edge.From], edge.To)
			if ranks[from] > ranks[to] && m.Nodes[from].Kind != Group && m.Nodes[to].Kind != Group {
				backwards = append(backwards, edge)
			}
		}
	}
	slices.SortStableFunc(backwards, func(a, b Edge) int { return cmp.Compare(a.Weight, b.Weight) })
	for _, edge := range backwards[:min(len(backwards), mostTried)] {
		all := out[edge.From]
		out[edge.From] = slices.DeleteFunc(slices.Clone(all), func(to string) bool { return to == edge.To })
		if shortestWay(out, edge.From, edge.To) == nil {
			breakers = append(breakers, edge)
		}
		out[edge.From] = all
		if len(breakers) == mostBreakers {
			break
		}
	}
	return breakers
}

// shortestWay lists the nodes from start to end, both included. It is nil if there is no way.
func shortestWay(next map[string][]string, start, end string) []string {
	before := map[string]string{start: ""}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == end {
			var way []string
			for id := end; id != ""; id = before[id] {
				way = append(way, id)
			}
			slices.Reverse(way)
			return way
		}
		for _, id := range next[queue[0]] {
			if _, seen := before[id]; !seen {
				before[id], queue = queue[0], append(queue, id)
			}
		}
	}
	return nil
}
