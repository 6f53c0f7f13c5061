package graph

import "slices"

// Link names a dependency by the ids of its ends.
type Link struct{ From, To string }

// Novelty says what a change has done to a line of the solution map. A greater value matters more.
type Novelty int

// The novelties.
const (
	Unchanged Novelty = iota
	// Grown is a line that was there before, and now stands for a new dependency too.
	Grown
	// Added is a line that stands for new dependencies alone.
	Added
	// InNewCycle is a line on the way back from a line that is ClosesCycle.
	InNewCycle
	// ClosesCycle is a line by which the change has added a cycle.
	ClosesCycle
)

// ChangeMarks is a change of some types, as it shows at every level of a solution map.
type ChangeMarks struct {
	// Types counts the changed types in each node. A changed type counts itself.
	Types map[string]int
	// Lines has the lines that the change concerns. Each joins two nodes with the same parent.
	Lines map[Link]Novelty
	// Within is the greatest novelty among the lines inside each node.
	Within map[string]Novelty
	// Added are the new dependencies between types.
	Added []Edge
	// Cycles are the new cycles, of any level. Each starts with the two ends of the dependency that closes it.
	Cycles [][]string
}

// Mark works out how changed types and added dependencies between types show. It passes over those that s does not have.
// A new dependency can close a cycle of namespaces without closing one of types.
func (s *Solution) Mark(types []string, added []Link) ChangeMarks {
	marks := ChangeMarks{Types: map[string]int{}, Lines: map[Link]Novelty{}, Within: map[string]Novelty{}}
	for _, id := range types {
		if s.Node(id).Kind == Type && marks.Types[id] == 0 {
			for _, holder := range append(s.Ancestors(id), id) {
				marks.Types[holder]++
			}
		}
	}
	if len(added) == 0 {
		return marks
	}
	isNew, old := map[Link]bool{}, map[Link]bool{}
	for _, link := range added {
		isNew[link] = true
	}
	for _, edge := range s.levels[Type].Edges {
		if isNew[Link{edge.From, edge.To}] {
			marks.Added = append(marks.Added, edge)
			continue
		}
		old[s.Line(edge.From, edge.To)] = true
		old[Link{s.holder(edge.From, Namespace), s.holder(edge.To, Namespace)}] = true
	}
	raise := func(from, to string, novelty Novelty) {
		line := s.Line(from, to)
		marks.Lines[line] = max(marks.Lines[line], novelty)
		for _, holder := range s.Ancestors(line.From) {
			marks.Within[holder] = max(marks.Within[holder], novelty)
		}
	}
	for _, edge := range marks.Added {
		if old[s.Line(edge.From, edge.To)] {
			raise(edge.From, edge.To, Grown)
		} else {
			raise(edge.From, edge.To, Added)
		}
	}
	for _, level := range []string{Namespace, Type} {
		next, closed := map[string][]string{}, map[Link]bool{}
		for _, edge := range s.levels[level].Edges {
			if edge.Cycle {
				next[edge.From] = append(next[edge.From], edge.To)
			}
		}
		for _, edge := range marks.Added {
			link := Link{s.holder(edge.From, level), s.holder(edge.To, level)}
			if old[link] || !slices.Contains(next[link.From], link.To) {
				continue
			}
			raise(link.From, link.To, ClosesCycle)
			if closed[link] { // an earlier cycle runs through it
				continue
			}
			way := shortestWay(next, link.To, link.From)
			closed[link] = true
			for i := 1; i < len(way); i++ {
				raise(way[i-1], way[i], InNewCycle)
				closed[Link{way[i-1], way[i]}] = true
			}
			marks.Cycles = append(marks.Cycles, append([]string{link.From}, way[:len(way)-1]...))
		}
	}
	return marks
}
