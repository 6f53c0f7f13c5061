package layout

import (
	"math"
	"slices"
	"strconv"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
)

const (
	// mostLabelled is how many edges within one parent can carry labels before the labels hide the lines.
	mostLabelled = 60
	layerRise    = 30 // how far a layer's name stands above its boxes
	layerIndent  = 130
)

// layers names the rows of projects by what they hold.
func (l *solution) layers(root *box) {
	previous := ""
	for i, r := range root.rows {
		if len(r.boxes) == 0 || r.boxes[0].Kind != graph.Project {
			continue
		}
		if name := layerName(r, i == len(root.rows)-1 && previous != ""); name != previous {
			start := draw.Pt(root.left-layerIndent+framePadding, r.top-layerRise)
			named := l.write(name, headingStyle, draw.Faint, start)
			rule := []draw.Point{draw.Pt(named.Max.X+clearance, start.Y), draw.Pt(root.right+framePadding, start.Y)}
			l.Wires, previous = append(l.Wires, draw.Wire{Points: rule, Tone: draw.Border, Width: 0.8, Dashed: true}), name
		}
	}
}

func layerName(r row, last bool) string {
	has := func(constructs ...string) bool {
		return slices.ContainsFunc(r.boxes, func(b *box) bool { return slices.Contains(constructs, b.Construct) })
	}
	switch {
	case has("web", "console"):
		return "APPLICATIONS"
	case !has("library") && has("test"):
		return "TESTS"
	case last:
		return "FOUNDATION"
	}
	return "LIBRARIES"
}

// drawInside draws the contents of a box. The fill alternates with the depth, so that each level stands out from its
// parent.
func (l *solution) drawInside(parent *box, fill draw.Tone) {
	boxes := map[string]*box{}
	for _, r := range parent.rows {
		for _, b := range r.boxes {
			boxes[b.ID] = b
		}
	}
	edges := parent.inside.Edges
	if !l.AllEdges {
		edges = slices.Clone(thin(parent.inside, boxes))
		for _, edge := range parent.inside.Edges {
			if l.picked(edge) && !slices.Contains(edges, edge) {
				edges = append(edges, edge)
			}
		}
		l.result.Thinned += len(parent.inside.Edges) - len(edges)
	}
	inCycle := map[string]bool{}
	for _, edge := range parent.inside.Edges {
		inCycle[edge.From] = inCycle[edge.From] || edge.Cycle
	}
	l.drawRoutes(routeAll(edges, boxes, parent.rows), parent)
	for _, r := range parent.rows {
		for _, b := range r.boxes {
			l.drawBox(b, fill, inCycle[b.ID])
		}
	}
}

// picked reports whether an edge is selected, or belongs to the selected node.
func (l *solution) picked(edge graph.Edge) bool {
	switch {
	case l.SelectedTo != "":
		return edge.From == l.Selected && edge.To == l.SelectedTo
	case l.Lit != nil:
		return edge.To == l.Selected
	}
	return edge.From == l.Selected || edge.To == l.Selected
}

func (l *solution) faded(id string) bool { return l.Lit != nil && !l.Lit[id] }

func (l *solution) drawBox(b *box, fill draw.Tone, inCycle bool) {
	shape, ink := draw.Shape{Rect: b.area, Radius: boxRadius, Fill: fill, Stroke: draw.Border, Width: lineWidth}, draw.Ink
	switch {
	case b.ID == l.Selected && l.SelectedTo == "":
		shape.Stroke, shape.Width, ink = draw.Cyan, boldWidth, draw.Cyan
	case l.faded(b.ID):
		ink = draw.Faint
	case l.Lit != nil:
		shape.Stroke = draw.Cyan
	case inCycle && len(b.rows) == 0:
		shape.Stroke = draw.Amber
	}
	l.Spots = append(l.Spots, draw.Spot{Rect: b.area, ID: b.ID})
	if b.Kind == graph.Type {
		if b.Construct == "interface" {
			shape.Radius = boxHeight / 2
		}
		l.Shapes = append(l.Shapes, shape)
		l.gauge(shape, l.Gauges[b.ID], false)
		l.writeCentred(b.Label, labelStyle, ink, b.area.Centre())
		return
	}
	shape.Radius = 8
	l.Frames = append(l.Frames, shape)
	l.gauge(shape, l.Gauges[b.ID], len(b.rows) > 0)
	title := l.write(b.Label, titleStyle, ink, b.area.Min.Add(draw.Pt(margin, 21)))
	caption := draw.Pt(title.Min.X, title.Max.Y+10)
	if len(b.rows) > 0 {
		caption = draw.Pt(title.Max.X+margin, title.Centre().Y+1)
	}
	l.write(b.caption, noteStyle, draw.Muted, caption)
	if b.opens {
		l.opener(b.ID, draw.Pt(b.area.Max.X-margin, title.Centre().Y), len(b.rows) > 0)
	}
	if fill == draw.Panel {
		l.drawInside(b, draw.Canvas)
	} else {
		l.drawInside(b, draw.Panel)
	}
}

