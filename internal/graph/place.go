package graph

import "cmp"

// entry returns the member's own node, which spans the whole member. The profile may have excluded that node.
func (m Map) entry() Node {
	if len(m.Nodes) > 0 && m.Nodes[0].Kind == Entry {
		return m.Nodes[0]
	}
	return Node{}
}

// Covers reports whether a line is in the member that m maps.
func (m Map) Covers(file string, line int) bool { return m.entry().spans(file, line) }

// SameMember reports whether two maps show the same member. Overloads have the same scope, but different signatures.
func (m Map) SameMember(other Map) bool {
	a, b := m.entry(), other.entry()
	return m.Scope == other.Scope && a.File == b.File && a.Detail == b.Detail
}

func (n Node) spans(file string, line int) bool {
	return n.File != "" && n.File == file && n.Line <= line && line <= max(n.Line, n.EndLine)
}

func (n Node) holds(line, column int) bool {
	afterStart := line > n.Line || column >= n.Column
	return afterStart && (line < n.EndLine || column <= n.EndColumn)
}

// drawn reports whether a node stands for a piece of code, rather than for a point where paths meet.
func (n Node) drawn() bool {
	return n.Kind != Cause && n.Kind != Exit && (n.Kind != Merge || n.Construct != "")
}

// NodeAt returns the id of the node that best stands for a place in the source. That is the smallest node that contains
// the place, or else the first node on its line. The id is empty if there is no such node.
func (m Map) NodeAt(file string, line, column int) string {
	var best Node
	for _, node := range m.Nodes {
		end := node
		if node.Kind == Entry || node.Construct == ConstructLoop {
			end.EndLine = node.Line // the span of such a node covers all the nodes within it
		}
		if node.drawn() && end.spans(file, line) && (best.ID == "" || closer(node, best, line, column)) {
			best = node
		}
	}
	return best.ID
}

func closer(a, b Node, line, column int) bool {
	if a.Kind == Entry || b.Kind == Entry {
		return b.Kind == Entry
	}
	if a.Line != b.Line && a.EndLine-a.Line != b.EndLine-b.Line { // such as a call within the lambda of another
		return a.EndLine-a.Line < b.EndLine-b.Line
	}
	if inA, inB := a.holds(line, column), b.holds(line, column); inA != inB {
		return inA
	} else if !inA {
		return a.Line == line && b.Line != line
	}
	return cmp.Or(cmp.Compare(a.EndLine-a.Line, b.EndLine-b.Line),
		cmp.Compare(a.EndColumn-a.Column, b.EndColumn-b.Column)) < 0
}

// Opens reports whether a node can be opened, which is so for a call whose callee has source, and for a fold.
func (n Node) Opens() bool {
	return n.Folded > 0 || (n.Kind == Call || n.Kind == Await) && (n.Target != nil || len(n.Implementations) > 0)
}
