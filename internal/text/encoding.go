package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Charset names how a file's bytes stand for characters.
type Charset string

// The charsets that are recognised.
const (
	UTF8        Charset = "UTF-8"
	UTF16LE     Charset = "UTF-16 LE"
	UTF16BE     Charset = "UTF-16 BE"
	UTF32LE     Charset = "UTF-32 LE"
	UTF32BE     Charset = "UTF-32 BE"
	Windows1252 Charset = "Windows-1252"
)

// Encoding is what it takes to give a text its file's bytes back.
type Encoding struct {
	Charset Charset
	BOM     bool
}

func (e Encoding) String() string {
	if e.BOM && e.Charset == UTF8 {
		return "UTF-8 with BOM"
	}
	return string(e.Charset)
}

// ErrBinary means that bytes are not text.
var ErrBinary = errors.New("is a binary file, which the editor does not open")

// sniffSize is how far a NUL byte is looked for, as in git.
const sniffSize = 8000

// marks lists UTF-32 LE before UTF-16 LE, whose mark is a prefix of it.
var marks = []struct {
	charset Charset
	bom     string
}{
	{UTF8, "\xef\xbb\xbf"}, {UTF32LE, "\xff\xfe\x00\x00"}, {UTF32BE, "\x00\x00\xfe\xff"}, {UTF16LE, "\xff\xfe"}, {UTF16BE, "\xfe\xff"},
}

// sniff tells the encoding from a file's first bytes.
func sniff(head []byte) (encoding Encoding, skip int, err error) {
	for _, mark := range marks {
		if bytes.HasPrefix(head, []byte(mark.bom)) {
			return Encoding{mark.charset, true}, len(mark.bom), nil
		}
	}
	if head = head[:min(len(head), sniffSize)]; bytes.IndexByte(head, 0) < 0 {
		return Encoding{Charset: UTF8}, 0, nil
	}
	for _, charset := range []Charset{UTF16LE, UTF16BE} {
		if mostlyASCII16(head, charset.order()) {
			return Encoding{Charset: charset}, 0, nil
		}
	}
	return Encoding{}, 0, ErrBinary
}

// mostlyASCII16 recognises source code in UTF-16 that has no byte order mark.
func mostlyASCII16(head []byte, order binary.ByteOrder) bool {
	ascii := 0
	for at := 0; at+1 < len(head); at += 2 {
		switch unit := order.Uint16(head[at:]); {
		case unit < '\t':
			return false
		case unit < utf8.RuneSelf:
			ascii++
		}
	}
	return len(head)%2 == 0 && ascii*3 > len(head)
}

// Decode gives a file's text. Encoding it again gives exactly the same bytes.
func Decode(data []byte) (string, Encoding, error) {
	encoding, skip, err := sniff(data)
	if err != nil {
		return "", encoding, err
	}
	data = data[skip:]
	switch encoding.Charset {
	case UTF16LE, UTF16BE:
		if len(data)%2 != 0 {
			return "", encoding, ErrBinary
		}
		return decode16(data, encoding.Charset.order()), encoding, nil
	case UTF32LE, UTF32BE:
		decoded, _ := utf32.UTF32(encoding.Charset.endianness(), utf32.IgnoreBOM).NewDecoder().Bytes(data)
		if again, err := (Encoding{Charset: encoding.Charset}).Encode(New(string(decoded))); err != nil || !bytes.Equal(again, data) {
			return "", encoding, ErrBinary
		}
		return string(decoded), encoding, nil
	}
	if !encoding.BOM && looksLike1252(data) {
		decoded, err := charmap.Windows1252.NewDecoder().Bytes(data)
		return string(decoded), Encoding{Charset: Windows1252}, err
	}
	return string(data), encoding, nil
}

// looksLike1252 tells Western text from UTF-8 that is merely damaged: nothing
// beyond ASCII is valid UTF-8, and no byte is one that such text hardly has.
func looksLike1252(data []byte) bool {
	if utf8.Valid(data) {
		return false
	}
	for at, c := range data {
		if c < utf8.RuneSelf {
			continue
		}
		if _, size := utf8.DecodeRune(data[at:]); size > 1 || strings.IndexByte("\x81\x8d\x8f\x90\x9d\xfe\xff", c) >= 0 {
			return false
		}
	}
	return true
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func (c Charset) order() byteOrder {
	if c == UTF16BE || c == UTF32BE {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (c Charset) endianness() utf32.Endianness { return c == UTF32LE }

// decode16 keeps a lone surrogate as the three bytes that UTF-8 would give it.
func decode16(data []byte, order binary.ByteOrder) string {
	decoded := make([]byte, 0, len(data)/2)
	for ; len(data) > 0; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) && len(data) >= 4 {
			if whole := utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); whole != utf8.RuneError {
				r, data = whole, data[2:]
			}
		}
		if utf16.IsSurrogate(r) {
			decoded = append(decoded, 0xed, 0x80|byte(r>>6&0x3f), 0x80|byte(r&0x3f))
		} else {
			decoded = utf8.AppendRune(decoded, r)
		}
	}
	return string(decoded)
}

// UnencodableError names a character that a file's charset lacks.
type UnencodableError struct {
	Line    int
	Rune    rune
	Charset Charset
}

func (e *UnencodableError) Error() string {
	return fmt.Sprintf("%q does not exist in %s, the file's encoding", e.Rune, e.Charset)
}

// Encode gives the bytes of a file that holds text.
func (e Encoding) Encode(text Snapshot) ([]byte, error) {
	data := make([]byte, 0, text.Len()+utf8.UTFMax)
	for _, mark := range marks {
		if e.BOM && mark.charset == e.Charset {
			data = append(data, mark.bom...)
		}
	}
	if e.Charset == UTF8 {
		for chunk := range text.Chunks(0, text.Len()) {
			data = append(data, chunk...)
		}
		return data, nil
	}
	for rest := text.String(); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if size == 1 && len(rest) >= 3 && rest[0] == 0xed {
			r, size = 0xd000|rune(rest[1]&0x3f)<<6|rune(rest[2]&0x3f), 3
		}
		var known bool
		if data, known = e.Charset.append(data, r); !known {
			return nil, &UnencodableError{text.LineAt(text.Len() - len(rest)), r, e.Charset}
		}
		rest = rest[size:]
	}
	return data, nil
}

func (c Charset) append(data []byte, r rune) (_ []byte, known bool) {
	switch {
	case c == Windows1252:
		b, known := charmap.Windows1252.EncodeRune(r)
		return append(data, b), known
	case c == UTF32LE || c == UTF32BE:
		return c.order().AppendUint32(data, uint32(r)), true
	case utf16.RuneLen(r) == 2:
		high, low := utf16.EncodeRune(r)
		data, r = c.order().AppendUint16(data, uint16(high)), low
	}
	return c.order().AppendUint16(data, uint16(r)), true
}
