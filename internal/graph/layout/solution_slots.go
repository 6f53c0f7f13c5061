package layout

import (
	"cmp"
	"math"
	"slices"

	"flightdeck/internal/graph"
)

const (
	// smallCycle is the size of the largest cycle whose members share one row.
	smallCycle = 3
	// sweeps is how often the rows are sorted by their neighbours. More sweeps would hardly save a crossing.
	sweeps = 5
	// narrowestWrap and wrapAspect decide where a row wraps, so that the whole map has about the shape of a monitor.
	narrowestWrap = 940
	wrapAspect    = 3
	// cycleGap leaves room for the word "cycle" between two boxes.
	cycleGap = 60
	// fewNewcomers is a number of new boxes that are always fitted in among the old ones, however few the old ones are.
	fewNewcomers = 4
	// More than fewRows of projects or namespaces move closer together. mostRows of them, each no wider than widestRow,
	// fill a monitor at the least zoom.
	fewRows, mostRows = 4, 13
	widestRow         = 1640
)

// spacing is how far apart the boxes of one kind stand.
type spacing struct {
	rowGap float64
	// A short row spreads out towards rowWidth, but its gaps never grow beyond widestGap.
	rowWidth, widestGap float64
}

func spacingOf(kind string) spacing {
	switch kind {
	case graph.Project, graph.Group:
		return spacing{rowGap: 104, rowWidth: 620, widestGap: 240}
	case graph.Namespace:
		return spacing{rowGap: 72, rowWidth: 540, widestGap: 120}
	}
	return spacing{rowGap: 60, rowWidth: 520, widestGap: 84}
}

func crowdedRowGap(kind string) float64 {
	if kind == graph.Type {
		return spacingOf(kind).rowGap
	}
	return 48
}

// network holds the boxes of one parent, and the dependencies between them by index.
type network struct {
	boxes   []*box
	in, out [][]int
	// component has the same number for all the members of a cycle.
	component []int
	// ranks order the members of a cycle, so that most references run downwards.
	ranks []int
}

// assignSlots gives each box its remembered slot, and each new box a free place. If most boxes are new, as after
// switching to another git branch, all of them are laid out afresh.
func assignSlots(boxes []*box, m graph.Map, slots map[string]Slot) {
	n := network{boxes: boxes, in: make([][]int, len(boxes)), out: make([][]int, len(boxes))}
	index := m.Index()
	for _, edge := range m.Edges {
		from, to := index[edge.From], index[edge.To]
		n.out[from], n.in[to] = append(n.out[from], to), append(n.in[to], from)
	}
	placed, newcomers := make([]bool, len(boxes)), 0
	for i, b := range boxes {
		// A stored row far below the rest is of no use, and may come from a damaged file.
		b.Slot, placed[i] = slots[b.ID]
		if !placed[i] || b.Row < 0 || b.Row > 2*len(boxes)+fewNewcomers {
			placed[i] = false
			newcomers++
		}
	}
	if newcomers == len(boxes) || newcomers > max(fewNewcomers, len(boxes)/2) {
		n.ranks = graph.Ranks(m)
		n.afresh()
	} else {
		for i := range boxes {
			if !placed[i] {
				n.fitIn(i, placed)
				placed[i] = true
			}
		}
	}
	for _, b := range boxes {
		slots[b.ID] = b.Slot
	}
}

// fitIn puts a new box in the free place nearest to its neighbours, in a row that already exists.
func (n network) fitIn(i int, placed []bool) {
	b, lastRow := n.boxes[i], 0
	for j, other := range n.boxes {
		if placed[j] {
			lastRow = max(lastRow, other.Row)
		}
	}
	b.Row = 0
	var sum, count float64
	highest := lastRow + 1
	for _, j := range slices.Concat(n.in[i], n.out[i]) {
		if !placed[j] {
			continue
		}
		sum, count = sum+n.boxes[j].X, count+1
		if slices.Contains(n.in[i], j) {
			b.Row = max(b.Row, n.boxes[j].Row+1) // a new last row moves nothing above it
		} else {
			highest = min(highest, n.boxes[j].Row)
		}
	}
	if b.Row == 0 && count > 0 {
		b.Row = max(highest-1, 0)
	}
	if b.Kind != graph.Project && b.Kind != graph.Group {
		b.Row = min(b.Row, lastRow) // within a project, a new row would move the boxes below the project
	}
	b.X = n.freePlace(i, placed, math.Round(sum/max(count, 1)))
}

