package win32

import (
	"context"
	"image"
	"slices"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"

	"flightdeck/internal/uiauto"
)

const (
	// The flag for releasing a button is the bit after the flag for pressing it.
	mouseMove, leftDown, rightDown, wheel, sideWheel = 0x1, 0x2, 0x8, 0x800, 0x1000
	notch                                            = 120

	keyExtended, keyUp, keyUnicode = 0x1, 0x2, 0x4
	shiftKey, controlKey, altKey   = 0x10, 0x11, 0x12
)

// input is an INPUT. Its union has the size and alignment of a MOUSEINPUT.
type input struct {
	kind  uint32
	mouse struct {
		x, y, data  int32
		flags, time uint32
		extra       uintptr
	}
}

func mouseInput(flags uint32, data int32) (in input) {
	in.mouse.flags, in.mouse.data = flags, data
	return in
}

func keyInput(virtual, scan uint16, flags uint32) input {
	type keyboard struct {
		virtual, scan uint16
		flags         uint32
	}
	in := input{kind: 1}
	*(*keyboard)(unsafe.Pointer(&in.mouse)) = keyboard{virtual, scan, flags}
	return in
}

// send queues inputs so that no other input comes between them.
func send(inputs ...input) error {
	if len(inputs) > 0 && int(call(sendInput, uintptr(len(inputs)), uintptr(unsafe.Pointer(&inputs[0])),
		unsafe.Sizeof(inputs[0]))) != len(inputs) {
		return uiauto.Fail(uiauto.CodeUnavailable,
			"Windows refused the input: the screen may be locked, or the program may have more rights than Flightdeck")
	}
	return nil
}

// Mouse implements uiauto.Screen.
func (s *Screen) Mouse(p image.Point, events ...uiauto.ButtonEvent) error {
	const buttonsSwapped = 23
	defer InPixels()()
	presses := slices.ContainsFunc(events, func(e uiauto.ButtonEvent) bool { return e.Down })
	if id, _ := s.WindowAt(p); presses && id == 0 {
		return uiauto.ErrCovered
	}
	var at struct{ x, y int32 }
	call(setCursorPos, uintptr(p.X), uintptr(p.Y))
	call(getCursorPos, uintptr(unsafe.Pointer(&at)))
	// Another program confines the pointer, or the person has moved it.
	if presses && image.Pt(int(at.x), int(at.y)) != p {
		return uiauto.ErrCovered
	}
	buttons := map[uiauto.Button]uint32{uiauto.LeftButton: leftDown, uiauto.RightButton: rightDown}
	if call(getSystemMetrics, buttonsSwapped) != 0 {
		buttons = map[uiauto.Button]uint32{uiauto.LeftButton: rightDown, uiauto.RightButton: leftDown}
	}
	wheels := map[uiauto.Button]input{
		uiauto.WheelUp: mouseInput(wheel, notch), uiauto.WheelDown: mouseInput(wheel, -notch),
		uiauto.WheelRight: mouseInput(sideWheel, notch), uiauto.WheelLeft: mouseInput(sideWheel, -notch),
	}
	inputs := []input{mouseInput(mouseMove, 0)}
	for _, event := range events {
		switch turn, isWheel := wheels[event.Button]; {
		case isWheel && event.Down:
			// Windows has a setting that sends the wheel to the window with the keyboard focus.
			if id, _ := s.Focused(); id == 0 && !wheelFollowsPointer() {
				return uiauto.Fail(uiauto.CodeCovered,
					"the wheel would go to the program that has the keyboard: call ui_set_focus first")
			}
			inputs = append(inputs, turn)
		case isWheel:
		case event.Down:
			inputs = append(inputs, mouseInput(buttons[event.Button], 0))
		default:
			inputs = append(inputs, mouseInput(buttons[event.Button]<<1, 0))
		}
	}
	return send(inputs...)
}

func wheelFollowsPointer() bool {
	const wheelRouting, toPointer = 0x201c, 2
	var routing uint32
	call(systemParametersInfo, wheelRouting, 0, uintptr(unsafe.Pointer(&routing)), 0)
	return routing == toPointer
}

// Press implements uiauto.Screen.
func (s *Screen) Press(_ context.Context, stroke uiauto.Stroke) error {
	window, _ := s.Focused()
	if window == 0 {
		return uiauto.ErrCovered
	}
	virtual, shifted := virtualKey(stroke, threadOf(uintptr(window)))
	if virtual == 0 { // a character needs no key, whatever the layout and Caps Lock
		var inputs []input
		for _, unit := range utf16.Encode([]rune{stroke.Rune}) {
			inputs = append(inputs, keyInput(0, unit, keyUnicode), keyInput(0, unit, keyUnicode|keyUp))
		}
		return send(inputs...)
	} else if shifted {
		stroke.Modifiers |= uiauto.Shift
	}
	var chord []uint16
	for i, modifier := range []uiauto.Modifiers{uiauto.Shift, uiauto.Control, uiauto.Alt} {
		if stroke.Modifiers&modifier != 0 {
			chord = append(chord, []uint16{shiftKey, controlKey, altKey}[i])
		}
	}
	var downs, ups []input
	for _, key := range append(chord, virtual) {
		scan, flags := uint16(call(mapVirtualKey, uintptr(key), 0)), uint32(0)
		// Without this flag, these would be the keys of the number pad.
		if key >= windows.VK_PRIOR && key <= windows.VK_DELETE || key == windows.VK_APPS {
			flags = keyExtended
		}
		downs, ups = append(downs, keyInput(key, scan, flags)), slices.Insert(ups, 0, keyInput(key, scan, flags|keyUp))
	}
	return send(append(downs, ups...)...)
}

// virtualKey returns 0 for a stroke that is only text. A space is also sent as a key, because it presses buttons.
func virtualKey(stroke uiauto.Stroke, thread uint32) (key uint16, shifted bool) {
	const none, shiftState = 0xffff, 0x100
	switch r := stroke.Rune; {
	case stroke.Key != "":
		return uiauto.Keys[stroke.Key].Virtual, false
	case r == ' ':
		return windows.VK_SPACE, false
	case stroke.Modifiers == 0 || r > none:
		return 0, false
	case stroke.Modifiers != uiauto.Shift && r >= 'a' && r <= 'z': // a shortcut uses the same key in any layout
		return uint16(r - 'a' + 'A'), false
	}
	found := uint16(call(vkKeyScanEx, uintptr(stroke.Rune), call(getKeyboardLayout, uintptr(thread))))
	if found == none {
		return 0, false
	}
	return found & 0xff, found&shiftState != 0
}
