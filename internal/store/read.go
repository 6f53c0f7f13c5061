package store

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// MaxSize is the largest configuration file that is read. Real ones are a
// thousand times smaller; the limit keeps a wrong file from stalling a window.
const MaxSize = 8 << 20

// Read returns a configuration file's bytes as they are. It refuses one past
// MaxSize, and anything but a regular file, with a Problem.
func Read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &Problem{File: path, Message: "is not a regular file"}
	}
	if info.Size() > MaxSize {
		return nil, &Problem{File: path, Message: fmt.Sprintf("is too large: the limit is %d MB", MaxSize>>20)}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, MaxSize))
}

// ReadText is Read followed by DecodeText.
func ReadText(path string) ([]byte, error) {
	data, err := Read(path)
	return DecodeText(data), err
}

// DecodeText gives text as UTF-8 without a byte order mark, however an editor
// saved it: UTF-8, UTF-16 or UTF-32, or else Windows-1252. Old Mac line ends
// become "\n"; "\r\n" is kept.
func DecodeText(data []byte) []byte {
	if enc := detectEncoding(data); enc != nil {
		if decoded, err := enc.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	data = bytes.TrimLeft(data, "\ufeff")
	if !bytes.ContainsRune(data, '\n') {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return data
}

func detectEncoding(data []byte) encoding.Encoding {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), len(data) > 1 && data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case starts("\xfe\xff"), len(data) > 1 && data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data) && !starts("\ufeff"):
		return charmap.Windows1252
	}
	return nil
}

// LineAt is the line, counted from 1, that holds the byte at offset.
func LineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(max(offset, 0), len(data))], []byte("\n"))
}
