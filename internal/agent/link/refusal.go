package link

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const methodCallTool = "tools/call"

// answerer answers an agent in the server's place.
type answerer struct{ out io.Writer }

// screen gives a line's message, or else refuses the line. Garbage never reaches
// a server, which would close the connection over it.
func (r answerer) screen(in input) jsonrpc.Message {
	switch {
	case errors.Is(in.err, errTooLong):
		r.refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message may be at most %d MB", maxMessage>>20))
	case in.err != nil || len(bytes.TrimSpace(in.line)) == 0:
	case !json.Valid(in.line):
		r.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON")
	default:
		if message, err := jsonrpc.DecodeMessage(in.line); err == nil {
			return message
		}
		id, _ := answerID(in.line)
		r.refuse(id.Raw(), jsonrpc.CodeInvalidRequest, "the line is not a single JSON-RPC 2.0 message")
	}
	return nil
}

func (r answerer) refuse(id any, code int, message string) {
	r.answer(id, "error", map[string]any{"code": code, "message": message})
}

// fail answers for a cockpit that is gone. A tool call gets a tool's failure, which a model sees.
func (r *relay) fail(id jsonrpc.ID, method, message string) {
	if method != methodCallTool {
		r.refuse(id.Raw(), jsonrpc.CodeInternalError, message)
		return
	}
	r.untold = false
	failure := map[string]any{"error": message, "code": "cockpit_closed", "state": "idle", "next_actions": []string{"get_cockpit_state"}}
	text, _ := json.Marshal(failure)
	r.answer(id.Raw(), "result", map[string]any{
		"isError": true, "structuredContent": failure, "content": []map[string]string{{"type": "text", "text": string(text)}},
	})
}

func (r answerer) answer(id any, field string, value any) {
	_ = json.NewEncoder(r.out).Encode(map[string]any{"jsonrpc": "2.0", "id": id, field: value})
}
