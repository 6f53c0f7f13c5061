// Altgr presses S with the two keys by which Windows reports AltGr, and sends the ś that a Polish layout then gives.
// With the argument "left", it holds the left Alt key instead, which makes a shortcut.
package main

import (
	"os"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	keyboardInput        = 1
	extended, released   = 1, 2
	characterMessage     = 0x102
	control, alt, letter = 0x1d, 0x38, 0x1f // scan codes
	// hold lets the window take the keys first, because a posted character would overtake them.
	hold = time.Second
)

// input is Windows' INPUT, with a KEYBDINPUT in it.
type input struct {
	kind        uint64
	key, scan   uint16
	flags, time uint32
	_           [2]uint64
}

var user32 = windows.NewLazySystemDLL("user32.dll")

func send(keys []input) {
	_, _, _ = user32.NewProc("SendInput").Call(uintptr(len(keys)), uintptr(unsafe.Pointer(&keys[0])), unsafe.Sizeof(keys[0]))
}

func main() {
	// The Ctrl that is no key of its own has the same time as the Alt that follows it.
	now := uint32(windows.DurationSinceBoot().Milliseconds())
	keys := []input{
		{kind: keyboardInput, key: windows.VK_LCONTROL, scan: control, time: now},
		{kind: keyboardInput, key: windows.VK_RMENU, scan: alt, flags: extended, time: now},
		{kind: keyboardInput, key: 'S', scan: letter, time: now},
	}
	isShortcut := slices.Contains(os.Args, "left")
	if isShortcut {
		keys[1].key, keys[1].flags = windows.VK_LMENU, 0
	}
	send(keys)
	time.Sleep(hold)
	if !isShortcut {
		_, _, _ = user32.NewProc("PostMessageW").Call(uintptr(windows.GetForegroundWindow()), characterMessage, 'ś', 0)
	}
	time.Sleep(hold)
	for i := range keys {
		keys[i].flags |= released
	}
	send(keys)
}
