package x11

import (
	"context"
	"slices"

	"github.com/jezek/xgb/xproto"

	"flightdeck/internal/uiauto"
)

const (
	keysymShift, keysymControl, keysymAlt, keysymCapsLock = 0xffe1, 0xffe3, 0xffe9, 0xffe5
	// The keysym of a character is unicodeKeysyms plus its code point. Latin-1 characters have keysyms of their own.
	unicodeKeysyms = 0x01000000
)

// keymap holds the symbols of each key. They are the plain and the shifted symbol, and then the same two for a second
// layout.
type keymap struct {
	first xproto.Keycode
	keys  [][]xproto.Keysym
}

func (s *Screen) keymap() (keymap, error) {
	first := s.setup.MinKeycode
	reply, err := xproto.GetKeyboardMapping(s.conn, first, byte(s.setup.MaxKeycode-first+1)).Reply()
	if err != nil || reply == nil || reply.KeysymsPerKeycode == 0 {
		return keymap{}, errDisplayGone
	}
	return keymap{first, slices.Collect(slices.Chunk(reply.Keysyms, int(reply.KeysymsPerKeycode)))}, nil
}

// find returns the key that has a symbol, or 0 if there is none. X does not say which layout is in use. So if certain
// is set, a key that differs between the layouts does not count.
func (m keymap) find(symbol xproto.Keysym, certain bool) (code xproto.Keycode, shifted bool) {
	for _, column := range []int{0, 1, 2, 3} {
		for i, symbols := range m.keys {
			if column >= len(symbols) || symbols[column] != symbol {
				continue
			} else if !certain || len(symbols) < 4 || symbols[2] == 0 || symbols[column^2] == symbol {
				return m.first + xproto.Keycode(i), column%2 == 1
			}
		}
	}
	return 0, false
}

func (m keymap) spare() xproto.Keycode {
	for i, symbols := range slices.Backward(m.keys[1:]) { // toolkits treat the first key code as no key at all
		if !slices.ContainsFunc(symbols, func(symbol xproto.Keysym) bool { return symbol != 0 }) {
			return m.first + xproto.Keycode(i+1)
		}
	}
	return 0
}

func keysymOf(stroke uiauto.Stroke) xproto.Keysym {
	switch {
	case stroke.Key != "":
		return xproto.Keysym(uiauto.Keys[stroke.Key].Keysym)
	case stroke.Rune <= 0xff:
		return xproto.Keysym(stroke.Rune)
	}
	return xproto.Keysym(unicodeKeysyms + stroke.Rune)
}

// Press implements uiauto.Screen.
func (s *Screen) Press(ctx context.Context, stroke uiauto.Stroke) error {
	if !s.XTest {
		return errNoXTest
	}
	s.keys.Lock()
	defer s.keys.Unlock()
	layout, err := s.keymap()
	if err != nil {
		return err
	}
	symbol := keysymOf(stroke)
	code, shifted := layout.find(symbol, stroke.Modifiers == 0) // toolkits find a shortcut's key in any layout
	if code == 0 {
		code, err = s.borrowKey(ctx, layout, symbol)
		if err != nil {
			return err
		}
	} else if shifted {
		stroke.Modifiers |= uiauto.Shift
	}
	if i := slices.Index(s.lent, code); i >= 0 && i < len(s.lent)-s.pending {
		s.lent, s.pending = append(slices.Delete(s.lent, i, i+1), code), s.pending+1
	}
	var chord []xproto.Keycode
	for _, modifier := range []struct {
		flag   uiauto.Modifiers
		symbol xproto.Keysym
	}{{uiauto.Control, keysymControl}, {uiauto.Alt, keysymAlt}, {uiauto.Shift, keysymShift}} {
		if held, _ := layout.find(modifier.symbol, false); stroke.Modifiers&modifier.flag != 0 {
			chord = append(chord, held)
		}
	}
	return s.unlessGrabbed(ctx, s.keyboardGrabbed, func() error {
		if id, err := s.Focused(); err != nil || id == 0 && (!s.keyboardGrabbed() || !s.hasPopup()) {
			return uiauto.ErrCovered
		}
		if capsLock, _ := layout.find(keysymCapsLock, false); capsLock != 0 && s.modifiers()&xproto.KeyButMaskLock != 0 {
			s.strike(capsLock)
			defer s.strike(capsLock)
		}
		s.strike(append(chord, code)...)
		return nil
	})
}

func (s *Screen) strike(chord ...xproto.Keycode) {
	for _, code := range chord {
		s.fake(true, xproto.KeyPress, byte(code))
	}
	for _, code := range slices.Backward(chord) {
		s.fake(false, xproto.KeyPress, byte(code))
	}
}

// borrowKey maps a symbol to a key code that the keyboard does not use. A program looks a key up only when it handles
// the key, so the mapping must stay until the program has settled.
func (s *Screen) borrowKey(ctx context.Context, layout keymap, symbol xproto.Keysym) (code xproto.Keycode, err error) {
	code = layout.spare()
	if code != 0 {
		s.lent = slices.Insert(s.lent, 0, code)
	} else if len(s.lent) == 0 {
		return 0, uiauto.Fail(uiauto.CodeUnavailable,
			"the keyboard's layout lacks that character, and has no spare key to put it on")
	} else if s.pending == len(s.lent) {
		if err := s.settle(ctx); err != nil {
			return 0, err
		}
	}
	return s.lent[0], xproto.ChangeKeyboardMappingChecked(s.conn, 1, s.lent[0], 2, []xproto.Keysym{symbol, symbol}).Check()
}

// returnKeys clears the borrowed keys. It clears neighbouring keys in one request, because every program on the display
// reads the layout again at each change.
func (s *Screen) returnKeys() {
	for slices.Sort(s.lent); len(s.lent) > 0; {
		run := 1
		for run < len(s.lent) && int(s.lent[run]) == int(s.lent[0])+run {
			run++
		}
		_ = xproto.ChangeKeyboardMappingChecked(s.conn, byte(run), s.lent[0], 1,
			make([]xproto.Keysym, run)).Check() // it fails only if the display has gone
		s.lent = s.lent[run:]
	}
	s.pending = 0
}
