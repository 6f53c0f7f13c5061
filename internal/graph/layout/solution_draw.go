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
	if slices.ContainsFunc(root.inside.Nodes, func(n graph.Node) bool { return n.Kind == graph.Group }) {
		return
	}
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
	edges, breakers := parent.inside.Edges, graph.Breakers(parent.inside)
	if l.Change.Within[parent.ID] >= graph.InNewCycle {
		breakers = nil // an old cycle must not be taken for a part of the new one
	}
	if !l.AllEdges {
		edges = slices.Clone(thin(parent.inside, boxes))
		for _, edge := range parent.inside.Edges {
			marked := slices.Contains(breakers, edge) || l.novelty(edge) != graph.Unchanged
			if (marked || l.picked(edge)) && !slices.Contains(edges, edge) {
				edges = append(edges, edge)
			}
		}
		l.result.Thinned += len(parent.inside.Edges) - len(edges)
	}
	routes := routeAll(edges, boxes, parent.rows)
	for _, r := range routes {
		r.breaker = slices.Contains(breakers, r.Edge)
	}
	l.drawRoutes(routes, parent)
	for _, r := range parent.rows {
		for _, b := range r.boxes {
			l.drawBox(b, fill)
		}
	}
}

// picked reports whether an edge is selected, or belongs to the selected node.
func (l *solution) picked(edge graph.Edge) bool {
	switch {
	case l.SelectedTo != "":
		return l.selectedLine == graph.Link{From: edge.From, To: edge.To}
	case l.Lit != nil:
		return edge.To == l.Selected && l.Lit[edge.From]
	}
	return edge.From == l.Selected || edge.To == l.Selected
}

func (l *solution) faded(id string) bool { return l.Lit != nil && !l.Lit[id] }

func (l *solution) drawBox(b *box, fill draw.Tone) {
	shape, ink := draw.Shape{Rect: b.area, Radius: boxRadius, Fill: fill, Stroke: draw.Border, Width: lineWidth}, draw.Ink
	switch {
	case b.ID == l.Selected && l.SelectedTo == "":
		shape.Stroke, shape.Width, ink = draw.Cyan, boldWidth, draw.Cyan
	case l.faded(b.ID):
		ink = draw.Faint
	case l.Lit != nil:
		shape.Stroke = draw.Cyan
	case len(b.rows) == 0 && l.Change.Within[b.ID] >= graph.InNewCycle:
		shape.Stroke, shape.Width = draw.Amber, boldWidth
	case len(b.rows) == 0 && (l.Change.Types[b.ID] > 0 || l.Change.Within[b.ID] != graph.Unchanged):
		shape.Stroke, shape.Width = draw.Green, boldWidth
	}
	l.Spots = append(l.Spots, draw.Spot{Rect: b.area, ID: b.ID})
	if b.Kind == graph.Type {
		if b.Construct == "interface" {
			shape.Radius = boxHeight / 2
		}
		l.Shapes = append(l.Shapes, shape)
		l.gauge(shape, l.Gauges[b.ID], false)
		l.writeCentred(b.Label, sized(labelStyle, l.Zoom), ink, b.area.Centre())
		return
	}
	shape.Radius = 8
	l.Frames = append(l.Frames, shape)
	l.gauge(shape, l.Gauges[b.ID], len(b.rows) > 0)
	l.name(b, ink)
	if fill == draw.Panel {
		l.drawInside(b, draw.Canvas)
	} else {
		l.drawInside(b, draw.Panel)
	}
}

func (l *solution) drawRoutes(routes []*route, parent *box) {
	var labelled []draw.Rect
	// The lines that matter most are drawn last, and so on top.
	emphasis := func(r *route) int {
		switch {
		case l.picked(r.Edge):
			return 2
		case r.breaker || l.novelty(r.Edge) != graph.Unchanged:
			return 1
		}
		return 0
	}
	for _, r := range slices.SortedStableFunc(slices.Values(routes), func(a, b *route) int { return emphasis(a) - emphasis(b) }) {
		wire := l.wireOf(r)
		l.Wires = append(l.Wires, wire)
		text, tone := l.edgeText(r)
		wanted := l.picked(r.Edge) || tone != draw.Muted || l.near() && len(routes) <= mostLabelled
		if text != "" && wire.Tone != draw.Border && wanted {
			labelled = l.labelRoute(r, text, tone, routes, parent, labelled)
		}
	}
}

func (l *solution) novelty(edge graph.Edge) graph.Novelty {
	return l.Change.Lines[graph.Link{From: edge.From, To: edge.To}]
}

func (l *solution) wireOf(r *route) draw.Wire {
	wire := draw.Wire{From: r.From, To: r.To, Points: r.points, Tone: draw.Muted, Width: 1, Arrow: true,
		Dashed: r.Kind == graph.Inherits}
	if r.upper.Kind != graph.Type {
		// The line gets one step thicker each time the number of references doubles.
		wire.Width, wire.Dashed = clamp(0.4*math.Log2(float64(r.Weight+1))+0.3, 1, 3.2), r.Weight == 0 && l.Types("") > 0
	} else if r.lower.Row-r.upper.Row > 1 {
		wire.Tone = draw.Faint
	}
	switch {
	case l.picked(r.Edge) || l.Lit[r.From] && l.Lit[r.To] && r.From != l.Selected:
		wire.Tone, wire.Width = draw.Cyan, max(wire.Width, lineWidth)
	case l.Lit != nil:
		wire.Tone = draw.Border
	case l.novelty(r.Edge) >= graph.InNewCycle:
		wire.Tone, wire.Width = draw.Amber, 1.5*boldWidth
	case l.novelty(r.Edge) != graph.Unchanged:
		wire.Tone, wire.Width = draw.Green, max(wire.Width, boldWidth)
	case r.breaker:
		wire.Tone, wire.Width = draw.Amber, 1
	case !l.near():
		wire.Tone = draw.Faint // the names matter more than the lines
	}
	wire.Width = max(wire.Width, 1/l.Zoom)
	return wire
}

func (l *solution) edgeText(r *route) (string, draw.Tone) {
	switch novelty := l.novelty(r.Edge); {
	case novelty == graph.ClosesCycle:
		return "new cycle", draw.Amber
	case novelty == graph.Added:
		return "new", draw.Green
	case novelty == graph.Grown:
		return "more", draw.Green
	case r.breaker && novelty == graph.Unchanged && l.Lit == nil:
		return "cycle", draw.Amber
	case r.upper.Kind != graph.Type && r.Weight > 0:
		return strconv.Itoa(r.Weight), draw.Muted
	}
	return "", draw.Muted
}

// labelRoute writes a label beside a route, as near to its middle as there is room. If there is no room, the label
// shows only on hovering.
func (l *solution) labelRoute(r *route, text string, tone draw.Tone, routes []*route, parent *box, labelled []draw.Rect) []draw.Rect {
	style := sized(noteStyle, l.Zoom)
	width := l.font.Width(text, style)
	for _, share := range []float64{0.5, 0.35, 0.65, 0.2, 0.8} {
		at := along(r.points, share)
		for _, offset := range []draw.Point{{X: 9}, {X: -9 - width}, {X: -width / 2, Y: 19}, {X: -width / 2, Y: -13}} {
			area := l.textArea(text, style, at.Add(offset)).Grow(2)
			if free(area, routes, parent) && !slices.ContainsFunc(labelled, area.Overlaps) {
				return append(labelled, l.write(text, style, tone, at.Add(offset)))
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
