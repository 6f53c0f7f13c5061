// Package trash moves files and folders to the system's trash, from which the person can put them back.
package trash

import (
	"fmt"
	"os"
	"path/filepath"
)

// Move puts a file, a folder or a link into the trash. If that fails, it stays where it is.
func Move(path string) error {
	path, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Lstat(path)
	}
	if err == nil {
		err = move(path)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be moved to the trash: %w", filepath.Base(path), err)
	}
	return nil
}
