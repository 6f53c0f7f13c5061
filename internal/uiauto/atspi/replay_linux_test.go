package atspi_test

import (
	"context"
	"fmt"
	"image"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/uiauto"
	"flightdeck/internal/uiauto/atspi"
)

// part is one object of an accessibility tree, in the form of the recordings.
type part struct {
	Role                uint32
	Name, ID            string
	States              []int
	Interfaces, Actions []string
	Attributes          map[string]string
	Extents             [4]int32
	Children            []*part

	text string
	act  func()
	// selection gives the selected items, for a list.
	selection func() []*part
}

func (p *part) bounds() image.Rectangle {
	return image.Rect(0, 0, int(p.Extents[2]), int(p.Extents[3])).Add(image.Pt(int(p.Extents[0]), int(p.Extents[1])))
}

func (p *part) set(state int, on bool) {
	p.States = slices.DeleteFunc(p.States, func(s int) bool { return s == state })
	if on {
		p.States = append(p.States, state)
	}
}

// replay serves trees on a bus as a program does, and stands in for the program's windows.
type replay struct {
	uiauto.Screen
	t   *testing.T
	bus string

	mu      sync.Mutex
	apps    []*part
	parts   []*part // by the number in their paths
	focused *part
	// ownerTakesInput is what the main window tells the window manager.
	ownerTakesInput bool
	onMouse         func(at image.Point, button uiauto.Button)
	onKey           func(uiauto.Stroke)
	did             []string
}

type reference struct {
	Name string
	Path dbus.ObjectPath
}

const paths = "/org/a11y/atspi/accessible"

