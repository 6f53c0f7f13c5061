package atspi

import (
	"context"
	"errors"
	"slices"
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

	mu   sync.Mutex
	bus  *dbus.Conn
	apps []*application
	// others holds the connections of the bus that are known to offer nothing of the process.
	others map[string]bool
}

// application is the process's end of the bus.
type application struct {
	name           string
	conn           *dbus.Conn // the bus, or a line straight to the process
	lines          lines
	kinds          kinds
	gtk3, avalonia bool
}

// New makes a Tree without connecting yet, because a program may offer its tree late.
func New(pid int, findBus func(context.Context) string) *Tree {
	return &Tree{pid: uint32(pid), findBus: findBus}
}

// Close disconnects.
func (t *Tree) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, app := range t.apps {
		app.close()
	}
	if t.bus != nil {
		_ = t.bus.Close()
	}
}

func (a *application) close() {
	if a.lines.address != "" {
		_ = a.conn.Close()
	}
	a.lines.close()
}

// Roots implements uiauto.Desktop.
func (t *Tree) Roots(ctx context.Context) (roots []uiauto.Node, err error) {
	apps, err := t.connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, app := range apps {
		windows, err := object{app, rootPath}.children(ctx)
		if err != nil && (len(apps) == 1 || !missing(err)) {
			return nil, err
		}
		for _, window := range windows {
			roots = append(roots, &node{object: window})
		}
	}
	return roots, nil
}

// Drain returns once the program's UI thread has answered a request, and so has got through the input before it.
func (t *Tree) Drain(ctx context.Context) error {
	_, err := t.Roots(ctx)
	return err
}

// connect returns the process's ends of the bus. It has one for each toolkit: an Avalonia program gets a second when it
// first shows GTK's file dialog.
func (t *Tree) connect(ctx context.Context) ([]*application, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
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
		t.bus, t.others = bus, map[string]bool{}
	}
	var names []string
	if err := t.bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.ListNames", 0).Store(&names); err != nil {
		return nil, err
	}
	t.apps = slices.DeleteFunc(slices.Clone(t.apps), func(app *application) bool {
		return !app.conn.Connected() || !slices.Contains(names, app.name)
	})
	for _, name := range names {
		known := slices.ContainsFunc(t.apps, func(app *application) bool { return app.name == name })
		if known || t.others[name] || !strings.HasPrefix(name, ":") {
			continue
		}
		var pid uint32
		err := t.bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, name).Store(&pid)
		if pid != t.pid || name == t.bus.Names()[0] {
			t.others[name] = err == nil // otherwise that connection has closed
			continue
		}
		app, err := greet(ctx, t.bus, name)
		switch {
		case err == nil:
			t.apps = append(t.apps, app)
		case len(t.apps) > 0 && uiauto.Is(err, uiauto.CodeNotResponding): // it serves nothing
			t.others[name] = true
		case !missing(err):
			return nil, err
		}
	}
	if len(t.apps) > 0 {
		return t.apps, nil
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
	app.avalonia = strings.EqualFold(toolkit, "Avalonia")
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
