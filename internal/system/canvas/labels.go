package canvas

import (
	"math"

	"flightdeck/internal/graph/draw"
)

// drawLabels puts each wire's label on that wire. A label goes as near to the middle as it can without covering a node,
// another label or another wire.
func drawLabels(d *draw.Drawing, font *draw.Font, labels []string, taken []draw.Rect) {
	// Each step away from the middle of a wire costs 1. So a label moves far to avoid a text, and only a little to avoid a wire.
	const coversText, coversWire, places, clearOfEnds = 1000, 15, 24, 5
	for i, text := range labels {
		if text == "" {
			continue
		}
		points, width := d.Wires[i].Points, font.Width(text, detailStyle)
		middle, step := len(points)/2, max(len(points)/places, 1)
		costOf := func(label draw.Rect) (cost int) {
			for _, area := range taken {
				if area.Overlaps(label) {
					cost += coversText
				}
			}
			for j, wire := range d.Wires {
				if j != i && cost < coversText && label.Crossed(wire.Points) {
					cost += coversWire
				}
			}
			return cost
		}
		best, least := draw.Rect{}, math.MaxInt
		for away := 0; away < least && away <= max(middle-clearOfEnds, 0); away += step {
			for _, at := range []int{middle + away, middle - away} {
				label := draw.Centred(points[at], width, detailStyle.Height())
				if cost := away + costOf(label.Grow(2)); cost < least {
					best, least = label, cost
				}
			}
		}
		taken = append(taken, best.Grow(2))
		d.Shapes = append(d.Shapes, draw.Shape{Rect: best.Grow(2), Radius: 3, Fill: draw.Canvas})
		d.Texts = append(d.Texts, draw.Text{Rect: best, Text: text, Style: detailStyle, Tone: d.Wires[i].Tone})
	}
}
