package recording

import (
	"fmt"
	"slices"
	"strings"
)

// Lane is one row of the timeline: a request, or what a thread has started outside any request.
type Lane struct {
	Title string
	// Span is the id of a request's span.
	Span        string
	First, Last Moment
	// Depth is how deep its calls nest, from 1.
	Depth int
}

// Bar is a call on the timeline, whose axis counts events.
type Bar struct {
	Lane, Depth int
	First, Last Moment
	Name        string
}

// Mark is an exception on the timeline.
type Mark struct {
	Lane   int
	Moment Moment
	Type   string
}

type lanes struct {
	all []Lane
	// of and depth are by call. A call that is not shown has the lane none.
	of, depth []int32
}

func (r *Recording) findLanes() *lanes {
	const unplaced = -2
	l := &lanes{of: slices.Repeat([]int32{unplaced}, len(r.calls)), depth: make([]int32, len(r.calls))}
	byTitle := map[string]int32{}
	for c := range int32(len(r.calls)) {
		var chain []int32
		top := c
		for ; top != none && l.of[top] == unplaced; top = r.calls[top].parent {
			chain, l.of[top] = append(chain, top), none
		}
		for _, inner := range slices.Backward(chain) {
			about := r.calls[inner]
			if about.evaluated || int(about.first) >= len(r.events) {
				continue
			}
			if parent := about.parent; parent != none && l.of[parent] != none {
				l.of[inner], l.depth[inner] = l.of[parent], l.depth[parent]+int32(min(len(r.calls[parent].method.Statements), 1))
			} else {
				l.of[inner] = l.laneFor(r, inner, byTitle)
			}
			lane := &l.all[l.of[inner]]
			lane.First, lane.Last = min(lane.First, Moment(about.first)), max(lane.Last, Moment(about.last))
			lane.Depth = max(lane.Depth, int(l.depth[inner])+1)
		}
	}
	return l
}

func (l *lanes) laneFor(r *Recording, root int32, known map[string]int32) int32 {
	first := Moment(r.calls[root].first)
	key, lane := r.requests[root], Lane{First: first}
	if lane.Span, lane.Title, _ = strings.Cut(key, " "); key == "" {
		lane.Title = fmt.Sprint("Thread ", r.Thread(first))
		key = lane.Title
	}
	if _, has := known[key]; !has {
		known[key], l.all = int32(len(l.all)), append(l.all, lane)
	}
	return known[key]
}

// Lanes lists the rows of the timeline, in the order in which they began.
func (r *Recording) Lanes() []Lane { return r.lanes().all }

// LaneOf gives the row of a moment.
func (r *Recording) LaneOf(m Moment) int { return int(r.lanes().of[r.events[m].call]) }

// Timeline gives the calls and exceptions between two events, for a picture with so many columns. Of the calls that
// would share a column, it gives one.
func (r *Recording) Timeline(from, to Moment, columns int) (bars []Bar, marks []Mark) {
	l, grain := r.lanes(), max(1, int32(int(to-from)/max(columns, 1)))
	drawn := map[[2]int32]int32{}
	for c, about := range r.calls {
		// An async method that has completed stays on the stack while those that awaited it go on.
		if about.ended != none {
			about.last = about.ended
		}
		if l.of[c] == none || Moment(about.last) < from || Moment(about.first) > to || len(about.method.Statements) == 0 {
			continue
		}
		row := [2]int32{l.of[c], l.depth[c]}
		if end, has := drawn[row]; !has || about.last >= end+grain {
			name, _, _ := strings.Cut(about.method.Title, "(")
			bars, drawn[row] = append(bars, Bar{int(row[0]), int(row[1]), Moment(about.first), Moment(about.last), name}), about.last
		}
	}
	marked := map[[2]int32]bool{}
	for _, e := range r.throws {
		spot := [2]int32{l.of[r.events[e].call], e / grain}
		if of := shapeOf(r.valueOf(e)); Moment(e) >= from && Moment(e) <= to && !marked[spot] && of != nil && spot[0] != none && r.isMoment(e) {
			marks, marked[spot] = append(marks, Mark{int(spot[0]), Moment(e), of.name}), true
		}
	}
	return bars, marks
}

// Near gives a lane's first statement from an event on, or else its last. It gives false if the lane has none.
func (r *Recording) Near(lane int, at Moment) (Moment, bool) {
	l := r.lanes()
	if lane < 0 || lane >= len(l.all) {
		return none, false
	}
	inLane := func(e int32) bool { return int(l.of[r.events[e].call]) == lane }
	at = max(at, l.all[lane].First)
	m := Moment(none)
	if at <= l.all[lane].Last {
		m = r.scan(int32(at)-1, 1, inLane)
	}
	if m == none {
		m = r.scan(int32(min(at, l.all[lane].Last))+1, -1, inLane)
	}
	return m, m != none
}
