package layout

import "slices"

// A flow map is laid out like a railway. Each step has a row to itself, and stands on a lane, which is a vertical line.
// An arm of a branch opens a lane to the right of that branch. A loop opens a rail, which is a lane to the left of the
// loop's body. Lanes nest as the blocks of the code do, so lines cross only where the code jumps out of a block. A
// first pass goes down the rows, and notes how far apart neighbouring lanes must be. Each lane then takes the leftmost
// place that those distances allow.

const (
	laneGap = 18 // between two lines
	boxGap  = 20 // between a box and a line beside it
	// armOffset is the smallest distance between an arm and its branch. It is doubled for an arm that starts with a
	// box.
	armOffset = 48
	// indentOffset is that distance in an indented map, whatever the arm starts with.
	indentOffset = 32
	// railMargin is the room to the left of a rail, for its coil and the count of turns.
	railMargin = 44
	// labelInset keeps the start of a label clear of its diamond.
	labelInset = 20
)

type lane struct {
	parent *lane
	open   bool
	links  []*link // the links that the lane carries past the current row
	// passing marks a lane that only carries links past other steps, and has no step of its own.
	passing bool
	// A rail carries loop edges up to the step head, from as far down as lastRow.
	head    *step
	lastRow int
	// after says how far to the right of each other lane this lane must be.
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

// turn takes a link sideways to another lane, at one of the levels of a step.
type turn struct {
	step  *step
	level level
	lane  *lane
}

// tracks lays out the lanes, one row after another.
type tracks struct {
	pen
	indented bool
	lanes    []*lane // from left to right
}

func (t *tracks) lay(steps []*step) {
	for i, s := range steps {
		t.arrive(s)
		t.openRail(s)
		t.depart(s)
		t.space(s.lane, s.left, s.width-s.left+t.noteWidth(s))
		if i+1 < len(steps) {
			t.collect(s, steps[i+1])
		}
		for _, l := range t.lanes {
			l.open = l.open && (len(l.links) > 0 || l.head != nil && l.lastRow > s.row)
		}
	}
	t.settle()
}

// beside opens a lane just to the right of another lane. With offset 0, it opens the lane just to the left.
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

// clear keeps the open lanes to the right of from out of the way of a label. The lane except is not affected.
func (t *tracks) clear(from *lane, width float64, except *lane) {
	if width == 0 {
		return
	}
	for _, l := range t.lanes[slices.Index(t.lanes, from)+1:] {
		if l.open && l != except {
			l.keepRightOf(from, width)
		}
	}
}

// space keeps the open lanes apart, when the lane wide needs room to its left and to its right.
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

// settle assigns each lane its position. The lane of the entry is at 0.
func (t *tracks) settle() {
	for _, l := range t.lanes {
		for other, distance := range l.after {
			l.x = max(l.x, other.x+distance)
		}
	}
	// A rail should be close to its loop, so it moves as far to the right as it can.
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
