package shell

import (
	"runtime"

	"fyne.io/fyne/v2"
)

// disableAnimations turns Fyne's animations off, which it offers only as a build tag or a
// setting for all of the user's programs. Each blink of a text box's caret repaints
// the whole window, and that of a closed picker would blink on unseen.
func disableAnimations(app fyne.App) {
	if runtime.GOOS != "darwin" { // there, Fyne needs its own type of settings when the system's theme changes
		fyne.SetCurrentApp(unanimatedApp{app})
	}
}

type unanimatedApp struct{ fyne.App }

func (a unanimatedApp) Settings() fyne.Settings { return unanimatedSettings{a.App.Settings()} }

type unanimatedSettings struct{ fyne.Settings }

func (unanimatedSettings) ShowAnimations() bool { return false }
