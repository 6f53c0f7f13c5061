package win32

import (
	"context"
	"image"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"flightdeck/internal/uiauto"
)

const (
	// mostWindows ends a walk through the stack of windows, which may change during the walk.
	mostWindows = 10000
	// askFor is how long one message waits for its answer before the context is checked again.
	askFor = 50 * time.Millisecond
	// queueTime lets input reach the program's queue. A message that is sent at once would overtake the input.
	queueTime = 40 * time.Millisecond
)

// Screen is one process's part of the desktop.
type Screen struct{ pid uint32 }

// Open needs no connection, and so cannot fail.
func Open(pid int) *Screen { return &Screen{uint32(pid)} }

func (s *Screen) owns(window uintptr) bool {
	var pid uint32
	_, _ = windows.GetWindowThreadProcessId(windows.HWND(window), &pid)
	return window != 0 && pid == s.pid
}

func threadOf(window uintptr) uint32 {
	thread, _ := windows.GetWindowThreadProcessId(windows.HWND(window), nil)
	return thread
}

// stack lists every visible top-level window, the topmost first.
func stack() (all []uintptr) {
	const next = 2
	for w, i := call(getTopWindow, 0), 0; w != 0 && i < mostWindows; w, i = call(getWindow, w, next), i+1 {
		if windows.IsWindowVisible(windows.HWND(w)) {
			all = append(all, w)
		}
	}
	return all
}

// outline includes the invisible border by which a window is resized.
func outline(window uintptr) image.Rectangle {
	var r windows.Rect
	call(getWindowRect, window, uintptr(unsafe.Pointer(&r)))
	return rectangle(r)
}

func bounds(window uintptr) image.Rectangle {
	var r windows.Rect
	if windows.DwmGetWindowAttribute(windows.HWND(window), windows.DWMWA_EXTENDED_FRAME_BOUNDS, unsafe.Pointer(&r),
		uint32(unsafe.Sizeof(r))) != nil || rectangle(r).Empty() {
		return outline(window)
	}
	return rectangle(r)
}

func hidden(window uintptr) bool {
	var cloaked uint32 // as on another virtual desktop
	_ = windows.DwmGetWindowAttribute(windows.HWND(window), windows.DWMWA_CLOAKED, unsafe.Pointer(&cloaked),
		uint32(unsafe.Sizeof(cloaked)))
	return cloaked != 0 || call(isIconic, window) != 0
}

// Windows implements uiauto.Screen. It sends no message, so it works on a paused program.
func (s *Screen) Windows() (list []uiauto.Window, _ error) {
	const style, owner, popup, caption = ^uintptr(15), 4, 0x80000000, 0x00c00000
	defer InPixels()()
	for _, window := range stack() {
		if !s.owns(window) {
			continue
		}
		var title, name [512]uint16
		call(internalGetWindowText, window, uintptr(unsafe.Pointer(&title[0])), uintptr(len(title)))
		_, _ = windows.GetClassName(windows.HWND(window), &name[0], int32(len(name)))
		w := uiauto.Window{ID: uiauto.WindowID(window), Title: windows.UTF16ToString(title[:]), Bounds: bounds(window),
			Hidden: hidden(window)}
		switch class, styles := windows.UTF16ToString(name[:]), call(getWindowLong, window, style); {
		case w.Bounds.Dx() <= 1 || w.Bounds.Dy() <= 1 || class == "SysShadow" || class == "PseudoConsoleWindow" ||
			strings.Contains(class, "tooltips_class"):
			continue
		case class == "#32768" || class == "ComboLBox":
			w.Kind = uiauto.Menu
		case styles&popup != 0 && styles&caption == 0 && w.Title == "":
			w.Kind = uiauto.Overlay
		case class == "#32770" || windows.IsWindowVisible(windows.HWND(call(getWindow, window, owner))):
			w.Kind = uiauto.Dialog
		}
		list = append(list, w)
	}
	return list, nil
}

// WindowAt implements uiauto.Screen.
func (s *Screen) WindowAt(p image.Point) (uiauto.WindowID, error) {
	const root = 2
	defer InPixels()()
	// A POINT is passed by value, which takes a single register on a 64-bit system.
	args := []uintptr{uintptr(p.X), uintptr(p.Y)}
	if unsafe.Sizeof(args[0]) == 8 {
		args = []uintptr{uintptr(uint64(uint32(p.X)) | uint64(uint32(p.Y))<<32)}
	}
	if window := call(windowFromPoint, args...); s.owns(window) {
		if top := call(getAncestor, window, root); s.owns(top) {
			return uiauto.WindowID(top), nil
		}
	}
	return 0, nil
}

// Focused implements uiauto.Screen.
func (s *Screen) Focused() (uiauto.WindowID, error) {
	if window := uintptr(windows.GetForegroundWindow()); s.owns(window) {
		return uiauto.WindowID(window), nil
	}
	return 0, nil
}

// Raise implements uiauto.Screen.
func (s *Screen) Raise(w uiauto.Window) error {
	const restore, keepPlaceAsync = 9, 0x4003
	defer InPixels()()
	window := uintptr(w.ID)
	if call(isIconic, window) != 0 {
		call(showWindowAsync, window, restore)
	}
	call(setWindowPos, window, 0, 0, 0, 0, 0, keepPlaceAsync)
	if call(setForegroundWindow, window) != 0 {
		return nil
	}
	// Windows lets a process change the foreground window only if it had the last input, or shares the input of the
	// foreground window.
	_ = send(mouseInput(mouseMove, 0))
	if call(setForegroundWindow, window) == 0 {
		ours, theirs := uintptr(windows.GetCurrentThreadId()), uintptr(threadOf(uintptr(windows.GetForegroundWindow())))
		call(attachThreadInput, ours, theirs, 1)
		call(setForegroundWindow, window)
		call(attachThreadInput, ours, theirs, 0)
	}
	return nil
}

// Settle implements uiauto.Screen.
func (s *Screen) Settle(ctx context.Context) error {
	for range 2 { // the first answer may come before the input is read
		if err := uiauto.Sleep(ctx, queueTime); err != nil {
			return err
		}
		for !s.answers() {
			if err := uiauto.Sleep(ctx, time.Millisecond); err != nil {
				return err
			}
		}
	}
	return nil
}

// answers reports whether the thread of the front window is reading its messages. It also reports true if there is no
// window.
func (s *Screen) answers() bool {
	list, _ := s.Windows()
	var result uintptr
	return len(list) == 0 || call(sendMessageTimeout, uintptr(list[0].ID), 0, 0, 0, 0, uintptr(askFor.Milliseconds()),
		uintptr(unsafe.Pointer(&result))) != 0
}
