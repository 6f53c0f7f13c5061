package pfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newOutputTab() ui.Tab { return ui.Tab{Title: "Output", Content: ui.Grow()} }