func (n network) freePlace(i int, placed []bool, wanted float64) float64 {
	b, candidates := n.boxes[i], []float64{wanted}
	var mates []*box
	for j, other := range n.boxes {
		if placed[j] && other.Row == b.Row {
			mates = append(mates, other)
			candidates = append(candidates, other.X+other.right+tightestGap+b.right, other.X-other.right-tightestGap-b.right)
		}
	}
	candidates = slices.DeleteFunc(candidates, func(x float64) bool {
		return slices.ContainsFunc(mates, func(o *box) bool { return math.Abs(x-o.X) < o.right+b.right+tightestGap })
	})
	return slices.MinFunc(candidates, func(x, y float64) int { return cmp.Compare(math.Abs(x-wanted), math.Abs(y-wanted)) })
}

// afresh lays out all the boxes. It sorts them into layers, orders each layer to have few crossings, and then spreads
// the layers out.
func (n network) afresh() {
	if len(n.boxes) == 0 {
		return
	}
	n.component = graph.Components(n.out)
	layers := n.squeeze(n.layers(n.component))
	n.spread(layers)
	for sweep := range sweeps {
		n.sortByNeighbours(layers, sweep%2 == 1)
	}
	n.spread(layers)
}

// layers groups the boxes so that each box lies below all those that depend on it, except within a cycle.
func (n network) layers(component []int) [][]int {
	members := make([][]int, slices.Max(component)+1)
	for i, c := range component {
		members[c] = append(members[c], i)
	}
	depth := make([]int, len(n.boxes))
	for c, group := range slices.Backward(members) {
		top := 0
		for _, i := range group {
			top = max(top, highestLayer(n.boxes[i]))
			for _, user := range n.in[i] {
				if component[user] != c {
					top = max(top, depth[user]+1)
				}
			}
		}
		// A large cycle gets several rows, in the order of its members' ranks.
		slices.SortStableFunc(group, func(a, b int) int { return cmp.Compare(n.ranks[a], n.ranks[b]) })
		perRow := max(smallCycle, int(math.Sqrt(float64(2*len(group)))))
		for k, i := range group {
			depth[i] = top + k/perRow
		}
	}
	n.sinkLoners(depth)
	layers := make([][]int, slices.Max(depth)+1)
	for i, d := range depth {
		layers[d] = append(layers[d], i)
	}
	return slices.DeleteFunc(layers, func(layer []int) bool { return len(layer) == 0 })
}

// highestLayer keeps test projects above applications, and applications above libraries.
func highestLayer(b *box) int {
	if b.Kind == graph.Group && b.Label != graph.TestsGroup {
		return 1
	}
	if b.Kind != graph.Project {
		return 0
	}
	return map[string]int{"web": 1, "console": 1, "library": 2}[b.Construct]
}

// sinkLoners moves the types that have no dependency at all to the bottom, if there are many of them.
func (n network) sinkLoners(depth []int) {
	var loners []int
	for i, b := range n.boxes {
		if b.Kind != graph.Project && b.Kind != graph.Group && len(n.in[i])+len(n.out[i]) == 0 {
			loners = append(loners, i)
		}
	}
	if bottom := slices.Max(depth) + 1; len(loners) > smallCycle {
		for _, i := range loners {
			depth[i] = bottom
		}
	}
}

