//go:build linux

package faults

import (
	"fmt"
	"strconv"
	"syscall"
	"testing"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// service answers with its own process id, and has a child that would outlive it.
const service = `import os, subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(os.getpid()).encode())

subprocess.Popen(["sleep", "3600"], start_new_session=True)
HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
`

func TestAServiceIsKilledOrFrozen(t *testing.T) {
	t.Parallel()
	c, random := open(t, rig.Dir(t, map[string]string{
		"stock.py":            service,
		".vscode/launch.json": `{"configurations": [{"name": "Stock", "type": "debugpy", "request": "launch", "program": "stock.py", "python": "/usr/bin/python3"}]}`,
	}), options{}), moments(t)
	stock, host := args{"name": "Stock"}, fmt.Sprint("http://127.0.0.1:", rig.FreePort(t))
	start := func(debug bool) proc.Identity {
		c.Call("configure_service", args{"name": "Stock", "host": host, "debug": debug})
		c.Call("start_service", stock).Expect(t, "data.services.0.debugged", fmt.Sprint(debug))
		return c.answers()
	}
	for _, fault := range []struct {
		debug  bool
		signal syscall.Signal
		alert  string
	}{
		{false, syscall.SIGKILL, "Stock failed: it was killed"},
		{true, syscall.SIGKILL, "Stock failed: it was killed"},
		{random.IntN(2) == 0, syscall.SIGSTOP, "Stock has not answered GET /"},
	} {
		t.Logf("with debugging %v, the service gets %v", fault.debug, fault.signal)
		victim, child := start(fault.debug), c.child("sleep\x003600")
		drift(random, 300*time.Millisecond)
		signal(t, victim.Pid, fault.signal)
		c.Try("send_request", args{"service": "Stock", "timeout_seconds": 1})
		c.awaitAlert(fault.alert)
		if fault.signal == syscall.SIGSTOP {
			c.Call("stop_service", stock)
			c.Await("get_cockpit_state", nil, "data.alerts", "[]")
		}
		awaitEnd(t, "the service and its child", victim, child)
	}
	start(false)
	c.quit()
}

// answers checks that the service works, by sending a request that must show as a hop. It returns the process that
// answered.
func (c *cockpit) answers() proc.Identity {
	c.t.Helper()
	sent := c.Call("send_request", args{"service": "Stock"})
	c.Call("get_hops", args{"trace_id": sent.Text("data.trace_id")}).Expect(c.t, "data.hops.0.to", "Stock",
		"data.hops.0.status", "200")
	pid, err := strconv.Atoi(sent.Text("data.body"))
	rig.Must(c.t, err)
	id, _ := proc.Identify(pid)
	return id
}
