package graphview

import (
	"fyne.io/fyne/v2"

	"flightdeck/internal/graph/draw"
)

// Zoom is how much the drawing is enlarged.
func (v *View) Zoom() float64 { return v.zoom }

// InView is the area of the drawing that is in view.
func (v *View) InView() draw.Rect { return v.visible() }

// Middle is the middle of the view.
func (v *View) Middle() fyne.Position { return fyne.NewPos(v.Size().Width/2, v.Size().Height/2) }

// Under gives the point of the drawing at a place in the view.
func (v *View) Under(place fyne.Position) draw.Point { return v.toDrawing(place) }

// Look sets the zoom, and puts a point of the drawing at a place in the view.
func (v *View) Look(at draw.Point, place fyne.Position, zoom float64) {
	v.zoom = min(max(zoom, leastZoom), mostZoom)
	v.corner = v.corner.Add(at.Sub(v.toDrawing(place)))
	v.panBy(fyne.Delta{})
}

// Frame puts an area in the middle of the view, or its top at the view's top if it is too tall.
func (v *View) Frame(area draw.Rect, zoom float64) {
	at := area.Centre()
	at.Y = min(at.Y, area.Min.Y+float64(v.Size().Height)/zoom/2)
	v.Look(at, v.Middle(), zoom)
}

// FitAt shows the whole drawing at a zoom that the owner has worked out. The view then counts as fitted.
func (v *View) FitAt(zoom float64) {
	v.Frame(v.drawing.Bounds, zoom)
	v.panned, v.fitted = false, v.Size()
}
