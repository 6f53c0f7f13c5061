package shell

import (
	"runtime"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

// setWindowClass names the class of a window that is not shown yet, so that the desktop can match the window to
// Flightdeck's desktop entry. Otherwise the class would be the window's title.
func setWindowClass(window fyne.Window) {
	if _, drawn := window.(interface{ RunWithContext(func()) }); drawn {
		glfw.WindowHintString(glfw.X11ClassName, "Flightdeck")
		glfw.WindowHintString(glfw.X11InstanceName, "flightdeck")
	}
}

// nativeWindow finds the GLFW window behind a shown Fyne window, or nil. Fyne
// has no call to place a window, and gives keys such as F5 only to the focused
// widget; GLFW, on which it is built, offers both.
func nativeWindow(window fyne.Window) (native *glfw.Window) {
	if drawn, ok := window.(interface{ RunWithContext(func()) }); ok {
		drawn.RunWithContext(func() { native = glfw.GetCurrentContext() })
	}
	return native
}

// afterResize calls repaint once a resize has settled. Software OpenGL learns a
// window's new size only as it shows a frame, so that frame is drawn cut off.
func afterResize(native *glfw.Window, repaint func()) {
	const settle = 60 * time.Millisecond // a few frames
	var timer *time.Timer
	var toFyne glfw.FramebufferSizeCallback
	toFyne = native.SetFramebufferSizeCallback(func(w *glfw.Window, width, height int) {
		toFyne(w, width, height)
		if timer != nil {
			timer.Stop()
		}
		timer = time.AfterFunc(settle, repaint)
	})
}

// catchKeys passes each key to the function press before Fyne sees it.
func catchKeys(native *glfw.Window, press func(key string) bool) {
	var toFyne glfw.KeyCallback
	var toFyneText glfw.CharCallback
	used := false
	toFyne = native.SetKeyCallback(func(w *glfw.Window, key glfw.Key, scancode int, action glfw.Action, mods glfw.ModifierKey) {
		if isAltGr(mods, func(held glfw.Key) bool { return w.GetKey(held) == glfw.Press }) {
			mods &^= glfw.ModControl | glfw.ModAlt
		}
		name := keyName(key, scancode)
		used = action != glfw.Release && name != "" && press(modifierNames(mods)+name)
		if used {
			// Fyne must see that some key was pressed. Otherwise it opens the menu when Alt is released.
			key, scancode, action = glfw.KeyF25, 0, glfw.Release
		}
		toFyne(w, key, scancode, action, mods)
	})
	toFyneText = native.SetCharCallback(func(w *glfw.Window, char rune) {
		if !used { // a key that ran a command types nothing
			toFyneText(w, char)
		}
		used = false
	})
}

// keepKeyboard undoes what Fyne does at a press outside a view, as on a splitter or an empty bar: it leaves no view with
// the keyboard. Unless the click has chosen another view by its end, the keyboard goes back.
func keepKeyboard(native *glfw.Window, canvas fyne.Canvas) {
	var toFyne glfw.MouseButtonCallback
	var lost fyne.Focusable
	toFyne = native.SetMouseButtonCallback(func(w *glfw.Window, button glfw.MouseButton, action glfw.Action, mods glfw.ModifierKey) {
		before := canvas.Focused()
		toFyne(w, button, action, mods)
		switch {
		case canvas.Focused() != nil:
			lost = nil
		case action == glfw.Press:
			lost = before
		case isShown(lost):
			canvas.Focus(lost)
		}
	})
}

// isShown reports whether a view is still in its window. Fyne puts any other at the origin, where the top bar is.
func isShown(view fyne.Focusable) bool {
	object, ok := view.(fyne.CanvasObject)
	return ok && !fyne.CurrentApp().Driver().AbsolutePositionForObject(object).IsZero()
}

// isAltGr reports whether Ctrl and Alt are only how Windows reports AltGr, which types characters and is no shortcut.
// GLFW then has the right Alt key as held, and neither Ctrl key.
func isAltGr(mods glfw.ModifierKey, isHeld func(glfw.Key) bool) bool {
	const both = glfw.ModControl | glfw.ModAlt
	return mods&both == both && isHeld(glfw.KeyRightAlt) && !isHeld(glfw.KeyLeftControl) && !isHeld(glfw.KeyRightControl)
}

var namedKeys = func() map[glfw.Key]string {
	names := map[glfw.Key]string{
		glfw.KeyEscape: "Escape", glfw.KeyEnter: "Enter", glfw.KeyKPEnter: "Enter", glfw.KeyTab: "Tab",
		glfw.KeySpace:     "Space",
		glfw.KeyBackspace: "Backspace", glfw.KeyInsert: "Insert", glfw.KeyDelete: "Delete", glfw.KeyPause: "Pause",
		glfw.KeyLeft: "Left", glfw.KeyRight: "Right", glfw.KeyUp: "Up", glfw.KeyDown: "Down",
		glfw.KeyHome: "Home", glfw.KeyEnd: "End", glfw.KeyPageUp: "PageUp", glfw.KeyPageDown: "PageDown",
		glfw.KeyKPAdd: "=", glfw.KeyKPSubtract: "-",
	}
	for key := glfw.KeyF1; key <= glfw.KeyF24; key++ {
		names[key] = "F" + strconv.Itoa(int(key-glfw.KeyF1)+1)
	}
	return names
}()

// keyName names a key as the person's keyboard layout prints it. Digits and keys that print no Latin character are named
// by their position instead, so that Ctrl+S works in any script.
func keyName(key glfw.Key, scancode int) string {
	if name, ok := namedKeys[key]; ok {
		return name
	}
	if key < glfw.KeyApostrophe || key > glfw.KeyGraveAccent {
		return ""
	}
	if printed := glfw.GetKeyName(key, scancode); len(printed) == 1 && (key < glfw.Key0 || key > glfw.Key9) {
		return strings.ToUpper(strings.ReplaceAll(printed, "+", "="))
	}
	return string(rune(key))
}

func modifierNames(mods glfw.ModifierKey) string {
	bits := []glfw.ModifierKey{glfw.ModControl, glfw.ModShift, glfw.ModAlt, glfw.ModSuper}
	if runtime.GOOS == "darwin" { // on macOS, Command does what Ctrl does elsewhere
		bits[0], bits[3] = bits[3], bits[0]
	}
	var names strings.Builder
	for i, bit := range bits {
		if mods&bit != 0 {
			names.WriteString(modifierOrder[i] + "+")
		}
	}
	return names.String()
}
