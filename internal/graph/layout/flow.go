package layout

import (
	"fmt"
	"slices"
	"strings"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
)

// MoreCallers is the id of the spot that stands for the callers for which there is no room.
const MoreCallers = "more-callers"

const (
	// callerRows is the number of rows that are kept free above the entry, so that nothing moves when callers arrive
	// late.
	callerRows   = 2
	callerHeight = 26
	callerGap    = 5
	callerWidth  = 250 // the width of a caller's name
)

// Marks says what is highlighted on a flow map. Marks never change the layout.
type Marks struct {
	// Cursor is the id of the node at the editor's cursor, or of the one chosen with the keyboard.
	Cursor      string
	Breakpoints map[string]bool // by node id
	Gauges      map[string]Gauge
	Trace       graph.Trace
}

// Flow lays out a flow map, with the top of its entry at 0, 0.
func Flow(m graph.Map, font *draw.Font, marks Marks) *draw.Drawing {
	f := flow{pen{&draw.Drawing{}, font}, marks}
	steps := stepsOf(m)
	if len(steps) == 0 {
		return f.Drawing
	}
	for _, s := range steps {
		f.measure(s)
	}
	laid := tracks{pen: f.pen}
	laid.lay(steps)
	stack(steps)

	if steps[0].Kind == graph.Entry {
		f.callers(m.Callers)
	}
	f.frames(steps)
	for _, lit := range []bool{false, true} { // lines overlap in places, and the lit one must be on top
		for _, s := range steps {
			for _, l := range s.out {
				if f.Trace.Edges[l.Edge] == lit {
					f.link(l, lit)
				}
			}
		}
	}
	for _, s := range steps {
		f.step(s, slices.ContainsFunc(s.out, func(l *link) bool { return l.to.Parent == s.ID }))
		f.gauge(draw.Shape{Rect: s.rect(), Radius: boxRadius, Diamond: s.Kind == graph.Branch}, f.Gauges[s.ID], false)
	}
	f.Enclose(margin)
	return f.Drawing
}

type flow struct {
	pen
	Marks
}

func (f flow) callers(callers []graph.Node) {
	const top = -rowGap - callerRows*(callerHeight+callerGap) + callerGap
	f.Bounds = draw.Around(draw.Pt(-stepWidth/2, top), draw.Pt(stepWidth/2, 0))
	shown := f.callersShown(callers)
	for i, caller := range shown {
		centre := draw.Pt(0, -rowGap-callerHeight/2-float64(i)*(callerHeight+callerGap))
		box := draw.Shape{Radius: callerHeight, Stroke: draw.Border, Width: 1.2}
		box.Rect = draw.Centred(centre, max(stepWidth-stepPadding,
			f.font.Width(caller.Label, labelStyle)+1.5*stepPadding), callerHeight)
		if caller.ID == f.Cursor {
			box.Stroke = draw.Cyan
		}
		f.Shapes, f.Spots = append(f.Shapes, box), append(f.Spots, draw.Spot{Rect: box.Rect, ID: caller.ID})
		f.writeCentred(caller.Label, labelStyle, draw.Muted, centre)
	}
	if len(shown) > 0 {
		f.Wires = append(f.Wires, lineOf(f.Trace.Nodes[shown[0].ID], true, draw.Pt(0, -rowGap), draw.Pt(0, 0)))
	}
}

// callersShown picks the callers that get a pill, starting with the one nearest the entry. A caller with a long name,
// as tests often have, would shrink the whole map, so it is only counted.
func (f flow) callersShown(callers []graph.Node) []graph.Node {
	fits := func(label string) bool { return f.font.Width(label, labelStyle) <= callerWidth }
	var running, whole, shortened []graph.Node
	for _, caller := range callers {
		full := caller.Label
		if !fits(full) {
			caller.Label = full[strings.LastIndex(full, ".")+1:]
		}
		switch {
		case f.Trace.Nodes[caller.ID]: // this caller made the call that is being debugged
			running = append(running, caller)
		case fits(full):
			whole = append(whole, caller)
		case fits(caller.Label):
			shortened = append(shortened, caller)
		}
	}
	shown := slices.Concat(running, whole, shortened)
	if len(shown) == len(callers) && len(shown) <= callerRows {
		return shown
	}
	shown = shown[:min(len(shown), callerRows-1)]
	noun := "more caller"
	if len(shown) == 0 {
		noun = "caller"
	}
	return append(shown, graph.Node{ID: MoreCallers, Label: Count(len(callers)-len(shown), noun)})
}

func lineOf(lit, arrow bool, points ...draw.Point) draw.Wire {
	if lit {
		return draw.Wire{Points: points, Tone: draw.Magenta, Width: boldWidth, Arrow: arrow}
	}
	return draw.Wire{Points: points, Tone: draw.Muted, Width: 1.1, Arrow: arrow}
}

