package graphview

import (
	"math"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flightdeck/internal/graph/draw"
)

const (
	// doubleClick is the longest pause within a double click. It is timed here, because Fyne would delay every single
	// click by that long.
	doubleClick = 400 * time.Millisecond
	// edgeReach is how far beside a line the pointer still counts as on it.
	edgeReach = 5
	// wheelNotch is what Fyne reports for one notch of the wheel, and wheelPan what that scrolls.
	wheelNotch, wheelPan = 25, 2
)

type pointer struct {
	over    Target
	clicked Target
	at      time.Time
	drag    *drag
}

type drag struct {
	from      Target
	start, at draw.Point
}

func (v *View) targetAt(p fyne.Position) Target {
	at := v.toDrawing(p)
	spot, _ := v.drawing.SpotAt(at)
	wire, onEdge := v.drawing.EdgeAt(at, edgeReach/v.zoom)
	// An edge inside an open node is in front of that node. An edge that ends at a node is behind it.
	if from, _ := v.drawing.Place(wire.From); onEdge &&
		(spot.ID == "" || spot.ID != wire.From && spot.Holds(from.Centre())) {
		return Target{From: wire.From, To: wire.To}
	}
	return Target{Spot: spot}
}

// Tapped implements fyne.Tappable.
func (v *View) Tapped(event *fyne.PointEvent) {
	target, now := v.targetAt(event.Position), time.Now()
	twice := now.Sub(v.pointer.at) < doubleClick && target.Part == draw.Body &&
		v.pointer.clicked.Holds(v.toDrawing(event.Position))
	if twice {
		target, now = v.pointer.clicked, time.Time{}
	}
	v.pointer.clicked, v.pointer.at = target, now
	v.surface.HideTip()
	v.surface.Focus(v)
	v.OnClick(target, twice)
}

// TappedSecondary implements fyne.SecondaryTappable.
func (v *View) TappedSecondary(event *fyne.PointEvent) {
	v.surface.HideTip()
	v.surface.ShowMenu(event.AbsolutePosition, v.Menu(v.targetAt(event.Position))...)
}

// Dragged implements fyne.Draggable.
func (v *View) Dragged(event *fyne.DragEvent) {
	if v.pointer.drag == nil {
		start := event.Position.Subtract(event.Dragged)
		v.pointer.drag = &drag{from: v.targetAt(start), start: v.toDrawing(start)}
		v.surface.HideTip()
	}
	d := v.pointer.drag
	d.at, _ = v.PointAt(event.AbsolutePosition)
	if v.OnDrag == nil || !v.OnDrag(d.from, d.start, d.at, false) {
		v.panBy(event.Dragged)
	}
}

// DragEnd implements fyne.Draggable.
func (v *View) DragEnd() {
	if d := v.pointer.drag; d != nil && v.OnDrag != nil {
		v.OnDrag(d.from, d.start, d.at, true)
	}
	v.pointer.drag = nil
}

// Scrolled implements fyne.Scrollable, which also makes Fyne clip the tiles. The wheel pans; with Ctrl it zooms.
func (v *View) Scrolled(event *fyne.ScrollEvent) {
	driver, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	if ok && driver.CurrentKeyModifiers()&fyne.KeyModifierShortcutDefault != 0 {
		v.zoomAbout(event.Position, math.Pow(zoomStep, float64(event.Scrolled.DY)/wheelNotch))
		return
	}
	v.panBy(fyne.NewDelta(event.Scrolled.DX*wheelPan, event.Scrolled.DY*wheelPan))
}

// MouseIn implements desktop.Hoverable.
func (v *View) MouseIn(event *desktop.MouseEvent) { v.MouseMoved(event) }

// MouseMoved implements desktop.Hoverable.
func (v *View) MouseMoved(event *desktop.MouseEvent) {
	const pointerHeight = 18
	if target := v.targetAt(event.Position); target != v.pointer.over {
		v.pointer.over = target
		v.surface.ShowTipAt(event.AbsolutePosition, pointerHeight, v.Tip(target))
	}
}

// MouseOut implements desktop.Hoverable.
func (v *View) MouseOut() {
	v.pointer.over = Target{}
	v.surface.HideTip()
}

// Cursor implements desktop.Cursorable.
func (v *View) Cursor() desktop.Cursor {
	if v.pointer.over == (Target{}) {
		return desktop.DefaultCursor
	}
	return desktop.PointerCursor
}

// ShowTipOf shows a node's hover text beside it, for someone at the keyboard.
func (v *View) ShowTipOf(id string) {
	if area, found := v.drawing.Place(id); found {
		at := area.Min.Sub(v.corner).Scale(v.zoom)
		corner := fyne.CurrentApp().Driver().AbsolutePositionForObject(v).AddXY(float32(at.X), float32(at.Y))
		v.surface.ShowTipAt(corner, float32(area.H()*v.zoom), v.Tip(Target{Spot: draw.Spot{ID: id}}))
	}
}

// Focused reports whether the view has the keyboard.
func (v *View) Focused() bool { return v.surface.HasFocus(v) }

// FocusGained implements fyne.Focusable. The view's keys are commands.
func (v *View) FocusGained() {}

// FocusLost implements fyne.Focusable.
func (v *View) FocusLost() {}

// TypedRune implements fyne.Focusable.
func (v *View) TypedRune(rune) {}

// TypedKey implements fyne.Focusable.
func (v *View) TypedKey(*fyne.KeyEvent) {}
