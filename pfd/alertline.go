package pfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newAlertLine() fyne.CanvasObject {
	return ui.On(ui.Panel, ui.Sized(0, 30, v.editors.status()))
}
