package pfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newDebugTab() ui.Tab { return ui.Tab{Title: "Debug", Content: ui.Grow()} }
