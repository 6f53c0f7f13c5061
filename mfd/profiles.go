package mfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

func (v *view) newProfilesPage() page {
	return page{Tab: ui.Tab{Title: "Profiles", Content: ui.Grow()}}
}
