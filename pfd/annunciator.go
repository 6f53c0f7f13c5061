package pfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newAnnunciator() fyne.CanvasObject { return ui.Row(0) }
