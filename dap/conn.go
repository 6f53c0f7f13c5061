package dap

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"sync"

	protocol "github.com/google/go-dap"
)

// readBuffer is large enough for a burst of output events. It also limits the length of a header line.
const readBuffer = 64 << 10

// conn matches responses to requests.
type conn struct {
	stream  io.ReadWriter
	writing sync.Mutex

	mu      sync.Mutex
	seq     sequence
	waiting map[sequence]chan message

	done chan struct{} // closed once nothing more will arrive
}

func newConn(stream io.ReadWriter) *conn {
	return &conn{stream: stream, waiting: map[sequence]chan message{}, done: make(chan struct{})}
}

// read passes every event and reverse request to receive, until the stream fails.
func (c *conn) read(receive func(message)) error {
	defer close(c.done)
	r := bufio.NewReaderSize(c.stream, readBuffer)
	for {
		m, err := readMessage(r)
		if err != nil {
			return err
		}
		if m.Event != "output" {
			slog.Debug("from debug adapter", "type", m.Type, "name", m.Command+m.Event, "message", m.Message)
		}
		if m.Type != "response" {
			receive(m)
			continue
		}
		reply := c.forget(m.RequestSeq)
		if reply != nil {
			reply <- m
		}
	}
}

func (c *conn) forget(seq sequence) chan message {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := c.waiting[seq]
	delete(c.waiting, seq)
	return reply
}

// pending is a request that has been sent.
type pending struct {
	seq   sequence
	reply chan message
}

func (c *conn) send(command string, arguments any) (pending, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return pending{}, fmt.Errorf("encode the arguments of %s: %w", command, err)
	}
	slog.Debug("to debug adapter", "name", command)
	reply := make(chan message, 1)
	seq, err := c.write(message{Type: "request", Command: command, Arguments: encoded}, reply)
	return pending{seq, reply}, err
}

func (c *conn) write(m message, reply chan message) (sequence, error) {
	return c.writeNumbered(m, func(seq sequence) {
		if reply != nil {
			c.waiting[seq] = reply
		}
	})
}

// writeNumbered gives a message its number, and tells numbered of that, with c.mu held, before the message can be answered.
func (c *conn) writeNumbered(m message, numbered func(sequence)) (sequence, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.Lock()
	c.seq++
	m.Seq = c.seq
	numbered(m.Seq)
	c.mu.Unlock()
	content, err := json.Marshal(m)
	if err != nil {
		return 0, err
	}
	var framed bytes.Buffer // a single write wakes the adapter only once
	_ = protocol.WriteBaseMessage(&framed, content)
	if _, err := c.stream.Write(framed.Bytes()); err != nil {
		return 0, errGone
	}
	return m.Seq, nil
}

var errGone = failf(CodeAdapterGone, "the debug session has ended: start it again")

// await waits for the response, and decodes it into body unless body is nil.
func (c *conn) await(ctx context.Context, p pending, body any) error {
	select {
	case m := <-p.reply:
		return m.decode(body)
	case <-ctx.Done():
		c.forget(p.seq)
		return ctx.Err()
	case <-c.done:
		select {
		case m := <-p.reply:
			return m.decode(body)
		default:
			return errGone
		}
	}
}

func (m message) decode(body any) error {
	if err := m.failure(); err != nil || body == nil || len(m.Body) == 0 {
		return err
	}
	if err := json.Unmarshal(m.Body, body); err != nil {
		return failf(CodeRefused, "the debug adapter's answer to %s cannot be read: %v", m.Command, err)
	}
	return nil
}

// answer responds to a reverse request.
func (c *conn) answer(request message, body any, failure error) {
	success := failure == nil
	m := message{Type: "response", Command: request.Command, RequestSeq: request.Seq, Success: &success}
	if success {
		m.Body, _ = json.Marshal(body)
	} else {
		m.Message, m.Body = failure.Error(), json.RawMessage("{}")
	}
	_, _ = c.write(m, nil)
}
