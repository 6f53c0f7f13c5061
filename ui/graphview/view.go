// Package graphview shows the drawing of a map, and lets the person pan it, zoom it and point at it. The view's owner
// decides what a click or a key means.
package graphview

import (
	"math"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"flightdeck/internal/graph/draw"
	"flightdeck/ui"
)

const (
	leastZoom, mostZoom = 0.04, 3
	// zoomStep is how much one key or notch of the wheel zooms.
	zoomStep = 1.2
	// keptInView is how much of the drawing stays visible however far it is panned.
	keptInView = 80
	// revealMargin keeps a node that is scrolled into view away from the very edge.
	revealMargin = 24
)

// Font is the font of the windows, which a drawing must be laid out with.
var Font = sync.OnceValue(func() *draw.Font {
	look := ui.Theme(false)
	font, err := draw.NewFont(look.Font(fyne.TextStyle{}).Content(), look.Font(fyne.TextStyle{Bold: true}).Content())
	if err != nil { // FYNE_FONT may name anything
		return draw.PlainFont()
	}
	return font
})

// Target is what the pointer is on: a part of a node, or an edge. If all its ids are empty, the pointer is on nothing.
type Target struct {
	draw.Spot
	From, To string
}

// View is the widget.
type View struct {
	widget.BaseWidget
	// OnClick is called for every click. twice is true for the second click of a double click.
	OnClick func(target Target, twice bool)
	// Menu gives the items of a target's menu, and Tip its hover text.
	Menu func(Target) []*fyne.MenuItem
	Tip  func(Target) string
	// OnDrag, if set, is called during a drag that starts on a target, and reports whether it handles the drag. A drag
	// that it does not handle pans the view.
	OnDrag func(from Target, start, at draw.Point, done bool) bool
	// ReadableZoom is the least zoom at which a new drawing is first shown. A drawing that is too tall at that zoom is
	// shown from its top.
	ReadableZoom float64
	// FromTop keeps a drawing that is shorter than the view at its top.
	FromTop bool
	// OnZoom and OnFit, if set, take the place of zooming and of fitting. They are for an owner whose drawing depends on
	// the zoom.
	OnZoom func(about fyne.Position, factor float64)
	OnFit  func()

	surface *ui.Surface
	drawing *draw.Drawing
	zoom    float64
	corner  draw.Point // the point of the drawing at the view's top left
	// panned is set once the person has panned or zoomed. The view then stops fitting the drawing by itself.
	panned  bool
	fitted  fyne.Size // the size that the view was last fitted to
	tiles   tiles
	pointer pointer
}

// New makes an empty View.
func New(surface *ui.Surface) *View {
	v := &View{surface: surface, drawing: &draw.Drawing{}, zoom: 1, ReadableZoom: leastZoom}
	v.tiles = tiles{view: v, sheet: &fyne.Container{}, back: &canvas.Line{}}
	v.ExtendBaseWidget(v)
	return v
}

// Drawing is what the view shows.
func (v *View) Drawing() *draw.Drawing { return v.drawing }

// Update shows another version of the drawing, with the view where it is.
func (v *View) Update(d *draw.Drawing) {
	// A drawing that has become shorter must not stay scrolled out of view.
	if d.Bounds.Max.Y < v.drawing.Bounds.Max.Y && v.FromTop {
		v.corner.Y = min(v.corner.Y, max(d.Bounds.Max.Y-v.visible().H(), d.Bounds.Min.Y))
	}
	v.drawing = d
	v.Refresh()
}

// Replace shows a different drawing, fitted to the view.
func (v *View) Replace(d *draw.Drawing) {
	v.drawing, v.panned = d, false
	v.surface.HideTip()
	v.fit(v.ReadableZoom)
	v.Refresh()
}

// PointAt gives the point of the drawing at a place in the window, and whether that is over the view.
func (v *View) PointAt(absolute fyne.Position) (draw.Point, bool) {
	at := v.toDrawing(absolute.Subtract(fyne.CurrentApp().Driver().AbsolutePositionForObject(v)))
	return at, v.visible().Holds(at)
}

// Neighbour gives the id of the node nearest to another in a direction, or "" if there is none.
func (v *View) Neighbour(id string, direction draw.Point) string {
	from, found := v.drawing.Place(id)
	best, nearest := "", math.Inf(1)
	for _, spot := range v.drawing.Spots {
		if !found {
			return spot.ID
		}
		// An open node is reached at its header.
		way := draw.Pt(spot.Centre().X-from.Centre().X, spot.Min.Y-from.Min.Y)
		ahead, aside := way.X*direction.X+way.Y*direction.Y, math.Abs(way.X*direction.Y-way.Y*direction.X)
		if direction.X != 0 {
			aside *= 4
		} else if v.FromTop {
			aside = 0 // rows are in the order of execution, whichever column they are in
		}
		if distance := ahead + aside/2; spot.Part == draw.Body && spot.ID != id && ahead > 1 && distance < nearest {
			best, nearest = spot.ID, distance
		}
	}
	return best
}

// CreateRenderer implements fyne.Widget.
func (v *View) CreateRenderer() fyne.WidgetRenderer {
	return ui.NewRenderer(func() fyne.Size { return fyne.NewSquareSize(theme.IconInlineSize()) }, func(size fyne.Size) {
		if size != v.fitted && !v.panned {
			v.fit(v.ReadableZoom)
			if v.OnFit != nil {
				v.OnFit()
			}
		}
		v.tiles.sheet.Resize(size)
		v.tiles.place()
	}, v, v.tiles.sheet)
}
