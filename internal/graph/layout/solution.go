package layout

import (
	"cmp"
	"math"
	"slices"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
)

const (
	projectWidth  = 190
	projectHeight = 60
	typeWidth     = 112
	headerHeight  = 46
	framePadding  = 26
	// tightestGap leaves room for lines between two boxes.
	tightestGap = 36
)

// Slot is the place of a node within its parent, given by its row and the position of its middle.
type Slot struct {
	Row int     `json:"row"`
	X   float64 `json:"x"`
}

// Options say how much of a solution shows, and what is marked on it.
type Options struct {
	Open map[string]bool // the ids of the projects and namespaces that show their contents
	// Slots are the slots of the last layout. A node that has a slot stays in it.
	Slots map[string]Slot
	// Levels are the kinds of node that may show, with the outermost first. MaxNodes limits the number of nodes, and 0
	// means no limit.
	Levels   []string
	MaxNodes int
	// AllEdges draws every dependency, however many there are.
	AllEdges bool
	// Selected is the id of the selected node. If SelectedTo is set too, the two are the ends of the selected edge.
	Selected, SelectedTo string
	// Lit, if not nil, names the nodes to highlight. The other nodes fade.
	Lit map[string]bool
	// Gauges shade the nodes that have one.
	Gauges map[string]Gauge
	// Change is marked on the nodes and lines that it concerns.
	Change graph.ChangeMarks
	// Zoom is the zoom at which the drawing will show, and 0 means 1. It decides what is written and how large, and moves
	// no box.
	Zoom float64
}

// Result is a solution, laid out.
type Result struct {
	*draw.Drawing
	// Slots is to be passed in the Options of the next layout.
	Slots map[string]Slot
	// Shown holds the nodes that are drawn, and every edge between two of them that have the same parent.
	Shown graph.Map
	// Thinned counts the dependencies that show only when one of their ends is selected.
	Thinned int
	// Zoom is the zoom that the text is sized for. At LeastZoom, the names only just fit their boxes at reading size.
	Zoom, LeastZoom float64
	// Opened lists the ids of the nodes that are drawn open, by how deep they lie.
	Opened [][]string
}

// box is a node, together with its contents if it is open.
type box struct {
	graph.Node
	Slot
	// caption describes the node, and count is the part of it that is still written when there is little room.
	caption, count string
	opens          bool
	// left and right are the box's edges, measured from its origin. The origin is the x from which the slots of its
	// children count.
	left, right, height float64
	x                   float64 // the position of the origin, after the neighbours have pushed the box aside
	area                draw.Rect

	inside graph.Map
	rows   []row
}

// row is a line of boxes, from left to right.
type row struct {
	boxes       []*box
	top, height float64
}

type solution struct {
	pen
	Options
	*graph.Solution
	result Result
	budget int
	// selectedLine stands for the selected edge, whose own ends may lie in different parents.
	selectedLine graph.Link
}

// Solution lays out projects in layers, with each project above those that it depends on. An open project holds its
// namespaces or types, which are layered in the same way.
func Solution(s *graph.Solution, font *draw.Font, options Options) Result {
	l, root := arrange(s, font, options)
	return l.paint(root, cmp.Or(options.Zoom, 1))
}

// arrange gives every box its place, and draws nothing yet.
func arrange(s *graph.Solution, font *draw.Font, options Options) (*solution, *box) {
	l := &solution{pen: pen{font: font}, Options: options, Solution: s, budget: cmp.Or(options.MaxNodes, math.MaxInt)}
	l.result = Result{Slots: map[string]Slot{}, Shown: graph.Map{Scope: s.Scope, Profile: s.Profile}, LeastZoom: leastCardZoom}
	for id, slot := range options.Slots {
		if s.Node(id).ID != "" || s.Types("") == 0 { // before the types are known, their slots are kept for them
			l.result.Slots[id] = slot
		}
	}
	l.selectedLine = s.Line(options.Selected, options.SelectedTo)
	root := &box{}
	if slices.Contains(l.Levels, graph.Project) {
		l.fill(root, s.Inside(""), 0)
	} else if len(l.Levels) > 0 {
		l.fill(root, s.At(l.Levels[0]), 0)
	}
	l.position(root, draw.Point{})
	return l, root
}

func (l *solution) paint(root *box, zoom float64) Result {
	l.Drawing, l.Zoom = &draw.Drawing{}, TextZoom(max(zoom, l.result.LeastZoom))
	l.result.Drawing, l.result.Zoom, l.result.Thinned = l.Drawing, l.Zoom, 0
	if l.Zoom == 1 { // the names of the layers are the first thing to go
		l.layers(root)
	}
	l.drawInside(root, draw.Panel)
	l.Enclose(margin)
	return l.result
}

