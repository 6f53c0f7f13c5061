package editor

import (
	"image"
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"flightdeck/ui"
)

// The scroll bars, in Fyne's units.
const (
	barThickness = 6
	barReach     = 14 // how near the edge a click takes hold of one
	leastThumb   = 24
)

// strip is one row on the screen: a picture no wider than what it shows.
type strip struct {
	*canvas.Raster
	strokes       []stroke
	face          *face
	width, height int
}

func newStrip() *strip {
	s := &strip{}
	s.Raster = canvas.NewRaster(func(int, int) image.Image { return paintRow(s.strokes, s.face, s.width, s.height) })
	s.ScaleMode = canvas.ImageScalePixels
	return s
}

func (s *strip) show(strokes []stroke, g grid, y int) {
	width := 1
	for _, k := range strokes {
		width = max(width, min(k.to, g.width))
	}
	height := min(g.line, g.height-y)
	if corner := fyne.NewPos(0, float32(y)/g.scale); corner != s.Position() {
		s.Move(corner)
	}
	if s.face != g.face || s.width != width || s.height != height || !slices.Equal(s.strokes, strokes) {
		s.strokes, s.face, s.width, s.height = append(s.strokes[:0], strokes...), g.face, width, height
		s.Resize(fyne.NewSize(float32(width)/g.scale, float32(height)/g.scale))
		s.Refresh()
	}
}

type renderer struct {
	editor       *Editor
	size         fyne.Size
	composer     composer
	strips       []*strip
	down, across *canvas.Rectangle
	ticks        []*canvas.Rectangle
	objects      []fyne.CanvasObject
}

// CreateRenderer implements fyne.Widget.
func (e *Editor) CreateRenderer() fyne.WidgetRenderer {
	r := &renderer{editor: e, size: e.Size(), down: &canvas.Rectangle{}, across: &canvas.Rectangle{}}
	r.Refresh() // Fyne makes a new renderer for a widget that was long hidden, and does not lay it out
	return r
}

func (*renderer) Destroy()                       {}
func (*renderer) MinSize() fyne.Size             { return fyne.NewSquareSize(ui.RowHeight) }
func (r *renderer) Objects() []fyne.CanvasObject { return r.objects }

func (r *renderer) Layout(size fyne.Size) {
	r.Refresh()
	if size != r.size {
		r.size = size
		call(r.editor.ViewMoved)
	}
}

func (r *renderer) Refresh() {
	e, before := r.editor, len(r.objects)
	r.objects = r.objects[:0]
	e.measure()
	if e.view != nil && e.grid.height > 0 {
		if reveal := e.pending; reveal != nil {
			e.pending = nil
			reveal()
		}
		e.leadTwin()
		r.drawRows()
		r.drawThumb(r.down, e.verticalThumb())
		r.drawOverview()
		r.drawThumb(r.across, e.horizontalThumb())
	}
	if len(r.objects) != before {
		canvas.Refresh(r.down) // asks for a frame, and unlike refreshing the Editor frees no texture
	}
}

func (r *renderer) drawRows() {
	e, v := r.editor, r.editor.view
	for len(r.strips) <= e.rows() {
		r.strips = append(r.strips, newStrip())
	}
	r.composer.begin(e)
	e.grid.widest, e.caretStrip, e.pinned = 0, nil, e.headingsAbove()
	at, caret := e.topRow(), e.rowOf(r.composer.state.Primary().Caret)
	for i, y := 0, 0; at.line <= v.revision.Text.Lines() && y < e.grid.height; i, y = i+1, y+e.grid.line {
		s := r.strips[(v.folds.Row(v.top)+i)%len(r.strips)] // a row keeps its picture while the view scrolls
		if i < len(e.pinned) {
			s.show(r.composer.composeHeading(e.pinned[i]), e.grid, y)
		} else {
			s.show(r.composer.compose(at), e.grid, y)
		}
		r.objects = append(r.objects, s.Raster)
		if at == caret {
			e.caretStrip, e.caretRow = s, caretRow{v, at, e.topRow(), v.left, y}
		}
		at = e.rowAfter(at, 1)
	}
}

// thumb is the movable part of a scroll bar. It has no size when everything is in view.
type thumb struct {
	corner fyne.Position
	size   fyne.Size
}

func (r *renderer) drawThumb(shape *canvas.Rectangle, t thumb) {
	r.drawBox(shape, ui.Tint(ui.Muted, 0.22), t.corner, t.size)
}

func (r *renderer) drawBox(shape *canvas.Rectangle, ink color.Color, corner fyne.Position, size fyne.Size) {
	r.objects = append(r.objects, shape)
	if shape.FillColor != ink || shape.Position() != corner || shape.Size() != size {
		shape.FillColor = ink
		shape.Move(corner)
		shape.Resize(size)
		shape.Refresh()
	}
}

// slide places a scroll bar's thumb on its track. The view holds shown rows or cells from first on, and first can be at
// most last.
func slide(track float32, first, last, shown int) (start, length float32) {
	length = min(max(track*float32(shown)/float32(last+shown), leastThumb), track)
	return (track - length) * float32(first) / float32(max(last, first, 1)), length
}

func (e *Editor) verticalThumb() thumb {
	v := e.view
	if e.topRow() == (row{1, 0}) && e.rowsBetween(e.topRow(), e.rowOf(v.revision.Text.Len())) < e.rows() {
		return thumb{}
	}
	start, length := slide(e.Size().Height, v.folds.Row(v.top), v.lastRow(), e.rows())
	return thumb{fyne.NewPos(e.Size().Width-barThickness-2, start), fyne.NewSize(barThickness, length)}
}

func (e *Editor) lastLeft() int { return max(e.grid.widest+marginCells-e.cells(), 0) }

func (e *Editor) horizontalThumb() thumb {
	if e.view.left == 0 && e.grid.widest <= e.cells() {
		return thumb{}
	}
	start, length := slide(e.Size().Width, e.view.left, e.lastLeft(), e.cells())
	return thumb{fyne.NewPos(start, e.Size().Height-barThickness-2), fyne.NewSize(length, barThickness)}
}
