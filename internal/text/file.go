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
)

// MaxFileSize is the largest file that is opened: all of it is held in memory.
const MaxFileSize = 256 << 20

// ErrTooLarge means that a file is past MaxFileSize.
var ErrTooLarge = fmt.Errorf("is larger than %d MB, which the editor does not open", MaxFileSize>>20)

// ErrNotRegular means that a path names a folder, a pipe or a device.
var ErrNotRegular = errors.New("is not a regular file")

// File is a text file as it was on disk.
type File struct {
	Text     string
	Encoding Encoding
	Digest   string // of its bytes
}

// Digest identifies a file's bytes.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// ReadFile reads and decodes a file. One that is binary or too large is
// refused before the bulk of it is read.
func ReadFile(path string) (File, error) {
	data, err := readBytes(path)
	if err != nil {
		return File{}, err
	}
	decoded, encoding, err := Decode(data)
	return File{decoded, encoding, Digest(data)}, err
}

func readBytes(path string) ([]byte, error) {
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
	if _, err := data.ReadFrom(io.LimitReader(file, sniffSize)); err != nil {
		return nil, err
	}
	if _, _, err := sniff(data.Bytes()); err != nil {
		return nil, err
	}
	data.Grow(max(int(info.Size())-data.Len(), 0) + bytes.MinRead)
	if _, err = data.ReadFrom(io.LimitReader(file, MaxFileSize)); err == nil && data.Len() > MaxFileSize {
		err = ErrTooLarge
	}
	return data.Bytes(), err
}
