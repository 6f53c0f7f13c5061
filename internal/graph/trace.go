package graph

import (
	"cmp"
	"slices"
)

// Stop is a statement at which the debugger stopped.
type Stop struct {
	File                             string
	Line, Column, EndLine, EndColumn int
	// Stepped means that no other statement ran between the previous stop and this one.
	Stepped bool
}

// Trace is what is known about the path that a program took through a flow map.
type Trace struct {
	Nodes map[string]bool
	Edges map[Edge]bool
	// Turns counts the turns that were seen of each loop. Its key is the id of the loop's head.
	Turns map[string]int
	// Current is the node at the execution point. If that statement has no node, Next is the node that follows the
	// statement.
	Current, Next string
	// entered says that the stack shows the program to be within the call of Current.
	entered bool
}

// AtException corrects a trace whose last stop is at an exception. The statement's first call may never have begun, so
// the execution point moves to just before it, unless the stack shows the program within that call.
func (t Trace) AtException(m Map) Trace {
	if node, _ := m.Find(t.Current); !t.entered && (node.Kind == Call || node.Kind == Await) {
		t.Nodes[t.Current], t.Current, t.Next = false, "", t.Current
	}
	return t
}

// TraceOf follows the stops of a run through a map. Between two stops, it includes only what the program must have
// passed. The stack is the call stack with the innermost frame first, and is empty while the program runs.
func TraceOf(m Map, path, stack []Stop) Trace {
	t := tracer{Map: m, index: m.Index()}
	t.restart()
	inMap := func(s Stop) bool { _, _, found := t.locate(s); return found }
	frame := slices.IndexFunc(stack, inMap)
	path = slices.DeleteFunc(slices.Clone(path), func(s Stop) bool { return !inMap(s) })
	if frame >= 0 && (len(path) == 0 || !samePlace(path[len(path)-1], stack[frame])) {
		// A frame that is waiting for its callee has come no further than the last step that was taken in that frame.
		waiting := stack[frame]
		waiting.Stepped = len(path) > 0 && path[len(path)-1].covers(Node{File: waiting.File, Line: waiting.Line})
		path = append(path, waiting)
	}
	for i, stop := range path {
		t.visit(stop, frame >= 0 && i == len(path)-1)
	}
	if frame > 0 && t.Current != "" {
		t.enter(stack[frame], stack[frame-1])
	}
	for _, node := range m.Nodes { // the debugger cannot tell whether a statement has skipped an operand
		if node.Skippable && node.ID != t.Current && !t.stoppedWithin(node) {
			delete(t.Trace.Nodes, node.ID)
		}
	}
	for _, caller := range m.Callers {
		t.Trace.Nodes[caller.ID] = frame >= 0 && slices.ContainsFunc(stack[frame+1:], func(s Stop) bool {
			return s.covers(caller)
		})
	}
	t.countTurns()
	return t.Trace
}

func samePlace(a, b Stop) bool { return a.File == b.File && a.Line == b.Line && a.Column == b.Column }

func (s Stop) covers(n Node) bool {
	return n.File != "" && n.File == s.File && s.Line <= n.Line && n.Line <= max(s.Line, s.EndLine)
}

type tracer struct {
	Map
	Trace
	index  map[string]int
	at     int // the node that has been reached, or -1
	visits map[int]int
}

func (t *tracer) restart() {
	t.Trace = Trace{Nodes: map[string]bool{}, Edges: map[Edge]bool{}, Turns: map[string]int{}}
	t.at, t.visits = -1, map[int]int{}
}

// locate finds the first node of a stop's statement. If the statement has none, it finds the next node in the source.
func (t *tracer) locate(s Stop) (node int, exact, found bool) {
	within := func(n Node) bool {
		// The debugger divides these statements differently from the map.
		loose := n.Kind == Branch || n.Kind == Merge || n.Kind == Catch || s.EndColumn == 0
		inColumns := (n.Line > s.Line || n.Column >= s.Column) && (n.Line < s.EndLine || n.Column <= s.EndColumn)
		return n.Kind != Entry && n.drawn() &&
			(s.covers(n) && (loose || inColumns) || n.Folded > 0 && n.spans(s.File, s.Line))
	}
	// A callee may be open in several places on the map, so prefer the place that lies ahead.
	for _, from := range []int{max(t.at, 0), 0} {
		if i := slices.IndexFunc(t.Map.Nodes[from:], within); i >= 0 {
			return from + i, true, true
		}
	}
	if !t.Covers(s.File, s.Line) {
		return 0, false, false
	}
	next := slices.IndexFunc(t.Map.Nodes, func(n Node) bool {
		return n.Parent == "" && n.Kind != Entry && n.Kind != Cause && n.File == s.File && n.Line >= s.Line
	})
	if next < 0 {
		next = max(slices.IndexFunc(t.Map.Nodes, func(n Node) bool { return n.Kind == Exit }), 0)
	}
	return next, false, true
}

func (t *tracer) visit(s Stop, current bool) {
	node, exact, _ := t.locate(s)
	if !exact && !current {
		return
	}
	if node != t.at || exact && !s.Stepped {
		reached := t.advance(node, s.Stepped)
		if !reached { // the node cannot be reached from here, so this is another call of the member
			t.restart()
			t.advance(node, false)
		}
		if exact {
			t.visits[node]++
		}
	}
	id := t.Map.Nodes[node].ID
	t.at, t.Trace.Nodes[id] = node, exact || t.visits[node] > 0
	if current && exact {
		t.Current = id
	} else if current {
		t.Next = id
	}
}

