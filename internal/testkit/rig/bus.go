package rig

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"flightdeck/internal/proc"
)

// busConfig names no folder of services, so the bus can never start one of this machine's.
const busConfig = `<busconfig><type>session</type><listen>%s</listen><policy context="default">` +
	`<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// Bus runs an empty D-Bus session until the test ends, and returns its address.
func Bus(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "fd") // the path of a socket must be short
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	address, config := "unix:path="+filepath.Join(dir, "bus"), filepath.Join(dir, "bus.conf")
	Write(t, config, fmt.Sprintf(busConfig, address))
	daemon, _, out, err := proc.Pipes(exec.Command("dbus-daemon", "--nofork", "--print-address", "--config-file="+config))
	Must(t, err)
	t.Cleanup(daemon.Kill)
	_, err = bufio.NewReader(out).ReadString('\n')
	Must(t, err)
	return address
}
