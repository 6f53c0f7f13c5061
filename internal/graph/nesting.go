package graph

import (
	"cmp"
	"slices"
)

// nesting says how the steps of a flow map lie within branches and loops. Its slices are indexed as the steps are.
type nesting struct {
	steps []Node
	// dominator is the last step that every path to a step passes, or -1.
	dominator []int
	// way is the edge by which a step's dominator chooses it, if that is a branch and nothing else leads to the step.
	way []*Edge
	// indents is set for the first step of an arm that is drawn aside from its branch.
	indents []bool
	// tail is the last step of the loop that a step is the head of, or 0.
	tail []int
	// depth counts the loops and the indented arms around a step.
	depth []int
}

// lead is a branch, a catch or a loop that the program goes through to reach a step.
type lead struct {
	step int
	// start is the first step of the arm or of the loop's body.
	start int
	// encloses is false for a branch that only could have left early, and nests is true for a lead that adds to the depth.
	encloses, nests bool
}

func nestingOf(steps []Node, edges []Edge) nesting {
	count, index := len(steps), Map{Nodes: steps}.Index()
	n := nesting{
		steps: steps, dominator: make([]int, count), way: make([]*Edge, count), indents: make([]bool, count),
		tail: make([]int, count), depth: make([]int, count),
	}
	before, straight := make([][]int, count), map[string]string{}
	for i, edge := range edges {
		straight[edge.From] = cmp.Or(straight[edge.From], edge.To)
		from, known := index[edge.From]
		to, alsoKnown := index[edge.To]
		switch {
		case !known || !alsoKnown:
		case to <= from:
			n.tail[to] = max(n.tail[to], from)
		default:
			before[to], n.way[to] = append(before[to], from), &edges[i]
		}
	}
	for i, step := range steps {
		n.dominator[i] = n.commonDominator(before[i])
		above := n.dominator[i]
		if above < 0 || steps[above].Kind != Branch || slices.Max(before[i]) != above || step.Kind == Merge && step.Construct == "" {
			n.way[i] = nil
		}
		way := n.way[i]
		n.indents[i] = step.Kind == Catch || way != nil && (way.Kind == MultiBranch || straight[way.From] != step.ID)
		if above >= 0 {
			n.depth[i] = n.depth[above]
		}
		if n.indents[i] {
			n.depth[i]++
		}
	}
	n.addLoops()
	return n
}

// commonDominator gives the last step that lies on every path to all the given steps, which are in execution order.
func (n nesting) commonDominator(steps []int) int {
	if len(steps) == 0 {
		return -1
	}
	common := steps[len(steps)-1]
	for _, other := range slices.Backward(steps) { // in this order, a long chain of else-ifs is climbed only once
		for common != other {
			if common > other {
				common = n.dominator[common]
			} else {
				other = n.dominator[other]
			}
		}
	}
	return common
}

func (n nesting) addLoops() {
	open, closing := 0, make([]int, len(n.steps))
	for i, tail := range n.tail {
		n.depth[i] += open
		if tail > i {
			open++
			closing[tail]++
		}
		open -= closing[i]
	}
}

// leadsTo lists what leads to a step, the outermost first.
func (n nesting) leadsTo(at int) (leads []lead) {
	for step := at; step >= 0; step = n.dominator[step] {
		if n.tail[step] >= at && step < at {
			leads = append(leads, lead{step, step + 1, true, true})
		}
		switch way := n.way[step]; {
		case n.steps[step].Kind == Catch:
			leads = append(leads, lead{step, step, true, true})
		case way != nil:
			chosen := way.Kind == ConditionalCall || n.steps[n.dominator[step]].Construct == ConstructTry
			leads = append(leads, lead{n.dominator[step], step, chosen || n.indents[step], n.indents[step]})
		}
	}
	slices.Reverse(leads)
	return leads
}

// WayTo gives the edges by which the branches of a flow map lead to a node.
func (m Map) WayTo(id string) map[Edge]bool {
	at, found := m.Index()[id]
	if !found {
		return nil
	}
	n, way := nestingOf(m.Nodes, m.Edges), map[Edge]bool{}
	for _, lead := range n.leadsTo(at) {
		if edge := n.way[lead.start]; edge != nil && lead.encloses {
			way[*edge] = true
		}
	}
	return way
}

// end gives the last step within a lead's arm or loop.
func (n nesting) end(l lead) int {
	if n.tail[l.step] > l.step && l.start > l.step {
		return n.tail[l.step]
	}
	last := l.start
	for last+1 < len(n.steps) && n.dominator[last+1] >= l.start {
		last++
	}
	return last
}

// condition says in words what holds on a lead.
func (n nesting) condition(l lead) string {
	if step := n.steps[l.step]; step.Kind != Branch {
		return step.Label
	}
	return n.way[l.start].Condition(n.steps[l.step])
}

// Condition says in words when the program takes an edge out of a branch.
func (e Edge) Condition(branch Node) string {
	switch {
	case branch.Construct == ConstructTry:
		return ConstructTry
	case e.Label == branch.Label:
		return cmp.Or(branch.Detail, e.Label)
	case e.Kind == MultiBranch && branch.Construct == "switch":
		return branch.Label + " is " + e.Label
	case e.Label == "" || e.Label == "else":
		return "not (" + branch.Label + ")"
	}
	return e.Label
}
