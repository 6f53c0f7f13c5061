package flowview

import (
	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/flowmap"
	"flightdeck/internal/graph/layout"
	"flightdeck/ui/graphview"
)

// fitting lays out the map's pane, and tells the model how wide a map may be there.
type fitting struct {
	stack   fyne.Layout
	flow    *flowmap.Flow
	resized func()
	width   float32
}

func (f *fitting) MinSize(objects []fyne.CanvasObject) fyne.Size { return f.stack.MinSize(objects) }

func (f *fitting) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	f.stack.Layout(objects, size)
	if size.Width != f.width && size.Width > 0 {
		f.width = size.Width
		f.flow.FitTo(layout.Fits(f.room(), graphview.Font()))
		f.resized()
	}
}

// room is the width of the pane at the least zoom that is readable.
func (f *fitting) room() float64 { return float64(f.width) / flowReadableZoom }
