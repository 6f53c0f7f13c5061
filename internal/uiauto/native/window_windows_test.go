package native_test

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

// roleVariable makes the test binary act as a program with a window. The window is either the form, or one that covers
// the form.
const roleVariable = "FLIGHTDECK_TEST_WINDOW"

func TestMain(m *testing.M) {
	if role := os.Getenv(roleVariable); role != "" {
		showWindow(role)
	}
	os.Exit(m.Run())
}

//go:uintptrescapes
func user32(function string, args ...uintptr) uintptr {
	result, _, _ := windows.NewLazySystemDLL("user32.dll").NewProc(function).Call(args...)
	return result
}

func create(class, title string, extended, style, x, y, width, height, parent uintptr) uintptr {
	const visible = 0x10000000
	return user32("CreateWindowExW", extended, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(class))),
		uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(title))),
		style|visible, x, y, width, height, parent, 0, 0, 0)
}

// showWindow prints the mouse messages that its window gets, and at Enter the text of its field.
// The form is 300 by 200 at (100, 100), with the field in its top 30 pixels. F9 freezes it.
func showWindow(role string) {
	const popup, child, topmost, scrolls, keyDown = 0x80000000, 0x40000000, 0x8, 0x80, 0x100
	runtime.LockOSThread()
	names := map[uint32]string{0x201: "down", 0x202: "up", 0x203: "double", 0x204: "right", 0x20a: "wheel"}
	color, extended, place := uintptr(0x00ff00), uintptr(0), uintptr(100) // green
	if role == "cover" {
		color, extended, place = 0xff00ff, topmost, 150
	}
	brush, _, _ := windows.NewLazySystemDLL("gdi32.dll").NewProc("CreateSolidBrush").Call(color)
	class := struct {
		style     uint32
		procedure uintptr
		_         [2]int32
		_         [3]uintptr
		brush     uintptr
		_, name   *uint16
	}{style: 0x8, procedure: windows.NewLazySystemDLL("user32.dll").NewProc("DefWindowProcW").Addr(), brush: brush,
		name: windows.StringToUTF16Ptr(role)}
	user32("RegisterClassW", uintptr(unsafe.Pointer(&class)))
	window := create(role, role, extended, popup, place, place, 300, 200, 0)
	field := create("EDIT", "", 0, child|scrolls, 0, 0, 300, 30, window)
	user32("SetForegroundWindow", window)
	user32("UpdateWindow", window)
	fmt.Println("ready")
	var message struct {
		window uintptr
		kind   uint32
		w, l   uintptr
		_      [4]uint32
	}
	for user32("GetMessageW", uintptr(unsafe.Pointer(&message)), 0, 0, 0) != 0 {
		switch name := names[message.kind]; {
		case name == "wheel":
			fmt.Println(name, int16(message.w>>16))
		case name != "" && message.window == window:
			fmt.Println(name, int16(message.l), int16(message.l>>16))
		case message.kind == keyDown && message.w == windows.VK_RETURN:
			var text [200]uint16
			user32("GetWindowTextW", field, uintptr(unsafe.Pointer(&text)), uintptr(len(text)))
			fmt.Println(strconv.Quote(windows.UTF16ToString(text[:])))
		case message.kind == keyDown && message.w == windows.VK_F9:
			fmt.Println("frozen")
			_, _ = os.Stdin.Read(make([]byte, 1))
		}
		user32("TranslateMessage", uintptr(unsafe.Pointer(&message)))
		user32("DispatchMessageW", uintptr(unsafe.Pointer(&message)))
	}
	os.Exit(0)
}
