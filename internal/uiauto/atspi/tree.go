package atspi

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"flightdeck/internal/uiauto"
)

const (
	prefix   = "org.a11y.atspi."
	rootPath = "/org/a11y/atspi/accessible/root"
	nullPath = "/org/a11y/atspi/null"
	// answerWait is how long the program's UI thread may take to get to a request.
	answerWait = 10 * time.Second
)

// Tree is one process's accessibility tree.
type Tree struct {
	pid     uint32
	findBus func(context.Context) string

	mu  sync.Mutex
	bus *dbus.Conn
	app *application
}

// application is the process's end of the bus.
type application struct {
	name  string
	conn  *dbus.Conn // the bus, or a line straight to the process
	lines lines
	kinds kinds
	gtk3  bool
}

// New makes a Tree without connecting yet, because a program may offer its tree late.
func New(pid int, findBus func(context.Context) string) *Tree {
	return &Tree{pid: uint32(pid), findBus: findBus}
}

// Close disconnects.
func (t *Tree) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.app != nil {
		_ = t.app.conn.Close()
		t.app.lines.close()
	}
	if t.bus != nil {
		_ = t.bus.Close()
	}
}

// Roots implements uiauto.Desktop.
func (t *Tree) Roots(ctx context.Context) ([]uiauto.Node, error) {
	app, err := t.connect(ctx)
	if err != nil {
		return nil, err
	}
	windows, err := object{app, rootPath}.children(ctx)
	return nodes(windows), err
}

func (t *Tree) connect(ctx context.Context) (*application, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.app != nil && t.app.conn.Connected() {
		return t.app, nil
	}
	if t.bus == nil || !t.bus.Connected() {
		limited, cancel := context.WithTimeout(ctx, 2*busWait)
		defer cancel()
		bus, err := dial(limited, t.findBus(limited), true)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, uiauto.Fail(uiauto.CodeNoTree,
				"the program has no accessibility bus (install at-spi2-core and dbus, and start it again from Flightdeck)")
		}
		t.bus = bus
	}
	var names []string
	if err := t.bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.ListNames", 0).Store(&names); err != nil {
		return nil, err
	}
	for _, name := range names {
		var pid uint32
		// That connection may have closed by now.
		_ = t.bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, name).Store(&pid)
		if pid != t.pid || !strings.HasPrefix(name, ":") {
			continue
		}
		if app, err := greet(ctx, t.bus, name); err == nil {
			t.app = app
			return app, nil
		} else if !missing(err) {
			return nil, err
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, uiauto.Fail(uiauto.CodeNoTree,
		"the program offers no accessibility tree (its toolkit has none, or NO_AT_BRIDGE or GTK_A11Y turns it off)")
}

func greet(ctx context.Context, bus *dbus.Conn, name string) (*application, error) {
	app := &application{name: name, conn: bus}
	root := object{app, rootPath}
	toolkit, err := property[string](ctx, root, "Application", "ToolkitName")
	if err != nil {
		return nil, err
	}
	app.gtk3 = toolkit == "gtk" // GTK 4 spells it in capitals
	app.lines.address, err = ask[string](ctx, root, "Application.GetApplicationBusAddress")
	if err != nil && !missing(err) {
		return nil, err
	}
	line, err := app.lines.dial(ctx)
	if err == nil {
		app.conn = line
		return app, nil
	}
	app.lines.address = ""
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return app, nil
}

// object is an accessible object of the process.
type object struct {
	app  *application
	path dbus.ObjectPath
}

// reference is how one object names another.
type reference struct {
	Name string
	Path dbus.ObjectPath
}

// resolve turns references into objects. It leaves out null references, and objects that another process has embedded.
func (o object) resolve(references ...reference) (objects []object) {
	for _, r := range references {
		if r.Path != nullPath && (r.Name == o.app.name || r.Name == "") {
			objects = append(objects, object{o.app, r.Path})
		}
	}
	return objects
}

func (o object) call(ctx context.Context, method string, args ...any) *dbus.Call {
	if ctx.Err() != nil {
		return &dbus.Call{Err: ctx.Err()}
	}
	limited, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	call := o.app.conn.Object(o.app.name, o.path).CallWithContext(limited, method, 0, args...)
	refusal, refused := errors.AsType[dbus.Error](call.Err)
	switch name := strings.TrimPrefix(refusal.Name, "org.freedesktop.DBus.Error."); {
	case call.Err == nil:
		return call
	case ctx.Err() != nil:
		return &dbus.Call{Err: ctx.Err()}
	case limited.Err() != nil:
		return &dbus.Call{Err: uiauto.ErrNotResponding}
	case !refused || name == "UnknownObject" || name == "ServiceUnknown" || name == "NoReply":
		return &dbus.Call{Err: uiauto.ErrGone}
	}
	return &dbus.Call{Err: uiauto.ErrUnsupported}
}

// missing reports whether the program answered that it has no such thing.
func missing(err error) bool {
	return uiauto.Is(err, uiauto.CodeUnsupported) || uiauto.Is(err, uiauto.CodeGone)
}

// optional ignores the error that a toolkit gives for a feature that it lacks.
func optional(err error) error {
	if missing(err) {
		return nil
	}
	return err
}

func ask[T any](ctx context.Context, o object, method string, args ...any) (answer T, err error) {
	err = o.call(ctx, prefix+method, args...).Store(&answer)
	return answer, err
}

func property[T any](ctx context.Context, o object, face, name string) (value T, err error) {
	var boxed dbus.Variant
	err = o.call(ctx, "org.freedesktop.DBus.Properties.Get", prefix+face, name).Store(&boxed)
	if err == nil {
		err = boxed.Store(&value)
	}
	return value, err
}

// follow calls a method that answers with an object. It fails with CodeGone if there is none.
func (o object) follow(ctx context.Context, method string, args ...any) (object, error) {
	r, err := ask[reference](ctx, o, method, args...)
	return o.one(r, err)
}

func (o object) parent(ctx context.Context) (object, error) {
	r, err := property[reference](ctx, o, "Accessible", "Parent")
	return o.one(r, err)
}

func (o object) one(r reference, err error) (object, error) {
	if found := o.resolve(r); err == nil && len(found) > 0 {
		return found[0], nil
	} else if err == nil {
		err = uiauto.ErrGone
	}
	return object{}, err
}

func (o object) children(ctx context.Context) ([]object, error) {
	references, err := ask[[]reference](ctx, o, "Accessible.GetChildren")
	return o.resolve(references...), err
}

func nodes(objects []object) []uiauto.Node {
	list := make([]uiauto.Node, len(objects))
	for i, o := range objects {
		list[i] = &node{object: o}
	}
	return list
}
