package mfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newAgentPage() page { return page{Tab: ui.Tab{Title: "Agent", Content: ui.Grow()}} }
