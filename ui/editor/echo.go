package editor

import (
	"image"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

// Echo shows a keystroke before Fyne's next frame does.
//
// Fyne reads keys sixty times a second, and then repaints the whole window. Without a graphics card, as in a virtual
// machine or a remote desktop, that takes tens of milliseconds. On such a machine, an Echo makes GLFW read each key as it
// arrives, and sends the caret's row straight to the display. The frame that follows paints the same pixels.
type Echo interface {
	// Put copies an opaque picture to a place in the window.
	Put(picture *image.RGBA, at image.Point)
	Close()
}

// SetEcho gives the Editor its window's Echo; see NewEcho.
func (e *Editor) SetEcho(echo Echo) { e.echo = echo }

// caretRow is where the primary caret's row is drawn.
type caretRow struct {
	view    *View
	at, top row
	left    int
	y       int
}

// handle runs the handler of a key. It echoes the result if that stays within one row.
func (e *Editor) handle(handler func()) {
	start, before, width := time.Now(), e.caretRow, 0
	if e.caretStrip != nil {
		width = e.caretStrip.width
	}
	handler()
	logKey(start)
	if e.echo == nil || !e.focused || e.caretStrip == nil || e.caretRow != before {
		return
	}
	s, g := e.caretStrip, e.grid
	// The scroll bars lie over the rows, and are left alone.
	bars := int((barThickness + 2) * g.scale)
	width, height := min(max(width, s.width), g.width-bars), min(s.height, g.height-bars-before.y)
	if width > 0 && height > 0 {
		corner := fyne.CurrentApp().Driver().AbsolutePositionForObject(s.Raster)
		picture := paintRow(s.strokes, s.face, width, height)
		flatten(picture, ui.Color(ui.Canvas))
		e.echo.Put(picture, image.Pt(int(corner.X*g.scale+0.5), int(corner.Y*g.scale+0.5)))
	}
}
