package charset_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"flightdeck/internal/store/charset"
)

func TestDetect(t *testing.T) {
	long := strings.Repeat("// A licence, in plain ASCII.\n", 200)
	for name, c := range map[string]struct {
		data string
		want charset.Name
	}{
		"empty":                               {"", charset.UTF8},
		"ASCII":                               {long, charset.UTF8},
		"UTF-8 far from the start":            {long + "café", charset.UTF8},
		"UTF-8 that the excerpt cuts":         {"a" + strings.Repeat("語😀", 1000), charset.UTF8},
		"UTF-8 with a mark and a stray byte":  {"\xef\xbb\xbfa \xe9", charset.UTF8},
		"UTF-8 with a later stray byte":       {"café crème\n// \xe9\n", charset.UTF8},
		"UTF-8 that mentions another charset": {`Write("<meta charset='koi8-r'>é");`, charset.UTF8},
		"Windows-1252 far from the start":     {long + "Loading\x85", charset.Windows1252},
		"Windows-1252 in the last byte":       {"caf\xe9", charset.Windows1252},
		"Windows-1252 that mentions UTF-8":    {"<meta charset=\"utf-8\">caf\xe9\n", charset.Windows1252},
		"Windows-1252 that resembles a mark":  {"a\xff\xfe", charset.Windows1252},
		"UTF-16 LE":                           {"\xff\xfea\x00", charset.UTF16LE},
		"UTF-16 BE":                           {"\xfe\xff\x00a", charset.UTF16BE},
	} {
		if got := charset.Detect([]byte(c.data)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestValidUTF8IsAlwaysDetected(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := strings.Repeat(rapid.String().Draw(t, "text"), rapid.IntRange(1, 600).Draw(t, "repeats"))
		if got := charset.Detect([]byte(data)); got != charset.UTF8 {
			t.Fatalf("got %s", got)
		}
	})
}

func TestNamedCharsetsAreRead(t *testing.T) {
	for _, c := range []struct{ name, data, text string }{
		{"shift-jis", "\x83p\x83X\x83\x8f\x81[\x83h", "パスワード"},
		{"windows 1251", "\xcf\xf0\xe8\xe2\xe5\xf2", "Привет"},
		{"GBK", "\xc4\xe3\xba\xc3", "你好"},
		{"EUC-KR", "\xc7\xd1", "한"},
		{"utf-16le", "a\x00\x3d\xd8\x00\xde", "a😀"},
		{"UTF-32 BE", "\x00\x00\xfe\xff\x00\x00\x00a", "\ufeffa"},
		// The bytes that cannot be read do not affect their neighbours.
		{"UTF-16 BE", "\xd8\x3d\x00\n\x00a", "\ufffd\na"},
		{"Windows-1252", "\x81\x80", "\ufffd€"},
		{"Shift_JIS", "\x83p\x87\x90\x83X", "パ≒ス"}, // the second of the two codes for ≒
	} {
		name, err := charset.Parse(c.name)
		if err != nil {
			t.Fatal(err)
		}
		text, err := name.Decode([]byte(c.data))
		if got := name.WithoutPlaceholders(text); err != nil || got != c.text {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, c.text)
		}
	}
	if _, err := charset.Parse("Klingon"); err == nil {
		t.Error("an unknown name was accepted")
	}
}

func TestAMissingCharacterIsNamedWithItsPlace(t *testing.T) {
	text, _ := charset.Windows1252.Decode([]byte("\x81é"))
	_, err := charset.Windows1252.Encode(text + "語!")
	if got, ok := errors.AsType[*charset.UnencodableError](err); !ok || got.Rune != '語' || got.Offset != len(text) {
		t.Fatalf("got %#v", err)
	}
}

// A file is any mixture of valid text and arbitrary bytes. An insertion between two characters must add its own
// bytes to the file, and change no other byte.
func TestSeededEditsKeepEveryOtherByte(t *testing.T) {
	for _, name := range charset.Names() {
		// In these two, the bytes of a character depend on the characters before it, so an insertion may add a shift code.
		shifts := name == "ISO-2022-JP" || name == "HZ-GB-2312"
		rapid.Check(t, func(t *rapid.T) {
			var data []byte
			for range rapid.IntRange(0, 8).Draw(t, "pieces") {
				valid, _ := name.Encode(rapid.SampledFrom([]string{"a\r\n", "é", "日本", "Я", "😀", "\ufeff",
					"\ufffd"}).Draw(t, "valid"))
				data = slices.Concat(data, valid, rapid.SliceOfN(rapid.Byte(), 0, 4).Draw(t, "arbitrary"))
			}
			text := decodeAndEncodeBack(t, name, data)
			if shifts {
				return
			}
			at := rapid.IntRange(0, len(text)).Draw(t, "at")
			for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
				at--
			}
			before, _ := name.Encode(text[:at])
			inserted, _ := name.Encode("new")
			got, err := name.Encode(text[:at] + "new" + text[at:])
			if want := slices.Concat(data[:len(before)], inserted, data[len(before):]); err != nil ||
				!bytes.Equal(got, want) {
				t.Fatalf("%s: got %q (%v), want %q", name, got, err, want)
			}
		})
	}
}

func decodeAndEncodeBack(t interface{ Fatalf(string, ...any) }, name charset.Name, data []byte) string {
	text, err := name.Decode(data)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if again, err := name.Encode(text); err != nil || !bytes.Equal(again, data) {
		t.Fatalf("%s turns %q into %q (%v)", name, data, again, err)
	}
	return text
}

func FuzzNoByteIsLost(f *testing.F) {
	for _, seed := range []string{"", "caf\xe9\x81", "\xff\xfe\x3d\xd8a", "\xff\xdb\x41\xdf", "\x87\x90\x88\x62",
		"\x1b$B$\"\x1b(J", "~{R;~}~"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range append(charset.Names(), charset.Detect(data)) {
			decodeAndEncodeBack(t, name, data)
		}
	})
}
