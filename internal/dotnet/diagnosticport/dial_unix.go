//go:build unix

package diagnosticport

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// dial passes over the sockets of other users, and those that an earlier process with the same id has left.
func dial(ctx context.Context, temporary string, pid int) (io.ReadWriteCloser, error) {
	names, _ := fs.Glob(os.DirFS(temporary), fmt.Sprintf("dotnet-diagnostic-%d-*-socket", pid)) // fails only for a malformed pattern
	for _, name := range names {
		socket := filepath.Join(temporary, name)
		info, err := os.Lstat(socket)
		if err != nil {
			continue
		}
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) == os.Getuid() {
			if stream, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
				return stream, nil
			}
		}
	}
	return nil, ErrNoEndpoint
}
