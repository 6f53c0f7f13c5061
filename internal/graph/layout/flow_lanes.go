package layout

import (
	"slices"

	"flightdeck/internal/graph"
)

// A flow map is laid out like a railway. Each step has a row to itself, and
// stands on a lane: a vertical line. An arm opens a lane to the right of its
// branch, and a loop a rail to the left of its body. Since lanes nest as the
// code's blocks do, lines cross only where the code jumps out of a block.
// Going down the rows notes how far apart neighbouring lanes must be; then each
// takes the leftmost place that allows.

const (
	laneGap = 18 // between two lines
	boxGap  = 20 // between a box and a line beside it
	// armOffset keeps an arm clear of the boxes above and below its branch, which reads better.
	armOffset = 96
	// railMargin is the room left of a rail for its coil and the count of turns.
	railMargin = 44
	// labelInset starts a label clear of its diamond.
	labelInset = 20
)

type lane struct {
	parent *lane
	open   bool
	links  []*link // those that it carries past the current row
	// A rail carries loop edges up to head, from as far down as lastRow.
	head    *step
	lastRow int
	// after says how far right of other lanes this one must be.
	after map[*lane]float64
	x     float64
}

// level is a height at which a line may run sideways.
type level int

const (
	above level = iota
	middle
	below
)

// turn takes a link sideways to another lane, at a level of a step.
type turn struct {
	step  *step
	level level
	lane  *lane
}

// tracks lays the lanes, one row after another.
type tracks struct {
	pen
	lanes []*lane // from left to right
}

func (t *tracks) lay(steps []*step) {
	for _, s := range steps {
		t.arrive(s)
		t.openRail(s)
		t.depart(s)
		t.space(s.lane, s.width/2, s.width/2+t.noteWidth(s))
		t.collect(s)
		for _, l := range t.lanes {
			l.open = l.open && (len(l.links) > 0 || l.head != nil && l.lastRow > s.row)
		}
	}
	t.settle()
}

// beside opens a lane just right of another, or with offset 0 just left of it.
func (t *tracks) beside(neighbour *lane, offset int) *lane {
	l := &lane{parent: neighbour, open: true, after: map[*lane]float64{}}
	t.lanes = slices.Insert(t.lanes, slices.Index(t.lanes, neighbour)+offset, l)
	return l
}

func (l *lane) keepRightOf(other *lane, distance float64) {
	l.after[other] = max(l.after[other], distance)
}

func (l *lane) onlyTo(s *step) bool {
	return len(l.links) > 0 && !slices.ContainsFunc(l.links, func(k *link) bool { return k.to != s })
}

func (l *link) moveTo(at turn) {
	l.lane.links = slices.DeleteFunc(l.lane.links, func(k *link) bool { return k == l })
	l.lane, l.turns = at.lane, append(l.turns, at)
	at.lane.links = append(at.lane.links, l)
	at.step.turnAbove = at.step.turnAbove || at.level == above
	at.step.turnBelow = at.step.turnBelow || at.level == below
}

