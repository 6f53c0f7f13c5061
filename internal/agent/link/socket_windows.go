package link

import (
	"crypto/rand"
	"net"
	"os"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// pipeBuffer lets a host write a usual answer without waiting for its agent to read.
const pipeBuffer = 64 << 10

// pipeListener serves a named pipe. All users share the names of pipes, so this one's is random, and is written where
// the socket would be, in the user's own folder.
type pipeListener struct {
	net.Listener
	nameFile string
}

func (l pipeListener) Close() error {
	_ = os.Remove(l.nameFile)
	return l.Listener.Close()
}

func (a address) listen() (net.Listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	name := `\\.\pipe\flightdeck-` + rand.Text()
	listener, err := winio.ListenPipe(name, &winio.PipeConfig{
		SecurityDescriptor: "D:P(A;;GA;;;" + user.User.Sid.String() + ")", InputBufferSize: pipeBuffer, OutputBufferSize: pipeBuffer,
	})
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(a.socket(), []byte(name), 0o600); err != nil {
		_ = listener.Close()
		return nil, err
	}
	return pipeListener{listener, a.socket()}, nil
}

func (a address) connect() (net.Conn, error) {
	name, err := os.ReadFile(a.socket())
	if err != nil {
		return nil, err
	}
	return winio.DialPipe(string(name), nil)
}
