package graph

import (
	"cmp"
	"slices"
)

const (
	// nestingCost is how many steps of distance from the focus weigh as much as one level of nesting aside from it.
	nestingCost = 24
	// minorCost is the same for a call that says little, such as that of an accessor.
	minorCost = 12
	// focusGrain is how many steps the focus can move before distances count from another place, which keeps the map calm.
	focusGrain = 8
	// mostElses is how many of the earlier branches of a chain of else-ifs go before the focus's own neighbours.
	mostElses = 8
	// fewestNodes leaves room for the entry, the exit, the focus, and a fold on each side of it.
	fewestNodes = 5
)

// lens looks at the steps of a flow map from a focus.
type lens struct {
	nesting
	whole Map
	focus Place
	// at is the step at the focus, and leads are what leads to it, the outermost first.
	at    int
	leads []lead
}

// Fold reduces a flow map to at most limit nodes, and marks it as truncated if that removed anything. It first closes
// the opened callees, starting with the deepest. It then keeps the statement at the focus and the branches that lead to it,
// and folds what is far from it or nested deeply. Causes are removed last.
func Fold(m Map, limit int, focus Place) Map {
	if len(m.Nodes) <= limit {
		return m
	}
	m.Truncated = true
	m = closeCallees(m, limit)
	if len(m.Nodes) <= limit {
		return m
	}
	l := lensOn(m, focus)
	m = l.foldAllBut(l.nearest(limit - (len(m.Nodes) - len(l.steps))))
	return cut(m, min(limit, len(m.Nodes)))
}

// Narrow folds levels of nesting away until a flow map fits. The levels below the focus go first. Those around it go
// next, from the outside in, and their conditions are then listed in the fold above the focus. Last, the map
// keeps fewer of the steps beside the focus.
func Narrow(m Map, focus Place, fits func(Map) bool) Map {
	if m.IsSolution() || fits(m) {
		return m
	}
	l := lensOn(m, focus)
	if len(l.steps) == 0 {
		return m
	}
	for levels := slices.Max(l.depth); levels >= 0; levels-- {
		m = l.foldAllBut(l.within(levels))
		if fits(m) {
			break
		}
	}
	for limit := len(m.Nodes) * 2 / 3; limit >= fewestNodes && !fits(m); limit = limit * 2 / 3 { // jumps take lanes of their own
		m = Fold(m, limit, focus)
	}
	m.Truncated = m.Truncated || len(m.Nodes) < len(l.whole.Nodes)
	return m
}

func lensOn(m Map, focus Place) lens {
	steps := slices.DeleteFunc(slices.Clone(m.Nodes), func(n Node) bool {
		return n.Kind == Entry || n.Kind == Exit || n.Kind == Cause
	})
	l := lens{nesting: nestingOf(steps, m.Edges), whole: m, focus: focus, at: stepAt(steps, focus)}
	l.leads = l.leadsTo(l.at)
	elses := 0
	for i, lead := range slices.Backward(l.leads) {
		if lead.encloses && !lead.nests && steps[lead.step].Construct != ConstructTry {
			elses++
			l.leads[i].encloses = elses <= mostElses
		}
	}
	return l
}

// stepAt finds the step at a place, or else the first one after it.
func stepAt(steps []Node, focus Place) int {
	id := Map{Nodes: steps}.NodeAt(focus.File, focus.Line, focus.Column)
	at := slices.IndexFunc(steps, func(n Node) bool { return n.ID == id || id == "" && n.Parent == "" && n.Line >= focus.Line })
	if at < 0 {
		return len(steps) - 1
	}
	return at
}

func (l lens) isFocus(i int) bool {
	return i == l.at || l.steps[i].File == l.focus.File && l.steps[i].Line == l.focus.Line && l.steps[i].drawn()
}

