package layout

import (
	"slices"

	"flightdeck/internal/graph"
)

// arrive chooses a step's lane, and brings the links that end at the step onto that lane.
func (t *tracks) arrive(s *step) {
	arriving := slices.DeleteFunc(slices.Clone(s.in), func(l *link) bool { return !l.forward() })
	// A label starts at one lane, and may reach past the next lane.
	var labelled *lane
	var labelWidth float64
	if i := slices.IndexFunc(t.lanes, func(l *lane) bool { return l.onlyTo(s) }); i >= 0 {
		carrier := t.lanes[i]
		first := carrier.links[0]
		s.lane = t.land(carrier, s)
		if first.Kind == graph.MultiBranch && first.lines == nil && !s.junction() {
			labelled, labelWidth = s.lane, t.label(first, turn{s, above, s.lane})
		}
		// The lane that carries the links may end right above the step, unless it has to pass a label.
		carrier.open = carrier == s.lane || labelWidth > 0 || s.junction() && s.note != ""
	} else if len(arriving) > 0 {
		labelled, labelWidth = t.tap(arriving[0], s)
	} else {
		s.lane = t.root()
	}
	join := turn{s, above, s.lane}
	if s.junction() {
		join.level = middle
	}
	for _, l := range arriving {
		if l.lane != s.lane {
			l.moveTo(join)
		}
	}
	t.space(s.lane, 0, 0)
	t.clear(labelled, labelWidth, s.lane)
	s.lane.links = nil
	for _, l := range t.lanes {
		l.open = l.open && (l == s.lane || l.head != nil || len(l.links) > 0 || s.junction())
	}
}

// root assigns a lane to a step that no link leads to.
func (t *tracks) root() *lane {
	if len(t.lanes) > 0 && !slices.ContainsFunc(t.lanes, func(l *lane) bool { return l.open }) {
		spine := t.lanes[slices.IndexFunc(t.lanes, func(l *lane) bool { return l.parent == nil })]
		spine.open = true
		return spine
	}
	l := &lane{open: true, after: map[*lane]float64{}}
	t.lanes = append(t.lanes, l)
	return l
}

// land chooses the lane for a step at which all the links of lane l end. A long lane may have been pushed to the right
// on its way, so the step does not stay on it. The step goes back to a lane that has ended, as one does after an else
// that throws, or it takes a new lane. Otherwise the map would drift to the right.
func (t *tracks) land(l *lane, s *step) *lane {
	if !l.passing {
		return l
	}
	home := l
	for home.parent != nil && !home.parent.open && s.Kind != graph.Catch && s.Kind != graph.Cause {
		from, to := slices.Index(t.lanes, home.parent), slices.Index(t.lanes, home)
		if from > to || slices.ContainsFunc(t.lanes[from:to], func(o *lane) bool { return o.open }) {
			break
		}
		home = home.parent
	}
	if home == l {
		home = t.beside(l, 0)
		home.parent = l.parent
	}
	home.open = true
	return home
}

// tap opens an arm that branches off a lane which continues to other steps. It returns the lane at which the link's label
// starts, and the width of the label.
func (t *tracks) tap(l *link, s *step) (*lane, float64) {
	bus := l.lane
	if bus.passing {
		s.lane = t.beside(bus, 0)
		s.lane.parent = bus.parent
		l.moveTo(turn{s, above, s.lane})
		return nil, 0
	}
	s.lane = t.beside(bus, 1)
	at := turn{s, above, s.lane}
	if l.from.Kind == graph.Branch && l.from.row == s.row-1 && len(l.turns) == 0 {
		at = turn{l.from, middle, s.lane}
	}
	l.moveTo(at)
	switch {
	case t.indented:
		s.lane.keepRightOf(bus, indentOffset)
	case s.boxed():
		s.lane.keepRightOf(bus, 2*armOffset)
	default:
		s.lane.keepRightOf(bus, armOffset)
	}
	at.lane = bus
	if s.Kind == graph.Catch || l.lines != nil {
		return nil, 0
	}
	return bus, t.label(l, at)
}
