package terminal

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Key is a key with the modifiers that are held. Its name is a character, or a word such as "PageUp".
type Key struct {
	Name             string
	Ctrl, Shift, Alt bool
}

var (
	// letterKeys and numberKeys end xterm's two forms of sequence.
	letterKeys = map[string]byte{
		"Up": 'A', "Down": 'B', "Right": 'C', "Left": 'D', "Home": 'H', "End": 'F', "F1": 'P', "F2": 'Q', "F3": 'R', "F4": 'S',
	}
	numberKeys = map[string]int{
		"Insert": 2, "Delete": 3, "PageUp": 5, "PageDown": 6,
		"F5": 15, "F6": 17, "F7": 18, "F8": 19, "F9": 20, "F10": 21, "F11": 23, "F12": 24,
	}
	plainKeys   = map[string]string{"Enter": "\r", "Tab": "\t", "Escape": "\x1b", "Backspace": "\x7f"}
	controlKeys = map[string]string{
		"Space": "\x00", "[": "\x1b", `\`: "\x1c", "]": "\x1d", "6": "\x1e", "/": "\x1f", "Backspace": "\x17",
	}
)

// Encode gives what a key sends to the program. It is empty for a key that only types its character, or sends nothing.
func (m Modes) Encode(key Key) string {
	modifiers := 1
	for bit, held := range []bool{key.Shift, key.Alt, key.Ctrl} {
		if held {
			modifiers += 1 << bit
		}
	}
	letter, number := letterKeys[key.Name], numberKeys[key.Name]
	switch {
	case letter != 0 && modifiers > 1:
		return fmt.Sprintf("\x1b[1;%d%c", modifiers, letter)
	case letter >= 'P' || letter != 0 && m.ApplicationCursor:
		return fmt.Sprintf("\x1bO%c", letter)
	case letter != 0:
		return fmt.Sprintf("\x1b[%c", letter)
	case number != 0 && modifiers > 1:
		return fmt.Sprintf("\x1b[%d;%d~", number, modifiers)
	case number != 0:
		return fmt.Sprintf("\x1b[%d~", number)
	case key.Name == "Tab" && key.Shift:
		return "\x1b[Z"
	}
	text := encodeCharacter(key)
	if key.Alt && text != "" {
		return "\x1b" + text
	}
	return text
}

func encodeCharacter(key Key) string {
	isLetter := len(key.Name) == 1 && key.Name[0] >= 'A' && key.Name[0] <= 'Z'
	switch {
	case key.Ctrl && key.Alt && len(key.Name) == 1: // Windows reports AltGr so, and that types a character
		return ""
	case key.Ctrl && isLetter && !key.Shift: // Ctrl+Shift+C with nothing to copy must not interrupt the program
		return string(rune(key.Name[0] - 'A' + 1))
	case key.Ctrl && controlKeys[key.Name] != "":
		return controlKeys[key.Name]
	case key.Ctrl || !key.Alt || len(key.Name) > 1:
		return plainKeys[key.Name]
	case key.Shift:
		return key.Name
	}
	return strings.ToLower(key.Name)
}

// Paste gives what pasting sends to the program. Control characters are left out, so that a text cannot end the paste
// early and have its rest taken as typed.
func (m Modes) Paste(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return '\r'
		case r != '\r' && r != '\t' && unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\r"))
	if m.BracketedPaste {
		return ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd
	}
	return text
}

// Mouse is an event of the mouse, at a cell of the screen.
type Mouse struct {
	Button          ansi.MouseButton
	X, Y            int
	Moved, Released bool
	Ctrl, Alt       bool
}

// Report gives what an event of the mouse sends to the program. It is empty if the program has not asked for the event.
func (m Modes) Report(event Mouse) string {
	const lastNarrow = 222 // the old form has one byte for a coordinate
	if !m.Clicks || event.Moved && !m.Moves && (!m.Drags || event.Button == ansi.MouseNone) {
		return ""
	}
	if event.Released && !m.wideMouse {
		event.Button = ansi.MouseNone
	}
	code := ansi.EncodeMouseButton(event.Button, event.Moved, false, event.Alt, event.Ctrl)
	if m.wideMouse {
		return ansi.MouseSgr(code, event.X, event.Y, event.Released)
	}
	return "\x1b[M" + string([]byte{' ' + code, byte('!' + min(event.X, lastNarrow)), byte('!' + min(event.Y, lastNarrow))})
}
