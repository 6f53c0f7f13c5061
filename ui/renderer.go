package ui

import "fyne.io/fyne/v2"

// NewRenderer makes the renderer of a widget with a fixed set of parts. draw
// styles and places them, after each resize and refresh.
func NewRenderer(minSize func() fyne.Size, draw func(fyne.Size), owner fyne.Widget, parts ...fyne.CanvasObject) fyne.WidgetRenderer {
	return &renderer{minSize, draw, owner, parts}
}

type renderer struct {
	minSize func() fyne.Size
	draw    func(fyne.Size)
	owner   fyne.Widget
	parts   []fyne.CanvasObject
}

func (r *renderer) Destroy()                     {}
func (r *renderer) Layout(size fyne.Size)        { r.draw(size) }
func (r *renderer) MinSize() fyne.Size           { return r.minSize() }
func (r *renderer) Objects() []fyne.CanvasObject { return r.parts }
func (r *renderer) Refresh()                     { r.draw(r.owner.Size()) }

// Place moves and resizes an object.
func Place(object fyne.CanvasObject, x, y, width, height float32) {
	object.Move(fyne.NewPos(x, y))
	object.Resize(fyne.NewSize(max(width, 0), max(height, 0)))
}
