package text

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"flightdeck/internal/store/charset"
)

// MaxFileSize is the size of the largest file that is opened. The whole of an open file is held in memory.
const MaxFileSize = 256 << 20

// ErrTooLarge means that a file is larger than MaxFileSize.
var ErrTooLarge = fmt.Errorf("is larger than %d MB, which the editor does not open", MaxFileSize>>20)

// ErrNotRegular means that a path names a folder, a pipe or a device.
var ErrNotRegular = errors.New("is not a regular file")

// File is a text file as it was on disk.
type File struct {
	Text     string
	Encoding Encoding
	Digest   string // of the file's bytes
}

// Digest identifies a file's bytes.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// ReadFile reads a file and decodes it in the detected charset. A file that is binary or too large is refused before
// most of it is read.
func ReadFile(path string) (File, error) { return ReadFileAs(path, "") }

// ReadFileAs is ReadFile with a charset that the person has chosen, or "" for none.
func ReadFileAs(path string, chosen charset.Name) (File, error) {
	data, err := readBytes(path, chosen == "")
	if err != nil {
		return File{}, err
	}
	decoded, encoding, err := DecodeAs(data, chosen)
	return File{decoded, encoding, Digest(data)}, err
}

func readBytes(path string, refuseBinary bool) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().Type() != fs.FileMode(0):
		return nil, ErrNotRegular
	case info.Size() > MaxFileSize:
		return nil, ErrTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var data bytes.Buffer
	if _, err := data.ReadFrom(io.LimitReader(file, binaryCheckSize)); err != nil {
		return nil, err
	}
	if refuseBinary && isBinary(data.Bytes()) {
		return nil, ErrBinary
	}
	data.Grow(max(int(info.Size())-data.Len(), 0) + bytes.MinRead)
	_, err = data.ReadFrom(io.LimitReader(file, MaxFileSize))
	if err == nil && data.Len() > MaxFileSize {
		err = ErrTooLarge
	}
	return data.Bytes(), err
}
