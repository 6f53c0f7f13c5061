//go:build !darwin

package shell

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
)

func TestNoCaretBlinks(t *testing.T) {
	app := test.NewTempApp(t)
	defer fyne.SetCurrentApp(app)
	disableAnimations(app)
	if !app.Settings().ShowAnimations() || fyne.CurrentApp().Settings().ShowAnimations() {
		t.Error("widgets are not told to stop their animations")
	}
}