// sortByNeighbours orders each layer by the positions of the boxes above it, or of those below it. The members of a
// cycle stay side by side.
func (n network) sortByNeighbours(layers [][]int, byBelow bool) {
	neighbours, component, order := n.in, n.component, slices.All(layers)
	if byBelow {
		neighbours, order = n.out, slices.Backward(layers)
	}
	for _, layer := range order {
		sum, count := map[int]float64{}, map[int]float64{}
		for _, i := range layer {
			const ownWeight = 0.01 // this small weight keeps a box that has no neighbours where it is
			c := component[i]
			sum[c], count[c] = sum[c]+n.boxes[i].X*ownWeight, count[c]+ownWeight
			for _, j := range neighbours[i] {
				// A neighbour that is many rows away counts for less, because its line can go round other boxes.
				say := 1 / max(math.Pow(float64(n.boxes[j].Row-n.boxes[i].Row), 2), 1)
				sum[c], count[c] = sum[c]+n.boxes[j].X*say, count[c]+say
			}
		}
		slices.SortStableFunc(layer, func(a, b int) int {
			ca, cb := component[a], component[b]
			return cmp.Or(cmp.Compare(sum[ca]/count[ca], sum[cb]/count[cb]), cmp.Compare(ca, cb))
		})
		n.spreadLayer(layer, n.boxes[layer[0]].Row, math.Inf(1))
	}
}

// squeeze joins neighbouring layers of projects or namespaces, the narrowest first, until their rows fit a monitor.
func (n network) squeeze(layers [][]int) [][]int {
	widest := n.widest()
	for n.boxes[0].Kind != graph.Type {
		rows, best, least := 0, -1, math.Inf(1)
		for i, layer := range layers {
			rows += len(n.wrap(layer, widest))
			if i == 0 {
				continue
			}
			joined := slices.Concat(layers[i-1], layer)
			saves := len(n.wrap(joined, widest)) < len(n.wrap(layers[i-1], widest))+len(n.wrap(layer, widest))
			if saves && n.width(joined) < least {
				best, least = i, n.width(joined)
			}
		}
		if rows <= mostRows || best < 0 {
			break
		}
		layers = slices.Replace(layers, best-1, best+1, slices.Concat(layers[best-1], layers[best]))
	}
	return layers
}

// widest is the width at which a layer wraps.
func (n network) widest() float64 {
	var area float64
	for _, b := range n.boxes {
		area += (2*b.right + tightestGap) * (b.height + spacingOf(b.Kind).rowGap)
	}
	widest := max(narrowestWrap, math.Sqrt(area*wrapAspect))
	if n.boxes[0].Kind != graph.Type && len(n.boxes) <= 2*graph.MostSideBySide {
		return min(widest, widestRow)
	}
	return widest
}

func (n network) width(layer []int) (total float64) {
	for _, i := range layer {
		total += 2*n.boxes[i].right + tightestGap
	}
	return total
}

// wrap cuts a layer into rows of about the same length, none of which is wider than widest.
func (n network) wrap(layer []int, widest float64) [][]int {
	for rows := max(int(math.Ceil(n.width(layer)/widest)), 1); ; rows++ {
		parts := slices.Collect(slices.Chunk(layer, (len(layer)+rows-1)/rows))
		if !slices.ContainsFunc(parts, func(part []int) bool { return len(part) > 1 && n.width(part) > widest }) {
			return parts
		}
	}
}

func (n network) spread(layers [][]int) {
	next, widest := 0, n.widest()
	for _, layer := range layers {
		next = n.spreadLayer(layer, next, widest)
	}
}

// spreadLayer centres a layer on 0, and uses as many rows as it takes to stay within widest. It returns the next free
// row.
func (n network) spreadLayer(layer []int, first int, widest float64) int {
	for _, part := range n.wrap(layer, widest) {
		var width float64
		for _, i := range part {
			width += 2 * n.boxes[i].right
		}
		space, gaps := spacingOf(n.boxes[part[0]].Kind), float64(len(part)-1)
		gap := math.Round(clamp((space.rowWidth-width)/max(gaps, 1), tightestGap+4, space.widestGap))
		var x float64
		for k, i := range part {
			b := n.boxes[i]
			if k > 0 && n.component[i] == n.component[part[k-1]] {
				x += max(cycleGap-gap, 0)
			}
			b.Slot, x = Slot{first, x + b.right}, x+2*b.right+gap
		}
		for _, i := range part {
			n.boxes[i].X -= math.Round((x - gap) / 2)
		}
		first++
	}
	return first
}
