// Package atspi reads and operates one process's accessibility tree on Linux.
//
// The accessibility bus is asked only which connection belongs to that process, so no other program ever receives a
// request.
package atspi

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/godbus/dbus/v5"

	"flightdeck/internal/proc"
)

// busWait limits the wait for a bus to start, and for each answer from a bus.
const busWait = 5 * time.Second

// AddressVariable tells a program where the accessibility bus is.
const AddressVariable = "AT_SPI_BUS_ADDRESS"

// FindBus returns the address of the accessibility bus that a toolkit would use, or "". Like a toolkit, it tries the
// environment variable, then the address that the display advertises, and then the session bus. The session is asked to
// start an accessibility bus only if start is set.
func FindBus(ctx context.Context, getenv func(string) string, advertised string, start bool) string {
	ctx, cancel := context.WithTimeout(ctx, busWait)
	defer cancel()
	for _, address := range []string{getenv(AddressVariable), advertised} {
		if conn, err := dial(ctx, address, true); err == nil {
			_ = conn.Close()
			return address
		}
	}
	session := getenv("DBUS_SESSION_BUS_ADDRESS")
	if dir := getenv("XDG_RUNTIME_DIR"); session == "" && dir != "" {
		session = socketAddress(filepath.Join(dir, "bus"))
	}
	conn, err := dial(ctx, session, true)
	if err != nil {
		return ""
	}
	defer func() { _ = conn.Close() }()
	flags, address := dbus.FlagNoAutoStart, ""
	if start {
		flags = 0
	}
	_ = conn.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.a11y.Bus.GetAddress", flags).Store(&address)
	return address
}

func socketAddress(path string) string { return "unix:path=" + url.PathEscape(path) }

// dial connects to a bus, or directly to a program. A paused program never completes the handshake.
func dial(ctx context.Context, address string, isBus bool) (*dbus.Conn, error) {
	if address == "" {
		return nil, errors.New("no address")
	}
	conn, err := dbus.Dial(address)
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = conn.Auth(nil)
	if err == nil && isBus {
		err = conn.Hello()
	}
	if !keep() {
		return nil, ctx.Err()
	} else if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// Bus is an accessibility bus of our own, for a machine whose session has none.
type Bus struct {
	Address string
	daemon  *proc.Process
	dir     string
}

// busConfigs are the places where at-spi2-core installs the settings that let a bus start its registry.
var busConfigs = []string{"/usr/share/defaults/at-spi2/accessibility.conf", "/etc/at-spi2/accessibility.conf"}

// CanStartBus reports whether StartBus has what it needs.
func CanStartBus() bool {
	_, err := exec.LookPath("dbus-daemon")
	return err == nil
}

// StartBus starts a bus that only this user can reach.
func StartBus() (*Bus, error) {
	dir, err := os.MkdirTemp("", "flightdeck-a11y")
	if err != nil {
		return nil, err
	}
	b, config := &Bus{Address: socketAddress(filepath.Join(dir, "bus")), dir: dir}, "--session"
	for _, file := range busConfigs {
		if _, err := os.Stat(file); err == nil {
			config = "--config-file=" + file
		}
	}
	cmd := exec.Command("dbus-daemon", config, "--nofork", "--print-address", "--address="+b.Address)
	// The registry must join this bus, and must not connect to any display or session.
	cmd.Env = []string{AddressVariable + "=" + b.Address, "PATH=" + os.Getenv("PATH")}
	daemon, in, out, err := proc.Pipes(cmd)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	b.daemon = daemon
	defer func() { _, _ = in.Close(), out.Close() }()
	defer time.AfterFunc(busWait, daemon.Kill).Stop()
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		b.Stop()
		return nil, fmt.Errorf("dbus-daemon did not start: %w", err)
	}
	return b, nil
}

// Alive reports whether the bus is still running.
func (b *Bus) Alive() bool {
	select {
	case <-b.daemon.Done():
		return false
	default:
		return true
	}
}

// Stop ends the bus and its registry.
func (b *Bus) Stop() {
	b.daemon.Kill()
	_ = os.RemoveAll(b.dir)
}
