package graphtest

import (
	"fmt"
	"math/rand/v2"

	"flightdeck/internal/graph"
)

// Solution makes the structure of a solution with about the given number of types. Most types depend on others nearby,
// and a few dependencies close cycles.
func Solution(seed uint64, projects, types int) graph.Map {
	random := rand.New(rand.NewPCG(seed, 1))
	m := graph.Map{Scope: "Random"}
	var all []string
	for p := range projects {
		project := fmt.Sprint("p", p)
		construct := []string{"web", "console", "test", "library", "library"}[max(random.IntN(5), min(p, 3))]
		m.Nodes = append(m.Nodes, graph.Node{ID: project, Kind: graph.Project, Label: name(random), Construct: construct})
		for earlier := range p {
			if random.IntN(p) < 2 {
				m.Edges = append(m.Edges, graph.Edge{From: fmt.Sprint("p", earlier), To: project,
					Kind: graph.References, Weight: random.IntN(300)})
			}
		}
		namespaces := 1 + random.IntN(2+types/projects/25)
		for n := range namespaces {
			namespace := fmt.Sprint(project, "n", n)
			m.Nodes = append(m.Nodes, graph.Node{ID: namespace, Kind: graph.Namespace, Label: name(random), Parent: project})
			for t := range max(types/projects/namespaces, 1) {
				id := fmt.Sprint(namespace, "t", t)
				m.Nodes, all = append(m.Nodes,
					graph.Node{ID: id, Kind: graph.Type, Label: name(random), Parent: namespace}), append(all, id)
			}
		}
	}
	for i, from := range all {
		for range random.IntN(5) {
			if to := i + random.IntN(24) - 3; to != i && to >= 0 && to < len(all) {
				m.Edges = append(m.Edges, graph.Edge{From: from, To: all[to], Kind: graph.Uses, Weight: 1 + random.IntN(20)})
			}
		}
	}
	return m
}
