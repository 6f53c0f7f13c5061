// Package vault keeps secrets in the system's keyring: the Secret Service on Linux, the Credential Manager on Windows,
// and the keychain on macOS.
package vault

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
	"github.com/zalando/go-keyring"
)

const (
	service = "Flightdeck"
	// pieceSize fits the smallest limit that a keyring has for one item, which is 2,560 bytes on Windows.
	pieceSize = 1800
	// A piece of a long secret starts with one of these. No JSON text does.
	continued, last = "+", "="
)

// ErrNotFound means that the keyring has no secret of that name.
var ErrNotFound = keyring.ErrNotFound

func itemName(name string, index int) string {
	if index == 0 {
		return name
	}
	return fmt.Sprint(name, " ", index)
}

// Set stores a secret under a name. The secret is a JSON text.
func Set(ctx context.Context, name string, secret []byte) error {
	_, err := use(ctx, func() ([]byte, error) {
		if len(secret) <= pieceSize {
			return nil, keyring.Set(service, name, string(secret))
		}
		pieces := slices.Collect(slices.Chunk(secret, pieceSize))
		for i, piece := range slices.Backward(pieces) { // the first item appears only once the others are there
			item := base64.StdEncoding.EncodeToString(piece) // because a cut may fall inside a character
			if i < len(pieces)-1 {
				item = continued + item
			} else {
				item = last + item
			}
			if err := keyring.Set(service, itemName(name, i), item); err != nil {
				return nil, err
			}
		}
		return nil, nil
	})
	return err
}

// Get returns the secret of a name.
func Get(ctx context.Context, name string) ([]byte, error) {
	return use(ctx, func() (secret []byte, err error) {
		for i := 0; ; i++ {
			item, err := keyring.Get(service, itemName(name, i))
			if err != nil || item == "" || i == 0 && !strings.HasPrefix(item, continued) {
				return []byte(item), err
			}
			secret, err = base64.StdEncoding.AppendDecode(secret, []byte(item[1:]))
			if err != nil || !strings.HasPrefix(item, continued) {
				return secret, err
			}
		}
	})
}

// Delete removes the secret of a name, if there is one.
func Delete(ctx context.Context, name string) error {
	_, err := use(ctx, func() (_ []byte, err error) {
		for i := 0; err == nil; i++ {
			err = keyring.Delete(service, itemName(name, i))
		}
		return nil, err
	})
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// use runs work until ctx ends. A locked keyring waits for the person's password, and that wait cannot be cancelled, so
// the work is then left to end by itself.
func use(ctx context.Context, work func() ([]byte, error)) ([]byte, error) {
	type outcome struct {
		secret []byte
		err    error
	}
	ended := make(chan outcome, 1)
	go func() {
		result := outcome{err: requireSession()}
		if result.err == nil {
			result.secret, result.err = work()
		}
		ended <- result
	}()
	select {
	case result := <-ended:
		return result.secret, result.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// requireSession fails where there is no session bus. The keyring's library would start one, which would outlive us.
func requireSession() error {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return nil
	}
	conn, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return err
	}
	return conn.Close()
}
