package ui

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Outlined makes an empty check box visible: Fyne draws it in the faint colour of an entry's border.
func Outlined(check *widget.Check) fyne.CanvasObject {
	return container.NewThemeOverride(check, checkTheme{Theme(false)})
}

// checkTheme takes its colours from the current theme. Its fonts and sizes, which both themes share, come from the
// embedded theme.
type checkTheme struct{ fyne.Theme }

func (checkTheme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	if name == theme.ColorNameInputBorder {
		return Color(Muted)
	}
	return Theme(Light()).Color(name, variant)
}
