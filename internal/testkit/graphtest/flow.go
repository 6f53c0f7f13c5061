// Package graphtest makes random maps for tests and benchmarks. A seed always gives the same map.
package graphtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"flightdeck/internal/graph"
)

// File is where every node of a random flow map is.
const File = "Random.cs"

// method builds the flow map of a random method, in the form that the Roslyn server gives it.
type method struct {
	graph.Map
	random *rand.Rand
	jumps  bool
	// open holds the edges that have no target yet, which are the ways by which control arrives at the next node.
	open, returns, breaks []graph.Edge
	loops                 int
	parent                string
}

// Flow makes the flow map of a method with nested branches, switches, loops and catches. If jumps is set, the map also
// has breaks, causes and opened callees.
func Flow(seed uint64, jumps bool) graph.Map {
	m := &method{random: rand.New(rand.NewPCG(seed, 0)), jumps: jumps}
	m.add(graph.Entry, "")
	m.block(3)
	m.open = append(m.open, m.returns...)
	if len(m.open) > 0 {
		m.add(graph.Exit, "")
	}
	m.Scope, m.Nodes[0].EndLine = m.Nodes[0].Label, len(m.Nodes)
	for _, node := range m.Nodes {
		if jumps && node.Kind == graph.Call && m.random.IntN(12) == 0 {
			m.open = []graph.Edge{{From: node.ID, Kind: graph.Cause}}
			m.add(graph.Cause, "declaration")
		}
	}
	// The edge that leads straight ahead from an if is listed first.
	slices.SortStableFunc(m.Edges, func(a, b graph.Edge) int {
		return strings.Count(b.Label, "else") - strings.Count(a.Label, "else")
	})
	return m.Map
}

func name(random *rand.Rand) string {
	words := []string{"Get", "Order", "Invoice", "Async", "WWW", "Repository.", "Überweisung", "Счёт", "<T>", "Of",
		"Authentication"}
	var text strings.Builder
	for range 1 + random.IntN(3)*random.IntN(4) {
		text.WriteString(words[random.IntN(len(words))])
	}
	return text.String()
}

func (m *method) add(kind, construct string) string {
	node := graph.Node{ID: fmt.Sprint("n", len(m.Nodes)), Kind: kind, Construct: construct, Parent: m.parent,
		File: File, Line: len(m.Nodes) + 1}
	if kind != graph.Exit && (kind != graph.Merge || construct != "") {
		node.Label = name(m.random)
	}
	if kind == graph.Call && m.random.IntN(5) == 0 {
		node.Noise = "logging"
	} else if kind == graph.Call && m.random.IntN(2) == 0 {
		node.Target = &graph.Place{File: File, Line: 1}
	}
	for _, edge := range m.open {
		edge.To = node.ID
		m.Edges = append(m.Edges, edge)
	}
	m.Nodes, m.open = append(m.Nodes, node), []graph.Edge{{From: node.ID, Kind: graph.Call}}
	return node.ID
}

func (m *method) block(depth int) {
	for range m.random.IntN(3) + depth/2 {
		if len(m.open) > 0 {
			m.statement(depth)
		}
	}
}

func (m *method) statement(depth int) {
	switch choice := m.random.IntN(12); {
	case depth == 0 || choice < 3:
		m.add([]string{graph.Call, graph.Call, graph.Await, graph.Yield}[m.random.IntN(4)], "")
	case choice < 7:
		m.branch(depth, "if", graph.ConditionalCall, 2)
	case choice == 7:
		m.branch(depth, "switch", graph.MultiBranch, 2+m.random.IntN(4))
	case choice == 8:
		m.branch(depth, graph.ConstructTry, graph.ConditionalCall, 2+m.random.IntN(2))
	case choice == 9 && m.jumps:
		outer := m.parent
		m.parent = m.add(graph.Call, "")
		m.add(graph.Call, "")
		m.parent = outer
	default:
		m.loop(depth)
	}
}

func (m *method) branch(depth int, construct, kind string, arms int) {
	id := m.add(graph.Branch, construct)
	var ends []graph.Edge
	for arm := range arms {
		m.open = []graph.Edge{{From: id, Kind: kind, Label: name(m.random)}}
		switch {
		case construct == graph.ConstructTry && arm > 0:
			m.add(graph.Catch, "")
		case construct == "if" && arm == 1:
			m.open[0].Label = "else"
		default:
			m.add(graph.Call, "")
		}
		m.block(depth - 1)
		m.leave()
		ends = append(ends, m.open...)
	}
	m.open = ends
	if len(ends) > 1 {
		m.add(graph.Merge, "")
	}
}

// leave may end an arm with a throw, a return or a break.
func (m *method) leave() {
	switch choice := m.random.IntN(9); {
	case len(m.open) == 0 || m.open[0].Label == "else":
	case choice == 0:
		m.add(graph.Throw, "")
		m.open = nil
	case choice == 1:
		m.returns, m.open = append(m.returns, m.open...), nil
	case choice == 2 && m.jumps && m.loops > 0:
		m.breaks, m.open = append(m.breaks, m.open...), nil
	}
}

func (m *method) loop(depth int) {
	head, outer := m.add(graph.Merge, graph.ConstructLoop), m.breaks
	m.breaks = nil
	m.loops++
	m.block(depth - 1)
	m.loops--
	if len(m.open) > 0 {
		tail := m.add(graph.Call, "")
		m.Edges = append(m.Edges, graph.Edge{From: tail, To: head, Kind: graph.Loop})
	}
	m.open, m.breaks = append(m.open, m.breaks...), outer
	if len(m.open) > 1 {
		m.add(graph.Merge, "")
	}
}
