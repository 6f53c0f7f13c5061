package ui

import (
	"image"

	"fyne.io/fyne/v2"
)

// NewRenderer makes the renderer of a widget with a fixed set of parts. draw
// styles and places them, after each resize and refresh.
func NewRenderer(
	minSize func() fyne.Size, draw func(fyne.Size), owner fyne.Widget, parts ...fyne.CanvasObject,
) fyne.WidgetRenderer {
	return &renderer{minSize: minSize, draw: draw, owner: owner, parts: parts}
}

type renderer struct {
	minSize func() fyne.Size
	draw    func(fyne.Size)
	owner   fyne.Widget
	parts   []fyne.CanvasObject
	drawn   bool
}

func (r *renderer) Destroy()           {}
func (r *renderer) MinSize() fyne.Size { return r.minSize() }
func (r *renderer) Refresh()           { r.Layout(r.owner.Size()) }

func (r *renderer) Layout(size fyne.Size) {
	r.drawn = true
	r.draw(size)
}

func (r *renderer) Objects() []fyne.CanvasObject {
	// Fyne discards the renderer of a widget that is hidden for a minute, and shows the new renderer without laying it out.
	if !r.drawn {
		r.Refresh()
	}
	return r.parts
}

// Place moves and resizes an object.
func Place(object fyne.CanvasObject, x, y, width, height float32) {
	object.Move(fyne.NewPos(x, y))
	object.Resize(fyne.NewSize(max(width, 0), max(height, 0)))
}

// ShrinkToFit returns the size at which a picture of so many pixels fits a room. It never enlarges the picture.
func ShrinkToFit(pixels image.Point, room fyne.Size) fyne.Size {
	width, height := float32(max(1, pixels.X)), float32(max(1, pixels.Y))
	scale := max(0, min(1, room.Width/width, room.Height/height))
	return fyne.NewSize(width*scale, height*scale)
}
