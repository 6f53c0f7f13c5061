package graph

import "slices"

// evidence tells from the counts of a run's statements which of a statement's several nodes must have run. A count says
// only that the statement began: it may have thrown halfway, or skipped an operand.
type evidence struct {
	Map
	ran   []Ran
	index map[string]int
	out   map[string][]Edge
	// statements holds the narrowest statement around each step, if there is one.
	statements map[string]*Ran
}

func evidenceOf(m Map, ran []Ran) evidence {
	e := evidence{Map: m, ran: ran, index: m.Index(), out: m.outgoing(), statements: map[string]*Ran{}}
	for _, node := range m.Nodes {
		if node.IsStep() {
			e.statements[node.ID] = statementOf(node, ran)
		}
	}
	return e
}

// doubts reports whether a node may not have run, though its statement began.
func (e evidence) doubts(node Node) bool {
	statement := e.statements[node.ID]
	if statement == nil || statement.Times == 0 || node.Kind == Throw || node.Kind == Catch || e.entered(node) {
		return false
	}
	return node.Skippable || (node.Kind == Call || node.Kind == Await) && !e.goesOn(node, statement, map[string]bool{})
}

// entered reports whether a method that a node calls has begun.
func (e evidence) entered(node Node) bool {
	return slices.ContainsFunc(node.callees(), func(callee Place) bool {
		first := e.firstAfter(callee.File, callee.Line, callee.Column)
		return first != nil && first.Times > 0
	})
}

func (e evidence) firstAfter(file string, line, column int) (first *Ran) {
	for i, r := range e.ran {
		if r.File == file && !r.startsBefore(line, column) && (first == nil || r.startsBefore(first.Line, first.Column)) {
			first = &e.ran[i]
		}
	}
	return first
}

func (s Stop) startsBefore(line, column int) bool {
	return s.Line < line || s.Line == line && s.Column < column
}

// goesOn reports whether the program got from a node past the end of a statement, as far as the counts can tell.
func (e evidence) goesOn(from Node, statement *Ran, passed map[string]bool) bool {
	passed[from.ID] = true
	return from.Kind == Throw || slices.ContainsFunc(e.out[from.ID], func(edge Edge) bool {
		next, other := e.Nodes[e.index[edge.To]], e.statements[edge.To]
		switch {
		case edge.Kind == Loop:
			return statement.Times > 1 || e.followerRan(statement)
		case edge.Kind == Cause || next.Kind == Catch || passed[next.ID]:
			return false
		case next.Kind == Exit:
			return e.closingRan(statement)
		case next.Construct == "finally" || next.Construct == "dispose": // an exception leads there too
			return e.followerRan(statement)
		case other == nil || other == statement:
			return e.goesOn(next, statement, passed)
		}
		return other.Times > 0
	})
}

// followerRan reports whether the statement or the brace that is written after a statement ran.
func (e evidence) followerRan(statement *Ran) bool {
	next := e.firstAfter(statement.File, statement.EndLine, statement.EndColumn)
	return next == nil || next.Times > 0 || !e.Covers(next.File, next.Line)
}

// closingRan reports whether the member's closing brace was reached. It is true if the member has none that is counted.
func (e evidence) closingRan(statement *Ran) bool {
	entry := e.entry()
	return !slices.ContainsFunc(e.ran, func(r Ran) bool {
		return r.File == entry.File && r.Line == entry.EndLine && r.Column == entry.EndColumn-1 && r.Times == 0 && r != *statement
	})
}

// callees lists the declarations that a node may call.
func (n Node) callees() []Place {
	if n.Target == nil || len(n.Implementations) > 0 {
		return n.Implementations
	}
	return []Place{*n.Target}
}
