package pfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newProblemsTab() ui.Tab { return ui.Tab{Title: "Problems", Content: ui.Grow()} }
