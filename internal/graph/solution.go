package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"
)

// Solution is the whole structure of a solution, with indexes for looking things up. It never changes.
type Solution struct {
	Map
	index    map[string]int
	children map[string][]Node
	types    map[string]int
	levels   map[string]Map
	cycles   [][]Node
}

// NewSolution indexes a map that holds projects, namespaces and types together.
func NewSolution(all Map) *Solution {
	all = all.keep(func(Node) bool { return true })
	s := &Solution{Map: all, index: all.Index(), children: map[string][]Node{}, types: map[string]int{},
		levels: map[string]Map{}}
	for _, node := range all.Nodes {
		s.children[node.Parent] = append(s.children[node.Parent], node)
		if node.Kind == Type {
			s.types[""]++
			for _, id := range s.Ancestors(node.ID) {
				s.types[id]++
			}
		}
	}
	for _, level := range Levels() {
		s.levels[level] = s.lift(level)
		s.cycles = append(s.cycles, cycles(s.levels[level])...)
	}
	return s
}

// Node returns the node with an id, or the zero Node.
func (s *Solution) Node(id string) Node {
	if i, found := s.index[id]; found {
		return s.Nodes[i]
	}
	return Node{}
}

// Ancestors lists the ids of the namespace and the project that hold a node, with the innermost first.
func (s *Solution) Ancestors(id string) []string {
	var ids []string
	for parent := s.Node(id).Parent; parent != "" && len(ids) < len(Levels()); parent = s.Node(parent).Parent {
		ids = append(ids, parent)
	}
	return ids
}

// Children lists the nodes that a node opens into. For the id "", it lists the projects. A project that has only one
// namespace opens straight into its types.
func (s *Solution) Children(id string) []Node {
	children := s.children[id]
	if len(children) == 1 && children[0].Kind == Namespace {
		return s.children[children[0].ID]
	}
	return children
}

// ShortName returns a node's label. For a namespace, it leaves out the part that repeats the name of the project.
func (s *Solution) ShortName(n Node) string {
	if _, rest, found := strings.Cut("."+n.Label, "."+s.Node(n.Parent).Label+"."); found && n.Kind == Namespace {
		return rest
	}
	return n.Label
}

// Types counts the types in a node. For the id "", it counts those in the whole solution.
func (s *Solution) Types(id string) int { return s.types[id] }

// At returns the nodes of one level, with the dependencies between them summed up and the cycles marked.
func (s *Solution) At(level string) Map { return s.levels[level] }

// Cycles lists the groups of projects, of namespaces and of types that all depend on each other.
func (s *Solution) Cycles() [][]Node { return s.cycles }

// Search finds the nodes whose name has the letters of query in order, with the best match first. A query that has a
// dot is matched against the full names.
func (s *Solution) Search(query string) []Node {
	query = strings.ReplaceAll(query, " ", "")
	nodes := slices.DeleteFunc(slices.Clone(s.Nodes), func(n Node) bool {
		return n.Kind == Namespace && len(s.children[n.Parent]) == 1
	})
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Label
		if strings.Contains(query, ".") {
			names[i] = cmp.Or(node.Symbol, node.Label)
		}
	}
	var found []Node
	for _, match := range fuzzy.Find(query, names) {
		found = append(found, nodes[match.Index])
	}
	return found
}

// Inside gives the children of a node and the dependencies between them.
func (s *Solution) Inside(id string) Map {
	inside := Map{Nodes: s.Children(id)}
	if len(inside.Nodes) == 0 {
		return inside
	}
	index := inside.Index()
	for _, edge := range s.levels[inside.Nodes[0].Kind].Edges {
		if _, from := index[edge.From]; from {
			if _, to := index[edge.To]; to {
				inside.Edges = append(inside.Edges, edge)
			}
		}
	}
	markCycles(inside)
	return inside
}

// holder finds the node of a given level that holds the node with an id. That may be the node itself.
func (s *Solution) holder(id, level string) string {
	for range Levels() {
		node := s.Node(id)
		if node.Kind == level {
			return id
		}
		id = node.Parent
	}
	return ""
}

