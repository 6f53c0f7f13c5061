package adapters

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"os"
	"strings"

	"golang.org/x/sys/windows"
)

const pipePrefix = `\\.\pipe\`

// newSocket gives the name of a pipe. By default only the person who has made a pipe can write to it.
func newSocket() (path string, remove func(), err error) {
	return pipePrefix + "flightdeck-dap-" + rand.Text(), func() {}, nil
}

func dialSocket(ctx context.Context, path string) (io.ReadWriteCloser, error) {
	if !strings.HasPrefix(path, pipePrefix) {
		return (&net.Dialer{}).DialContext(ctx, "unix", path)
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	// Without the flag, a write would wait for the read that is under way.
	pipe, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_OVERLAPPED, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(pipe), path), nil
}
