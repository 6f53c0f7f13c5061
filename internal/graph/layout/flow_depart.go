package layout

import (
	"slices"

	"flightdeck/internal/graph"
)

func (t *tracks) openRail(head *step) {
	var rail *lane
	for _, l := range head.in {
		if l.forward() {
			continue
		}
		if rail == nil {
			rail = t.beside(head.lane, 0)
			rail.head, head.turnAbove = head, head.turnAbove || head.boxed()
		}
		l.lane, rail.lastRow = rail, max(rail.lastRow, l.from.row)
		l.from.turnBelow = l.from.turnBelow || l.from.boxed()
	}
}

// depart puts the links that leave a step on the step's lane. A link that leads past the next step gets a lane to the
// right.
func (t *tracks) depart(s *step) {
	ahead := straightAhead(s)
	var bypass *lane
	tapped := false
	for _, l := range s.out {
		if !l.forward() {
			continue
		}
		l.lane, s.lane.links = s.lane, append(s.lane.links, l)
		if ahead == nil || l == ahead || l.to.row < ahead.to.row {
			tapped = tapped || l != ahead
			continue
		}
		at := turn{s, below, bypass}
		if s.Kind == graph.Branch {
			at.level = middle
		}
		if bypass == nil {
			bypass = t.beside(s.lane, 1)
			at.lane, bypass.passing = bypass, true
		}
		l.moveTo(at)
	}
	if bypass != nil && (len(bypass.links) == 1 || s.Construct == graph.ConstructTry) && !tapped && s.Kind == graph.Branch {
		t.clear(s.lane, t.label(bypass.links[0], turn{s, middle, s.lane}), bypass)
	}
}

// straightAhead returns the link that stays on a step's lane. For a switch that is the last link, so that the cases
// branch off one line in the order of the source.
func straightAhead(s *step) *link {
	var ahead *link
	for _, l := range s.out {
		later := ahead != nil && l.to.row > ahead.to.row && (l.Kind == graph.MultiBranch || ahead.Kind == graph.MultiBranch)
		if l.forward() && l.Kind != graph.Cause && (ahead == nil || later) {
			ahead = l
		}
	}
	return ahead
}

// collect moves each link that has reached the end of its arm to a shared lane, which later arms with the same target
// can also use. The arm itself then need not make room for those arms.
func (t *tracks) collect(s, next *step) {
	// If an arm ends in a return or a throw, the link of its branch is left alone on the lane to the left.
	for _, arm := range slices.Backward(slices.Clone(t.lanes)) {
		if arm.parent == nil || arm.passing || len(arm.links) == 0 {
			continue
		}
		// Several ways may lead out of a fold that ends an arm.
		isOneWay := arm.onlyTo(arm.links[0].to)
		if slices.ContainsFunc(arm.links, func(l *link) bool { return l.to == next || !isOneWay && l.from.Folded == 0 }) {
			continue
		}
		right := t.lanes[slices.Index(t.lanes, arm)+1:]
		i := slices.IndexFunc(right, func(o *lane) bool { return o.open && (len(o.links) > 0 || o.head != nil) })
		var collector *lane
		switch {
		case i >= 0 && right[i].parent == arm && !right[i].passing, i >= 0 && right[i].head != nil:
			continue // it still has an arm of its own
		case i >= 0 && isOneWay && right[i].passing && right[i].onlyTo(arm.links[0].to):
			collector = right[i]
		case slices.ContainsFunc(next.in, func(l *link) bool { return l.forward() && slices.Contains(right, l.lane) }):
			continue // the next step will not push it aside
		default:
			collector = t.beside(arm, 1)
			collector.parent, collector.passing = arm.parent, true
			collector.keepRightOf(arm, 0)
		}
		for _, l := range slices.Clone(arm.links) {
			l.moveTo(turn{s, below, collector})
		}
	}
}
