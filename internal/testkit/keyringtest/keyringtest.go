// Package keyringtest gives a test a D-Bus session of its own, with a mock of the Secret Service on it.
package keyringtest

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"

	"flightdeck/internal/testkit/rig"
)

const (
	face       = "org.freedesktop.Secret."
	root       = "/org/freedesktop/secrets"
	collection = root + "/aliases/default"
	noPrompt   = dbus.ObjectPath("/")
)

// Keyring is the mock service.
type Keyring struct {
	conn *dbus.Conn

	mu    sync.Mutex
	paths map[string]dbus.ObjectPath // by the item's attributes
	items map[dbus.ObjectPath]string
}

type secret struct {
	Session           dbus.ObjectPath
	Parameters, Value []byte
	ContentType       string
}

// Start points this process's environment at a new session with an empty keyring, until the test ends.
func Start(t *testing.T) *Keyring {
	t.Helper()
	address := rig.Bus(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	shared, err := dbus.SessionBus() // the connection that the keyring's library uses must not outlive this bus
	rig.Must(t, err)
	t.Cleanup(func() { _ = shared.Close() })

	k := &Keyring{paths: map[string]dbus.ObjectPath{}, items: map[dbus.ObjectPath]string{}}
	k.conn, err = dbus.Connect(address)
	rig.Must(t, err)
	t.Cleanup(func() { _ = k.conn.Close() })
	rig.Must(t, k.conn.ExportMethodTable(map[string]any{
		"OpenSession": func(string, dbus.Variant) (dbus.Variant, dbus.ObjectPath, *dbus.Error) {
			return dbus.MakeVariant(""), root + "/session", nil
		},
		"Unlock": func(paths []dbus.ObjectPath) ([]dbus.ObjectPath, dbus.ObjectPath, *dbus.Error) {
			return paths, noPrompt, nil
		},
	}, root, face+"Service"))
	rig.Must(t, k.conn.ExportMethodTable(map[string]any{"CreateItem": k.create, "SearchItems": k.search}, collection,
		face+"Collection"))
	_, err = k.conn.RequestName("org.freedesktop.secrets", dbus.NameFlagDoNotQueue)
	rig.Must(t, err)
	return k
}

// Items lists the secrets that the keyring holds.
func (k *Keyring) Items() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Sorted(maps.Values(k.items))
}

func (k *Keyring) create(properties map[string]dbus.Variant, value secret, _ bool) (_, _ dbus.ObjectPath, _ *dbus.Error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	attributes := fmt.Sprint(properties[face+"Item.Attributes"].Value())
	if k.paths[attributes] == "" {
		k.paths[attributes] = dbus.ObjectPath(fmt.Sprint(collection, "/", len(k.paths)))
	}
	path := k.paths[attributes]
	k.items[path] = string(value.Value)
	_ = k.conn.ExportMethodTable(map[string]any{
		"GetSecret": func(session dbus.ObjectPath) (secret, *dbus.Error) {
			return secret{session, nil, value.Value, value.ContentType}, nil
		},
		"Delete": func() (dbus.ObjectPath, *dbus.Error) {
			k.mu.Lock()
			defer k.mu.Unlock()
			delete(k.items, path)
			return noPrompt, nil
		},
	}, path, face+"Item")
	return path, noPrompt, nil
}

func (k *Keyring) search(attributes map[string]string) ([]dbus.ObjectPath, *dbus.Error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	path := k.paths[fmt.Sprint(attributes)]
	if _, kept := k.items[path]; !kept {
		return nil, nil
	}
	return []dbus.ObjectPath{path}, nil
}
