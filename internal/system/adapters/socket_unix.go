//go:build unix

package adapters

import (
	"context"
	"io"
	"net"
)

// newSocket gives a path at which an adapter can listen for this user alone.
func newSocket() (path string, remove func(), err error) { return newSocketFile() }

func dialSocket(ctx context.Context, path string) (io.ReadWriteCloser, error) {
	return (&net.Dialer{}).DialContext(ctx, "unix", path)
}
