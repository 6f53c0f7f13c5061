package text_test

import (
	"testing"

	"flightdeck/internal/text"
)

func TestStripTerminalCodes(t *testing.T) {
	for output, want := range map[string]string{
		"plain": "plain", "\x1b[1;32mé\x1b[0m\x1b(B!": "é!", "\x1b[?1h\x1b=a": "a",
		"\x1b]0;title\aa\x1b]8;;link\x1b\\b": "ab",
		"a\x1b[3":                            "a\x1b[3", "a\x1b]0;t": "a\x1b]0;t", "\x1b[\nm\x1b": "\x1b[\nm\x1b",
		"\x1b[m": "",
	} {
		if got := text.StripTerminalCodes(output); got != want {
			t.Errorf("%q gave %q", output, got)
		}
	}
}
