package dap

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"sync"
)

// Relay passes messages between an editor and an adapter, and lets its owner take part in the conversation.
// Each side has its own numbers for messages.
type Relay struct {
	// Amend, if set, may replace the arguments of a request on its way to the adapter.
	Amend func(command string, arguments json.RawMessage) json.RawMessage
	// Answers has the requests that never reach the adapter. Each is answered on a goroutine of its own.
	Answers map[string]func(ctx context.Context) (body any, err error)
	// Takes, if set, sees each request first, in order. It reports whether it has answered the request itself.
	Takes func(request *Request) bool
	// Seen, if set, is told of each event of the adapter.
	Seen func(event string, body json.RawMessage)

	editor, adapter *conn
}

// Request is a request of the editor's. If it goes on to the adapter, it does so with the Arguments as they are then.
type Request struct {
	Command   string
	Arguments json.RawMessage
	Answer    func(body any, err error)
}

// Tell sends the editor an event of the owner's own.
func (r *Relay) Tell(event string, body any) {
	encoded, _ := json.Marshal(body)
	_, _ = r.editor.write(message{Type: "event", Event: event, Body: encoded}, nil) // an editor that has gone is noticed by its reader
}

// NewRelay makes a relay, which passes nothing until Run.
func NewRelay(editor, adapter io.ReadWriter) *Relay {
	return &Relay{editor: newConn(editor), adapter: newConn(adapter)}
}

// Call sends a request of the owner's own to the adapter.
func (r *Relay) Call(ctx context.Context, command string, arguments, body any) error {
	request, err := r.adapter.send(command, arguments)
	if err != nil {
		return err
	}
	return r.adapter.await(ctx, request, body)
}

// Run returns when the adapter has ended. It calls hangUp when the editor has gone, and hangUp must then end the adapter.
// The goroutine that reads from the editor ends only with the editor's stream.
func (r *Relay) Run(ctx context.Context, hangUp func()) {
	var editorAsked, adapterAsked sync.Map // from a request's number on the other side to its number at its sender
	go func() {
		defer hangUp()
		pass(r.editor, r.adapter, &editorAsked, &adapterAsked, func(m *message) bool {
			if r.Takes != nil && m.Type == "request" {
				request := &Request{m.Command, m.Arguments, func(body any, err error) { r.editor.answer(*m, body, err) }}
				if r.Takes(request) {
					return false
				}
				m.Arguments = request.Arguments
			}
			if answer := r.Answers[m.Command]; answer != nil && m.Type == "request" {
				go func() {
					body, err := answer(ctx)
					r.editor.answer(*m, body, err)
				}()
				return false
			}
			if r.Amend != nil && m.Type == "request" {
				m.Arguments = r.Amend(m.Command, m.Arguments)
			}
			return true
		})
	}()
	pass(r.adapter, r.editor, &adapterAsked, &editorAsked, func(m *message) bool {
		if r.Seen != nil && m.Type == "event" {
			r.Seen(m.Event, m.Body)
		}
		return true
	})
}

// pass forwards, in order, the messages that wanted accepts. A response to a request of the relay's own goes to its caller.
func pass(from, to *conn, asked, askedBack *sync.Map, wanted func(*message) bool) {
	defer close(from.done)
	reader := bufio.NewReaderSize(from.stream, readBuffer)
	for {
		m, err := readMessage(reader)
		if err != nil {
			return
		}
		if m.Type == "response" {
			if reply := from.forget(m.RequestSeq); reply != nil {
				reply <- m
				continue
			}
			if original, known := askedBack.LoadAndDelete(m.RequestSeq); known {
				m.RequestSeq = original.(sequence)
			}
		}
		if m.Type == "request" && m.Command == "cancel" {
			m.Arguments = renumbered(m.Arguments, asked)
		}
		if wanted(&m) {
			_, _ = to.writeNumbered(m, func(seq sequence) { // a side that has gone is noticed by its reader
				if m.Type == "request" {
					asked.Store(seq, m.Seq)
				}
			})
		}
	}
}

// renumbered gives the arguments of a cancel request with the number that the other side knows the request by.
func renumbered(arguments json.RawMessage, asked *sync.Map) json.RawMessage {
	var cancel struct {
		RequestID sequence `json:"requestId"`
	}
	if json.Unmarshal(arguments, &cancel) != nil || cancel.RequestID == 0 {
		return arguments
	}
	wanted := cancel.RequestID
	cancel.RequestID = 0
	for there, here := range asked.Range {
		if here == wanted {
			cancel.RequestID = there.(sequence)
		}
	}
	arguments, _ = json.Marshal(cancel)
	return arguments
}
