package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/agent/netcoredbgmcp"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
)

const waysOutOfConflict = "save_file with overwrite keeps the buffer, and revert_file takes the disk's version"

func (s *Server) success(r host.Result) *mcp.CallToolResult {
	if r.Data == nil {
		r.Data = host.Object{}
	}
	for _, document := range s.c.Documents.Get() {
		if document.Conflicted {
			r.Message += fmt.Sprintf(" %s has changed on disk, but answers are for its unsaved buffer: %s.",
				s.c.Rel(document.File), waysOutOfConflict)
		}
	}
	result := s.result(r, map[string]any{"message": r.Message, "data": r.Data})
	if r.Image != nil {
		result.Content = append([]mcp.Content{&mcp.ImageContent{Data: r.Image.Data, MIMEType: r.Image.MIMEType}}, result.Content...)
		result.StructuredContent = nil // a client that finds it passes on nothing else
	}
	return result
}

func (s *Server) failure(r host.Result, err error) *mcp.CallToolResult {
	if host.Code(err) == documents.CodeConflict {
		r.Next, err = []string{"save_file", "revert_file"}, fmt.Errorf("%w: %s", err, waysOutOfConflict)
	}
	result := s.result(r, map[string]any{"error": s.c.Relative(err.Error()), "code": host.Code(err)})
	result.IsError = true
	return result
}

func (s *Server) result(r host.Result, fields map[string]any) *mcp.CallToolResult {
	state := s.state()
	if r.Next == nil {
		r.Next = netcoredbgmcp.NextActions(state)
	}
	fields["state"], fields["next_actions"] = state, r.Next
	maps.Copy(fields, r.Fields)
	if moment := s.c.Debug.Get().Moment(); moment != "" {
		fields["moment"] = moment
	}
	encoded, err := encode(fields)
	if err == nil && len(encoded) > longestResult {
		encoded, err = encode(s.pages.first(encoded))
	}
	if err != nil {
		return s.failure(host.Result{}, host.Fail("internal_error", "the result cannot be written as JSON: %w", err))
	}
	return &mcp.CallToolResult{
		StructuredContent: json.RawMessage(encoded), Content: []mcp.Content{&mcp.TextContent{Text: string(encoded)}},
	}
}

func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // a model reads List<int> better than List\u003cint\u003e
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// state is the debugger's state, which every result carries.
func (s *Server) state() string { return string(s.c.Debug.Get().Phase) }
