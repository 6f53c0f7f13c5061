// Package draw describes a laid-out map as shapes, wires and text, and turns that description into pixels or SVG. The
// windows and the exports both use it, so an export looks like the screen.
package draw

import (
	"math"
	"slices"
)

// Tone names a colour. The names are those of the windows' theme.
type Tone string

// The tones.
const (
	Canvas  Tone = "canvas"
	Panel   Tone = "panel"
	Border  Tone = "border"
	Ink     Tone = "ink"
	Muted   Tone = "muted"
	Faint   Tone = "faint"
	Cyan    Tone = "cyan"
	Magenta Tone = "magenta"
	Green   Tone = "green"
	Amber   Tone = "amber"
	Red     Tone = "red"
)

// Shape is a rounded box, or a diamond.
type Shape struct {
	Rect
	Radius       float64
	Diamond      bool
	Fill, Stroke Tone // empty for none
	// Wash is the transparency of the fill, from 0 to 1.
	Wash  float64
	Width float64 // of the stroke
}

// Wire is a line through points.
type Wire struct {
	// From and To are the ids of the nodes that the wire joins, if the wire is an edge.
	From, To string
	Points   []Point
	Tone     Tone
	Width    float64
	Dashed   bool
	Arrow    bool // draws an arrowhead at the last point
}

// Text is one line of text, which fills its Rect.
type Text struct {
	Rect
	Text string
	Style
	Tone Tone
}

// Part says which part of a node a Spot covers.
type Part int

// The parts of a node.
const (
	Body   Part = iota
	Opener      // opens or closes the node
	Margin      // the node's left edge, where a breakpoint shows
)

// Spot is an area that reacts to the mouse pointer.
type Spot struct {
	Rect
	ID   string
	Part Part
}

// Drawing is a map, ready to paint. Its lists are painted in the order in which
// they are declared here.
type Drawing struct {
	Bounds Rect
	Frames []Shape
	Wires  []Wire
	Shapes []Shape
	Texts  []Text
	// Spots lists each area before the areas that lie within it.
	Spots []Spot
}

// Enclose grows the bounds to hold everything, with a margin.
func (d *Drawing) Enclose(margin float64) {
	for _, shape := range slices.Concat(d.Frames, d.Shapes) {
		d.Bounds = d.Bounds.Union(shape.Rect)
	}
	for _, wire := range d.Wires {
		d.Bounds = d.Bounds.Union(Around(wire.Points...).Grow(wire.Width))
	}
	for _, text := range d.Texts {
		d.Bounds = d.Bounds.Union(text.Rect)
	}
	d.Bounds = d.Bounds.Grow(margin)
}

// SpotAt gives the innermost spot at a point.
func (d *Drawing) SpotAt(p Point) (Spot, bool) {
	for _, spot := range slices.Backward(d.Spots) {
		if spot.Holds(p) {
			return spot, true
		}
	}
	return Spot{}, false
}

// Place gives the area of the node with an id.
func (d *Drawing) Place(id string) (Rect, bool) {
	for _, spot := range d.Spots {
		if spot.ID == id && spot.Part == Body {
			return spot.Rect, true
		}
	}
	return Rect{}, false
}

// EdgeAt returns the edge that passes nearest to a point, if there is one within reach.
func (d *Drawing) EdgeAt(p Point, reach float64) (nearest Wire, found bool) {
	for _, wire := range d.Wires {
		for i := 1; i < len(wire.Points) && wire.From != ""; i++ {
			if distance := p.toSegment(wire.Points[i-1], wire.Points[i]); distance <= reach {
				nearest, found, reach = wire, true, distance
			}
		}
	}
	return nearest, found
}

// head returns the corners of a wire's arrowhead, and the points of the line that leads to the arrowhead.
func (w Wire) head() (corners [3]Point, line []Point) {
	last := len(w.Points) - 1
	tip, length := w.Points[last], 6.5+w.Width
	for last > 1 && w.Points[last-1].Distance(tip) < length {
		last--
	}
	back := w.Points[last-1].Sub(tip)
	back = back.Scale(length / math.Max(back.Distance(Point{}), 1e-9))
	base, side := tip.Add(back), Point{-back.Y, back.X}.Scale(0.56)
	return [3]Point{tip, base.Add(side), base.Sub(side)}, append(slices.Clone(w.Points[:last]), base)
}
