package layout

import "flightdeck/internal/graph/draw"

const (
	gaugeHeight, gaugeInset = 2, 5
	// gaugeWash leaves a shaded node's label easy to read.
	gaugeWash = 0.84
)

// Gauge is a measure of a node, such as its coverage. The zero Gauge draws nothing.
type Gauge struct {
	Tone draw.Tone
	// Share is how much of the node's bar is filled, from 0 to 1.
	Share float64
}

// gauge shades a shape, and draws a bar along the inside of its lower edge. A frame around other nodes gets only the bar.
func (p pen) gauge(shape draw.Shape, g Gauge, isFrame bool) {
	if g.Tone == "" {
		return
	}
	if !isFrame {
		p.Shapes = append(p.Shapes, draw.Shape{Rect: shape.Rect, Radius: shape.Radius, Diamond: shape.Diamond, Fill: g.Tone, Wash: gaugeWash})
	}
	if shape.Diamond { // it has no lower edge, and gets a core instead
		p.Shapes = append(p.Shapes, draw.Shape{Rect: shape.Grow(-shape.W() / 4), Diamond: true, Fill: g.Tone})
		return
	}
	inset, bottom := max(gaugeInset, shape.Radius), shape.Max.Y-lineWidth
	bar := draw.Rect{Min: draw.Pt(shape.Min.X+inset, bottom-gaugeHeight), Max: draw.Pt(shape.Max.X-inset, bottom)}
	p.Shapes = append(p.Shapes, draw.Shape{Rect: bar, Radius: 1, Fill: g.Tone, Wash: 0.7})
	if g.Share > 0 {
		bar.Max.X = bar.Min.X + bar.W()*g.Share
		p.Shapes = append(p.Shapes, draw.Shape{Rect: bar, Radius: 1, Fill: g.Tone})
	}
}
