package mfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newEFBPage() page { return page{Tab: ui.Tab{Title: "EFB", Content: ui.Grow()}} }
