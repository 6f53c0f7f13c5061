package layout

import (
	"cmp"
	"maps"
	"math"
	"math/big"
	"slices"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
)

const (
	// fewEdges is a number of edges that is always readable. A map that exceeds both fewEdges and edgesPerNode is
	// thinned.
	fewEdges     = 16
	edgesPerNode = 1.5
	portGap      = 14
	clearance    = 12 // between a line and a box that it passes
	channelGap   = 7  // between two lines that pass through the same gap
	// dip is how far a line between boxes of one row swings beneath it.
	dip = 26
)

// route is the path of a dependency, from the upper of its two boxes to the lower.
type route struct {
	graph.Edge
	upper, lower *box
	// xs holds the positions at which the route leaves the upper box, passes each row in between, and meets the lower
	// box.
	xs     []float64
	points []draw.Point
	// breaker is set if the dependency's removal would break a cycle.
	breaker bool
}

// thin picks the dependencies that are worth drawing when there are too many to read. It first drops those that others
// imply. If that is not enough, it keeps only the nearest for each node.
func thin(m graph.Map, boxes map[string]*box) []graph.Edge {
	limit := max(fewEdges, int(edgesPerNode*float64(len(m.Nodes))))
	if len(m.Edges) <= max(fewEdges, len(m.Nodes)) {
		return m.Edges
	}
	edges := withoutImplied(m)
	if len(edges) <= limit {
		return edges
	}
	span := func(e graph.Edge) float64 {
		from, to := boxes[e.From].area, boxes[e.To].area
		return from.Centre().Distance(to.Centre()) / math.Sqrt(float64(e.Weight+1))
	}
	slices.SortStableFunc(edges, func(a, b graph.Edge) int { return cmp.Compare(span(a), span(b)) })
	leaves, enters := map[string]bool{}, map[string]bool{}
	return slices.DeleteFunc(edges, func(e graph.Edge) bool {
		served := leaves[e.From] && enters[e.To]
		leaves[e.From], enters[e.To] = true, true
		return served
	})
}

// withoutImplied drops each edge whose end can also be reached by a longer way.
func withoutImplied(m graph.Map) []graph.Edge {
	index, out := m.Index(), make([][]int, len(m.Nodes))
	for _, e := range m.Edges {
		out[index[e.From]] = append(out[index[e.From]], index[e.To])
	}
	component := graph.Components(out)
	ends := func(e graph.Edge) (int, int) { return component[index[e.From]], component[index[e.To]] }
	ordered := slices.SortedStableFunc(slices.Values(m.Edges), func(a, b graph.Edge) int {
		return cmp.Compare(component[index[a.From]], component[index[b.From]])
	})
	reached, indirectly := make([]big.Int, len(out)), make([]big.Int, len(out))
	for _, e := range ordered {
		if from, to := ends(e); from != to {
			indirectly[from].Or(&indirectly[from], &reached[to])
			reached[from].SetBit(reached[from].Or(&reached[from], &reached[to]), to, 1)
		}
	}
	return slices.DeleteFunc(slices.Clone(m.Edges), func(e graph.Edge) bool {
		from, to := ends(e)
		return indirectly[from].Bit(to) == 1
	})
}

// routeAll finds a route for each edge that passes through no box.
func routeAll(edges []graph.Edge, boxes map[string]*box, rows []row) []*route {
	routes := make([]*route, len(edges))
	bottoms, tops := map[*box][]*route{}, map[*box][]*route{}
	taken := map[[2]int]bool{}
	for i, edge := range edges {
		r := &route{Edge: edge, upper: boxes[edge.From], lower: boxes[edge.To]}
		routes[i] = r
		if r.upper.Row > r.lower.Row {
			r.upper, r.lower = r.lower, r.upper
		}
		if r.upper.Row < r.lower.Row {
			r.aim(rows, taken)
			bottoms[r.upper], tops[r.lower] = append(bottoms[r.upper], r), append(tops[r.lower], r)
		}
	}
	untangle(routes, rows)
	for b, leaving := range bottoms {
		sharePorts(b, leaving, func(r *route) (*float64, float64) { return &r.xs[0], r.xs[1] })
	}
	for b, entering := range tops {
		sharePorts(b, entering, func(r *route) (*float64, float64) { return &r.xs[len(r.xs)-1], r.xs[len(r.xs)-2] })
	}
	for _, r := range routes {
		r.trace(rows)
		if r.upper.ID != r.From {
			slices.Reverse(r.points)
		}
	}
	return routes
}

