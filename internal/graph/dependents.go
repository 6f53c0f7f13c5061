package graph

import (
	"cmp"
	"slices"
)

// Dependent is a node that depends on another, directly or through others.
type Dependent struct {
	ID string
	// Distance is the length of the shortest chain of dependencies, and 1 for a direct one.
	Distance int
	// Through is the next node of that chain, and Weight counts the references to it.
	Through string
	Weight  int
}

// Dependents lists the nodes of its own level that depend on a node. The nearest come first, and among those the ones
// with the most references. For a group, they are the projects outside it that depend on those inside.
func (s *Solution) Dependents(id string) []Dependent {
	level, reached := s.Node(id).Kind, []string{id}
	if level == Group {
		level, reached = Project, nil
		for _, project := range s.levels[Project].Nodes {
			if slices.Contains(s.Ancestors(project.ID), id) {
				reached = append(reached, project.ID)
			}
		}
	}
	users, seen := map[string][]Edge{}, map[string]bool{}
	for _, edge := range s.levels[level].Edges {
		users[edge.To] = append(users[edge.To], edge)
	}
	for _, start := range reached {
		seen[start] = true
	}
	var found []Dependent
	for distance := 1; len(reached) > 0; distance++ {
		var edges []Edge
		for _, used := range reached {
			edges = append(edges, users[used]...)
		}
		slices.SortStableFunc(edges, func(a, b Edge) int { return cmp.Compare(b.Weight, a.Weight) })
		reached = nil
		for _, edge := range edges {
			if !seen[edge.From] {
				seen[edge.From], reached = true, append(reached, edge.From)
				found = append(found, Dependent{ID: edge.From, Distance: distance, Through: edge.To, Weight: edge.Weight})
			}
		}
	}
	return found
}
