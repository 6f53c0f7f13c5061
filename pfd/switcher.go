package pfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newSwitcher() fyne.CanvasObject { return ui.Row(0) }
