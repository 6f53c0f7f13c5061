package text

import (
	"errors"
	"strings"

	"flightdeck/internal/store/charset"
)

const (
	byteOrderMark = "\ufeff"
	// binaryCheckSize is how far into a file a NUL character is looked for. Git uses the same limit.
	binaryCheckSize = 8000
)

// ErrBinary means that a file is not text.
var ErrBinary = errors.New("is a binary file, which the editor does not open")

// Encoding says how to turn a text back into the bytes of its file.
type Encoding struct {
	Charset charset.Name
	BOM     bool // the file starts with a byte order mark
}

func (e Encoding) String() string {
	if e.BOM && e.Charset == charset.UTF8 {
		return "UTF-8 with BOM"
	}
	return string(e.Charset)
}

// Decode returns the text of a file, in the detected charset. Encoding that text again gives exactly the same bytes.
func Decode(data []byte) (string, Encoding, error) { return DecodeAs(data, "") }

// DecodeAs is Decode with a charset that the person has chosen, or "" for none.
// A file with a chosen charset is never refused as binary.
func DecodeAs(data []byte, chosen charset.Name) (string, Encoding, error) {
	name := chosen
	if chosen == "" {
		if isBinary(data) {
			return "", Encoding{}, ErrBinary
		}
		name = charset.Detect(data)
	}
	decoded, err := name.Decode(data)
	content, marked := strings.CutPrefix(decoded, byteOrderMark)
	return content, Encoding{name, marked}, err
}

// isBinary needs only the start of a file.
func isBinary(data []byte) bool {
	head := data[:min(len(data), binaryCheckSize)]
	decoded, _ := charset.Detect(head).Decode(head) // a detected charset is always known
	return strings.ContainsRune(decoded, 0)
}

// UnencodableError names a character that a file's charset lacks, and the line that it is on.
type UnencodableError struct {
	*charset.UnencodableError
	Line int
}

// Encode returns the bytes of a file that holds text.
func (e Encoding) Encode(text Snapshot) ([]byte, error) {
	mark := ""
	if e.BOM {
		mark = byteOrderMark
	}
	data, err := e.Charset.Encode(mark + text.String())
	if lacking, ok := errors.AsType[*charset.UnencodableError](err); ok {
		return nil, &UnencodableError{lacking, text.LineAt(lacking.Offset - len(mark))}
	}
	return data, err
}
