package roslyn

import (
	"slices"
	"testing"
	"unicode/utf16"
)

func FuzzBufferChange(f *testing.F) {
	f.Add("", "a")
	f.Add("aa", "aaa")
	f.Add("a😀b", "a😁b")
	f.Add("é\xff;é", "é\xff;;é")
	f.Add("a\xe2\x82b", "a\xe2\x82\xacb")
	f.Fuzz(func(t *testing.T, before, after string) {
		units := func(s string) []uint16 { return utf16.Encode([]rune(s)) }
		old, change := units(before), changeOf("", before, after)
		if got := slices.Concat(old[:change.KeepStart], units(*change.Text),
			old[len(old)-change.KeepEnd:]); !slices.Equal(got, units(after)) {
			t.Errorf("%+v makes %q of %q, not %q", change, string(utf16.Decode(got)), before, after)
		}
	})
}
