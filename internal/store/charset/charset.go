// Package charset is the one place where the bytes of a file become text, and where that text becomes bytes again.
// Libraries do both the detection and the conversion.
package charset

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	htmlcharset "golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Name names a charset. Names are stored in the user's records, so none may change.
type Name string

// The charsets that Detect can answer.
const (
	UTF8        Name = "UTF-8"
	UTF16LE     Name = "UTF-16 LE"
	UTF16BE     Name = "UTF-16 BE"
	Windows1252 Name = "Windows-1252"
)

type entry struct {
	name  Name
	codec encoding.Encoding
}

// catalog lists every charset, with the common ones first. A byte order mark passes through each codec as U+FEFF.
var catalog = sync.OnceValue(func() []entry {
	entries := []entry{
		{UTF8, unicode.UTF8},
		{Windows1252, charmap.Windows1252},
		{UTF16LE, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{UTF16BE, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		{"UTF-32 LE", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{"UTF-32 BE", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	}
	for _, codec := range slices.Concat(japanese.All, korean.All, simplifiedchinese.All, traditionalchinese.All,
		charmap.All) {
		// The few charsets that have no registered name are left out.
		if name, err := ianaindex.MIME.Name(codec); err == nil && codec != charmap.Windows1252 {
			entries = append(entries, entry{Name(strings.ToUpper(name[:1]) + name[1:]), codec})
		}
	}
	return entries
})

// Names lists the charsets that a file can be read in.
func Names() (names []Name) {
	for _, e := range catalog() {
		names = append(names, e.name)
	}
	return names
}

var withoutSeparators = strings.NewReplacer(" ", "", "-", "", "_", "")

// Parse finds a charset by its name, whatever its letter case, spaces, hyphens and underscores.
func Parse(name string) (Name, error) {
	found, err := lookUp(Name(name))
	return found.name, err
}

func lookUp(name Name) (entry, error) {
	wanted := withoutSeparators.Replace(string(name))
	for _, e := range catalog() {
		if strings.EqualFold(withoutSeparators.Replace(string(e.name)), wanted) {
			return e, nil
		}
	}
	return entry{}, fmt.Errorf("%q is not a known encoding, such as UTF-8, Windows-1251 or Shift_JIS", name)
}

// Detect returns the charset of a file: UTF-8 or UTF-16 by its byte order mark, or else UTF-8 or Windows-1252.
// A file in any other charset is read rightly only once the person has named the charset.
func Detect(data []byte) Name {
	_, name, _ := htmlcharset.DetermineEncoding(excerpt(data), "")
	detected, _ := Parse(name) // an excerpt has no <meta> tag, so the name is one of the four constants
	return detected
}

// excerpt is the part of a file that the detector is shown: the first run of bytes beyond ASCII.
//
// The detector was written for web pages. Given a whole source file, it would read only the first 1024 bytes, follow a
// <meta charset> in a string literal, and take plain ASCII for Windows-1252. The closing "é" prevents the last of these.
func excerpt(data []byte) []byte {
	start := 0
	for start < len(data) && data[start] < utf8.RuneSelf {
		start++
	}
	end := start
	for end < len(data) && data[end] >= utf8.RuneSelf {
		end++
	}
	// The byte before the run is included, so that only the start of the file can be a byte order mark.
	return slices.Concat(data[max(start-1, 0):end], []byte(" é "))
}
