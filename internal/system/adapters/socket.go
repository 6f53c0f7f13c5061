package adapters

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"flightdeck/internal/store"
)

// newSocketFile gives the path of a Unix socket, in a new folder that only this user can enter.
func newSocketFile() (path string, remove func(), err error) {
	const longestFolder = 60 // the path of a socket may have about a hundred bytes
	parent := os.TempDir()
	// Xdebug's and Java's options cannot hold a path with a space or an equals sign.
	if runtime.GOOS != "windows" && (len(parent) > longestFolder || strings.ContainsAny(parent, " =")) {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "flightdeck-dap")
	return filepath.Join(dir, "socket"), func() { _ = store.RemoveAll(dir) }, err
}
