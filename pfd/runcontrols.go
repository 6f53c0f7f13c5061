package pfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newRunControls() fyne.CanvasObject { return ui.Row(0) }