// frames shades the body of each callee that is open.
func (f flow) frames(steps []*step) {
	const padding = 7
	areas := map[string]draw.Rect{}
	for _, s := range slices.Backward(steps) {
		area := s.rect().Grow(1)
		area.Max.X += f.noteWidth(s)
		for _, l := range s.out {
			if l.forward() && len(l.turns) > 0 && l.turns[0].step == s {
				area.Max.X = max(area.Max.X, l.turns[0].lane.x)
			}
			for _, line := range l.lines {
				area.Max.X = max(area.Max.X, l.labelAt.lane.x+labelInset+f.font.Width(line, noteStyle))
			}
		}
		if inner, open := areas[s.ID]; open {
			f.Frames = append(f.Frames, draw.Shape{Rect: inner.Grow(padding), Radius: 8, Fill: draw.Faint, Wash: 0.94,
				Stroke: draw.Border, Width: 0.8})
			area = area.Union(inner.Grow(padding))
			delete(areas, s.ID)
		}
		if s.Parent != "" {
			areas[s.Parent] = areas[s.Parent].Union(area)
		}
	}
}

func (f flow) link(l *link, lit bool) {
	if !l.forward() {
		f.loop(l, lit)
		return
	}
	at := draw.Pt(l.from.lane.x, l.from.y)
	if l.from.boxed() {
		at.Y = l.from.rect().Max.Y
	}
	points := []draw.Point{at}
	for _, t := range l.turns {
		points = append(points, draw.Pt(at.X, t.y()), draw.Pt(t.lane.x, t.y()))
		at.X = t.lane.x
	}
	wire := lineOf(lit, l.to.boxed(), slices.Compact(append(points, draw.Pt(at.X, l.to.rect().Min.Y)))...)
	wire.From, wire.To, wire.Dashed = l.From, l.To, l.Kind == graph.Cause || l.to.Kind == graph.Catch
	if l.Kind == graph.Cause {
		wire.Tone = draw.Red
	}
	f.Wires = append(f.Wires, wire)
	for i, line := range l.lines {
		rise := (float64(len(l.lines)-i)-0.5)*noteStyle.Height() + 2
		f.write(line, noteStyle, draw.Ink, draw.Pt(l.labelAt.lane.x+labelInset, l.labelAt.y()-rise))
	}
}

// loop draws a back edge along its rail, with a coil halfway up.
func (f flow) loop(l *link, lit bool) {
	const coil = 15
	start, end := turn{l.from, middle, nil}, turn{l.to, middle, nil}
	points := []draw.Point{draw.Pt(l.from.lane.x, l.from.y)}
	if l.from.boxed() {
		start.level, points[0].Y = below, l.from.rect().Max.Y
	}
	if l.to.boxed() {
		end.level = above
	}
	x := l.lane.x
	points = append(points, draw.Pt(l.from.lane.x, start.y()), draw.Pt(x, start.y()))
	centre, outermost := draw.Pt(x, (start.y()+end.y())/2), l.from.row == l.lane.lastRow
	if size := min(coil, (start.y()-end.y())/2); outermost {
		points = append(points, coilAt(centre, size)...)
	}
	goal := draw.Pt(l.to.lane.x, end.y())
	if !l.to.boxed() {
		goal.X = l.to.rect().Min.X
	}
	wire := lineOf(lit, false, slices.Compact(append(points, draw.Pt(x, goal.Y), goal))...)
	wire.From, wire.To = l.From, l.To
	f.Wires = append(f.Wires, wire)
	if turns := f.Trace.Turns[l.To]; turns > 1 && outermost {
		count := fmt.Sprintf("×%d", turns)
		f.write(count, noteStyle, draw.Magenta, centre.Sub(draw.Pt(coil+3+f.font.Width(count, noteStyle), 0)))
	}
	f.Bounds = f.Bounds.Union(draw.Around(centre.Sub(draw.Pt(railMargin-margin/2, 0)), centre))
}

// coilAt returns the points of one turn of a spring that runs upwards through centre.
func coilAt(centre draw.Point, size float64) []draw.Point {
	at := func(x, y float64) draw.Point { return centre.Add(draw.Pt(x, y).Scale(size)) }
	return slices.Concat([]draw.Point{at(0, 1)},
		draw.Curve(at(0, 1), at(0, -0.5), at(-1, -0.75), at(-1, 0)),
		draw.Curve(at(-1, 0), at(-1, 0.75), at(0, 0.5), at(0, -1)))
}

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
		f.point(draw.Pt(centre.X, area.Min.Y-turnGap+2))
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
		f.write(s.note, noteStyle, draw.Muted, centre.Add(draw.Pt(noteGap, -noteStyle.Height()/2-2)))
	case s.Kind == graph.Branch:
		shape.Diamond = true
		f.Shapes = append(f.Shapes, shape)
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
	at := draw.Pt(s.lane.x, shape.Min.Y+boxHeight/2)
	for _, line := range s.lines {
		f.writeCentred(line, labelStyle, ink, at)
		at.Y += labelStyle.Height()
	}
	f.writeCentred(s.caption, noteStyle, draw.Muted, at)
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
