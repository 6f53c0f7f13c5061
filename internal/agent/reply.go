package agent

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/cockpit"
)

// reply is what a tool answers. Beside an error, only next and extra count.
type reply struct {
	message string
	data    any
	// next replaces the next actions that suit the debugger's state.
	next []string
	// extra holds more top-level fields, such as a stop's reason and location.
	// It may also fix "state", for a call that reports one that has since passed.
	extra map[string]any
	// image, if set, goes before the text.
	image *mcp.ImageContent
}

func (s *Server) success(r reply) *mcp.CallToolResult {
	if r.data == nil {
		r.data = none{}
	}
	result := s.result(r, map[string]any{"message": r.message, "data": r.data})
	if r.image != nil {
		result.Content = append([]mcp.Content{r.image}, result.Content...)
	}
	return result
}

func (s *Server) failure(r reply, err error) *mcp.CallToolResult {
	result := s.result(r, map[string]any{"error": s.explain(err), "code": cockpit.Code(err)})
	result.IsError = true
	return result
}

func (s *Server) explain(err error) string {
	return strings.ReplaceAll(err.Error(), s.c.Root+string(filepath.Separator), "")
}

func (s *Server) result(r reply, fields map[string]any) *mcp.CallToolResult {
	state := s.state()
	if r.next == nil {
		r.next = nextActions(state)
	}
	fields["state"], fields["next_actions"] = state, r.next
	maps.Copy(fields, r.extra)
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // a model reads List<int> better than List\u003cint\u003e
	if err := encoder.Encode(fields); err != nil {
		return s.failure(reply{}, cockpit.Fail("internal_error", "the result cannot be written as JSON: %w", err))
	}
	encoded := bytes.TrimSpace(text.Bytes())
	return &mcp.CallToolResult{StructuredContent: json.RawMessage(encoded), Content: []mcp.Content{&mcp.TextContent{Text: string(encoded)}}}
}
