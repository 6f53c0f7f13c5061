package layout

import (
	"cmp"
	"slices"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
)

// step is a node of a flow map, on a row of its own.
type step struct {
	graph.Node
	rank    float64 // the step's preferred place in the order of rows
	row     int
	in, out []*link
	lane    *lane

	lines         []string // the label, wrapped
	note, caption string   // the note is beside the step, and the caption is under its label
	conditions    []string // under the caption of a fold
	width, height float64
	left          float64 // how much of the width lies to the left of the lane
	// A link may turn in the gap above a step or the one below, which widens that gap.
	turnAbove, turnBelow bool
	labelAbove           float64 // the height of what is written in the gap above
	lift                 float64 // how far a tall label beside the step raises the turn above it
	y                    float64
}

// link is an edge between steps.
type link struct {
	graph.Edge
	from, to *step
	lane     *lane // the lane that carries the link, while rows are being assigned
	turns    []turn
	// lines is the link's wrapped label, and labelAt is where the label goes.
	lines   []string
	labelAt turn
}

func (l *link) forward() bool { return l.to.row > l.from.row }

func (s *step) rect() draw.Rect {
	return draw.Centred(draw.Pt(s.lane.x-s.left+s.width/2, s.y), s.width, s.height)
}

// junction reports whether a step is only a point where lines meet.
func (s *step) junction() bool { return s.Kind == graph.Merge && s.Folded == 0 }

// boxed reports whether a step is drawn as a box with a label.
func (s *step) boxed() bool { return !s.junction() && s.Kind != graph.Branch && s.Kind != graph.Exit }

// stepsOf puts a map's nodes in rows. Each way out of the member gets an exit of its own, so that an early return needs
// no line to the bottom of the map.
func stepsOf(m graph.Map) []*step {
	var steps []*step
	byID := map[string]*step{}
	for i, node := range m.Nodes {
		byID[node.ID] = &step{Node: node, rank: float64(i)}
		steps = append(steps, byID[node.ID])
	}
	for _, edge := range m.Edges {
		from, to := byID[edge.From], byID[edge.To]
		if from == nil || to == nil {
			continue
		}
		joined := addCase(from, edge)
		if joined {
			continue
		}
		if from.Kind == graph.Throw && to.Kind == graph.Catch && len(to.in) > 0 {
			from.note = "caught" // the line from the try says enough
			continue
		}
		if to.Kind == graph.Exit && len(to.in) > 0 {
			to = &step{Node: to.Node}
			steps = append(steps, to)
		}
		l := &link{Edge: edge, from: from, to: to}
		from.out, to.in = append(from.out, l), append(to.in, l)
	}
	for _, s := range steps {
		rankAnnex(s)
	}
	return inRows(steps)
}

// addCase adds the label of a switch's case to that of another case that leads to the same node, if there is one.
func addCase(from *step, edge graph.Edge) bool {
	for _, l := range from.out {
		if edge.Kind == graph.MultiBranch && l.Kind == edge.Kind && l.To == edge.To {
			l.Label += ", " + edge.Label
			return true
		}
	}
	return false
}

// rankAnnex puts an exit or a cause right after the step that leads to it. An exit that leaves a branch comes after the
// earlier arms of that branch.
func rankAnnex(s *step) {
	const causeNudge, exitNudge = 0.001, 0.5
	if len(s.in) == 0 || s.Kind != graph.Exit && s.Kind != graph.Cause {
		return
	}
	l := s.in[0]
	s.Parent, s.rank = l.from.Parent, l.from.rank+causeNudge
	if s.Kind == graph.Cause {
		return
	}
	var earlier []*link
	if position := slices.Index(l.from.out, l); l.Kind == graph.MultiBranch {
		earlier = l.from.out[:position]
	} else if position == 0 {
		earlier = l.from.out[1:] // straight ahead comes last
	}
	s.rank = max(l.from.rank, lastOfArms(earlier)) + exitNudge
}

// lastOfArms returns the highest rank among the steps that can be reached only through the given links.
func lastOfArms(arms []*link) (last float64) {
	passed := map[*link]bool{}
	for queue := slices.Clone(arms); len(queue) > 0; queue = queue[1:] {
		l := queue[0]
		if passed[l] || l.Kind == graph.Loop || l.Kind == graph.Cause || l.to.Kind == graph.Exit {
			continue
		}
		passed[l] = true
		if !slices.ContainsFunc(l.to.in, func(k *link) bool { return !passed[k] && k.Kind != graph.Loop }) {
			last, queue = max(last, l.to.rank), append(queue, l.to.out...)
		}
	}
	return last
}

// inRows orders the steps by rank, except that each step comes after all the steps that lead to it.
func inRows(steps []*step) []*step {
	slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Compare(a.rank, b.rank) })
	rows, seen := make([]*step, 0, len(steps)), map[*step]bool{}
	ready := func(s *step) bool {
		return !slices.ContainsFunc(s.in, func(l *link) bool { return l.Kind != graph.Loop && !seen[l.from] })
	}
	for len(steps) > 0 {
		// Only a cycle, which goto can make, leaves no step ready.
		next := max(slices.IndexFunc(steps, ready), 0)
		s := steps[next]
		s.row, seen[s] = len(rows), true
		rows, steps = append(rows, s), slices.Delete(steps, next, next+1)
	}
	return rows
}
