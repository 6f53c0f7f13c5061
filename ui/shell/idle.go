package shell

import (
	"sync/atomic"

	"github.com/go-gl/glfw/v3.3/glfw"
)

// Fyne wakes sixty times a second to look for input, which alone takes two
// percent of a core. While nothing happens, the UI thread waits for input instead.
var (
	wakeups atomic.Int64 // keys, commands and calls to the UI thread since the last check
	waiting atomic.Bool
)

// wake notes that there is work for the UI thread, and interrupts its wait for input.
func wake() {
	wakeups.Add(1)
	if waiting.Load() {
		glfw.PostEmptyEvent()
	}
}

// waitForInput runs at each monitor check. If nothing else has happened since the last check, it blocks until there is
// input, wake is called, or the next check is almost due. GLFW handles input while it waits, so waiting inside a key's
// handler would let later keys overtake that key.
func (w *Windows) waitForInput() {
	waiting.Store(true)
	defer waiting.Store(false)
	if wakeups.Swap(0) == 1 && w.backlog.idle() && w.pfd.native != nil && !w.pfd.dragging() && !w.mfd.dragging() {
		glfw.WaitEventsTimeout(monitorCheck.Seconds() * 0.95)
	}
}

// dragging reports whether a window may change without input.
func (w *Window) dragging() bool {
	return w.native != nil && w.native.GetMouseButton(glfw.MouseButtonLeft) == glfw.Press
}
