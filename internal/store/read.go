package store

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"flightdeck/internal/store/charset"
)

// MaxSize is the size of the largest configuration file that is read. Real files are a thousand times smaller. The
// limit keeps a wrong file from stalling a window.
const MaxSize = 8 << 20

// Read returns the bytes of a configuration file. If the file is larger than MaxSize or is not a regular file, the
// error is a Problem.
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

// ReadText is Read followed by DecodeText. It refuses a file that is not text with a Problem.
func ReadText(path string) ([]byte, error) {
	data, err := Read(path)
	if err != nil {
		return nil, err
	}
	text := DecodeText(data)
	return text, RefuseBinary(path, text)
}

// DecodeText returns a file's text as UTF-8 without a byte order mark.
// The line ends of old Macs become "\n", and "\r\n" is kept.
func DecodeText(data []byte) []byte {
	decoded, _ := charset.Detect(data).Decode(data) // a detected charset is always known
	text := bytes.TrimLeft([]byte(decoded), "\ufeff")
	if !bytes.ContainsRune(text, '\n') {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}

// RefuseBinary returns a Problem if the decoded text of file holds a NUL character. Parsers would either stumble
// over the character with an obscure message, or silently find nothing in the file.
func RefuseBinary(file string, text []byte) error {
	at := bytes.IndexByte(text, 0)
	if at < 0 {
		return nil
	}
	return &Problem{file, LineAt(text, at),
		"it holds a NUL character; if it is UTF-32, or UTF-16 with no byte order mark, save it as UTF-8"}
}

// LineAt is the line, counted from 1, that holds the byte at offset.
func LineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(max(offset, 0), len(data))], []byte("\n"))
}
