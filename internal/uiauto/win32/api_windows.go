package win32

import (
	"image"
	"runtime"

	"golang.org/x/sys/windows"
)

var (
	user32 = windows.NewLazySystemDLL("user32.dll")
	gdi32  = windows.NewLazySystemDLL("gdi32.dll")

	attachThreadInput            = user32.NewProc("AttachThreadInput")
	getAncestor                  = user32.NewProc("GetAncestor")
	getKeyboardLayout            = user32.NewProc("GetKeyboardLayout")
	getSystemMetrics             = user32.NewProc("GetSystemMetrics")
	getWindow                    = user32.NewProc("GetWindow")
	getTopWindow                 = user32.NewProc("GetTopWindow")
	getWindowDC                  = user32.NewProc("GetWindowDC")
	getWindowLong                = user32.NewProc("GetWindowLongW")
	getWindowRect                = user32.NewProc("GetWindowRect")
	internalGetWindowText        = user32.NewProc("InternalGetWindowText")
	isIconic                     = user32.NewProc("IsIconic")
	mapVirtualKey                = user32.NewProc("MapVirtualKeyW")
	printWindow                  = user32.NewProc("PrintWindow")
	releaseDC                    = user32.NewProc("ReleaseDC")
	sendInput                    = user32.NewProc("SendInput")
	sendMessageTimeout           = user32.NewProc("SendMessageTimeoutW")
	setCursorPos                 = user32.NewProc("SetCursorPos")
	getCursorPos                 = user32.NewProc("GetCursorPos")
	setForegroundWindow          = user32.NewProc("SetForegroundWindow")
	setThreadDpiAwarenessContext = user32.NewProc("SetThreadDpiAwarenessContext")
	setWindowPos                 = user32.NewProc("SetWindowPos")
	showWindowAsync              = user32.NewProc("ShowWindowAsync")
	systemParametersInfo         = user32.NewProc("SystemParametersInfoW")
	vkKeyScanEx                  = user32.NewProc("VkKeyScanExW")
	windowFromPoint              = user32.NewProc("WindowFromPoint")

	bitBlt             = gdi32.NewProc("BitBlt")
	createCompatibleDC = gdi32.NewProc("CreateCompatibleDC")
	createDIBSection   = gdi32.NewProc("CreateDIBSection")
	deleteDC           = gdi32.NewProc("DeleteDC")
	deleteObject       = gdi32.NewProc("DeleteObject")
	gdiFlush           = gdi32.NewProc("GdiFlush")
	selectObject       = gdi32.NewProc("SelectObject")
)

// call returns a function's result, which is the only sign of whether the call has worked.
//
//go:uintptrescapes
func call(function *windows.LazyProc, args ...uintptr) uintptr {
	result, _, _ := function.Call(args...)
	return result
}

// InPixels makes this goroutine see real pixels on every monitor, however the program is scaled. That lasts until
// restore is called.
func InPixels() (restore func()) {
	const perMonitorAware = ^uintptr(2) // -3
	runtime.LockOSThread()
	if setThreadDpiAwarenessContext.Find() != nil {
		return runtime.UnlockOSThread
	}
	before := call(setThreadDpiAwarenessContext, perMonitorAware)
	return func() {
		call(setThreadDpiAwarenessContext, before)
		runtime.UnlockOSThread()
	}
}

func rectangle(r windows.Rect) image.Rectangle {
	return image.Rect(int(r.Left), int(r.Top), int(r.Right), int(r.Bottom))
}
