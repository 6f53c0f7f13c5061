//go:build linux

package coreclr_test

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-dap"

	"flightdeck/dap/coreclr"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/winetest"
)

// patience is far more than any answer takes, even on a busy machine.
const patience = time.Minute

type object = map[string]any

type message struct {
	Type       string          `json:"type"`
	Event      string          `json:"event"`
	Command    string          `json:"command"`
	RequestSeq int             `json:"request_seq"`
	Success    bool            `json:"success"`
	Message    string          `json:"message"`
	Body       json.RawMessage `json:"body"`
	Arguments  json.RawMessage `json:"arguments"`
}

// client is one adapter process. A goroutine logs what it sends, and every wait searches that log.
type client struct {
	t       testing.TB
	adapter *proc.Process
	stdin   io.WriteCloser
	seq     int

	mu      sync.Mutex
	log     []message
	ended   bool
	changed chan struct{}
}

func connect(t testing.TB, sdk dotnet.SDK) *client {
	t.Helper()
	if cmd := underWine(t); cmd != nil {
		return connectTo(t, dotnet.SDK{Root: winetest.OnZ(filepath.Dir(winetest.Dotnet(t)))}, cmd)
	}
	cmd, err := coreclr.Command(t.Context(), sdk, nil)
	rig.Must(t, err)
	return connectTo(t, sdk, cmd)
}

func connectTo(t testing.TB, sdk dotnet.SDK, cmd *exec.Cmd) *client {
	t.Helper()
	cmd.Env, cmd.Stderr = append(cmd.Env, "DOTNET_ROOT="+sdk.Root), os.Stderr
	adapter, stdin, stdout, err := proc.Pipes(cmd)
	rig.Must(t, err)
	c := &client{t: t, adapter: adapter, stdin: stdin, changed: make(chan struct{}, 1)}
	go c.read(stdout)
	t.Cleanup(func() {
		_ = stdin.Close()
		select {
		case <-adapter.Done():
		case <-time.After(patience):
			t.Error("the adapter outlived its input")
			adapter.Kill()
		}
		if output := c.output(""); strings.Contains(output, "The debug adapter failed") {
			t.Error(output)
		}
	})
	return c
}

func (c *client) read(stdout io.ReadCloser) {
	defer func() { _ = stdout.Close() }()
	reader := bufio.NewReader(stdout)
	for ended := false; !ended; {
		var m message
		data, err := dap.ReadBaseMessage(reader)
		ended = err != nil || json.Unmarshal(data, &m) != nil
		c.mu.Lock()
		c.log, c.ended = append(c.log, m), ended
		c.mu.Unlock()
		select {
		case c.changed <- struct{}{}:
		default:
		}
	}
}

func (c *client) messages() []message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log
}

// await returns the first message, from position since on, that matches.
func (c *client) await(what string, since int, matches func(message) bool) message {
	c.t.Helper()
	timeout := time.After(patience)
	for {
		c.mu.Lock()
		log, ended := c.log, c.ended
		c.mu.Unlock()
		for ; since < len(log); since++ {
			if matches(log[since]) {
				return log[since]
			}
		}
		if ended {
			c.t.Fatalf("the adapter ended before %s; output:\n%s", what, c.output(""))
		}
		select {
		case <-c.changed:
		case <-timeout:
			c.t.Fatalf("timed out waiting for %s; output:\n%s", what, c.output(""))
		}
	}
}

func (c *client) send(command string, arguments object) int {
	c.t.Helper()
	c.seq++
	data, err := json.Marshal(object{"seq": c.seq, "type": "request", "command": command, "arguments": arguments})
	rig.Must(c.t, err)
	rig.Must(c.t, dap.WriteBaseMessage(c.stdin, data))
	return c.seq
}

// try returns a request's response, whether or not it reports success.
func (c *client) try(command string, arguments object) message {
	c.t.Helper()
	since := len(c.messages())
	seq := c.send(command, arguments)
	return c.await("the answer to "+command, since, func(m message) bool { return m.Type == "response" && m.RequestSeq == seq })
}

func (c *client) do(command string, arguments object) json.RawMessage {
	c.t.Helper()
	response := c.try(command, arguments)
	if !response.Success {
		c.t.Fatalf("%s %v: %s", command, arguments, response.Message)
	}
	return response.Body
}

// refuses checks that a request fails, and says why.
func (c *client) refuses(command string, arguments object, reason string) {
	c.t.Helper()
	if response := c.try(command, arguments); response.Success || !strings.Contains(response.Message, reason) ||
		response.Body == nil {
		c.t.Errorf("%s %v: got %q %s, want a failure with %q", command, arguments, response.Message, response.Body, reason)
	}
}

func call[Body any](c *client, command string, arguments object) Body {
	c.t.Helper()
	return decode[Body](c.t, c.do(command, arguments))
}

func decode[Body any](t testing.TB, data json.RawMessage) Body {
	t.Helper()
	var body Body
	rig.Must(t, json.Unmarshal(data, &body))
	return body
}

func events[Body any](c *client, name string) []Body {
	var bodies []Body
	for _, m := range c.messages() {
		if m.Event == name {
			bodies = append(bodies, decode[Body](c.t, m.Body))
		}
	}
	return bodies
}

// output is all the text of one category, or with "" of every one.
func (c *client) output(category string) string {
	var text strings.Builder
	for _, body := range events[dap.OutputEventBody](c, "output") {
		if category == "" || body.Category == category {
			text.WriteString(body.Output)
		}
	}
	return text.String()
}

func (c *client) awaitOutput(category, text string) {
	c.t.Helper()
	c.await(category+" output "+text, 0, func(m message) bool {
		return m.Event == "output" && strings.Contains(c.output(category), text)
	})
}
