package pfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newHypothesesTab() ui.Tab { return ui.Tab{Title: "Hypotheses", Content: ui.Grow()} }
