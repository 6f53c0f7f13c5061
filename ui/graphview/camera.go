package graphview

import (
	"fyne.io/fyne/v2"

	"flightdeck/internal/graph/draw"
)

// Panned reports whether the person has panned or zoomed since the view was last fitted.
func (v *View) Panned() bool { return v.panned }

// Hold keeps the view where it is from now on, as panning does.
func (v *View) Hold() { v.panned = true }

// Shrunk reports whether the drawing shows below its natural size.
func (v *View) Shrunk() bool { return v.zoom < 1 }

// TooNarrowFor reports whether part of a drawing would be out of view to the side.
func (v *View) TooNarrowFor(d *draw.Drawing) bool {
	shown, all := v.visible().Grow(revealMargin/2), d.Bounds
	return all.Min.X < shown.Min.X || all.Max.X > shown.Max.X
}

// Fit shows the whole drawing.
func (v *View) Fit() {
	if v.OnFit != nil {
		v.OnFit()
		return
	}
	v.fit(leastZoom)
	v.panned = v.zoom < v.ReadableZoom
	v.Refresh()
}

func (v *View) fit(least float64) {
	all, size := v.drawing.Bounds, v.Size()
	v.fitted = size
	if size.Width < 1 || size.Height < 1 || all.W() == 0 {
		return
	}
	across, down := float64(size.Width)/all.W(), float64(size.Height)/all.H()
	if down < least { // the drawing must be scrolled anyway, so only its width counts
		down = 1
	}
	v.zoom = max(min(across, down, 1), least)
	shown := v.visible()
	v.corner = all.Centre().Sub(draw.Pt(shown.W()/2, shown.H()/2))
	if v.FromTop || shown.H() < all.H() {
		v.corner.Y = all.Min.Y
	}
	if v.FromTop {
		v.corner.X = min(v.corner.X, all.Min.X)
	}
}

func (v *View) visible() draw.Rect {
	return draw.Rect{Min: v.corner, Max: v.toDrawing(fyne.NewPos(v.Size().Width, v.Size().Height))}
}

func (v *View) toDrawing(p fyne.Position) draw.Point {
	return v.corner.Add(draw.Pt(float64(p.X), float64(p.Y)).Scale(1 / v.zoom))
}

// zoomBy enlarges the drawing by a factor, about the middle of the view.
func (v *View) zoomBy(factor float64) {
	v.zoomAbout(fyne.NewPos(v.Size().Width/2, v.Size().Height/2), factor)
}

func (v *View) zoomAbout(p fyne.Position, factor float64) {
	if v.OnZoom != nil {
		v.OnZoom(p, factor)
		return
	}
	fixed := v.toDrawing(p)
	v.zoom = min(max(v.zoom*factor, leastZoom), mostZoom)
	v.corner = v.corner.Add(fixed.Sub(v.toDrawing(p)))
	v.panBy(fyne.Delta{})
}

// panBy moves the drawing, but never wholly out of view.
func (v *View) panBy(by fyne.Delta) {
	all, shown, keep := v.drawing.Bounds, v.visible(), keptInView/v.zoom
	to := v.toDrawing(fyne.NewPos(-by.DX, -by.DY))
	v.corner.X = min(max(to.X, all.Min.X+keep-shown.W()), all.Max.X-keep)
	v.corner.Y = min(max(to.Y, all.Min.Y+keep-shown.H()), all.Max.Y-keep)
	v.panned = true
	v.surface.HideTip()
	v.tiles.place()
}

// Reveal scrolls just far enough to bring a node into view. It first zooms in to at least zoom, or zooms out if the
// node is too large.
func (v *View) Reveal(id string, zoom float64) {
	area, found := v.drawing.Place(id)
	if size := v.Size(); !found || size.Width < 1 {
		return
	}
	area = area.Grow(revealMargin)
	most := min(float64(v.Size().Width)/area.W(), float64(v.Size().Height)/area.H())
	if wanted := max(min(max(v.zoom, zoom), most), leastZoom); wanted != v.zoom {
		v.zoom, v.panned = wanted, true
		v.corner = area.Centre().Sub(draw.Pt(v.visible().W()/2, v.visible().H()/2))
	}
	shown := v.visible()
	v.corner.X = min(max(v.corner.X, area.Max.X-shown.W()), area.Min.X)
	v.corner.Y = min(max(v.corner.Y, area.Max.Y-shown.H()), area.Min.Y)
	v.tiles.place()
}