// enter moves the execution point to that call of a waiting statement whose callee is declared last before the frame above.
func (t *tracer) enter(waiting, above Stop) {
	call, declared := -1, 0
	for i := t.at; i < len(t.Map.Nodes); i++ {
		for _, callee := range t.Map.Nodes[i].callees() {
			if waiting.covers(t.Map.Nodes[i]) && callee.File == above.File && declared < callee.Line && callee.Line <= above.Line {
				call, declared = i, callee.Line
			}
		}
	}
	if call >= 0 && t.light(t.at, call, false) {
		t.at, t.Current, t.entered = call, t.Map.Nodes[call].ID, true
		t.Trace.Nodes[t.Current] = true
	}
}

// stoppedWithin reports whether the program has stopped in the opened callee of a call.
func (t *tracer) stoppedWithin(call Node) bool {
	for node := range t.visits {
		if t.Map.Nodes[node].Parent == call.ID {
			return true
		}
	}
	return false
}

// advance lights the path up to a node. If the node lies behind, the path goes round the innermost loop.
func (t *tracer) advance(to int, stepped bool) bool {
	if t.at < 0 {
		t.light(0, to, false)
		return true
	}
	ahead := to > t.at && t.light(t.at, to, stepped)
	if ahead {
		return true
	}
	for _, loop := range t.loops() {
		head, tail := t.index[loop.To], t.index[loop.From]
		if to < head || to > tail {
			continue
		}
		reachesTail := t.light(t.at, tail, stepped)
		if reachesTail {
			t.Trace.Edges[loop] = true
			return t.light(head, to, stepped)
		}
	}
	return false
}

// loops lists the back edges, the shortest first.
func (t *tracer) loops() []Edge {
	loops := slices.DeleteFunc(slices.Clone(t.Map.Edges), func(e Edge) bool { return e.Kind != Loop })
	length := func(e Edge) int { return t.index[e.From] - t.index[e.To] }
	slices.SortStableFunc(loops, func(a, b Edge) int { return cmp.Compare(length(a), length(b)) })
	return loops
}

// light marks the nodes and edges that lie on every path between two nodes, and reports whether there is any such path.
func (t *tracer) light(from, to int, stepped bool) bool {
	ways := t.ways(from, to, stepped)
	if len(ways) == 0 && from != to {
		return false
	}
	// The nodes are in execution order, so an edge is on every path if no other edge spans the same gap.
	spanning := make([]int, len(t.Map.Nodes))
	for _, edge := range ways {
		for gap := t.index[edge.From]; gap < t.index[edge.To]; gap++ {
			spanning[gap]++
		}
	}
	t.Trace.Nodes[t.Map.Nodes[from].ID] = true
	for _, edge := range ways {
		start, end := t.index[edge.From], t.index[edge.To]
		if slices.Contains(spanning[start:end], 1) {
			t.Trace.Edges[edge] = true
		}
		passedBy := slices.ContainsFunc(ways, func(e Edge) bool { return t.index[e.From] < end && end < t.index[e.To] })
		if !passedBy && !t.mayBeSkipped(end, from, to) {
			t.Trace.Nodes[edge.To] = true
		}
	}
	return true
}

// mayBeSkipped reports whether a node is in a loop that lies wholly between two other nodes. Such a loop may not have
// run at all.
func (t *tracer) mayBeSkipped(node, from, to int) bool {
	return slices.ContainsFunc(t.Map.Edges, func(e Edge) bool {
		head, tail := t.index[e.To], t.index[e.From]
		return e.Kind == Loop && from <= head && head < node && node <= tail && tail < to
	})
}

// ways lists the edges that lie on a path between two nodes. After a step, only the paths that pass the fewest
// statements count, because the step would have stopped at any further statement.
func (t *tracer) ways(from, to int, stepped bool) []Edge {
	edges := slices.DeleteFunc(slices.Clone(t.Map.Edges), func(e Edge) bool {
		return e.Kind == Cause || t.index[e.To] <= t.index[e.From]
	})
	slices.SortStableFunc(edges, func(a, b Edge) int { return cmp.Compare(t.index[a.From], t.index[b.From]) })
	toll := func(e Edge) int {
		if node := t.Map.Nodes[t.index[e.To]]; stepped && node.drawn() && node.Line != t.Map.Nodes[from].Line {
			return 1
		}
		return 0
	}
	cost := map[string]int{t.Map.Nodes[from].ID: 0}
	for _, e := range edges {
		if paid, reached := cost[e.From]; reached {
			if best, known := cost[e.To]; !known || paid+toll(e) < best {
				cost[e.To] = paid + toll(e)
			}
		}
	}
	var ways []Edge
	leads := map[string]bool{t.Map.Nodes[to].ID: true}
	for _, e := range slices.Backward(edges) {
		if paid, reached := cost[e.From]; reached && leads[e.To] && paid+toll(e) == cost[e.To] {
			leads[e.From], ways = true, append(ways, e)
		}
	}
	return ways
}

func (t *tracer) countTurns() {
	loops := t.loops()
	for node, visits := range t.visits {
		if i := slices.IndexFunc(loops, func(e Edge) bool {
			return t.index[e.To] < node && node <= t.index[e.From]
		}); i >= 0 {
			t.Turns[loops[i].To] = max(t.Turns[loops[i].To], visits)
		}
	}
}
