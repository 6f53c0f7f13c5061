// Package canvas holds the services that run together: where each is drawn, and
// which starts after which. A Canvas is immutable; its methods give changed copies.
package canvas

import (
	"fmt"
	"slices"
	"strings"
)

// Canvas is a named set of services.
type Canvas struct {
	Name  string `json:"name"`
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
	// Task is a compound's preLaunchTask, which runs first. TaskOf is the launch.json that names the task.
	Task   string `json:"task,omitempty"`
	TaskOf string `json:"task_of,omitempty"`
}

// Node is a service, with the place of its middle.
type Node struct {
	Service string  `json:"service"`
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
}

// Edge says that To starts after From is ready.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Index gives the position of the canvas with this name, or -1.
func Index(all []Canvas, name string) int {
	return slices.IndexFunc(all, func(c Canvas) bool { return c.Name == name })
}

// Names lists the services on the canvas.
func (c Canvas) Names() (names []string) {
	for _, node := range c.Nodes {
		names = append(names, node.Service)
	}
	return names
}

// Node finds a service's node.
func (c Canvas) Node(service string) (Node, bool) {
	if i := slices.IndexFunc(c.Nodes, func(n Node) bool { return n.Service == service }); i >= 0 {
		return c.Nodes[i], true
	}
	return Node{}, false
}

// Has reports whether a service is on the canvas.
func (c Canvas) Has(service string) bool {
	_, found := c.Node(service)
	return found
}

// Place puts a service on the canvas, or moves one that is there.
func (c Canvas) Place(service string, x, y float64) Canvas {
	c.Nodes = slices.Clone(c.Nodes)
	if i := slices.Index(c.Names(), service); i >= 0 {
		c.Nodes[i] = Node{service, x, y}
	} else {
		c.Nodes = append(c.Nodes, Node{service, x, y})
	}
	return c
}

// Remove takes a service and its edges off the canvas.
func (c Canvas) Remove(service string) Canvas {
	c.Nodes = slices.DeleteFunc(slices.Clone(c.Nodes), func(n Node) bool { return n.Service == service })
	c.Edges = slices.DeleteFunc(slices.Clone(c.Edges), func(e Edge) bool { return e.From == service || e.To == service })
	return c
}

// Connect adds an edge, unless that would close a cycle.
func (c Canvas) Connect(edge Edge) (Canvas, error) {
	if !c.Has(edge.From) || !c.Has(edge.To) {
		return c, fmt.Errorf("put both %s and %s on the canvas first", edge.From, edge.To)
	}
	changed := c.Disconnect(edge)
	changed.Edges = append(changed.Edges, edge)
	if err := changed.Check(); err != nil {
		return c, err
	}
	return changed, nil
}

// Disconnect removes an edge.
func (c Canvas) Disconnect(edge Edge) Canvas {
	c.Edges = slices.DeleteFunc(slices.Clone(c.Edges), func(e Edge) bool { return e == edge })
	return c
}

// Renamed moves one service's node and edges to another service, whose own node is removed.
func (c Canvas) Renamed(from, to string) Canvas {
	node, found := c.Node(from)
	if !found {
		return c
	}
	renamed := c.Remove(from).Place(to, node.X, node.Y)
	for _, edge := range c.Edges {
		if edge.From == from {
			edge.From = to
		} else if edge.To == from {
			edge.To = to
		}
		renamed, _ = renamed.Connect(edge)
	}
	return renamed
}

// Before lists the services that must be ready before the given service starts.
func (c Canvas) Before(service string) (names []string) {
	for _, edge := range c.Edges {
		if edge.To == service && c.Has(edge.From) {
			names = append(names, edge.From)
		}
	}
	return names
}

// Cycle lists services that wait for each other. The first one is repeated at the end.
type Cycle []string

func (c Cycle) Error() string {
	return "these would wait for each other for ever: " + strings.Join(c, " starts after ") + "; leave out one of those edges"
}

// ErrorCode is the code for scripts and agents.
func (Cycle) ErrorCode() string { return "cycle" }

// Check fails with a Cycle if there is one.
func (c Canvas) Check() error {
	sound := map[string]bool{}
	var visit func(path []string, name string) error
	visit = func(path []string, name string) error {
		if i := slices.Index(path, name); i >= 0 {
			return Cycle(append(slices.Clone(path[i:]), name))
		} else if sound[name] {
			return nil
		}
		for _, before := range c.Before(name) {
			if err := visit(append(path, name), before); err != nil {
				return err
			}
		}
		sound[name] = true
		return nil
	}
	for _, name := range c.Names() {
		if err := visit(nil, name); err != nil {
			return err
		}
	}
	return nil
}
