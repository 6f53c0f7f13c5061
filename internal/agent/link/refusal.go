package link

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const methodCallTool = "tools/call"

// refuseGarbage answers a line that is no JSON-RPC message. It never reaches
// the host, which would close the connection over it.
func (r *relay) refuseGarbage(line []byte) {
	if !json.Valid(line) {
		r.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON")
		return
	}
	id, _ := answerID(line)
	r.refuse(id.Raw(), jsonrpc.CodeInvalidRequest, "the line is not a single JSON-RPC 2.0 message")
}

func (r *relay) refuse(id any, code int, message string) {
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

func (r *relay) answer(id any, field string, value any) {
	_ = json.NewEncoder(r.out).Encode(map[string]any{"jsonrpc": "2.0", "id": id, field: value})
}
