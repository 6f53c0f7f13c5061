package pfd

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

var _ fyne.CanvasObject

type editorArea struct{}

func (v *view) newEditorArea() *editorArea { return &editorArea{} }

func (*editorArea) content() fyne.CanvasObject { return ui.Grow() }

// status is the right end of the alert line: the position and the encoding.
func (*editorArea) status() fyne.CanvasObject { return ui.Row(ui.Gap) }

// focus gives the keyboard to the active editor.
func (*editorArea) focus() {}
