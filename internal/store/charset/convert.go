package charset

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// A codec alone would lose bytes: it reads an invalid sequence as U+FFFD, and some charsets have two codes for one
// character. So each such byte is kept in the text as a placeholder, the private-use character placeholderBase+byte,
// which is written back as that byte. UTF-8 needs no placeholders, because a Go string can hold any byte.
const placeholderBase = 0x10ff00

func isPlaceholder(r rune) bool { return r >= placeholderBase }

// Decode returns the text of data, including its byte order mark. Encode turns that text into exactly the same bytes.
func (n Name) Decode(data []byte) (string, error) {
	if n == UTF8 {
		return string(data), nil
	}
	found, err := lookUp(n)
	if err != nil {
		return "", err
	}
	decoder, encoder := found.codec.NewDecoder(), found.codec.NewEncoder()
	if whole, err := decoder.Bytes(data); err == nil && encodesBackTo(encoder, whole, data) {
		return string(whole), nil
	}
	var text strings.Builder
	for len(data) > 0 {
		character, size := firstCharacter(decoder, data)
		if encodesBackTo(encoder, character, data[:size]) {
			text.Write(character)
		} else {
			for _, b := range data[:size] {
				text.WriteRune(placeholderBase + rune(b))
			}
		}
		data = data[size:]
	}
	return text.String(), nil
}

func encodesBackTo(encoder *encoding.Encoder, text, data []byte) bool {
	again, err := encoder.Bytes(text)
	return err == nil && bytes.Equal(again, data) && !bytes.ContainsFunc(text, isPlaceholder)
}

// firstCharacter decodes a single character, by giving the decoder only just enough room for its output.
func firstCharacter(decoder *encoding.Decoder, data []byte) (character []byte, size int) {
	var room [utf8.UTFMax]byte
	for n := 1; n <= len(room); n++ {
		decoder.Reset()
		if written, read, _ := decoder.Transform(room[:n], data, true); read > 0 {
			return room[:written], read
		}
	}
	return nil, 1
}

// UnencodableError names a character that a charset lacks.
type UnencodableError struct {
	Offset  int // in the text, in bytes
	Rune    rune
	Charset Name
}

func (e *UnencodableError) Error() string {
	return fmt.Sprintf("%q does not exist in %s, the file's encoding", e.Rune, e.Charset)
}

// Encode returns the bytes of text. If the charset lacks one of its characters, the error is an *UnencodableError.
func (n Name) Encode(text string) ([]byte, error) {
	if n == UTF8 {
		return []byte(text), nil
	}
	found, err := lookUp(n)
	if err != nil {
		return nil, err
	}
	encoder, data := found.codec.NewEncoder(), make([]byte, 0, len(text))
	for rest := text; rest != ""; {
		var plain string
		var kept []byte
		offset := len(text) - len(rest)
		plain, kept, rest = cutAtPlaceholders(rest)
		var encoded int
		data, encoded, err = transform.Append(encoder, data, []byte(plain))
		if err != nil {
			lacking, _ := utf8.DecodeRuneInString(plain[encoded:])
			return nil, &UnencodableError{offset + encoded, lacking, n}
		}
		data = append(data, kept...)
	}
	return data, nil
}

// WithoutPlaceholders prepares a text from Decode for another charset, in which the kept bytes would mean something
// else. The placeholders become the characters that their bytes stand for, or U+FFFD.
func (n Name) WithoutPlaceholders(text string) string {
	found, err := lookUp(n)
	if err != nil || n == UTF8 {
		return text
	}
	var result strings.Builder
	for text != "" {
		plain, kept, rest := cutAtPlaceholders(text)
		meant, _ := found.codec.NewDecoder().Bytes(kept) // a decoder replaces what is invalid, and does not fail
		result.WriteString(plain)
		result.Write(meant)
		text = rest
	}
	return result.String()
}

// cutAtPlaceholders cuts text around its first run of placeholders, and returns the bytes that they keep.
func cutAtPlaceholders(text string) (before string, kept []byte, after string) {
	start := strings.IndexFunc(text, isPlaceholder)
	if start < 0 {
		return text, nil, ""
	}
	after = strings.TrimLeftFunc(text[start:], isPlaceholder)
	for _, r := range text[start : len(text)-len(after)] {
		kept = append(kept, byte(r-placeholderBase))
	}
	return text[:start], kept, after
}
