// Package graph holds the maps that Flightdeck draws, and the steps between a map's query and its layout. Those steps
// are decluttering, folding, and summing a solution up to one level. Every function returns a new map, and never
// changes the map that it is given.
package graph

import (
	"encoding/json"
	"slices"
)

// The kinds of a flow map's nodes.
const (
	Entry  = "entry"
	Call   = "call"
	Branch = "branch"
	Merge  = "merge"
	Await  = "await"
	Throw  = "throw"
	Catch  = "catch"
	Yield  = "yield"
	Exit   = "exit"
	Cause  = "cause"
)

// The kinds of a flow map's edges, in addition to Call, Merge and Cause.
const (
	ConditionalCall = "conditional_call"
	MultiBranch     = "multi_branch"
	Loop            = "loop"
)

// The kinds of a solution map's nodes, which are also its levels.
const (
	Project   = "project"
	Namespace = "namespace"
	Type      = "type"
)

// The kinds of a solution map's edges.
const (
	References = "references"
	Uses       = "uses"
	Inherits   = "inherits"
)

// The values of Node.Construct that change how a node is treated.
const (
	ConstructCaller = "caller"
	ConstructCursor = "cursor"
	ConstructFold   = "fold"
	ConstructLoop   = "loop"
	ConstructTry    = "try"
)

// Map is a flow map or a solution map, as `flightdeck map --json` prints it.
//
// In a flow map, the nodes are in execution order. Of a node's outgoing edges, the one that runs straight ahead is
// listed first. Only loop edges make cycles.
type Map struct {
	Scope     string `json:"scope"`
	Title     string `json:"title,omitempty"` // a short form of Scope
	Profile   string `json:"profile"`
	Truncated bool   `json:"truncated"`
	// Stale marks a map that was kept because the query for a newer one failed.
	Stale bool `json:"stale,omitempty"`
	// Hidden counts the calls that declutter left out.
	Hidden int `json:"hidden,omitempty"`
	// Shape is a hash of a solution's nodes and edges. It leaves out the weights and the line numbers.
	Shape string `json:"shape,omitempty"`
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
	// Callers are the places that call the member. They are not a part of the member's flow.
	Callers []Node `json:"callers,omitempty"`
}

// Node is a step of a flow map, or a project, a namespace or a type. Its id stays the same across edits. Its paths have
// the form that output shows.
type Node struct {
	ID        string `json:"id"`
	Kind      string `json:"kind"`
	Label     string `json:"label"`
	Symbol    string `json:"symbol"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	EndColumn int    `json:"end_column,omitempty"`
	// Detail is the text that hovering shows, such as a condition, a signature or an error.
	Detail string `json:"detail,omitempty"`
	// Noise says why declutter may drop the node: logging, getter or plumbing.
	Noise string `json:"noise,omitempty"`
	// Changes is set for a call of the framework that changes state, such as the Add of a list.
	Changes bool `json:"changes,omitempty"`
	// Skippable is set for a node that its statement may pass by, as the right side of && is.
	Skippable bool `json:"skippable,omitempty"`
	// Construct refines Kind: if, switch, loop, new, class, web and so on.
	Construct string `json:"construct,omitempty"`
	// Parent is the call whose opened callee holds the node, or the project or namespace that holds the node.
	Parent string `json:"parent,omitempty"`
	// Target is the declaration of a callee that has source.
	Target          *Place  `json:"target,omitempty"`
	Implementations []Place `json:"implementations,omitempty"`
	// Folded counts the nodes that a fold stands for.
	Folded int `json:"folded,omitempty"`
	// Conditions are those within a fold that lead to the cursor, the outermost first.
	Conditions []string `json:"conditions,omitempty"`
}

// Place is a declaration in the source.
type Place struct {
	Symbol string `json:"symbol,omitempty"`
	Label  string `json:"label,omitempty"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Edge joins two nodes by their ids.
type Edge struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Kind  string `json:"kind"`
	Label string `json:"label"`
	// Returns is the code of the value that is returned along an edge to the exit.
	Returns string `json:"returns,omitempty"`
	// Weight counts the references behind a dependency.
	Weight int `json:"weight,omitempty"`
	// Cycle marks a dependency that is a part of a cycle.
	Cycle bool `json:"cycle,omitempty"`
}

// MarshalJSON writes empty lists as [], never as null.
func (m Map) MarshalJSON() ([]byte, error) {
	type plain Map
	if m.Nodes == nil {
		m.Nodes = []Node{}
	}
	if m.Edges == nil {
		m.Edges = []Edge{}
	}
	return json.Marshal(plain(m))
}

// MarshalJSON always writes the weight and cycle of a dependency, and never those of a flow edge.
func (e Edge) MarshalJSON() ([]byte, error) {
	type plain Edge
	if e.Kind != References && e.Kind != Uses && e.Kind != Inherits {
		return json.Marshal(plain(e))
	}
	return json.Marshal(struct {
		plain
		Weight int  `json:"weight"`
		Cycle  bool `json:"cycle"`
	}{plain(e), e.Weight, e.Cycle})
}

// Levels lists the levels of a solution map, outermost first.
func Levels() []string { return []string{Project, Namespace, Type} }

// NodeKinds lists every kind of node.
func NodeKinds() []string {
	return append([]string{Entry, Call, Branch, Merge, Await, Throw, Catch, Yield, Exit, Cause}, Levels()...)
}

// EdgeKinds lists every kind of edge.
func EdgeKinds() []string {
	return []string{Call, ConditionalCall, MultiBranch, Merge, Loop, Cause, References, Uses, Inherits}
}

// IsSolution reports whether m is a solution map, as opposed to a flow map.
func (m Map) IsSolution() bool { return len(m.Nodes) > 0 && slices.Contains(Levels(), m.Nodes[0].Kind) }

// Find returns the node or caller with an id.
func (m Map) Find(id string) (Node, bool) {
	for _, nodes := range [][]Node{m.Nodes, m.Callers} {
		if i := slices.IndexFunc(nodes, func(n Node) bool { return n.ID == id }); i >= 0 {
			return nodes[i], true
		}
	}
	return Node{}, false
}

// Index gives the place of each node in m.Nodes, by its id.
func (m Map) Index() map[string]int {
	index := make(map[string]int, len(m.Nodes))
	for i, node := range m.Nodes {
		index[node.ID] = i
	}
	return index
}

// outgoing gives the edges that leave each node.
func (m Map) outgoing() map[string][]Edge {
	out := make(map[string][]Edge, len(m.Nodes))
	for _, edge := range m.Edges {
		out[edge.From] = append(out[edge.From], edge)
	}
	return out
}

// keep returns the nodes that satisfy wanted, with the edges between them.
func (m Map) keep(wanted func(Node) bool) Map {
	m.Nodes = slices.DeleteFunc(slices.Clone(m.Nodes), func(n Node) bool { return !wanted(n) })
	index := m.Index()
	m.Edges = slices.DeleteFunc(slices.Clone(m.Edges), func(e Edge) bool {
		_, from := index[e.From]
		_, to := index[e.To]
		return !from || !to
	})
	return m
}

// Contains reports whether m has every node and edge of other.
func (m Map) Contains(other Map) bool {
	nodes, edges := m.Index(), map[[2]string]bool{}
	for _, edge := range m.Edges {
		edges[[2]string{edge.From, edge.To}] = true
	}
	return !slices.ContainsFunc(other.Nodes, func(n Node) bool { _, found := nodes[n.ID]; return !found }) &&
		!slices.ContainsFunc(other.Edges, func(e Edge) bool { return !edges[[2]string{e.From, e.To}] })
}
