package uiauto

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// mostStrokes keeps one call from taking over the person's keyboard for minutes.
const mostStrokes = 10000

// Modifiers is a set of keys that are held down.
type Modifiers uint8

// The modifiers.
const (
	Shift Modifiers = 1 << iota
	Control
	Alt
)

var modifierSigns = map[rune]Modifiers{'+': Shift, '^': Control, '%': Alt}

// Stroke is one press of a named key, or else one character.
type Stroke struct {
	Modifiers Modifiers
	Key       string // one of Keys
	Rune      rune
}

// KeyCodes are a named key's X keysym and Windows virtual key.
type KeyCodes struct {
	Keysym  uint32
	Virtual uint16
}

// Keys holds the keys that have names.
var Keys = func() map[string]KeyCodes {
	keys := map[string]KeyCodes{
		"BACKSPACE": {0xff08, 0x08}, "TAB": {0xff09, 0x09}, "ENTER": {0xff0d, 0x0d}, "ESC": {0xff1b, 0x1b},
		"PGUP": {0xff55, 0x21}, "PGDN": {0xff56, 0x22}, "END": {0xff57, 0x23}, "HOME": {0xff50, 0x24},
		"LEFT": {0xff51, 0x25}, "UP": {0xff52, 0x26}, "RIGHT": {0xff53, 0x27}, "DOWN": {0xff54, 0x28},
		"INSERT": {0xff63, 0x2d}, "DELETE": {0xffff, 0x2e}, "APPS": {0xff67, 0x5d},
	}
	for i := range uint16(24) {
		keys[fmt.Sprint("F", i+1)] = KeyCodes{0xffbe + uint32(i), 0x70 + i}
	}
	return keys
}()

var keyAliases = map[string]string{
	"RETURN": "ENTER", "ESCAPE": "ESC", "BKSP": "BACKSPACE", "BS": "BACKSPACE", "BACK": "BACKSPACE", "DEL": "DELETE",
	"INS":   "INSERT",
	"PRIOR": "PGUP", "PAGEUP": "PGUP", "NEXT": "PGDN", "PAGEDOWN": "PGDN",
}

// ParseKeys reads a description of keystrokes. The signs ^, % and + hold Ctrl, Alt and Shift for the next key or
// (group). {NAME} is a named key, {NAME 3} repeats it, and {c} is the character c itself.
func ParseKeys(keys string) ([]Stroke, error) {
	text := []rune(keys)
	var strokes []Stroke
	var next Modifiers // for the next key or group
	groups := []Modifiers{0}
	fault := func(at int, format string, args ...any) ([]Stroke, error) {
		return nil, Fail(CodeInvalid, "keys, at character %d: %s", at+1, fmt.Sprintf(format, args...))
	}
	for at := 0; at < len(text); at++ {
		held, r := groups[len(groups)-1]|next, text[at]
		stroke, count := typed(r), 1
		switch {
		case modifierSigns[r] != 0:
			next |= modifierSigns[r]
			continue
		case r == '(' && next != 0:
			groups, next = append(groups, held), 0
			continue
		case r == ')' && next == 0 && len(groups) > 1:
			groups = groups[:len(groups)-1]
			continue
		case r == '\r' && at+1 < len(text) && text[at+1] == '\n':
			continue
		case r == '{':
			length := slices.Index(text[min(at+2, len(text)):], '}') + 1 // the first character may be a brace itself
			if length == 0 {
				return fault(at, "the brace is not closed; write {{} to type one")
			}
			var err error
			stroke, count, err = braced(string(text[at+1 : at+1+length]))
			if err != nil {
				return fault(at, "%v", err)
			}
			at += length + 1
		}
		stroke.Modifiers, next = held, 0
		if held&(Control|Alt) != 0 {
			stroke.Rune = unicode.ToLower(stroke.Rune) // ^S is how Ctrl+S is usually written
		}
		switch {
		case stroke.Key == "" && unicode.IsControl(stroke.Rune):
			return fault(at, "%U cannot be typed", stroke.Rune)
		case stroke.forDesktop():
			return fault(at, "that combination goes to the desktop, not to the program")
		case count > mostStrokes-len(strokes):
			return fault(at, "one call sends at most %d keys", mostStrokes)
		}
		strokes = append(strokes, slices.Repeat([]Stroke{stroke}, count)...)
	}
	switch {
	case next != 0:
		return fault(len(text)-1, "a key must follow %c; write {%[1]c} to type it", text[len(text)-1])
	case len(groups) > 1:
		return fault(len(text)-1, "a group is not closed with )")
	}
	return strokes, nil
}

func typed(r rune) Stroke {
	switch r {
	case '\n', '\r':
		return Stroke{Key: "ENTER"}
	case '\t':
		return Stroke{Key: "TAB"}
	}
	return Stroke{Rune: r}
}

func braced(inside string) (stroke Stroke, count int, err error) {
	name, count := inside, 1
	if space := strings.LastIndexByte(inside, ' '); space > 0 {
		name = inside[:space]
		count, err = strconv.Atoi(inside[space+1:])
		if err != nil || count < 0 {
			return stroke, 0, fmt.Errorf("{%s} does not end in a count, as {TAB 3} does", inside)
		}
	}
	if runes := []rune(name); len(runes) == 1 {
		return typed(runes[0]), count, nil
	}
	key := strings.ToUpper(name)
	if alias, ok := keyAliases[key]; ok {
		key = alias
	}
	if _, ok := Keys[key]; ok {
		return Stroke{Key: key}, count, nil
	} else if key == "SPACE" {
		return typed(' '), count, nil
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(Keys)), isFunctionKey)
	return stroke, 0, fmt.Errorf("there is no key {%s}: choose from %s, SPACE and F1 to F24. Ctrl, "+
		"Alt and Shift are the prefixes ^, %% and +",
		name, strings.Join(names, ", "))
}

func isFunctionKey(name string) bool { return strings.HasPrefix(name, "F") }

// forDesktop reports whether a stroke would switch to another program, console or session.
func (s Stroke) forDesktop() bool {
	switch s.Modifiers &^ Shift {
	case Control | Alt:
		return isFunctionKey(s.Key) || slices.Contains([]string{"DELETE", "BACKSPACE", "TAB", "ESC"}, s.Key)
	case Alt:
		return s.Key == "TAB" || s.Key == "ESC"
	case Control:
		return s.Key == "ESC"
	}
	return false
}

// literal gives the strokes that type text as it is.
func literal(text string) (strokes []Stroke) {
	for _, r := range text {
		strokes = append(strokes, typed(r))
	}
	return strokes
}
