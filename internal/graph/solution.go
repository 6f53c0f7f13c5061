package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"
)

// deepest is more levels than groups ever make. It stops a damaged cache whose parents run in a circle.
const deepest = 64

// Solution is the whole structure of a solution, with indexes for looking things up. It never changes.
type Solution struct {
	Map
	index    map[string]int
	children map[string][]Node
	types    map[string]int
	projects map[string]int
	levels   map[string]Map
	// lines are the dependencies between the children of each node.
	lines map[string][]Edge
}

// NewSolution indexes a map that holds projects, namespaces and types together.
func NewSolution(all Map) *Solution {
	all = all.keep(func(Node) bool { return true })
	s := &Solution{Map: all, index: all.Index(), children: map[string][]Node{}, types: map[string]int{},
		projects: map[string]int{}, levels: map[string]Map{}, lines: map[string][]Edge{}}
	counts := map[string]map[string]int{Type: s.types, Project: s.projects}
	for _, node := range all.Nodes {
		s.children[node.Parent] = append(s.children[node.Parent], node)
		if count := counts[node.Kind]; count != nil {
			for _, id := range append(s.Ancestors(node.ID), "") {
				count[id]++
			}
		}
	}
	for _, level := range Levels() {
		s.levels[level] = s.lift(level)
	}
	s.drawLines()
	return s
}

// Node returns the node with an id, or the zero Node.
func (s *Solution) Node(id string) Node {
	if i, found := s.index[id]; found {
		return s.Nodes[i]
	}
	return Node{}
}

// Ancestors lists the ids of the namespace, the project and the groups that hold a node, with the innermost first.
func (s *Solution) Ancestors(id string) []string {
	var ids []string
	for parent := s.Node(id).Parent; parent != "" && len(ids) < deepest; parent = s.Node(parent).Parent {
		ids = append(ids, parent)
	}
	return ids
}

// Children lists the nodes that a node opens into. For the id "", it lists the outermost. A project that has only one
// namespace opens straight into its types.
func (s *Solution) Children(id string) []Node {
	children := s.children[id]
	if len(children) == 1 && children[0].Kind == Namespace {
		return s.children[children[0].ID]
	}
	return children
}

// ShortName returns a node's label. For a namespace, it leaves out the part that repeats the name of the project. For a
// project in a group, it leaves out the part up to the name of the group.
func (s *Solution) ShortName(n Node) string {
	if _, rest, found := strings.Cut("."+n.Label, "."+s.Node(n.Parent).Label+"."); found && n.Kind != Type && n.Parent != "" {
		return rest
	}
	return n.Label
}

// Projects counts the projects in a group. For the id "", it counts those in the whole solution.
func (s *Solution) Projects(id string) int { return s.projects[id] }

// ProjectOf returns the project that holds a node, which may be the node itself.
func (s *Solution) ProjectOf(id string) Node { return s.Node(s.holder(id, Project)) }

// Types counts the types in a node. For the id "", it counts those in the whole solution.
func (s *Solution) Types(id string) int { return s.types[id] }

// At returns the nodes of one level, with the dependencies between them summed up and the cycles marked.
func (s *Solution) At(level string) Map { return s.levels[level] }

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
	if len(inside.Nodes) > 0 {
		inside.Edges = slices.Clone(s.lines[inside.Nodes[0].Parent])
		markCycles(inside)
	}
	return inside
}

// Line finds the line that stands for a dependency. It joins the two nodes with one parent that hold the two ends.
func (s *Solution) Line(from, to string) Link {
	if s.Node(from).Parent == s.Node(to).Parent {
		return Link{from, to}
	}
	a, b := append([]string{from}, s.Ancestors(from)...), append([]string{to}, s.Ancestors(to)...)
	for len(a) > 1 && len(b) > 1 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return Link{a[len(a)-1], b[len(b)-1]}
}

func (s *Solution) drawLines() {
	place := map[Link]int{}
	for _, level := range Levels() {
		for _, edge := range s.levels[level].Edges {
			if level != Project && s.Node(edge.From).Parent != s.Node(edge.To).Parent {
				continue // a level further out has summed it up
			}
			line := s.Line(edge.From, edge.To)
			parent := s.Node(line.From).Parent
			edge.From, edge.To = line.From, line.To
			if i, seen := place[line]; seen {
				s.lines[parent][i].Weight += edge.Weight
			} else {
				place[line], s.lines[parent] = len(s.lines[parent]), append(s.lines[parent], edge)
			}
		}
	}
}

// Edge returns the dependency between two nodes of one level, or between two nodes with one parent.
func (s *Solution) Edge(from, to string) Edge {
	for _, edges := range [][]Edge{s.levels[s.Node(from).Kind].Edges, s.lines[s.Node(from).Parent]} {
		if i := slices.IndexFunc(edges, func(e Edge) bool { return e.From == from && e.To == to }); i >= 0 {
			return edges[i]
		}
	}
	return Edge{From: from, To: to}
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
// considers only the nodes of the same level, or for a group those with the same parent.
func (s *Solution) Neighbours(id string) (usedBy, uses []Edge) {
	edges := s.levels[s.Node(id).Kind].Edges
	if s.Node(id).Kind == Group {
		edges = s.lines[s.Node(id).Parent]
	}
	for _, edge := range edges {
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
	tests := map[string]bool{}
	for _, node := range all.Nodes {
		if node.Kind == Project && node.Construct == "test" {
			tests[node.ID] = true
		}
	}
	return WithoutProjects(all, tests)
}
