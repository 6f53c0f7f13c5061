package editor

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
)

const (
	// multiClick is the longest pause between the clicks of a double or triple click.
	multiClick = 400 * time.Millisecond
	// wheelUnits is how much of Fyne's scroll distance makes one row. One notch of the wheel then scrolls three rows.
	wheelUnits = 8
	// edgeScroll is how often the view moves while a selection is dragged past its edge.
	edgeScroll = 40 * time.Millisecond
)

// pointer is what the mouse is doing.
type pointer struct {
	inGutter, overText bool
	selecting          bool
	drag               func(at fyne.Position) // nil unless the button is down
	at                 fyne.Position
	repeat             *time.Timer
	clicks             int
	clicked            time.Time
	clickedAt          int
	wheel              fyne.Delta // scroll distance that does not yet make a whole row or cell
}

func (e *Editor) inGutter(x float32) bool { return int(x*e.grid.scale) < e.grid.gutter-e.grid.cell/2 }

// MouseDown implements desktop.Mouseable.
func (e *Editor) MouseDown(event *desktop.MouseEvent) {
	if e.view == nil {
		return
	}
	if canvas := fyne.CurrentApp().Driver().CanvasForObject(e); canvas != nil {
		canvas.Focus(e)
	}
	e.measure()
	switch at := event.Position; {
	case e.inGutter(at.X):
		e.pressGutter(event)
	case event.Button == desktop.MouseButtonSecondary:
		e.pressSecondary(event)
	case event.Button == desktop.MouseButtonPrimary && e.pressBar(at):
	case int(at.Y*e.grid.scale) < len(e.pinned)*e.grid.line:
		e.Select(text.Caret(e.offsetAt(at)))
	default:
		e.pressText(event)
	}
}

func (e *Editor) pressGutter(event *desktop.MouseEvent) {
	v, line, secondary := e.view, e.rowAt(event.Position.Y).line, event.Button == desktop.MouseButtonSecondary
	click := GutterClick{File: v.file, Line: line, Secondary: secondary, At: event.AbsolutePosition}
	s := e.wholeLine(line)
	marks := v.decorationsIn(s.lineStart, s.lineEnd, nil)
	if int(event.Position.X*e.grid.scale) < (markCells*4+1)*e.grid.cell/4 {
		click.Action = actionOn(s, marks)
	}
	switch onHandle := int(event.Position.X*e.grid.scale) >= e.grid.gutter-handleCells*e.grid.cell; {
	case line > v.revision.Text.Lines():
	case onHandle && !v.folds.Folded(line) && slices.ContainsFunc(marks, func(p placed) bool { return p.Mark == MarkBulb }):
		call(e.Bulb)
	case onHandle && !secondary:
		e.toggleFold(line)
	case click.Action != "" && v.decorations.OnAction != nil:
		v.decorations.OnAction(click)
	case v.decorations.OnGutter != nil:
		v.decorations.OnGutter(click)
	}
}

// actionOn gives the action of the mark that a line shows left of its number, or "".
func actionOn(line segment, decorations []placed) (action string) {
	for _, p := range decorations {
		switch {
		case p.Mark <= NoMark || p.Mark >= MarkArrow || p.start < line.lineStart || p.start > line.lineEnd:
		case p.Action == "":
			return ""
		default:
			action = p.Action
		}
	}
	return action
}

func (e *Editor) pressSecondary(event *desktop.MouseEvent) {
	offset := e.offsetAt(event.Position)
	if !slices.ContainsFunc(e.view.selections,
		func(o text.Selection) bool { return o.Start() <= offset && offset <= o.End() }) {
		e.Select(text.Caret(offset))
	}
	if e.Menu != nil {
		e.Menu(event.AbsolutePosition)
	}
}

