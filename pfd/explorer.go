package pfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newExplorer() fyne.CanvasObject { return ui.Grow() }
