package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/windows"
)

// RemoveAll is os.RemoveAll, also under Wine 8, which lacks the call that os.RemoveAll deletes with.
func RemoveAll(path string) error {
	if err := os.RemoveAll(path); !errors.Is(err, windows.ERROR_INVALID_FUNCTION) {
		return err
	}
	var entries []string
	err := filepath.WalkDir(path, func(entry string, _ fs.DirEntry, err error) error {
		entries = append(entries, entry)
		return err
	})
	for _, entry := range slices.Backward(entries) {
		err = errors.Join(err, os.Remove(entry))
	}
	return err
}