// pressBar takes hold of a scroll bar, if there is one at the point.
func (e *Editor) pressBar(at fyne.Position) bool {
	size := e.Size()
	// follow makes a function that gives how far along its track the thumb has been dragged, as a fraction.
	follow := func(pressed, start, length, track float32) func(float32) float32 {
		grip := pressed - start
		if grip < 0 || grip > length {
			grip = length / 2
		}
		return func(now float32) float32 { return min(max((now-grip)/max(track-length, 1), 0), 1) }
	}
	if t := e.verticalThumb(); !t.size.IsZero() && at.X > size.Width-barReach {
		fraction := follow(at.Y, t.corner.Y, t.size.Height, size.Height)
		e.pointer.drag = func(to fyne.Position) {
			e.scrollTo(row{e.view.folds.Line(int(fraction(to.Y)*float32(e.view.lastRow()) + 0.5)), 0})
		}
	} else if t := e.horizontalThumb(); !t.size.IsZero() && at.Y > size.Height-barReach {
		fraction := follow(at.X, t.corner.X, t.size.Width, size.Width)
		e.pointer.drag = func(to fyne.Position) { e.view.left = int(fraction(to.X) * float32(e.lastLeft())) }
	} else {
		return false
	}
	e.pointer.drag(at)
	e.Refresh()
	return true
}

func (e *Editor) pressText(event *desktop.MouseEvent) {
	p, offset := &e.pointer, e.offsetAt(event.Position)
	p.clicks++
	if offset != p.clickedAt || time.Since(p.clicked) > multiClick {
		p.clicks = 1
	}
	p.clicked, p.clickedAt, p.selecting = time.Now(), offset, true
	state := e.view.State()
	first, kept := e.unit(offset), []text.Selection(nil)
	switch event.Modifier {
	case fyne.KeyModifierShift:
		first = text.Caret(state.Primary().Anchor)
	case fyne.KeyModifierAlt:
		kept = slices.Clip(state.Selections)
	}
	p.drag = func(to fyne.Position) {
		last := e.unit(e.offsetAt(to))
		selection := text.Selection{Anchor: first.Start(), Caret: max(first.End(), last.End())}
		if last.Start() < first.Start() {
			selection = text.Selection{Anchor: first.End(), Caret: last.Start()}
		}
		e.Select(editing.Merge(append(kept, selection))...)
	}
	if event.Button == desktop.MouseButtonTertiary || event.Modifier == fyne.KeyModifierAlt|fyne.KeyModifierShift {
		p.drag = e.box(event.Position)
	}
	p.drag(event.Position)
	if event.Modifier == fyne.KeyModifierShortcutDefault {
		call(e.Follow)
	}
}

// unit is what one, two or three clicks at an offset select.
func (e *Editor) unit(offset int) text.Selection {
	in := e.view.revision.Text
	switch e.pointer.clicks {
	case 1:
		return text.Caret(offset)
	case 2:
		return in.Word(offset)
	}
	return text.Selection{Anchor: in.LineStart(in.LineAt(offset)), Caret: in.LineStart(in.LineAt(offset) + 1)}
}

// box selects a rectangle, with a cursor in each line.
func (e *Editor) box(from fyne.Position) func(fyne.Position) {
	firstRow, firstCell := e.rowOf(e.offsetAt(from)), int(e.cellAt(from.X)+0.5)
	return func(to fyne.Position) {
		upper, lower := firstRow, e.rowOf(e.offsetAt(to))
		if e.rowsBetween(upper, lower) < 0 {
			upper, lower = lower, upper
		}
		var selections []text.Selection
		for r := upper; e.rowsBetween(r, lower) >= 0; r = e.rowAfter(r, 1) {
			selections = append(selections, text.Selection{Anchor: e.atGoal(r, firstCell), Caret: e.atGoal(r, int(e.cellAt(to.X)+0.5))})
		}
		e.Select(selections...)
	}
}

// Dragged implements fyne.Draggable.
func (e *Editor) Dragged(event *fyne.DragEvent) {
	e.pointer.at = event.Position
	e.dragOn()
}

