//go:build unix

package adapters

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
)

// newSocket gives a path at which an adapter can listen for this user alone.
func newSocket() (path string, remove func(), err error) {
	const longestFolder = 60 // the path of a socket may have about a hundred bytes
	parent := os.TempDir()
	if len(parent) > longestFolder {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "flightdeck-dap") // which only we can enter
	return filepath.Join(dir, "socket"), func() { _ = os.RemoveAll(dir) }, err
}

func dialSocket(ctx context.Context, path string) (io.ReadWriteCloser, error) {
	return (&net.Dialer{}).DialContext(ctx, "unix", path)
}
