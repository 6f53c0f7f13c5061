package layout

import (
	"slices"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
)

func (f flow) step(s *step, open bool) {
	area, centre := s.rect(), s.rect().Centre()
	shape := draw.Shape{Rect: area, Fill: draw.Panel, Stroke: draw.Muted, Width: lineWidth}
	if lit := f.Trace.Nodes[s.ID] && (s.Kind != graph.Exit || len(s.in) == 0 || f.Trace.Edges[s.in[0].Edge]); lit {
		shape.Stroke, shape.Width = draw.Magenta, boldWidth
	} else if s.ID == f.Cursor && s.Kind != graph.Exit {
		shape.Stroke, shape.Width = draw.Cyan, boldWidth
	}
	f.Spots = append(f.Spots, draw.Spot{Rect: area.Union(draw.Centred(centre, exitSize, exitSize)), ID: s.ID})
	if s.ID == f.Trace.Next && (s.Kind != graph.Exit || len(s.in) == 0 || f.Trace.Edges[s.in[0].Edge]) {
		f.point(draw.Pt(s.lane.x, area.Min.Y-turnGap+2))
	}
	if s.ID == f.Trace.Current && s.junction() {
		f.point(centre)
	} else if s.ID == f.Trace.Current {
		f.Frames = append(f.Frames, draw.Shape{Rect: area.Grow(5), Radius: 10, Diamond: s.Kind == graph.Branch,
			Fill: draw.Magenta, Wash: 0.8})
	}
	switch {
	case s.junction():
		if forward := slices.DeleteFunc(slices.Clone(s.in),
			func(l *link) bool { return !l.forward() }); len(forward) > 1 || shape.Width == boldWidth && s.note != "" {
			f.dot(centre, 3.5, shape.Stroke)
		}
		tone := draw.Muted
		if s.ID == f.Cursor {
			tone = draw.Cyan
		}
		f.write(s.note, noteStyle, tone, centre.Add(draw.Pt(noteGap, -noteStyle.Height()/2-2)))
	case s.Kind == graph.Branch:
		shape.Diamond = true
		f.Shapes = append(f.Shapes, shape)
		f.write(s.note, noteStyle, draw.Muted, draw.Pt(area.Max.X+noteGap, s.y-noteStyle.Height()/2-2))
	case s.Kind == graph.Exit:
		shape.Radius, shape.Fill = exitSize, draw.Canvas
		f.Shapes = append(f.Shapes, shape)
		f.dot(centre, 4, shape.Stroke)
		f.write(s.note, noteStyle, draw.Muted, draw.Pt(area.Max.X+noteGap, s.y))
	default:
		f.box(s, shape, open)
	}
	f.breakpoint(s)
}

// point marks the execution point on a line, for a statement that has no box.
func (f flow) point(centre draw.Point) {
	f.Frames = append(f.Frames, draw.Shape{Rect: draw.Centred(centre, 20, 20), Radius: 10, Fill: draw.Magenta, Wash: 0.75})
	f.dot(centre, 4.5, draw.Magenta)
}

func (f flow) box(s *step, shape draw.Shape, open bool) {
	ink := draw.Ink
	shape.Radius = boxRadius
	if s.Kind == graph.Entry {
		shape.Radius = boxHeight / 2
	}
	switch {
	case s.ID == f.Trace.Current:
		ink = draw.Magenta
	case shape.Stroke != draw.Muted:
	case s.Kind == graph.Cause:
		shape.Stroke = draw.Red
	case s.Kind == graph.Entry:
		shape.Stroke = draw.Faint
	case s.Kind == graph.Throw || s.Noise != "" || s.Folded > 0:
		shape.Stroke, ink = draw.Border, draw.Muted
	default:
		shape.Stroke = draw.Border
	}
	if s.Folded > 0 { // a stack of boxes
		f.Frames = append(f.Frames, draw.Shape{Rect: shape.Move(draw.Pt(4, -4)), Radius: boxRadius, Stroke: draw.Border,
			Width: lineWidth})
	}
	f.Shapes = append(f.Shapes, shape)
	at := draw.Pt(shape.Centre().X, shape.Min.Y+boxHeight/2)
	for _, line := range s.lines {
		f.writeCentred(line, labelStyle, ink, at)
		at.Y += labelStyle.Height()
	}
	f.writeCentred(s.caption, noteStyle, draw.Muted, at)
	for _, line := range s.conditions {
		at.Y += noteStyle.Height()
		f.write(line, noteStyle, draw.Cyan, draw.Pt(shape.Min.X+stepPadding, at.Y))
	}
	f.write(s.note, noteStyle, draw.Muted, draw.Pt(shape.Max.X+noteGap, s.y))
	if s.Opens() {
		f.opener(s.ID, draw.Pt(shape.Max.X-stepPadding/2, s.y), open)
	}
}

func (f flow) breakpoint(s *step) {
	const radius, reach = 5, 14
	if !s.boxed() && s.Kind != graph.Branch || s.Kind == graph.Cause {
		return
	}
	area := s.rect()
	corner := area.Min
	if s.Kind == graph.Branch || s.Kind == graph.Entry {
		corner = corner.Add(draw.Pt(radius, radius))
	}
	f.Spots = append(f.Spots, draw.Spot{Rect: draw.Centred(draw.Pt(area.Min.X, s.y), reach, s.height+2*radius),
		ID: s.ID, Part: draw.Margin})
	if f.Breakpoints[s.ID] {
		f.dot(corner, radius, draw.Red)
	}
}
