package canvas

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"flightdeck/internal/graph/draw"
)

const (
	margin   = 40
	padding  = 12
	gripSize = 10
	// apart is the distance between links that join the same two nodes.
	apart = 22
)

var (
	titleStyle  = draw.Style{Size: 13, Bold: true}
	detailStyle = draw.Style{Size: 11}
)

// Box is how a node looks.
type Box struct {
	// ID is a service's name, or any other name for a node of an Overlay.
	ID, Title, Detail string
	// Status gives the node's state in words, and is drawn in Tone. Mark is a warning that is shown beside the status.
	Status, Mark string
	Tone         draw.Tone
	// Faint is for a node that is not part of the canvas. It has no grip to draw an edge from, unless Grip is set.
	Faint, Grip bool
	// Fixed is for a node whose order something else decides, so that it has no grip either.
	Fixed bool
}

// Link is how an edge looks.
type Link struct {
	From, To, Label string
	Tone            draw.Tone
	Width           float64
	Dashed          bool
}

// Overlay is what is drawn in addition to a canvas's own services and edges.
type Overlay struct {
	Nodes []Box
	Edges []Link
}

// Picture is a canvas with all that is shown on it.
type Picture struct {
	Canvas Canvas
	// A box whose id is not on the canvas is given a free place.
	Boxes    []Box
	Links    []Link
	Selected string
	// Pulling, if set, is the node from which an edge is being drawn to Pointer.
	Pulling string
	Pointer draw.Point
}

// Draw lays the picture out. A node's Opener is the grip for drawing an edge.
func (p Picture) Draw(font *draw.Font) *draw.Drawing {
	d, areas := &draw.Drawing{}, map[string]draw.Rect{}
	for _, box := range p.Boxes {
		if _, drawn := areas[box.ID]; !drawn {
			p.Canvas = p.Canvas.Add(box.ID)
			node, _ := p.Canvas.Node(box.ID)
			areas[box.ID] = draw.Centred(draw.Pt(node.X, node.Y), nodeWidth, nodeHeight)
			p.drawBox(d, font, box, areas[box.ID])
		}
	}
	var labels []string
	for i, link := range p.Links {
		joins := func(o Link) bool {
			return o.From == link.From && o.To == link.To || o.From == link.To && o.To == link.From
		}
		count := func(links []Link) float64 {
			return float64(len(slices.DeleteFunc(slices.Clone(links), func(o Link) bool { return !joins(o) })))
		}
		offset := (count(p.Links[:i]) - (count(p.Links)-1)/2) * apart
		if link.From > link.To {
			offset = -offset
		}
		if drawLink(d, link, areas, offset) {
			labels = append(labels, link.Label)
		}
	}
	drawLabels(d, font, labels, slices.Collect(maps.Values(areas)))
	if from, pulling := areas[p.Pulling]; pulling && !from.Holds(p.Pointer) {
		d.Wires = append(d.Wires,
			draw.Wire{Points: []draw.Point{gripOf(from), p.Pointer}, Tone: draw.Cyan, Width: 1.5, Dashed: true, Arrow: true})
	}
	d.Enclose(margin)
	return d
}

func gripOf(area draw.Rect) draw.Point { return draw.Pt(area.Centre().X, area.Max.Y) }