func (s *Solution) lift(level string) Map {
	m := Map{Scope: s.Scope, Title: s.Title, Profile: s.Profile, Truncated: s.Truncated, Stale: s.Stale}
	for _, node := range s.Nodes {
		if node.Kind == level {
			m.Nodes = append(m.Nodes, node)
		}
	}
	place := map[[2]string]int{}
	for _, edge := range s.Edges {
		ends := [2]string{s.holder(edge.From, level), s.holder(edge.To, level)}
		if ends[0] == "" || ends[1] == "" || ends[0] == ends[1] {
			continue
		}
		if level != Type && edge.Kind == Inherits {
			edge.Kind = Uses
		}
		edge.From, edge.To = ends[0], ends[1]
		if i, seen := place[ends]; seen {
			m.Edges[i] = summed(m.Edges[i], edge)
		} else {
			place[ends], m.Edges = len(m.Edges), append(m.Edges, edge)
		}
	}
	markCycles(m)
	return m
}

// summed joins two dependencies between the same nodes. The weight of a project reference already includes the uses
// that cross it.
func summed(a, b Edge) Edge {
	switch {
	case a.Kind == References:
		return a
	case b.Kind == References:
		return b
	case b.Kind == Inherits:
		a.Kind = Inherits
	}
	a.Weight += b.Weight
	return a
}

// Neighbours lists the dependencies that end at a node, and those that start at it, with the heaviest first. It
// considers only the nodes of the same level.
func (s *Solution) Neighbours(id string) (usedBy, uses []Edge) {
	for _, edge := range s.levels[s.Node(id).Kind].Edges {
		switch id {
		case edge.To:
			usedBy = append(usedBy, edge)
		case edge.From:
			uses = append(uses, edge)
		}
	}
	heaviest := func(a, b Edge) int { return cmp.Compare(b.Weight, a.Weight) }
	slices.SortStableFunc(usedBy, heaviest)
	slices.SortStableFunc(uses, heaviest)
	return usedBy, uses
}

// Dependents returns every node that depends on a node, directly or indirectly, with its distance from that node. The
// node itself is at distance 0.
func (s *Solution) Dependents(id string) map[string]int {
	users := map[string][]string{}
	for _, edge := range s.levels[s.Node(id).Kind].Edges {
		users[edge.To] = append(users[edge.To], edge.From)
	}
	return distances(users, id)
}

// Around returns a type, and the types that are at most depth dependencies away from it in either direction.
func (s *Solution) Around(id string, depth int) Map {
	near := map[string][]string{}
	for _, edge := range s.levels[Type].Edges {
		near[edge.To], near[edge.From] = append(near[edge.To], edge.From), append(near[edge.From], edge.To)
	}
	distance := distances(near, id)
	return s.levels[Type].keep(func(n Node) bool { d, reached := distance[n.ID]; return reached && d <= depth })
}

func distances(next map[string][]string, start string) map[string]int {
	distance := map[string]int{start: 0}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		for _, id := range next[queue[0]] {
			if _, seen := distance[id]; !seen {
				distance[id], queue = distance[queue[0]]+1, append(queue, id)
			}
		}
	}
	return distance
}

// Heaviest reduces a solution map to at most limit nodes, and marks it as truncated if that removed any. It keeps the
// nodes whose ids are in first, and then those with the most references to and from them.
func Heaviest(m Map, limit int, first ...string) Map {
	if len(m.Nodes) <= limit {
		return m
	}
	weight := map[string]int{}
	for _, edge := range m.Edges {
		weight[edge.From] += edge.Weight + 1
		weight[edge.To] += edge.Weight + 1
	}
	ranked := slices.Clone(m.Nodes)
	slices.SortStableFunc(ranked, func(a, b Node) int {
		return cmp.Or(cmp.Compare(slices.Index(first, b.ID), slices.Index(first, a.ID)),
			cmp.Compare(weight[b.ID], weight[a.ID]))
	})
	kept := Map{Nodes: ranked[:max(limit, 0)]}.Index()
	m.Truncated = true
	return m.keep(func(n Node) bool { _, found := kept[n.ID]; return found })
}

// WithoutTests leaves out the test projects and all that they hold.
func WithoutTests(all Map) Map {
	dropped := map[string]bool{}
	for _, level := range Levels() {
		for _, node := range all.Nodes {
			if node.Kind == level && (dropped[node.Parent] || level == Project && node.Construct == "test") {
				dropped[node.ID] = true
			}
		}
	}
	return all.keep(func(n Node) bool { return !dropped[n.ID] })
}
