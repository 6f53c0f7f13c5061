package efb

import "flightdeck/internal/graph"

// Change is what an edit of the source has done to the solution's structure. The zero Change marks nothing.
type Change struct {
	// Types are the ids, in the type-level solution map, of the types that were added or changed.
	Types []string
	// Dependencies are those that the change has added.
	Dependencies []Dependency
}

// Dependency is a use of one type by another, named by their ids in the type-level solution map.
type Dependency struct {
	From, To string
	// Cycle says that the dependency is part of a cycle of types. The EFB finds the cycle in its own map, as it
	// does those of namespaces.
	Cycle bool
}

// ShowChange marks a change on the EFB, in place of the last one.
func (e *EFB) ShowChange(change Change) { e.change.Set(change) }

func (c Change) on(solution *graph.Solution) graph.ChangeMarks {
	added := make([]graph.Link, len(c.Dependencies))
	for i, dependency := range c.Dependencies {
		added[i] = graph.Link{From: dependency.From, To: dependency.To}
	}
	return solution.Mark(c.Types, added)
}
