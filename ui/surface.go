// Package ui holds the theme and the small widgets that every view is made of.
// The widgets know nothing of the model: a view gives them text and callbacks.
//
// Everything here runs on the UI thread, which never waits. Values from other
// goroutines arrive through Watch and OnEvent, and slow work leaves through Load.
package ui

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// Environment is what a Surface needs from the shell that owns its window.
type Environment struct {
	// Go runs work in the background, with a context that ends when the program does.
	Go func(work func(ctx context.Context) error)
	// Post has the UI thread make a call. Any goroutine may use it.
	Post func(call func())
	// Front returns the surface that the person is working in.
	Front func() *Surface
}

// Surface is the content of one window, as the widgets in it see it. It shows
// their tips, menus and pickers, and runs their background work. Whatever was
// registered with a surface ends when the surface is closed.
type Surface struct {
	window  fyne.Window
	env     Environment
	tips    *fyne.Container
	onClose []func()
	closed  bool
}

// NewSurface makes a Surface for content that will be shown in window.
func NewSurface(window fyne.Window, env Environment) *Surface {
	return &Surface{window: window, env: env, tips: &fyne.Container{}}
}

// FyneWindow returns the window that shows the surface.
func (s *Surface) FyneWindow() fyne.Window { return s.window }

// Canvas returns the canvas of the surface's window.
func (s *Surface) Canvas() fyne.Canvas { return s.window.Canvas() }

// OnClose adds a step to Close. The newest step runs first.
func (s *Surface) OnClose(step func()) { s.onClose = append(s.onClose, step) }

// Close ends the surface's subscriptions, and drops the calls that are still on their way to it.
func (s *Surface) Close() {
	s.closed = true
	for _, step := range slices.Backward(s.onClose) {
		step()
	}
	s.onClose = nil
}

// Closed reports whether Close has been called.
func (s *Surface) Closed() bool { return s.closed }

// InFront reports whether the person is working in this surface.
func (s *Surface) InFront() bool { return s.env.Front() == s }

// Focus gives an object the keyboard, if the object is in the window.
func (s *Surface) Focus(object fyne.Focusable) { s.Canvas().Focus(object) }

// HasFocus reports whether the keys that the person presses now go to an object.
func (s *Surface) HasFocus(object fyne.Focusable) bool {
	return s.Canvas().Focused() == object && s.InFront()
}

// ShowMenu opens a menu at a position in the window, unless the menu would be empty.
func (s *Surface) ShowMenu(at fyne.Position, items ...*fyne.MenuItem) {
	if len(items) > 0 {
		widget.ShowPopUpMenuAtPosition(fyne.NewMenu("", items...), s.Canvas(), at)
	}
}

// Copy puts text on the clipboard.
func Copy(text string) { fyne.CurrentApp().Clipboard().SetContent(text) }
