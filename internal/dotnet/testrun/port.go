package testrun

import (
	"context"
	"errors"
	"net"
)

// ErrNoConnection means that a runner has ended before it connected.
var ErrNoConnection = errors.New("it ended before it had connected")

// Port is a loopback port to which one runner connects. Both protocols have the IDE listen.
type Port struct{ *net.TCPListener }

// Listen opens a port, which the caller must close.
func Listen() (Port, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	return Port{listener}, err
}

// Number is the port's number.
func (p Port) Number() int { return p.Addr().(*net.TCPAddr).Port }

// Await waits for the runner, until ctx ends or gone is closed. It closes the port.
func (p Port) Await(ctx context.Context, gone <-chan struct{}) (net.Conn, error) {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-gone:
		case <-waiting.Done():
		}
		_ = p.Close()
	}()
	conn, err := p.Accept()
	switch {
	case err == nil:
		return conn, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, ErrNoConnection
}
