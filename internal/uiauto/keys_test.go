package uiauto

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func spell(strokes []Stroke) string {
	var words []string
	for _, s := range strokes {
		word := s.Key
		if word == "" {
			word = string(s.Rune)
		}
		for i, name := range []string{"Shift", "Ctrl", "Alt"} {
			if s.Modifiers&(1<<i) != 0 {
				word = name + "-" + word
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, "|")
}

var keySpellings = map[string]string{
	"":                   "",
	"a Я😀":               "a| |Я|😀",
	"^+s^S%z":            "Ctrl-Shift-s|Ctrl-s|Alt-z",
	"%{F4}+{tab}x":       "Alt-F4|Shift-TAB|x",
	"^(a+(b{END})c)d":    "Ctrl-a|Ctrl-Shift-b|Ctrl-Shift-END|Ctrl-c|d",
	"f(x) ~ }":           "f|(|x|)| |~| |}",
	"{{}{}}{+}{^}{%}{(}": "{|}|+|^|%|(",
	"{DOWN 2}{x 2}{a 0}": "DOWN|DOWN|x|x",
	"{BS}{PRIOR}{SPACE}": "BACKSPACE|PGUP| ",
	"a\r\nb\n\t{ }":      "a|ENTER|b|ENTER|TAB| ",
}

func TestKeySyntax(t *testing.T) {
	for keys, want := range keySpellings {
		if strokes, err := ParseKeys(keys); err != nil || spell(strokes) != want {
			t.Errorf("%q gives %s, %v; want %s", keys, spell(strokes), err, want)
		}
	}
	for keys, want := range map[string]string{
		"é{ENTER": "character 2: the brace is not closed", "{}": "not closed", "{ALT}z": "no key {ALT}",
		"50%": "write {%}", "^(ab": "group is not closed",
		"{TAB x}": "count", "{TAB -1}": "count", "{a 9223372036854775807}": "at most", "a\x00": "U+0000",
		"%{TAB}": "desktop", "^%{F1}": "desktop",
	} {
		if _, err := ParseKeys(keys); !Is(err, CodeInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q fails with %v, want %s", keys, err, want)
		}
	}
}

// Any text can be typed by bracing each of its characters.
func FuzzParseKeys(f *testing.F) {
	for keys := range keySpellings {
		f.Add(keys)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strokes, err := ParseKeys(text); err != nil && !Is(err, CodeInvalid) || len(strokes) > mostStrokes {
			t.Fatal(len(strokes), err)
		}
		var braced strings.Builder
		for _, r := range text {
			fmt.Fprintf(&braced, "{%c}", r)
		}
		if strokes, err := ParseKeys(braced.String()); len(text) <= mostStrokes &&
			!strings.ContainsFunc(text, unicode.IsControl) && !slices.Equal(strokes, literal(text)) {
			t.Fatalf("%s gives %s, %v", &braced, spell(strokes), err)
		}
	})
}
