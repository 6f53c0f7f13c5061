// Package vstest drives vstest.console in its design mode, as Visual Studio does.
package vstest

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"flightdeck/internal/dotnet/testrun"
)

const (
	// protocolVersion is that of every SDK from 8 on.
	protocolVersion = 7
	// maxMessageBytes is far above any real message. A greater count means that the stream is out of step.
	maxMessageBytes = 1 << 30
	errorLevel      = 2
)

// ErrAborted means that a request has ended early, most often because its host has.
var ErrAborted = errors.New("the test host has ended early")

// Client is a connection to vstest.console. It takes one request at a time.
type Client struct {
	conn    io.ReadWriteCloser
	reader  *bufio.Reader
	version int
	// busy stays set if a request has not come to its end, which leaves the connection of no further use.
	busy bool
}

type envelope struct {
	Version     int `json:",omitempty"`
	MessageType string
	Payload     json.RawMessage
}

// Open agrees on the protocol with a vstest.console that has connected.
func Open(ctx context.Context, conn io.ReadWriteCloser) (*Client, error) {
	c := &Client{conn: conn, reader: bufio.NewReader(conn)}
	return c, c.follow(ctx, func(message envelope) (done bool, err error) {
		switch message.MessageType {
		case "TestSession.Connected":
			return false, c.send("ProtocolVersion", protocolVersion)
		case "ProtocolVersion":
			return true, json.Unmarshal(message.Payload, &c.version)
		case "ProtocolError":
			return false, fmt.Errorf("vstest.console does not speak version %d of its protocol", protocolVersion)
		}
		return false, nil
	})
}

func (c *Client) send(kind string, payload any) error {
	encoded, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	message, err := json.Marshal(envelope{c.version, kind, encoded})
	if err != nil {
		return err
	}
	_, err = c.conn.Write(append(binary.AppendUvarint(nil, uint64(len(message))), message...))
	return err
}

func (c *Client) receive() (message envelope, err error) {
	size, err := binary.ReadUvarint(c.reader)
	if err != nil {
		return message, err
	}
	if size > maxMessageBytes {
		return message, fmt.Errorf("a message claims to have %d bytes", size)
	}
	var text bytes.Buffer
	if _, err := io.CopyN(&text, c.reader, int64(size)); err != nil {
		return message, err
	}
	return message, json.Unmarshal(text.Bytes(), &message)
}

// follow hands messages to handle until that reports the end. The end of ctx closes the connection.
func (c *Client) follow(ctx context.Context, handle func(envelope) (done bool, err error)) error {
	stop := context.AfterFunc(ctx, func() { _ = c.conn.Close() })
	defer stop()
	c.busy = true
	for {
		message, err := c.receive()
		if err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("the connection to vstest.console is lost: %w", err))
		}
		done, err := handle(message)
		if done {
			c.busy = !stop()
		}
		if done || err != nil {
			return err
		}
	}
}

// Request names the tests of one assembly.
type Request struct {
	Assembly string
	Settings testrun.Settings
	// Cases, if there are any, are run in place of the whole assembly.
	Cases []testrun.Case
}

func (r Request) payload(running bool) map[string]any {
	options := map[string]any{}
	payload := map[string]any{"RunSettings": r.Settings.ForVSTest(running), "TestPlatformOptions": options}
	if len(r.Cases) > 0 {
		var cases []json.RawMessage
		for _, chosen := range r.Cases {
			cases = append(cases, chosen.Raw)
		}
		payload["TestCases"] = cases
		return payload
	}
	payload["Sources"] = []string{r.Assembly}
	if filter := r.Settings.Filter(); filter != "" {
		options["TestCaseFilter"] = filter
	}
	return payload
}

// Discover lists the tests of an assembly, in a host that vstest.console starts itself.
func (c *Client) Discover(ctx context.Context, request Request, listener testrun.Listener) error {
	if err := c.send("TestDiscovery.Start", request.payload(false)); err != nil {
		return err
	}
	return c.follow(ctx, func(message envelope) (done bool, err error) {
		var end struct {
			LastDiscoveredTests []testCase
			IsAborted           bool
		}
		switch message.MessageType {
		case "TestDiscovery.TestFound":
			err = json.Unmarshal(message.Payload, &end.LastDiscoveredTests)
		case "TestDiscovery.Completed":
			done, err = true, json.Unmarshal(message.Payload, &end)
		default:
			log(message, listener)
		}
		for _, found := range end.LastDiscoveredTests {
			listener.Found(found.Case)
		}
		if end.IsAborted {
			return done, ErrAborted
		}
		return done, err
	})
}

// HostCommand is the test host that vstest.console wants started.
type HostCommand struct {
	FileName string
	// Arguments is one command line.
	Arguments            string
	WorkingDirectory     string
	EnvironmentVariables map[string]string
}

// Run runs tests in a host that launch starts.
func (c *Client) Run(
	ctx context.Context, request Request, launch func(HostCommand) (pid int, err error), listener testrun.Listener,
) error {
	kind := "TestExecution.GetTestRunnerProcessStartInfoForRunAll"
	if len(request.Cases) > 0 {
		kind = "TestExecution.GetTestRunnerProcessStartInfoForRunSelected"
	}
	payload := request.payload(true)
	payload["DebuggingEnabled"] = false // otherwise vstest.console would start the host, and ask for an attach
	if err := c.send(kind, payload); err != nil {
		return err
	}
	return c.follow(ctx, func(message envelope) (done bool, err error) {
		switch message.MessageType {
		case "TestExecution.CustomTestHostLaunch":
			return false, c.launchHost(message, launch)
		case "TestExecution.EditorAttachDebugger2": // an adapter asks this for a process of its own
			return false, c.send("TestExecution.EditorAttachDebuggerCallback",
				map[string]any{"Attached": false, "ErrorMessage": "Flightdeck debugs only the test host"})
		case "TestExecution.StatsChange":
			var change progress
			err := json.Unmarshal(message.Payload, &change)
			change.report(listener)
			return false, err
		case "TestExecution.Completed":
			return true, complete(message, listener)
		}
		log(message, listener)
		return false, nil
	})
}

func (c *Client) launchHost(message envelope, launch func(HostCommand) (pid int, err error)) error {
	var command HostCommand
	if err := json.Unmarshal(message.Payload, &command); err != nil {
		return err
	}
	pid, err := launch(command)
	if err != nil {
		return err
	}
	return c.send("TestExecution.CustomTestHostLaunchCallback", map[string]any{"HostProcessId": pid})
}

func complete(message envelope, listener testrun.Listener) error {
	var end struct {
		LastRunTests        progress
		TestRunCompleteArgs struct{ IsAborted, IsCanceled bool }
	}
	if err := json.Unmarshal(message.Payload, &end); err != nil {
		return err
	}
	end.LastRunTests.report(listener)
	if end.TestRunCompleteArgs.IsAborted || end.TestRunCompleteArgs.IsCanceled {
		return ErrAborted
	}
	return nil
}

func log(message envelope, listener testrun.Listener) {
	var said struct {
		MessageLevel int
		Message      string
	}
	if message.MessageType == "TestSession.Message" && json.Unmarshal(message.Payload, &said) == nil {
		listener.Logged(said.Message, said.MessageLevel == errorLevel)
	}
}