// arrive chooses a step's lane, and brings the links that end there onto it.
func (t *tracks) arrive(s *step) {
	arriving := slices.DeleteFunc(slices.Clone(s.in), func(l *link) bool { return !l.forward() })
	var labelWidth float64
	if i := slices.IndexFunc(t.lanes, func(l *lane) bool { return l.onlyTo(s) }); i >= 0 {
		s.lane = t.homeward(t.lanes[i], s)
		if first := t.lanes[i].links[0]; first.Kind == graph.MultiBranch && first.lines == nil && !s.junction() {
			labelWidth = t.label(first, turn{s, above, s.lane})
		}
	} else if len(arriving) > 0 {
		t.tap(arriving[0], s)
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
	t.space(s.lane, 0, labelWidth)
	s.lane.links = nil
	for _, l := range t.lanes {
		l.open = l.open && (l == s.lane || l.head != nil || len(l.links) > 0 || s.junction())
	}
}

// root gives a lane to a step that nothing leads to.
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

// homeward leads back to a lane that has ended, as after an else that throws,
// so that the map does not drift to the right.
func (t *tracks) homeward(l *lane, s *step) *lane {
	if s.Kind == graph.Catch || s.Kind == graph.Cause || l.links[0].from.row == s.row-1 {
		return l
	}
	for l.parent != nil && !l.parent.open {
		between := t.lanes[slices.Index(t.lanes, l.parent):slices.Index(t.lanes, l)]
		if slices.ContainsFunc(between, func(o *lane) bool { return o.open }) {
			break
		}
		l = l.parent
		l.open = true
	}
	return l
}

// tap opens an arm off a lane that goes on to other steps.
func (t *tracks) tap(l *link, s *step) {
	bus := l.lane
	s.lane = t.beside(bus, 1)
	at := turn{s, above, s.lane}
	if l.from.Kind == graph.Branch && l.from.row == s.row-1 && l.from.lane == bus && len(l.turns) == 0 {
		at = turn{l.from, middle, s.lane}
	}
	l.moveTo(at)
	offset := float64(armOffset)
	if !s.boxed() {
		offset /= 2
	}
	if at.lane = bus; s.Kind != graph.Catch && l.lines == nil {
		offset = max(offset, t.label(l, at))
	}
	s.lane.keepRightOf(bus, offset)
}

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

// depart puts the links that leave a step on its lane. Those that lead past the
// step straight ahead get a lane to the right.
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
			at.lane = bypass
		}
		l.moveTo(at)
	}
	if bypass != nil && len(bypass.links) == 1 && !tapped && s.Kind == graph.Branch && bypass.links[0].to.Kind != graph.Catch {
		bypass.keepRightOf(s.lane, t.label(bypass.links[0], turn{s, middle, s.lane}))
	}
}

// straightAhead is the link that stays on a step's lane. For a switch it is the
// last, so that the cases hang off one line in the order of the source.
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

// collect moves the link that ends an arm to a lane that later arms with the same goal can share.
func (t *tracks) collect(s *step) {
	if s.lane.parent == nil || len(s.lane.links) != 1 || s.lane.links[0].to.row == s.row+1 || s.Kind == graph.Branch {
		return
	}
	l := s.lane.links[0]
	right := t.lanes[slices.Index(t.lanes, s.lane)+1:]
	if i := slices.IndexFunc(right, func(o *lane) bool { return o.open }); i >= 0 && right[i].onlyTo(l.to) {
		l.moveTo(turn{s, below, right[i]})
		return
	}
	collector := t.beside(s.lane, 1)
	collector.parent = s.lane.parent
	collector.keepRightOf(s.lane, 0)
	l.moveTo(turn{s, below, collector})
}

// space keeps the open lanes apart, where one of them needs room to its left and right.
func (t *tracks) space(wide *lane, left, right float64) {
	var previous *lane
	for _, l := range t.lanes {
		if !l.open {
			continue
		}
		if previous != nil {
			distance := float64(laneGap)
			if l == wide && left > 0 {
				distance = left + boxGap
			} else if previous == wide && right > 0 {
				distance = right + boxGap
			}
			if l.head != nil {
				distance += railMargin
			}
			l.keepRightOf(previous, distance)
		}
		previous = l
	}
}

// settle gives each lane its place, with the entry's at 0.
func (t *tracks) settle() {
	for _, l := range t.lanes {
		for other, distance := range l.after {
			l.x = max(l.x, other.x+distance)
		}
	}
	// A rail belongs close to its loop, and so to the right.
	for i, rail := range slices.Backward(t.lanes) {
		if rail.head == nil {
			continue
		}
		rail.x = rail.head.lane.x
		for _, l := range t.lanes[i+1:] {
			if distance, bound := l.after[rail]; bound {
				rail.x = min(rail.x, l.x-distance)
			}
		}
	}
	if i := slices.IndexFunc(t.lanes, func(l *lane) bool { return l.parent == nil }); i >= 0 {
		origin := t.lanes[i].x
		for _, l := range t.lanes {
			l.x -= origin
		}
	}
}