// fill lays out the nodes of the map inside within parent, and makes parent large enough to hold them.
func (l *solution) fill(parent *box, inside graph.Map, depth int) {
	parent.inside = graph.Heaviest(inside, l.budget, append(l.Ancestors(l.Selected), l.Selected)...)
	l.budget -= len(parent.inside.Nodes)
	shown := &l.result.Shown
	shown.Nodes, shown.Edges = append(shown.Nodes, parent.inside.Nodes...), append(shown.Edges, parent.inside.Edges...)
	shown.Truncated = shown.Truncated || parent.inside.Truncated
	boxes := make([]*box, len(parent.inside.Nodes))
	for i, node := range parent.inside.Nodes {
		boxes[i] = l.closedBox(node)
	}
	assignSlots(boxes, parent.inside, l.result.Slots)
	for _, b := range boxes {
		if b.opens && l.Open[b.ID] {
			if len(l.result.Opened) == depth {
				l.result.Opened = append(l.result.Opened, nil)
			}
			l.result.Opened[depth] = append(l.result.Opened[depth], b.ID)
			l.fill(b, l.Inside(b.ID), depth+1)
		}
		if b.Kind == graph.Type {
			l.result.LeastZoom = leastTypeZoom
		}
	}
	parent.rows = rowsOf(boxes)
	if len(boxes) > 0 {
		l.enclose(parent)
	}
}

func (l *solution) closedBox(node graph.Node) *box {
	if slices.Contains(l.Levels, graph.Project) {
		node.Label = l.ShortName(node)
	}
	b := &box{Node: node, height: boxHeight}
	width := max(typeWidth, l.font.Width(node.Label, labelStyle)+2*margin,
		l.font.Width(node.Label, sized(labelStyle, leastTypeZoom))+2*namePadding)
	if node.Kind != graph.Type {
		children := l.Children(node.ID)
		b.opens = len(children) > 0 && (node.Kind == graph.Group || slices.Contains(l.Levels, children[0].Kind))
		b.caption = cmp.Or(node.Construct, node.Kind)
		if node.Kind == graph.Group {
			b.count = Count(l.Projects(node.ID), "project")
			b.caption = b.count
		}
		if l.Types("") > 0 {
			b.count = cmp.Or(b.count, Count(l.Types(node.ID), "type"))
			b.caption += " · " + Count(l.Types(node.ID), "type")
		}
		b.height, width = projectHeight, max(projectWidth, l.font.Width(node.Label, titleStyle)+2*margin+stepPadding)
		for len(l.font.Wrap(node.Label, sized(labelStyle, leastCardZoom), width-2*namePadding)) > 2 {
			width += margin
		}
	}
	b.right = math.Ceil(width / 2)
	b.left = -b.right
	return b
}

// rowsOf sorts boxes into rows. A box that has grown because it was opened pushes its neighbours aside.
func rowsOf(boxes []*box) []row {
	var rows []row
	for _, b := range boxes {
		for len(rows) <= b.Row {
			rows = append(rows, row{height: boxHeight})
			if b.Kind != graph.Type {
				rows[len(rows)-1].height = projectHeight
			}
		}
		r := &rows[b.Row]
		b.x, r.boxes, r.height = b.X, append(r.boxes, b), max(r.height, b.height)
	}
	var top float64
	for i := range rows {
		slices.SortStableFunc(rows[i].boxes, func(a, b *box) int { return cmp.Compare(a.X, b.X) })
		separate(rows[i].boxes)
		rows[i].top = top
		gap := spacingOf(boxes[0].Kind).rowGap
		if len(rows) > fewRows {
			gap = min(gap, crowdedRowGap(boxes[0].Kind))
		}
		top += rows[i].height + gap
	}
	return rows
}

func separate(boxes []*box) {
	if len(boxes) == 0 {
		return
	}
	widest := slices.Index(boxes, slices.MaxFunc(boxes, func(a, b *box) int {
		return cmp.Compare(a.right-a.left, b.right-b.left)
	}))
	for i := widest + 1; i < len(boxes); i++ {
		boxes[i].x = max(boxes[i].x, boxes[i-1].x+boxes[i-1].right+tightestGap-boxes[i].left)
	}
	for i := widest - 1; i >= 0; i-- {
		boxes[i].x = min(boxes[i].x, boxes[i+1].x+boxes[i+1].left-tightestGap-boxes[i].right)
	}
}

func (l *solution) enclose(parent *box) {
	for _, r := range parent.rows {
		for _, b := range r.boxes {
			parent.left, parent.right = min(parent.left, b.x+b.left-framePadding), max(parent.right, b.x+b.right+framePadding)
		}
	}
	if parent.inside.Truncated {
		parent.caption += ", not all shown"
	}
	header := l.font.Width(parent.Label, titleStyle) + l.font.Width(parent.caption, noteStyle) + 3*margin + 2*stepPadding
	header = max(header, l.font.Width(parent.Label, sized(titleStyle, leastCardZoom))+3*margin)
	parent.left, parent.right = min(parent.left, -math.Ceil(header/2)), max(parent.right, math.Ceil(header/2))
	last := parent.rows[len(parent.rows)-1]
	parent.height = headerHeight + last.top + last.height + framePadding + margin/2
}

// position assigns each box its place in the drawing, counted from the origin of its parent's first row.
func (l *solution) position(parent *box, origin draw.Point) {
	for i := range parent.rows {
		r := &parent.rows[i]
		r.top += origin.Y
		for _, b := range r.boxes {
			x := origin.X + b.x
			b.area = draw.Around(draw.Pt(x+b.left, r.top), draw.Pt(x+b.right, r.top+b.height))
			l.position(b, draw.Pt(x, r.top+headerHeight))
		}
	}
}