// untangle reorders the routes that pass through one gap, to match the order in which they arrive and leave.
func untangle(routes []*route, rows []row) {
	type gap struct{ row, next int }
	passing := map[gap][]*route{}
	for _, r := range routes {
		for i := r.upper.Row + 1; i < r.lower.Row; i++ {
			at := gap{i, rows[i].next(r.xs[i-r.upper.Row])}
			passing[at] = append(passing[at], r)
		}
	}
	upwards := slices.SortedFunc(maps.Keys(passing), func(a, b gap) int { return cmp.Or(b.row-a.row, a.next-b.next) })
	for _, at := range upwards {
		var places []float64
		for _, r := range passing[at] {
			places = append(places, r.xs[at.row-r.upper.Row])
		}
		slices.Sort(places)
		around := func(r *route) float64 { return r.xs[at.row-r.upper.Row-1] + r.xs[at.row-r.upper.Row+1] }
		slices.SortStableFunc(passing[at], func(p, q *route) int { return cmp.Compare(around(p), around(q)) })
		for i, r := range passing[at] {
			r.xs[at.row-r.upper.Row] = places[i]
		}
	}
}

// aim chooses where a route passes each row. The route goes straight down if one box is above the other.
func (r *route) aim(rows []row, taken map[[2]int]bool) {
	a, b := r.upper.area, r.lower.area
	port := func(own draw.Rect, towards float64) float64 {
		if own.Min.X+portGap < towards && towards < own.Max.X-portGap {
			return towards
		}
		inset := min(own.W()*0.3, 2*framePadding)
		return clamp(towards, own.Min.X+inset, own.Max.X-inset)
	}
	start, end := port(a, b.Centre().X), port(b, a.Centre().X)
	if left, right := max(a.Min.X, b.Min.X), min(a.Max.X, b.Max.X); right-left > 2*portGap {
		start = math.Round((left + right) / 2)
		end = start
	}
	r.xs = []float64{start}
	for i := r.upper.Row + 1; i < r.lower.Row; i++ {
		// A line has fewer bends if it keeps its position, or heads straight for its end, than if it takes a course in
		// between.
		previous := r.xs[len(r.xs)-1]
		wanted := (previous + end) / 2
		if rows[i].clearAt(previous) {
			wanted = previous
		} else if rows[i].clearAt(end) {
			wanted = end
		}
		r.xs = append(r.xs, rows[i].channel(wanted, i, taken))
	}
	if last := r.xs[len(r.xs)-1]; len(r.xs) > 1 {
		r.xs[0], end = port(a, r.xs[1]), port(b, last)
	}
	r.xs = append(r.xs, end)
}

func (r row) clearAt(x float64) bool {
	return !slices.ContainsFunc(r.boxes, func(b *box) bool {
		return b.area.Min.X-clearance < x && x < b.area.Max.X+clearance
	})
}

// next is the index of the first box to the right of x.
func (r row) next(x float64) int {
	next, _ := slices.BinarySearchFunc(r.boxes, x, func(b *box, x float64) int { return cmp.Compare(b.area.Centre().X, x) })
	return next
}