// serve gives an application a connection of its own.
func (r *replay) serve(toolkit string, app *part) {
	conn, err := dbus.Connect(r.bus)
	rig.Must(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	r.change(func() { r.apps = append(r.apps, app) })
	refer := func(parts []*part) (references []reference) {
		for _, p := range parts {
			if !slices.Contains(r.parts, p) {
				r.parts = append(r.parts, p)
			}
			path := fmt.Sprint(paths, "/", slices.Index(r.parts, p))
			references = append(references, reference{conn.Names()[0], dbus.ObjectPath(path)})
		}
		return references
	}
	of := func(m dbus.Message) *part {
		var number int
		if _, err := fmt.Sscanf(string(m.Headers[dbus.FieldPath].Value().(dbus.ObjectPath)), paths+"/%d", &number); err != nil {
			return app
		}
		return r.parts[number]
	}
	selected := func(p *part) []*part {
		if p.selection == nil {
			return nil
		}
		return p.selection()
	}
	properties := func(p *part) map[string]dbus.Variant {
		all := map[string]dbus.Variant{}
		for name, value := range map[string]any{
			"Name": p.Name, "AccessibleId": p.ID, "ChildCount": int32(len(p.Children)), "ToolkitName": toolkit,
			"NActions": int32(len(p.Actions)), "CharacterCount": int32(len(p.text)), "NSelectedChildren": int32(len(selected(p))),
		} {
			all[name] = dbus.MakeVariant(value)
		}
		return all
	}
	for face, methods := range map[string]map[string]any{
		"org.freedesktop.DBus.Properties": {
			"GetAll": with(r, of, func(p *part, _ string) map[string]dbus.Variant { return properties(p) }),
			"Get": func(m dbus.Message, _, name string) (value dbus.Variant, _ *dbus.Error) {
				r.change(func() { value = properties(of(m))[name] })
				if value.Value() == nil {
					return value, dbus.NewError("org.freedesktop.DBus.Error.UnknownProperty", nil)
				}
				return value, nil
			},
		},
		"org.a11y.atspi.Accessible": {
			"GetRole":         read(r, of, func(p *part) uint32 { return p.Role }),
			"GetAttributes":   read(r, of, func(p *part) map[string]string { return p.Attributes }),
			"GetChildren":     read(r, of, func(p *part) []reference { return refer(p.Children) }),
			"GetChildAtIndex": with(r, of, func(p *part, i int32) reference { return refer(p.Children)[i] }),
			"GetInterfaces": read(r, of, func(p *part) (names []string) {
				for _, name := range p.Interfaces {
					names = append(names, "org.a11y.atspi."+name)
				}
				return names
			}),
			"GetState": read(r, of, func(p *part) []uint32 {
				words := make([]uint32, 2)
				for _, state := range p.States {
					words[state/32] |= 1 << (state % 32)
				}
				return words
			}),
		},
		"org.a11y.atspi.Component": {
			"GetExtents": with(r, of, func(p *part, _ uint32) struct{ X, Y, W, H int32 } {
				return struct{ X, Y, W, H int32 }{p.Extents[0], p.Extents[1], p.Extents[2], p.Extents[3]}
			}),
			"GrabFocus": read(r, of, func(p *part) bool { r.focused = p; return true }),
		},
		"org.a11y.atspi.Action": {
			"GetName": with(r, of, func(p *part, i int32) string { return p.Actions[i] }),
			"DoAction": with(r, of, func(p *part, i int32) bool {
				r.did = append(r.did, p.Actions[i]+" "+p.Name)
				if p.act != nil {
					p.act()
				}
				return true
			}),
		},
		"org.a11y.atspi.Selection": {
			"GetSelectedChild": with(r, of, func(p *part, i int32) reference {
				return append(refer(selected(p)), reference{"", "/org/a11y/atspi/null"})[i]
			}),
		},
		"org.a11y.atspi.Text": {
			"GetText": func(m dbus.Message, _, _ int32) (text string, _ *dbus.Error) {
				r.change(func() { text = of(m).text })
				return text, nil
			},
		},
		"org.a11y.atspi.EditableText": {
			"SetTextContents": with(r, of, func(p *part, text string) bool { p.text = text; return true }),
		},
	} {
		rig.Must(r.t, conn.ExportSubtreeMethodTable(methods, paths, face))
	}
	// The library reads a subtree's interfaces under the lock of all objects, which only adding another object takes.
	rig.Must(r.t, conn.ExportMethodTable(map[string]any{}, "/exported", "flightdeck.Exported"))
}

func read[T any](r *replay, of func(dbus.Message) *part, answer func(*part) T) any {
	return func(m dbus.Message) (value T, _ *dbus.Error) {
		r.change(func() { value = answer(of(m)) })
		return value, nil
	}
}

func with[A, T any](r *replay, of func(dbus.Message) *part, answer func(*part, A) T) any {
	return func(m dbus.Message, argument A) (value T, _ *dbus.Error) {
		r.change(func() { value = answer(of(m), argument) })
		return value, nil
	}
}

func (r *replay) change(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

// Windows gives a window for each root. Later ones lie on top, and belong to the first.
func (r *replay) Windows() (windows []uiauto.Window, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, app := range r.apps {
		for _, root := range app.Children {
			w := uiauto.Window{ID: uiauto.WindowID(len(windows) + 1), Title: root.Name, Bounds: root.bounds()}
			switch {
			case root.Role == rolePopup:
				w.Kind, w.Title = uiauto.Overlay, ""
			case len(windows) > 0:
				w.Kind, w.Owner = uiauto.Dialog, 1
			default:
				w.TakesInput = r.ownerTakesInput
			}
			windows = slices.Insert(windows, 0, w)
		}
	}
	return windows, nil
}

func (r *replay) WindowAt(at image.Point) (uiauto.WindowID, error) {
	windows, _ := r.Windows()
	return windows[slices.IndexFunc(windows, func(w uiauto.Window) bool { return at.In(w.Bounds) })].ID, nil
}

func (r *replay) Focused() (uiauto.WindowID, error) {
	windows, _ := r.Windows()
	return windows[slices.IndexFunc(windows, func(w uiauto.Window) bool { return w.Kind != uiauto.Overlay })].ID, nil
}

func (r *replay) Mouse(at image.Point, events ...uiauto.ButtonEvent) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, event := range events {
		if event.Down && event.Button == uiauto.LeftButton {
			r.did = append(r.did, "mouse")
		}
		if event.Down && r.onMouse != nil {
			r.onMouse(at, event.Button)
		}
	}
	return nil
}

func (r *replay) Press(_ context.Context, stroke uiauto.Stroke) error {
	r.change(func() { r.onKey(stroke) })
	return nil
}

func (*replay) Settle(context.Context) error { return nil }

// done lists the actions and clicks since it was last asked.
func (r *replay) done() (did string) {
	r.change(func() { did, r.did = fmt.Sprint(r.did), nil })
	return did
}

// operated is a replay, with the Program that operates it.
type operated struct {
	*replay
	*uiauto.Program
}

func operate(t *testing.T, app *part) operated {
	r := &replay{t: t, bus: rig.Bus(t)}
	r.serve("Avalonia", app)
	program := uiauto.New(struct {
		*replay
		*atspi.Tree
	}{r, atspi.New(os.Getpid(), func(context.Context) string { return r.bus })})
	t.Cleanup(program.Close)
	return operated{r, program}
}

func (o operated) element(automationID string) *uiauto.Element {
	o.t.Helper()
	found, err := o.Find(o.t.Context(), uiauto.Selector{AutomationID: automationID})
	rig.Must(o.t, err)
	return found[0]
}
