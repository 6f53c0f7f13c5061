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
	// hangingInset is how far from its left end a box hangs from its line, in an indented map.
	hangingInset = 16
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
	return flow{pen: pen{&draw.Drawing{}, font}, Marks: marks}.draw(m)
}

// FlowWithin lays out a flow map for a pane of some width. Where boxes that are centred on their lines would not fit, they
// hang from the lines by their left ends, and a level of nesting then takes no more room than an indent.
func FlowWithin(room float64, m graph.Map, font *draw.Font, marks Marks) *draw.Drawing {
	const half = callerWidth/2 + stepPadding + margin // the callers may yet arrive
	bare := m
	bare.Callers = nil
	bounds := Flow(bare, font, Marks{}).Bounds
	indented := max(bounds.Max.X, half)-min(bounds.Min.X, -half) > room
	return flow{pen: pen{&draw.Drawing{}, font}, Marks: marks, indented: indented}.draw(m)
}

// Fits gives a function that reports whether a flow map can be laid out within some width.
func Fits(room float64, font *draw.Font) func(graph.Map) bool {
	return func(m graph.Map) bool { return FlowWithin(room, m, font, Marks{}).Bounds.W() <= room }
}

func (f flow) draw(m graph.Map) *draw.Drawing {
	steps := f.arrange(m, nil)
	if len(steps) == 0 {
		return f.Drawing
	}
	// A condition is written on an arm. A branch that has no arm with room for it gets it as a note.
	unlabelled := map[string]bool{}
	for _, s := range steps {
		if s.Kind == graph.Branch && !slices.ContainsFunc(s.out, func(l *link) bool { return l.lines != nil }) {
			unlabelled[s.ID] = true
		}
	}
	if len(unlabelled) > 0 {
		steps = f.arrange(m, unlabelled)
	}
	f.way = m.WayTo(f.Cursor)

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

func (f flow) arrange(m graph.Map, noted map[string]bool) []*step {
	steps, uses := stepsOf(m), map[string]int{}
	for _, s := range steps {
		uses[s.Label]++
	}
	for _, s := range steps {
		f.measure(s, uses[s.Label] > 1)
		s.left = f.leftOf(s.width)
		if noted[s.ID] {
			s.note = f.shortNote(s.Label)
		}
	}
	laid := tracks{pen: f.pen, indented: f.indented}
	laid.lay(steps)
	stack(steps)
	return steps
}

type flow struct {
	pen
	Marks
	indented bool
	// way holds the edges by which branches lead to the cursor.
	way map[graph.Edge]bool
}

// leftOf gives how much of a shape's width lies to the left of its line.
func (f flow) leftOf(width float64) float64 {
	if f.indented {
		return min(width/2, hangingInset)
	}
	return width / 2
}

func (f flow) callers(callers []graph.Node) {
	const top = -rowGap - callerRows*(callerHeight+callerGap) + callerGap
	f.Bounds = draw.Around(draw.Pt(-f.leftOf(stepWidth), top), draw.Pt(0, 0))
	shown := f.callersShown(callers)
	for i, caller := range shown {
		width := max(stepWidth-stepPadding, f.font.Width(caller.Label, labelStyle)+1.5*stepPadding)
		centre := draw.Pt(width/2-f.leftOf(width), -rowGap-callerHeight/2-float64(i)*(callerHeight+callerGap))
		box := draw.Shape{Rect: draw.Centred(centre, width, callerHeight), Radius: callerHeight, Stroke: draw.Border, Width: 1.2}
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
	tone := draw.Ink
	if f.way[l.Edge] {
		tone = draw.Cyan
	}
	for i, line := range l.lines {
		rise := (float64(len(l.lines)-i)-0.5)*noteStyle.Height() + 2
		f.write(line, noteStyle, tone, draw.Pt(l.labelAt.lane.x+labelInset, l.labelAt.y()-rise))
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