// channel returns the place nearest to x at which a line can pass through a row. It keeps apart from other lines if
// there is room.
func (r row) channel(x float64, index int, taken map[[2]int]bool) float64 {
	next := r.next(x)
	low, high := math.Inf(-1), math.Inf(1)
	if next > 0 {
		low = r.boxes[next-1].area.Max.X + clearance
	}
	if next < len(r.boxes) {
		high = r.boxes[next].area.Min.X - clearance
	}
	if next == 0 || next == len(r.boxes) { // at either end of the row, there is room to keep further away
		low, high = low+clearance/2, high-clearance/2
	}
	x = clamp(x, low, high)
	for _, offset := range []float64{0, 1, -1, 2, -2} {
		tried := x + offset*channelGap
		if key := [2]int{index, int(math.Round(tried / channelGap))}; low <= tried && tried <= high && !taken[key] {
			taken[key] = true
			return tried
		}
	}
	return x
}

// sharePorts spreads the ends of routes along one side of a box, in the order of the directions that they take.
func sharePorts(b *box, routes []*route, end func(*route) (x *float64, heading float64)) {
	slices.SortStableFunc(routes, func(p, q *route) int {
		px, ph := end(p)
		qx, qh := end(q)
		return cmp.Or(cmp.Compare(ph, qh), cmp.Compare(*px, *qx))
	})
	low, high := b.area.Min.X+clearance, b.area.Max.X-clearance
	gap := min(portGap, (high-low)/float64(len(routes)))
	for i, r := range routes {
		x, _ := end(r)
		*x = clamp(*x, low, high-gap*float64(len(routes)-1-i))
		low = *x + gap
	}
}

func (r *route) trace(rows []row) {
	if r.upper.Row == r.lower.Row {
		r.traceSideways(rows[r.upper.Row])
		return
	}
	r.points = []draw.Point{draw.Pt(r.xs[0], r.upper.area.Max.Y)}
	for i, x := range r.xs[1:] {
		left, entered := rows[r.upper.Row+i], rows[r.upper.Row+i+1]
		from, to := draw.Pt(r.xs[i], left.top+left.height), draw.Pt(x, entered.top)
		if i == len(r.xs)-2 && r.upper.ID == r.From {
			to.Y -= clearance // the arrowhead needs a straight stretch
		} else if i == 0 && r.upper.ID != r.From {
			from.Y += clearance
		}
		r.points = append(r.points, from)
		if from.X != to.X {
			bend := draw.Pt(0, (to.Y-from.Y)/2)
			r.points = append(r.points, draw.Curve(from, from.Add(bend), to.Sub(bend), to)...)
		}
	}
	r.points = slices.Compact(append(r.points, draw.Pt(r.xs[len(r.xs)-1], r.lower.area.Min.Y)))
}

// traceSideways joins two boxes of one row. The line is direct if they are neighbours, and otherwise passes beneath the
// boxes in between.
func (r *route) traceSideways(within row) {
	from, to := r.upper.area, r.lower.area
	apart := slices.Index(within.boxes, r.lower) - slices.Index(within.boxes, r.upper)
	y, side := from.Min.Y+min(from.H(), to.H(), projectHeight)/2, math.Copysign(1, float64(apart))
	switch apart {
	case 1:
		r.points = []draw.Point{draw.Pt(from.Max.X, y-6), draw.Pt(to.Min.X, y-6)}
	case -1:
		r.points = []draw.Point{draw.Pt(from.Min.X, y+6), draw.Pt(to.Max.X, y+6)}
	default:
		bottom := within.top + within.height + clearance/2
		a, b := draw.Pt(from.Centre().X+side*from.W()/3, bottom), draw.Pt(to.Centre().X-side*to.W()/4, bottom)
		down := draw.Pt(0, dip+side*4)
		r.points = slices.Concat([]draw.Point{draw.Pt(a.X, from.Max.Y), a}, draw.Curve(a, a.Add(down), b.Add(down), b),
			[]draw.Point{draw.Pt(b.X, to.Max.Y)})
	}
}