// within chooses the steps that are nested at most some levels deep, counted from as many levels outside the focus.
func (l lens) within(levels int) (kept []bool) {
	first, last, base := 0, len(l.steps)-1, 0
	nests := slices.DeleteFunc(slices.Clone(l.leads), func(each lead) bool { return !each.nests })
	if len(nests) > levels {
		outer := nests[len(nests)-levels-1]
		first, last, base = outer.start, l.end(outer), l.depth[outer.start]
	}
	index := Map{Nodes: l.steps}.Index()
	kept = make([]bool, len(l.steps))
	for i := first; i <= last; i++ {
		kept[i] = l.depth[i] <= base+levels
	}
	kept[l.at] = true
	for _, edge := range l.whole.Edges {
		if from, isStep := index[edge.From]; isStep && edge.Kind == Cause {
			kept[from] = true
		}
	}
	return kept
}

// nearest chooses the steps to show, the least remote first. Each run of the others takes up one node.
func (l lens) nearest(room int) (kept []bool) {
	costs := l.remoteness()
	kept = make([]bool, len(costs))
	order := make([]int, len(kept))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
	nodes := 1
	for _, i := range order {
		// The step divides its run. That adds a node for each side on which some of the run is left.
		for _, side := range []int{i - 1, i + 1} {
			if side >= 0 && side < len(kept) && !kept[side] {
				nodes++
			}
		}
		if nodes > room {
			break
		}
		kept[i] = true
	}
	return kept
}

// remoteness says for each step how little it has to do with the focus.
func (l lens) remoteness() []int {
	costs, centre := make([]int, len(l.steps)), l.at-l.at%focusGrain
	for _, direction := range []int{-1, 1} {
		for i, shallowest := l.at, len(l.steps); i >= 0 && i < len(l.steps); i += direction {
			shallowest = min(shallowest, l.depth[i])
			costs[i] = nestingCost*(l.depth[i]-shallowest) + max(i-centre, centre-i)
			if l.steps[i].Noise != "" || minor(l.steps[i]) {
				costs[i] += minorCost
			}
		}
	}
	for _, lead := range l.leads {
		costs[lead.step] /= 2
		if lead.encloses {
			costs[lead.step] = -1 - lead.step // the innermost matters most
		}
	}
	_, opener := spans(l.steps, l.whole.Edges)
	for i, step := range l.steps {
		switch {
		case l.isFocus(i):
			costs[i] = -2 * len(l.steps)
		case step.Kind == Merge && step.Construct == "" && opener[i] < i: // paths are seen to meet if they were seen to part
			costs[i] = max(costs[opener[i]], 0)
		}
	}
	return costs
}

// spans gives for each step the last step that an edge joins it to, and the first.
func spans(steps []Node, edges []Edge) (reach, opener []int) {
	index := Map{Nodes: steps}.Index()
	reach, opener = make([]int, len(steps)), slices.Repeat([]int{len(steps)}, len(steps))
	for _, edge := range edges {
		from, known := index[edge.From]
		if to, alsoKnown := index[edge.To]; known && alsoKnown {
			first, last := min(from, to), max(from, to)
			reach[first], opener[last] = max(reach[first], last), min(opener[last], first)
		}
	}
	return reach, opener
}

// foldAllBut replaces each run of steps that are not kept by a fold.
func (l lens) foldAllBut(kept []bool) Map {
	steps := slices.Clone(l.steps)
	for _, lead := range l.leads {
		if lead.encloses {
			steps[lead.step].Conditions = []string{l.condition(lead)}
		}
	}
	reach, _ := spans(l.steps, l.whole.Edges)
	returning := map[string]bool{}
	for _, edge := range l.whole.Edges {
		returning[edge.From] = returning[edge.From] || edge.Returns != ""
	}
	var runs [][]Node
	end := len(steps) // of the run that is being gathered, from its back
	for i, step := range slices.Backward(steps) {
		// A branch whose ways all end in one fold would show no choice, so it becomes the start of that fold.
		joins := step.Kind == Branch && !l.isFocus(i) && !returning[step.ID] && i < reach[i] && reach[i] < end
		switch {
		case kept[i] && joins && i > 0 && !kept[i-1] && l.way[i] == nil: // it is not an arm's start, so the run goes on
		case kept[i] && joins:
			runs, end = append(runs, steps[i:end]), i
		case kept[i]:
			runs, end = append(runs, steps[i+1:end]), i
		}
	}
	return contract(l.whole, slices.DeleteFunc(append(runs, steps[:end]), func(run []Node) bool { return len(run) < 2 }))
}