func (p Picture) drawBox(d *draw.Drawing, font *draw.Font, box Box, area draw.Rect) {
	frame := draw.Shape{Rect: area, Radius: 6, Fill: draw.Panel, Stroke: draw.Border, Width: 1}
	tone, ink := cmp.Or(box.Tone, draw.Muted), draw.Ink
	if box.Faint {
		frame.Fill, ink = draw.Canvas, draw.Muted
	}
	if box.ID == p.Selected {
		frame.Stroke, frame.Width = draw.Cyan, 1.5
	} else if tone == draw.Red || tone == draw.Magenta {
		frame.Stroke = tone
	}
	d.Shapes, d.Spots = append(d.Shapes, frame), append(d.Spots, draw.Spot{Rect: area, ID: box.ID})
	write := func(x, y, room float64, text string, style draw.Style, tone draw.Tone) {
		text = shorten(font, text, style, room)
		if text != "" {
			corner := area.Min.Add(draw.Pt(x, y))
			d.Texts = append(d.Texts, draw.Text{
				Rect: draw.Rect{Min: corner,
					Max: corner.Add(draw.Pt(font.Width(text, style), style.Height()))}, Text: text, Style: style, Tone: tone,
			})
		}
	}
	const inner, statusY, dot = nodeWidth - 2*padding, 43, 12
	write(padding, 7, inner, box.Title, titleStyle, ink)
	write(padding, 26, inner, box.Detail, detailStyle, draw.Muted)
	mark := font.Width(box.Mark, detailStyle)
	write(padding+inner-mark, statusY, inner, box.Mark, detailStyle, draw.Amber)
	if box.Status != "" {
		lamp := draw.Centred(area.Min.Add(draw.Pt(padding+3.5, statusY+detailStyle.Height()/2)), 7, 7)
		d.Shapes = append(d.Shapes, draw.Shape{Rect: lamp, Radius: 3.5, Fill: tone})
		write(padding+dot, statusY, inner-dot-mark, box.Status, detailStyle, tone)
	}
	if !box.Fixed && (!box.Faint || box.Grip) {
		grip := draw.Centred(gripOf(area), gripSize, gripSize)
		d.Shapes = append(d.Shapes, draw.Shape{Rect: grip, Radius: gripSize / 2, Fill: draw.Canvas, Stroke: draw.Faint, Width: 1})
		d.Spots = append(d.Spots, draw.Spot{Rect: grip.Grow(gripSize / 2), ID: box.ID, Part: draw.Opener})
	}
}

func shorten(font *draw.Font, text string, style draw.Style, room float64) string {
	const longest = 80 // no node holds more letters
	runes := []rune(text)
	for runes = runes[:min(len(runes), longest)]; len(runes) > 0 && font.Width(text, style) > room; runes = runes[:len(runes)-1] {
		text = string(runes[:len(runes)-1]) + "…"
	}
	return text
}

// drawLink bends a link aside by offset, and further if a node is in its way. It reports whether there was room for it.
func drawLink(d *draw.Drawing, link Link, areas map[string]draw.Rect, offset float64) bool {
	from, found := areas[link.From]
	to, both := areas[link.To]
	if !found || !both || from.Overlaps(to) {
		return false
	}
	blocked := func(points []draw.Point) bool {
		for id, area := range areas {
			if id != link.From && id != link.To && area.Grow(4).Crossed(points) {
				return true
			}
		}
		return false
	}
	points := arc(from, to, offset)
	for _, detour := range []float64{90, -90, 180, -180, 260, -260} {
		if other := arc(from, to, offset+detour); blocked(points) && !blocked(other) {
			points = other
		}
	}
	if len(points) < 2 {
		return false
	}
	tone := cmp.Or(link.Tone, draw.Muted)
	d.Wires = append(d.Wires, draw.Wire{
		From: link.From, To: link.To, Points: points, Tone: tone, Width: cmp.Or(link.Width, 1.2), Dashed: link.Dashed, Arrow: true,
	})
	return true
}

// arc goes from the edge of one area to that of another.
func arc(from, to draw.Rect, bend float64) (points []draw.Point) {
	const spacing = 3
	a, b := from.Centre(), to.Centre()
	way, length := b.Sub(a), a.Distance(b)
	aside := draw.Pt(-way.Y, way.X).Scale(bend / length)
	steps := math.Ceil((length + math.Abs(bend)) / spacing)
	for i := 0.0; i <= steps; i++ {
		t := i / steps
		if at := a.Add(way.Scale(t)).Add(aside.Scale(4 * t * (1 - t))); !from.Holds(at) && !to.Grow(1).Holds(at) {
			points = append(points, at)
		}
	}
	return points
}
