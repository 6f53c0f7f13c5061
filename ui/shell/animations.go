package shell

import (
	"runtime"

	"fyne.io/fyne/v2"
)

// disableAnimations turns Fyne's animations off, which Fyne itself allows only by a build tag or for all of the user's
// programs. Each blink of a text box's caret would repaint the whole window, even after its picker has closed.
func disableAnimations(app fyne.App) {
	if runtime.GOOS != "darwin" { // on macOS, Fyne needs its own type of settings when the system's theme changes
		fyne.SetCurrentApp(unanimatedApp{app})
	}
}

type unanimatedApp struct{ fyne.App }

func (a unanimatedApp) Settings() fyne.Settings { return unanimatedSettings{a.App.Settings()} }

type unanimatedSettings struct{ fyne.Settings }

func (unanimatedSettings) ShowAnimations() bool { return false }
