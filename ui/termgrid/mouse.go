package termgrid

import (
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"github.com/charmbracelet/x/ansi"

	"flightdeck/internal/terminal"
)

const (
	// multiClick is the longest pause between the clicks of a double or triple click.
	multiClick = 400 * time.Millisecond
	// wheelUnits is how much of Fyne's scroll distance makes one row, and notchRows how many rows one notch scrolls.
	wheelUnits, notchRows = 8, 3
)

var buttons = map[desktop.MouseButton]ansi.MouseButton{
	desktop.MouseButtonPrimary: ansi.MouseLeft, desktop.MouseButtonSecondary: ansi.MouseRight,
	desktop.MouseButtonTertiary: ansi.MouseMiddle,
}

// pointer is what the mouse is doing.
type pointer struct {
	// drag is nil unless a button is down. reported is that button, if the program has been told of it.
	drag      func(at fyne.Position)
	reported  ansi.MouseButton
	over      terminal.Place
	clicks    int
	clicked   time.Time
	clickedAt terminal.Place
	wheel     float32 // scroll distance that does not yet make a whole row
}

// placeAt gives the cell at a point. The row may be out of view.
func (g *Grid) placeAt(at fyne.Position) terminal.Place {
	row := int(at.Y*g.scale) / g.letters.Line
	if at.Y < 0 {
		row--
	}
	return terminal.Place{Row: g.Top() + row, Column: min(max(int(at.X*g.scale)/g.letters.Cell, 0), g.frame.Columns)}
}

// PositionOf gives the middle of a cell.
func (g *Grid) PositionOf(at terminal.Place) fyne.Position {
	x, y := (2*at.Column+1)*g.letters.Cell, (2*(at.Row-g.Top())+1)*g.letters.Line
	return fyne.NewPos(float32(x)/2/g.scale, float32(y)/2/g.scale)
}

// report tells the program of an event, if it has asked for such events.
func (g *Grid) report(event terminal.Mouse, at terminal.Place) {
	event.X, event.Y = min(at.Column, g.frame.Columns-1), min(max(at.Row-g.Top(), 0), g.Rows()-1)
	if keys := g.frame.Report(event); keys != "" {
		g.Send(keys)
	}
}

// MouseDown implements desktop.Mouseable. With Shift, the mouse selects even where the program wants it.
func (g *Grid) MouseDown(event *desktop.MouseEvent) {
	if canvas := fyne.CurrentApp().Driver().CanvasForObject(g); canvas != nil {
		canvas.Focus(g)
	}
	at, p := g.placeAt(event.Position), &g.pointer
	switch primary := event.Button == desktop.MouseButtonPrimary; {
	case primary && event.Modifier&fyne.KeyModifierShortcutDefault != 0:
		g.Followed(at)
	case primary && event.Position.X > g.Size().Width-barReach && g.frame.Top() > g.frame.First:
		p.drag = func(to fyne.Position) {
			g.ScrollTo(g.frame.First + int(to.Y/g.Size().Height*float32(g.frame.End()-g.frame.First)) - g.Rows()/2)
		}
		p.drag(event.Position)
	case g.frame.Clicks && event.Modifier&fyne.KeyModifierShift == 0:
		p.reported, p.over = buttons[event.Button], at
		g.report(terminal.Mouse{Button: p.reported, Alt: event.Modifier&fyne.KeyModifierAlt != 0}, at)
		p.drag = g.move
	case primary:
		g.beginSelection(event)
	case event.Button == desktop.MouseButtonSecondary:
		g.Menu(event.AbsolutePosition)
	}
}

func (g *Grid) beginSelection(event *desktop.MouseEvent) {
	p, at := &g.pointer, g.placeAt(event.Position)
	p.clicks++
	if at != p.clickedAt || time.Since(p.clicked) > multiClick {
		p.clicks = 1
	}
	p.clicked, p.clickedAt = time.Now(), at
	anchor := g.unit(event.Position)
	if held := g.view.selection; event.Modifier&fyne.KeyModifierShift != 0 && !held.Empty() {
		anchor = held
	}
	p.drag = func(to fyne.Position) {
		r := g.unit(to)
		if row := g.placeAt(to).Row; row < g.Top() {
			g.ScrollTo(row)
		} else if row >= g.Top()+g.Rows() {
			g.ScrollTo(row - g.Rows() + 1)
		}
		if anchor.From.Compare(r.From) < 0 {
			r.From = anchor.From
		}
		if anchor.To.Compare(r.To) > 0 {
			r.To = anchor.To
		}
		g.Select(r)
	}
	p.drag(event.Position)
}

// unit is what one, two or three clicks at a point select.
func (g *Grid) unit(point fyne.Position) terminal.Range {
	switch g.pointer.clicks {
	case 1:
		edge := g.placeAt(point.AddXY(float32(g.letters.Cell-1)/2/g.scale, 0))
		return terminal.Range{From: edge, To: edge}
	case 2:
		return g.frame.Word(g.placeAt(point))
	}
	return g.frame.Line(g.placeAt(point))
}

// MouseUp implements desktop.Mouseable.
func (g *Grid) MouseUp(*desktop.MouseEvent) { g.DragEnd() }

// Dragged implements fyne.Draggable.
func (g *Grid) Dragged(event *fyne.DragEvent) {
	if g.pointer.drag != nil {
		g.pointer.drag(event.Position)
	}
}

// DragEnd implements fyne.Draggable.
func (g *Grid) DragEnd() {
	p := &g.pointer
	if p.reported != ansi.MouseNone {
		g.report(terminal.Mouse{Button: p.reported, Released: true}, p.over)
	}
	p.drag, p.reported = nil, ansi.MouseNone
}

func (g *Grid) move(to fyne.Position) {
	if at := g.placeAt(to); at != g.pointer.over {
		g.pointer.over = at
		g.report(terminal.Mouse{Button: g.pointer.reported, Moved: true}, at)
		g.Pointed(at)
	}
}

// MouseIn implements desktop.Hoverable.
func (g *Grid) MouseIn(event *desktop.MouseEvent) { g.move(event.Position) }

// MouseMoved implements desktop.Hoverable.
func (g *Grid) MouseMoved(event *desktop.MouseEvent) { g.move(event.Position) }

// MouseOut implements desktop.Hoverable.
func (g *Grid) MouseOut() {
	g.pointer.over = terminal.Place{Row: -1}
	g.Pointed(g.pointer.over)
}

// Cursor implements desktop.Cursorable.
func (g *Grid) Cursor() desktop.Cursor {
	if !g.link.Empty() {
		return desktop.PointerCursor
	}
	return desktop.TextCursor
}

// Scrolled implements fyne.Scrollable. A full-screen program has no scrollback, and gets the wheel or the arrow keys.
func (g *Grid) Scrolled(event *fyne.ScrollEvent) {
	p := &g.pointer
	p.wheel -= event.Scrolled.DY / wheelUnits
	rows := int(p.wheel)
	p.wheel -= float32(rows)
	button, arrow, count := ansi.MouseWheelDown, "Down", rows
	if rows < 0 {
		button, arrow, count = ansi.MouseWheelUp, "Up", -rows
	}
	switch {
	case g.frame.Clicks:
		for range (count + notchRows - 1) / notchRows {
			g.report(terminal.Mouse{Button: button}, g.placeAt(event.Position))
		}
	case g.frame.FullScreen:
		g.Send(strings.Repeat(g.frame.Encode(terminal.Key{Name: arrow}), count))
	default:
		g.ScrollTo(g.Top() + rows)
	}
}
