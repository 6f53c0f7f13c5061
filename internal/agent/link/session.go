package link

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// replayID marks the requests that the relay repeats to a new host, whose
// answers the agent has had already.
const replayID = "flightdeck-replay"

// session is what an agent has set up, and a new host must be told again.
type session struct {
	handshake [][]byte
	standing  map[any][]byte // subscriptions, by resource or by the id of their request
}

// note records a request's lasting effect.
func (s *session) note(request *jsonrpc.Request, line []byte) {
	var params struct {
		URI       string `json:"uri"`
		RequestID any    `json:"requestId"`
	}
	read := func() { _ = json.Unmarshal(request.Params, &params) }
	if s.standing == nil {
		s.standing = map[any][]byte{}
	}
	switch request.Method {
	case "initialize":
		s.handshake = [][]byte{replayed(request)}
	case "notifications/initialized":
		s.handshake = append(s.handshake[:min(len(s.handshake), 1)], line)
	case "resources/subscribe":
		read()
		s.standing[params.URI] = replayed(request)
	case "resources/unsubscribe":
		read()
		delete(s.standing, params.URI)
	case methodListen:
		s.standing[request.ID] = line
	case "notifications/cancelled":
		read()
		if id, err := jsonrpc.MakeID(params.RequestID); err == nil {
			delete(s.standing, id)
		}
	}
}

func (s *session) subscriptions() [][]byte { return slices.Collect(maps.Values(s.standing)) }

// replayed gives a request an id of the relay's own, distinct for each resource.
func replayed(request *jsonrpc.Request) []byte {
	id, _ := jsonrpc.MakeID(replayID + request.Method + string(request.Params))
	line, _ := jsonrpc.EncodeMessage(&jsonrpc.Request{ID: id, Method: request.Method, Params: request.Params})
	return append(line, '\n')
}
