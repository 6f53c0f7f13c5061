package graph

import "slices"

// Ran is a statement, and the number of times that the program started it.
type Ran struct {
	Stop
	Times int
}

// TraceOfRun works out which path a finished run has taken, from the counts of its statements. The Trace is empty if
// the map's member did not run.
func TraceOfRun(m Map, ran []Ran) Trace {
	t := Trace{Nodes: map[string]bool{}, Edges: map[Edge]bool{}, Turns: map[string]int{}}
	if m.IsSolution() || !slices.ContainsFunc(ran, func(r Ran) bool { return r.Times > 0 && m.Covers(r.File, r.Line) }) {
		return t
	}
	times, counted := map[string]int{}, map[string]bool{}
	for _, node := range m.Nodes {
		if node.Kind == Entry {
			times[node.ID] = 1
		} else if node.IsStep() {
			times[node.ID], counted[node.ID] = TimesOf(node, ran), true
		}
	}
	proof, arrivals := evidenceOf(m, ran), map[string]int{}
	for _, edge := range m.Edges {
		if edge.Kind != Loop {
			arrivals[edge.To]++
		}
	}
	// Nodes are in execution order, so whatever leads to a merge has been seen before it.
	for _, node := range m.Nodes {
		t.Nodes[node.ID] = times[node.ID] > 0
		if !t.Nodes[node.ID] {
			continue
		}
		var unsure []Edge
		left := times[node.ID]
		for _, edge := range proof.out[node.ID] {
			switch {
			case edge.Kind == Cause || counted[edge.To] && times[edge.To] == 0:
			case edge.Kind == Loop:
				t.Edges[edge], t.Turns[edge.To] = true, max(t.Turns[edge.To], times[node.ID])
			case counted[edge.To] && arrivals[edge.To] == 1:
				t.Edges[edge], left = true, left-times[edge.To]
			default:
				unsure = append(unsure, edge)
			}
		}
		// Any executions that the counts do not explain took the other edges. That is certain only if there is a single
		// such edge.
		for _, edge := range unsure {
			if left > 0 {
				t.Edges[edge] = len(unsure) == 1
				if !counted[edge.To] {
					times[edge.To] += left
				}
			}
		}
	}
	t.darken(proof)
	return t
}

// darken takes the light from the nodes that may not have run, and from what only they lead to.
func (t Trace) darken(proof evidence) {
	for _, node := range proof.Nodes {
		if !t.Nodes[node.ID] || !proof.doubts(node) {
			continue
		}
		t.Nodes[node.ID] = false
		for _, edge := range proof.Edges {
			// The path passes an operand of a condition, whether or not that ran. It ends at a statement that threw.
			isArm := edge.To == node.ID && node.Skippable && edge.Kind != Call
			isPast := edge.From == node.ID && (!node.Skippable || edge.Kind == Merge)
			if isArm || isPast {
				delete(t.Edges, edge)
			}
		}
	}
	reached := map[string]bool{}
	for _, node := range proof.Nodes {
		t.Nodes[node.ID] = t.Nodes[node.ID] && (reached[node.ID] || node.Kind != Exit)
		for _, edge := range proof.out[node.ID] {
			_, isPossible := t.Edges[edge]
			reached[edge.To] = reached[edge.To] || isPossible
		}
	}
}

// IsStep reports whether a node of a flow map stands for a part of a statement.
func (n Node) IsStep() bool {
	return n.Kind != Entry && n.Kind != Merge && n.Kind != Exit && n.Kind != Cause && n.Line > 0
}

// TimesOf returns the count of the narrowest statement around a node. The head of a branch or a loop consists of
// several statements, so it gets the highest count on its line.
func TimesOf(node Node, ran []Ran) (times int) {
	if narrowest := statementOf(node, ran); narrowest != nil && node.Folded == 0 && node.Construct != ConstructLoop {
		return narrowest.Times
	}
	for _, r := range ran {
		if r.File == node.File && (r.Line == node.Line || node.Folded > 0 && node.spans(r.File, r.Line)) {
			times = max(times, r.Times)
		}
	}
	return times
}

// statementOf finds the narrowest statement around the start of a node, or nil.
func statementOf(node Node, ran []Ran) (narrowest *Ran) {
	for i, r := range ran {
		around := r.covers(node) && (node.Line > r.Line || node.Column >= r.Column) &&
			(node.Line < r.EndLine || node.Column < r.EndColumn)
		if around && (narrowest == nil || narrowest.startsBefore(r.Line, r.Column)) {
			narrowest = &ran[i]
		}
	}
	return narrowest
}
