// Package layout decides where everything on a map goes, and how it looks. The
// same map always gives the same drawing.
package layout

import (
	"fmt"
	"io"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
)

// Sizes that both maps share, in the windows' units.
const (
	boxHeight = 30
	boxRadius = 5
	margin    = 16
	lineWidth = 1.3
	// boldWidth is the stroke of whatever is selected or lit.
	boldWidth = 1.7
)

var (
	labelStyle   = draw.Style{Size: 13}
	noteStyle    = draw.Style{Size: 11.5}
	titleStyle   = draw.Style{Size: 14, Bold: true}
	headingStyle = draw.Style{Size: 11, Bold: true}
)

// Any lays out a map of either kind, with nothing marked or opened.
func Any(m graph.Map, font *draw.Font) *draw.Drawing {
	if !m.IsSolution() {
		return Flow(m, font, Marks{})
	}
	solution := graph.NewSolution(m)
	return Solution(solution, font, Options{Levels: []string{m.Nodes[0].Kind}, AllEdges: true}).Drawing
}

// Export writes a map, or its drawing, in the format dot, svg or png.
func Export(w io.Writer, format string, m graph.Map, d *draw.Drawing, painter draw.Painter) error {
	switch format {
	case "dot":
		return graph.WriteDOT(w, m)
	case "svg":
		return painter.SVG(w, d)
	case "png":
		return painter.PNG(w, d)
	}
	return fmt.Errorf("a map cannot be written as %q; choose svg, png or dot", format)
}

// Count gives a number with its noun, as in "1 type" and "2 types".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// pen adds shapes, wires and text to a drawing.
type pen struct {
	*draw.Drawing
	font *draw.Font
}

// textArea returns the area that a line of text takes up, given the middle of its left end.
func (p pen) textArea(text string, style draw.Style, left draw.Point) draw.Rect {
	width := p.font.Width(text, style)
	return draw.Centred(left.Add(draw.Pt(width/2, 0)), width, style.Height())
}

func (p pen) write(text string, style draw.Style, tone draw.Tone, left draw.Point) draw.Rect {
	area := p.textArea(text, style, left)
	if text != "" {
		p.Texts = append(p.Texts, draw.Text{Rect: area, Text: text, Style: style, Tone: tone})
	}
	return area
}

func (p pen) writeCentred(text string, style draw.Style, tone draw.Tone, centre draw.Point) {
	p.write(text, style, tone, centre.Sub(draw.Pt(p.font.Width(text, style)/2, 0)))
}

func (p pen) dot(centre draw.Point, radius float64, tone draw.Tone) {
	p.Shapes = append(p.Shapes, draw.Shape{Rect: draw.Centred(centre, 2*radius, 2*radius), Radius: radius, Fill: tone})
}

// opener draws the plus that opens a node, or the minus that closes it.
func (p pen) opener(id string, centre draw.Point, open bool) {
	const arm, reach = 3, 20
	p.Shapes = append(p.Shapes, draw.Shape{Rect: draw.Centred(centre, 2*arm, 0), Stroke: draw.Faint, Width: 1})
	if !open {
		p.Shapes = append(p.Shapes, draw.Shape{Rect: draw.Centred(centre, 0, 2*arm), Stroke: draw.Faint, Width: 1})
	}
	p.Spots = append(p.Spots, draw.Spot{Rect: draw.Centred(centre, reach, reach), ID: id, Part: draw.Opener})
}

func clamp(value, low, high float64) float64 { return min(max(value, low), high) }
