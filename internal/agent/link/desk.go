package link

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// batchingVersion is the one revision of MCP that has JSON-RPC batches.
const batchingVersion = "2025-03-26"

// desk stands between an agent and its server. It refuses garbage, over which
// a server would close the connection, and sees each request answered once:
// with the rest of its batch, and not at all once it is cancelled.
type desk struct {
	out io.Writer

	mu       sync.Mutex
	batching bool
	open     map[jsonrpc.ID]ticket
}

// ticket is an unanswered request.
type ticket struct {
	method string
	batch  *batch // nil for a request that came alone
}

// batch collects the answers to the requests of one line.
type batch struct {
	answers []json.RawMessage
	waiting int
}

// admitted is a message for the server.
type admitted struct {
	request *jsonrpc.Request // nil for an answer of the agent's
	line    []byte
}

func newDesk(out io.Writer) *desk { return &desk{out: out, open: map[jsonrpc.ID]ticket{}} }

// screen gives the messages of a line, and refuses whatever else it holds.
func (d *desk) screen(in input) (messages []admitted) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var parts []json.RawMessage
	switch {
	case errors.Is(in.err, errTooLong):
		d.deliver(nil, refusal(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message may be at most %d MB", maxMessage>>20)))
	case in.err != nil || len(bytes.TrimSpace(in.line)) == 0:
	case !json.Valid(in.line):
		d.deliver(nil, refusal(nil, jsonrpc.CodeParseError, "the line is not JSON"))
	case d.batching && json.Unmarshal(in.line, &parts) == nil && len(parts) > 0 && len(parts) <= maxBatch:
		together := &batch{waiting: len(parts)}
		for _, part := range parts {
			messages = append(messages, d.admit(append(part, '\n'), together)...)
		}
	default:
		messages = d.admit(in.line, nil)
	}
	return messages
}

func (d *desk) admit(line []byte, within *batch) []admitted {
	var head struct{ ID json.RawMessage }
	_ = json.Unmarshal(line, &head)
	id, usable := parseID(head.ID)
	message, err := jsonrpc.DecodeMessage(line)
	request, _ := message.(*jsonrpc.Request)
	if _, taken := d.open[id]; err != nil || request != nil && (head.ID != nil && !usable || taken) {
		d.deliver(within, refusal(id.Raw(), jsonrpc.CodeInvalidRequest,
			"the line is not a single JSON-RPC 2.0 message, with an id of its own that is a string or a whole number"))
		return nil
	}
	if request != nil && request.IsCall() {
		d.open[id] = ticket{request.Method, within}
	} else {
		d.deliver(within, nil)
	}
	if request != nil {
		d.heed(request)
	}
	return []admitted{{request, line}}
}

// heed notes what a message means for those to come.
func (d *desk) heed(request *jsonrpc.Request) {
	var params struct{ ProtocolVersion, RequestID json.RawMessage }
	switch request.Method {
	case "initialize":
		_ = json.Unmarshal(request.Params, &params)
		d.batching = string(params.ProtocolVersion) == `"`+batchingVersion+`"`
	case "notifications/cancelled":
		_ = json.Unmarshal(request.Params, &params)
		id, _ := parseID(params.RequestID)
		d.settle(id, nil)
	}
}

// parseID takes what MCP allows as an id: a string or a whole number.
func parseID(raw json.RawMessage) (id jsonrpc.ID, usable bool) {
	var value any
	_ = json.Unmarshal(raw, &value)
	if number, ok := value.(float64); ok && number != float64(int64(number)) {
		return id, false
	}
	id, err := jsonrpc.MakeID(value)
	return id, err == nil && id.IsValid()
}

// Write passes on one line of the server's, unless it answers what nobody is waiting for.
func (d *desk) Write(line []byte) (int, error) {
	var head struct {
		ID     json.RawMessage
		Method string
	}
	_ = json.Unmarshal(line, &head)
	d.mu.Lock()
	defer d.mu.Unlock()
	if id, usable := parseID(head.ID); usable && head.Method == "" {
		d.settle(id, line)
	} else {
		d.deliver(nil, line)
	}
	return len(line), nil // an agent that has gone shows as the end of its input
}

// unanswered gives the open requests.
func (d *desk) unanswered() map[jsonrpc.ID]ticket {
	d.mu.Lock()
	defer d.mu.Unlock()
	return maps.Clone(d.open)
}

func (d *desk) settle(id jsonrpc.ID, line []byte) {
	if t, open := d.open[id]; open {
		delete(d.open, id)
		d.deliver(t.batch, line)
	}
}

// deliver sends what a message has led to, which may be nothing.
func (d *desk) deliver(within *batch, line []byte) {
	if within != nil {
		if line != nil {
			within.answers = append(within.answers, bytes.Clone(line))
		}
		within.waiting--
		if within.waiting > 0 || len(within.answers) == 0 {
			return
		}
		line = encodeLine(within.answers)
	}
	if line != nil {
		_, _ = d.out.Write(line)
	}
}

func refusal(id any, code int, message string) []byte {
	return answer(id, "error", map[string]any{"code": code, "message": message})
}

func answer(id any, field string, value any) []byte {
	return encodeLine(map[string]any{"jsonrpc": "2.0", "id": id, field: value})
}

func encodeLine(value any) []byte {
	line, _ := json.Marshal(value)
	return append(line, '\n')
}
