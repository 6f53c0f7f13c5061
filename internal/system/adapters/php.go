package adapters

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/system/launchjson"
)

const (
	xdebugPort     = 9003
	xdebugVariable = "XDEBUG_CONFIG"
)

// completePHP says where the adapter listens for Xdebug, unless spawnPHP is going to give it a private socket.
func completePHP(c launchjson.Config) {
	if c["port"] == nil && c["xdebugCloudToken"] == nil {
		c["port"] = xdebugPort
	}
	if Known(c) { // by default the adapter listens on every interface, which only remote PHP needs
		c["hostname"] = cmp.Or(c.Text("hostname"), "127.0.0.1")
	}
}

// localPHP reports whether the adapter starts PHP on this machine, and the configuration leaves it open how the two meet.
// Xdebug has no Unix sockets on Windows.
func localPHP(c launchjson.Config) bool {
	for _, key := range []string{"hostname", "pathMappings", "proxy", "xdebugCloudToken"} {
		if c[key] != nil {
			return false
		}
	}
	return c.Kind() == launchjson.PHP && Known(c) && runtime.GOOS != "windows"
}

// spawnPHP starts PHP's adapter, and changes the configuration so that Xdebug reaches the adapter at a private socket.
// The address goes into the environment, because a server such as `artisan serve` starts further PHP processes.
func spawnPHP(cmd *exec.Cmd, c launchjson.Config) (io.ReadWriteCloser, error) {
	socket, remove, err := newSocketFile()
	if err != nil {
		return nil, err
	}
	delete(c, "port")
	c["hostname"] = "unix://" + socket
	options := cmp.Or(c.Env()[xdebugVariable], os.Getenv(xdebugVariable))
	c.SetEnv(xdebugVariable, strings.TrimSpace(options+" client_host=unix://"+socket))
	adapter, err := dap.Spawn(cmd)
	if err != nil {
		remove()
		return nil, err
	}
	adapter.AfterClose(remove)
	return adapter, nil
}
