// Package graph holds the maps that Flightdeck draws, and the steps between a
// query and its drawing: declutter, layout and export.
package graph

// Map is a flow map or a solution map, as `flightdeck map --json` prints it.
//
// In a flow map, nodes are in execution order, and a node's outgoing edges are
// listed with the one that runs straight ahead first.
type Map struct {
	Scope     string `json:"scope"`
	Profile   string `json:"profile"`
	Truncated bool   `json:"truncated"`
	Nodes     []Node `json:"nodes"`
	Edges     []Edge `json:"edges"`
}

// Node is a waypoint of a flow map, or a project, namespace or type.
type Node struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Label  string `json:"label"`
	Symbol string `json:"symbol"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

// Edge joins two nodes by their ids.
type Edge struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Kind  string `json:"kind"`
	Label string `json:"label"`
}
