package atspi

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"

	"flightdeck/internal/uiauto"
)

// lines are direct connections to a process, for the calls that run its event handlers.
//
// GTK 3 runs a handler while it serves the call, and serves nothing else on that connection until the handler returns.
// So a handler that opens a modal dialog would cut us off from that dialog. Worse, GTK deadlocks at the next key if
// such a connection is used or closed. A line is therefore left alone until the windows that opened after its call have
// closed.
type lines struct {
	address string // empty if the process offers no direct connection

	mu   sync.Mutex
	used []usedLine
}

type usedLine struct {
	conn    *dbus.Conn
	windows int32 // how many windows the process had before the call
}

func (l *lines) dial(ctx context.Context) (*dbus.Conn, error) {
	if !strings.HasPrefix(l.address, "unix:") {
		return nil, uiauto.ErrUnsupported
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	return dial(ctx, l.address, false)
}

// take returns a line that no handler is blocking, for one call.
func (l *lines) take(ctx context.Context, windows int32) (conn *dbus.Conn, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.used, func(u usedLine) bool { return u.windows >= windows && u.conn.Connected() }); i >= 0 {
		l.used[i].windows = windows
		return l.used[i].conn, nil
	}
	conn, err = l.dial(ctx)
	if err == nil {
		l.used = append(l.used, usedLine{conn, windows})
	}
	return conn, err
}

func (l *lines) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, u := range l.used {
		_ = u.conn.Close()
	}
}

// tell calls a method that changes something, and whose answer says whether the change has worked.
func tell(ctx context.Context, o object, method string, args ...any) error {
	if o.app.lines.address != "" {
		windows, err := property[int32](ctx, object{o.app, rootPath}, "Accessible", "ChildCount")
		if err != nil {
			return err
		}
		if conn, err := o.app.lines.take(ctx, windows); err == nil {
			o.app = &application{name: o.app.name, conn: conn}
		}
	}
	done, err := ask[bool](ctx, o, method, args...)
	if err == nil && !done {
		return uiauto.ErrUnsupported
	}
	return err
}