func (e *Editor) dragOn() {
	p := &e.pointer
	if p.drag == nil || e.view == nil {
		return
	}
	p.drag(p.at)
	outside := p.at.Y < 0 || p.at.Y > e.Size().Height || p.at.X > e.Size().Width || e.inGutter(p.at.X) && e.view.left > 0
	if p.selecting && outside && p.repeat == nil {
		e.reveal()
		p.repeat = time.AfterFunc(edgeScroll, func() {
			fyne.Do(func() {
				p.repeat = nil
				e.dragOn()
			})
		})
	}
	e.Refresh()
}

// DragEnd implements fyne.Draggable.
func (e *Editor) DragEnd() { e.pointer.drag, e.pointer.selecting = nil, false }

// MouseUp implements desktop.Mouseable.
func (e *Editor) MouseUp(*desktop.MouseEvent) { e.DragEnd() }

// Scrolled implements fyne.Scrollable. With Shift it scrolls sideways.
func (e *Editor) Scrolled(event *fyne.ScrollEvent) {
	if e.view == nil {
		return
	}
	delta, wheel := event.Scrolled, &e.pointer.wheel
	if keys, ok := fyne.CurrentApp().Driver().(desktop.Driver); ok &&
		keys.CurrentKeyModifiers() == fyne.KeyModifierShift && delta.DX == 0 {
		delta = fyne.Delta{DX: delta.DY}
	}
	wheel.DX, wheel.DY = wheel.DX-2*delta.DX/wheelUnits, wheel.DY-delta.DY/wheelUnits
	cells, rows := int(wheel.DX), int(wheel.DY)
	wheel.DX, wheel.DY = wheel.DX-float32(cells), wheel.DY-float32(rows)
	if cells != 0 {
		e.view.left = max(min(e.view.left+cells, e.lastLeft()), 0)
	}
	e.scrollBy(rows)
}

// Outside is what Pointed is called with when the pointer has left the editor, or has moved onto something above it.
const Outside = -2

// MouseIn implements desktop.Hoverable.
func (e *Editor) MouseIn(event *desktop.MouseEvent) { e.MouseMoved(event) }

// MouseMoved implements desktop.Hoverable.
func (e *Editor) MouseMoved(event *desktop.MouseEvent) {
	if e.view == nil {
		return
	}
	e.measure()
	at, offset, tips := event.Position, -1, []string(nil)
	s := e.segmentOf(e.rowAt(at.Y))
	for cluster := range s.clusters() {
		if cell := int(e.cellAt(at.X)); cell >= cluster.Cell && cell < cluster.Cell+cluster.Width &&
			!e.inGutter(at.X) {
			offset = s.start + cluster.Offset
		}
	}
	for _, p := range e.view.decorationsIn(s.lineStart, s.lineEnd, nil) {
		if p.Tip != "" && (p.Mark != NoMark && e.inGutter(at.X) || p.Note != "" && offset < 0 && !e.inGutter(at.X)) {
			tips = append(tips, p.Tip)
		}
	}
	e.pointer.overText = !e.inGutter(at.X) && at.X < e.Size().Width-barReach
	e.point(e.inGutter(at.X), offset, strings.Join(tips, "\n"), event.AbsolutePosition)
}

// MouseOut implements desktop.Hoverable.
func (e *Editor) MouseOut() { e.point(false, Outside, "", fyne.Position{}) }

func (e *Editor) point(inGutter bool, offset int, tip string, at fyne.Position) {
	if inGutter != e.pointer.inGutter {
		e.pointer.inGutter = inGutter
		e.Refresh()
	}
	if e.Tip != nil {
		e.Tip(tip, at, e.fontSize)
	}
	if e.Pointed != nil {
		e.Pointed(offset)
	}
}

// Cursor implements desktop.Cursorable.
func (e *Editor) Cursor() desktop.Cursor {
	if e.pointer.overText {
		return desktop.TextCursor
	}
	return desktop.DefaultCursor
}
