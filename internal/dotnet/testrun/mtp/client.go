// Package mtp drives a Microsoft.Testing.Platform program in its server mode. Each program takes one request.
package mtp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"strconv"

	"flightdeck/internal/dotnet/testrun"
)

// ErrClosed means that the program has closed the connection before the end of its request.
var ErrClosed = errors.New("the test program has closed its connection early")

// Arguments make a test program connect to a port.
func Arguments(port int) []string {
	return []string{"--server", "--client-host", "127.0.0.1", "--client-port", strconv.Itoa(port), "--no-banner"}
}

// TelemetryOptOut is the variable that keeps a test program from reporting its use.
const TelemetryOptOut = "TESTINGPLATFORM_TELEMETRY_OPTOUT"

// Discover lists the tests of the program at the other end of conn, and tells it to exit.
func Discover(ctx context.Context, conn io.ReadWriteCloser, listener testrun.Listener) error {
	return converse(ctx, conn, "testing/discoverTests", object{}, listener)
}

// Run runs some of a program's tests, or with no cases all of them, and tells the program to exit.
func Run(ctx context.Context, conn io.ReadWriteCloser, cases []testrun.Case, listener testrun.Listener) error {
	parameters := object{}
	if len(cases) > 0 {
		var nodes []json.RawMessage
		for _, chosen := range cases {
			nodes = append(nodes, chosen.Raw)
		}
		parameters["tests"] = nodes
	}
	return converse(ctx, conn, "testing/runTests", parameters, listener)
}

type object = map[string]any

type client struct {
	conn     io.Writer
	reader   *textproto.Reader
	listener testrun.Listener
	lastID   int
}

type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Error  *struct{ Message string }
}

func converse(ctx context.Context, conn io.ReadWriteCloser, method string, parameters object, listener testrun.Listener) error {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	c := &client{conn: conn, reader: textproto.NewReader(bufio.NewReader(conn)), listener: listener}
	err := c.call("initialize", object{
		"processId": os.Getpid(), "clientInfo": object{"name": "Flightdeck", "version": "1.0.0"},
		"capabilities": object{"testing": object{"debuggerProvider": false}},
	}, false)
	if err == nil {
		parameters["runId"] = newGUID()
		err = c.call(method, parameters, true)
	}
	_ = c.send(object{"method": "exit", "params": object{}}) // the program may be gone already
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

func newGUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// call makes a request. One with updates is over only after both its answer and its last update, in either order.
func (c *client) call(method string, parameters object, updates bool) error {
	c.lastID++
	if err := c.send(object{"id": c.lastID, "method": method, "params": parameters}); err != nil {
		return ErrClosed
	}
	for answered := false; !answered || updates; {
		received, err := c.receive()
		switch {
		case err != nil:
			return err
		case received.Method == "" && received.Error != nil:
			return fmt.Errorf("the test program has refused %s: %s", method, received.Error.Message)
		case received.Method == "":
			answered = answered || string(received.ID) == strconv.Itoa(c.lastID)
		case received.Method == "testing/testUpdates/tests":
			last, err := report(received.Params, c.listener)
			if err != nil {
				return fmt.Errorf("the test program has sent an update that cannot be read: %w", err)
			}
			updates = updates && !last
		default:
			c.notice(received)
		}
	}
	return nil
}

// notice logs a warning or an error, and refuses any request, such as one for a debugger.
func (c *client) notice(received message) {
	const methodNotFound = -32601
	if received.ID != nil {
		_ = c.send(object{"id": received.ID, "error": object{"code": methodNotFound, "message": "not supported"}})
		return
	}
	var said struct{ Level, Message string }
	if received.Method != "client/log" || json.Unmarshal(received.Params, &said) != nil {
		return
	}
	if isError := said.Level == "Error" || said.Level == "Critical"; isError || said.Level == "Warning" {
		c.listener.Logged(said.Message, isError)
	}
}

func (c *client) send(sent object) error {
	sent["jsonrpc"] = "2.0"
	body, err := json.Marshal(sent)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.conn, "Content-Length: %d\r\nContent-Type: application/testingplatform\r\n\r\n%s", len(body), body)
	return err
}

func (c *client) receive() (received message, err error) {
	header, err := c.reader.ReadMIMEHeader()
	if err != nil {
		return received, ErrClosed
	}
	size, err := strconv.ParseUint(header.Get("Content-Length"), 10, 31)
	if err != nil {
		return received, errors.New("the test program has sent a message with no length")
	}
	var body bytes.Buffer
	if _, err := io.CopyN(&body, c.reader.R, int64(size)); err != nil {
		return received, ErrClosed
	}
	if err := json.Unmarshal(body.Bytes(), &received); err != nil {
		return received, fmt.Errorf("the test program has sent a message that cannot be read: %w", err)
	}
	return received, nil
}
