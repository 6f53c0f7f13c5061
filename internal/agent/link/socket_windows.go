package link

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// pipeBuffer lets a host write a usual answer without waiting for its agent to read.
const pipeBuffer = 64 << 10

// pipeListener serves a named pipe. All users share the names of pipes, so this one's is random, and is written where
// the socket would be, in the user's own folder. go-winio's listener keeps a first instance that is not meant to be
// connected to, and under Wine every client gets that one.
type pipeListener struct {
	name     pipeName
	nameFile string
	onlyUser windows.SecurityAttributes
	closed   windows.Handle

	mu sync.Mutex
	// waiting is the instance that the next client gets. It is 0 once the listener is closed.
	waiting windows.Handle
}

type pipeName string

func (pipeName) Network() string  { return "pipe" }
func (n pipeName) String() string { return string(n) }

// pipeConn is the server's end of one connection.
type pipeConn struct {
	*os.File
	name pipeName
}

func (c pipeConn) LocalAddr() net.Addr  { return c.name }
func (c pipeConn) RemoteAddr() net.Addr { return c.name }

func (a address) listen() (net.Listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	l := &pipeListener{name: pipeName(`\\.\pipe\flightdeck-` + rand.Text()), nameFile: a.socket()}
	l.onlyUser.Length = uint32(unsafe.Sizeof(l.onlyUser))
	l.onlyUser.SecurityDescriptor, err = windows.SecurityDescriptorFromString("D:P(A;;GA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return nil, err
	}
	l.waiting, err = l.newInstance(windows.FILE_FLAG_FIRST_PIPE_INSTANCE)
	if err != nil {
		return nil, err
	}
	l.closed, err = windows.CreateEvent(nil, 1, 0, nil)
	if err := errors.Join(err, os.WriteFile(l.nameFile, []byte(l.name), 0o600)); err != nil {
		_ = l.Close()
		return nil, err
	}
	return l, nil
}

func (l *pipeListener) newInstance(flags uint32) (windows.Handle, error) {
	return windows.CreateNamedPipe(windows.StringToUTF16Ptr(string(l.name)), windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED|flags,
		windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES, pipeBuffer, pipeBuffer, 0, &l.onlyUser)
}

func (l *pipeListener) Accept() (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting == 0 {
		return nil, net.ErrClosed
	}
	if err := l.awaitClient(); err != nil {
		_ = windows.DisconnectNamedPipe(l.waiting) // a client that has come and gone leaves it unusable until then
		return nil, err
	}
	next, err := l.newInstance(0)
	if err != nil {
		return nil, err
	}
	connected := l.waiting
	l.waiting = next
	return pipeConn{os.NewFile(uintptr(connected), string(l.name)), l.name}, nil
}

func (l *pipeListener) awaitClient() error {
	arrived, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(arrived) }()
	connecting := &windows.Overlapped{HEvent: arrived}
	var pinned runtime.Pinner
	pinned.Pin(connecting)
	defer pinned.Unpin()
	switch err := windows.ConnectNamedPipe(l.waiting, connecting); {
	case errors.Is(err, windows.ERROR_PIPE_CONNECTED):
		return nil
	case !errors.Is(err, windows.ERROR_IO_PENDING):
		return err
	}
	woken, _ := windows.WaitForMultipleObjects([]windows.Handle{l.closed, arrived}, false, windows.INFINITE)
	if woken == windows.WAIT_OBJECT_0 {
		_ = windows.CancelIoEx(l.waiting, connecting)
	}
	err = windows.GetOverlappedResult(l.waiting, connecting, new(uint32), true)
	if woken == windows.WAIT_OBJECT_0 {
		return net.ErrClosed
	}
	return err
}

// Close leaves the event open, since Accept may be called again. A process makes few listeners.
func (l *pipeListener) Close() error {
	_ = os.Remove(l.nameFile)
	_ = windows.SetEvent(l.closed)
	l.mu.Lock()
	defer l.mu.Unlock()
	waiting := l.waiting
	l.waiting = 0
	return windows.CloseHandle(waiting)
}

func (l *pipeListener) Addr() net.Addr { return l.name }

func (a address) connect() (net.Conn, error) {
	name, err := os.ReadFile(a.socket())
	if err != nil {
		return nil, err
	}
	return winio.DialPipe(string(name), nil)
}
