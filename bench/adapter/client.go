package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	protocol "github.com/google/go-dap"

	"flightdeck/internal/proc"
)

// sessionLimit ends an adapter that hangs. It leaves time for a Flightdeck that must first compile its adapter.
const sessionLimit = 5 * time.Minute

type object = map[string]any

// message leaves out seq, which netcoredbg sends as a string.
type message struct {
	Type       string          `json:"type"`
	Event      string          `json:"event"`
	RequestSeq json.Number     `json:"request_seq"`
	Success    bool            `json:"success"`
	Message    string          `json:"message"`
	Body       json.RawMessage `json:"body"`
}

// client is a minimal DAP client, so that the figures are the adapter's and not those of package dap.
// It runs on one goroutine. After the first error every method does nothing, and err holds that error.
type client struct {
	process *proc.Process
	input   io.WriteCloser
	output  io.ReadCloser
	reader  *bufio.Reader
	limit   *time.Timer
	seq     int
	unread  []message // messages that arrived while we waited for another one
	err     error
}

func startClient(cmd *exec.Cmd) (*client, error) {
	cmd.Stderr = os.Stderr
	process, input, output, err := proc.Pipes(cmd)
	if err != nil {
		return nil, err
	}
	limit := time.AfterFunc(sessionLimit, process.Kill)
	return &client{process: process, input: input, output: output, reader: bufio.NewReader(output), limit: limit}, nil
}

func (c *client) close() {
	c.limit.Stop()
	c.process.Kill()
	_, _ = c.input.Close(), c.output.Close()
}

func (c *client) failf(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

// send sends a request, and returns a function that waits for the response and decodes its body.
func (c *client) send(command string, arguments object) (await func(body any)) {
	c.seq++
	seq := json.Number(fmt.Sprint(c.seq))
	content, _ := json.Marshal(object{"seq": c.seq, "type": "request", "command": command, "arguments": arguments})
	var framed bytes.Buffer // a single write wakes the adapter only once
	_ = protocol.WriteBaseMessage(&framed, content)
	if _, err := c.input.Write(framed.Bytes()); err != nil {
		c.failf("send %s: %w", command, err)
	}
	return func(body any) {
		response := c.next("the response to "+command, func(m message) bool { return m.RequestSeq == seq })
		if !response.Success {
			c.failf("%s was refused: %s", command, response.Message)
		}
		c.decode(response, body)
	}
}

func (c *client) request(command string, arguments object, body any) {
	c.send(command, arguments)(body)
}

func (c *client) awaitEvent(name string, body any) {
	event := c.next("the event "+name, func(m message) bool { return m.Event == name || m.Event == "terminated" })
	if event.Event != name {
		c.failf("the program ended before the event %s", name)
	}
	c.decode(event, body)
}

func (c *client) decode(m message, body any) {
	if c.err != nil || body == nil {
		return
	}
	if err := json.Unmarshal(m.Body, body); err != nil {
		c.failf("read %s: %w", m.Body, err)
	}
}

func (c *client) next(what string, wanted func(message) bool) message {
	if i := slices.IndexFunc(c.unread, wanted); i >= 0 {
		m := c.unread[i]
		c.unread = slices.Delete(c.unread, i, i+1)
		return m
	}
	for c.err == nil {
		var m message
		content, err := protocol.ReadBaseMessage(c.reader)
		if err == nil {
			err = json.Unmarshal(content, &m)
		}
		switch {
		case err != nil:
			c.failf("wait for %s: %w", what, err)
		case wanted(m):
			return m
		case m.Event != "output":
			c.unread = append(c.unread, m)
		}
	}
	return message{}
}
