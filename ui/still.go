package ui

import (
	"runtime"

	"fyne.io/fyne/v2"
)

// keepStill turns Fyne's animations off, which it offers only as a build tag or a
// setting for all of the user's programs. Each blink of a text box's caret repaints
// the whole window, and that of a closed picker would blink on unseen.
func keepStill(app fyne.App) {
	if runtime.GOOS != "darwin" { // there, Fyne needs its own type of settings when the system's theme changes
		fyne.SetCurrentApp(stillApp{app})
	}
}

type stillApp struct{ fyne.App }

func (a stillApp) Settings() fyne.Settings { return stillSettings{a.App.Settings()} }

type stillSettings struct{ fyne.Settings }

func (stillSettings) ShowAnimations() bool { return false }