func (l *solution) drawRoutes(routes []*route, parent *box) {
	var labelled []draw.Rect
	for _, picked := range []bool{false, true} {
		for _, r := range routes {
			if l.picked(r.Edge) != picked {
				continue
			}
			wire := l.wireOf(r)
			l.Wires = append(l.Wires, wire)
			if text := edgeText(r); text != "" && wire.Tone != draw.Border && (picked || len(routes) <= mostLabelled) {
				labelled = l.labelRoute(r, text, routes, parent, labelled)
			}
		}
	}
}

// closesCycle reports whether a route runs against the order of the layers.
func (r *route) closesCycle() bool {
	return r.Cycle && (r.upper.Row == r.lower.Row || r.upper.ID != r.From)
}

func (l *solution) wireOf(r *route) draw.Wire {
	wire := draw.Wire{From: r.From, To: r.To, Points: r.points, Tone: draw.Muted, Width: 1, Arrow: true,
		Dashed: r.Kind == graph.Inherits}
	if r.upper.Kind != graph.Type {
		// The line gets one step thicker each time the number of references doubles.
		wire.Width, wire.Dashed = clamp(0.4*math.Log2(float64(r.Weight+1))+0.3, 1, 3.2), r.Weight == 0
	} else if r.lower.Row-r.upper.Row > 1 {
		wire.Tone = draw.Faint
	}
	switch {
	case l.picked(r.Edge) || l.Lit[r.From] && l.Lit[r.To]:
		wire.Tone, wire.Width = draw.Cyan, max(wire.Width, lineWidth)
	case l.Lit != nil:
		wire.Tone = draw.Border
	case r.closesCycle():
		wire.Tone, wire.Width = draw.Amber, min(wire.Width, boldWidth)
	}
	return wire
}

func edgeText(r *route) string {
	leftwards := r.upper.Row == r.lower.Row && r.points[0].X > r.points[len(r.points)-1].X
	switch {
	case r.closesCycle() && (leftwards || r.upper.Row != r.lower.Row):
		return "cycle"
	case r.upper.Kind != graph.Type && r.Weight > 0:
		return strconv.Itoa(r.Weight)
	}
	return ""
}

// labelRoute writes a label beside a route, as near to its middle as there is room. If there is no room, the label
// shows only on hovering.
func (l *solution) labelRoute(r *route, text string, routes []*route, parent *box, labelled []draw.Rect) []draw.Rect {
	tone := draw.Muted
	if text == "cycle" {
		tone = draw.Amber
	}
	width := l.font.Width(text, noteStyle)
	for _, share := range []float64{0.5, 0.35, 0.65, 0.2, 0.8} {
		at := along(r.points, share)
		for _, offset := range []draw.Point{{X: 9}, {X: -9 - width}, {X: -width / 2, Y: 19}, {X: -width / 2, Y: -13}} {
			area := l.textArea(text, noteStyle, at.Add(offset)).Grow(2)
			if free(area, routes, parent) && !slices.ContainsFunc(labelled, area.Overlaps) {
				return append(labelled, l.write(text, noteStyle, tone, at.Add(offset)))
			}
		}
	}
	return labelled
}

func free(area draw.Rect, routes []*route, parent *box) bool {
	if room := parent.area; parent.ID != "" && (!room.Holds(area.Min.Sub(draw.Pt(0, headerHeight-margin))) ||
		!room.Holds(area.Max)) {
		return false
	}
	for _, r := range parent.rows {
		onRule := parent.ID == "" && area.Min.Y < r.top-layerRise+5 && r.top-layerRise-5 < area.Max.Y
		if onRule || slices.ContainsFunc(r.boxes, func(b *box) bool { return b.area.Overlaps(area) }) {
			return false
		}
	}
	return !slices.ContainsFunc(routes, func(r *route) bool { return area.Crossed(r.points) })
}

// along returns the point at a given fraction of a line's length.
func along(points []draw.Point, share float64) draw.Point {
	var rest float64
	for i := 1; i < len(points); i++ {
		rest += points[i].Distance(points[i-1]) * share
	}
	for i := 1; i < len(points); i++ {
		length := points[i].Distance(points[i-1])
		if rest <= length {
			return points[i-1].Add(points[i].Sub(points[i-1]).Scale(rest / length))
		}
		rest -= length
	}
	return points[len(points)-1]
}
