package ui

import "fyne.io/fyne/v2"

// Repaint asks for a frame, which also links every visible object to its window.
func Repaint(window fyne.Window) { window.Canvas().Refresh(&fyne.Container{}) }

// SetVisible shows or hides an object, and does nothing if it is so already.
func SetVisible(object fyne.CanvasObject, visible bool) {
	switch {
	case visible == object.Visible():
	case visible:
		object.Show()
		object.Refresh() // a container that is shown does not ask for a new frame
		if driver := fyne.CurrentApp().Driver(); driver.CanvasForObject(object) == nil {
			// The object was hidden for so long that Fyne has forgotten its window.
			for _, window := range driver.AllWindows() {
				Repaint(window)
			}
		}
	default:
		object.Hide()
	}
}
