//go:build unix

package link

import (
	"net"
	"os"
)

func (a address) listen() (net.Listener, error) {
	listener, err := net.Listen("unix", a.socket())
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(a.socket(), 0o600); err != nil {
		_ = listener.Close()
		return nil, err
	}
	return listener, nil
}

func (a address) connect() (net.Conn, error) { return net.Dial("unix", a.socket()) }
