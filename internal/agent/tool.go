package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/cockpit"
)

// access is what a tool may do. It gives the tool's annotations, and decides
// whether the read-only switch and another agent's ownership bar it.
type access int

const (
	reads    access = iota // open to every agent, always
	changes                // changes the cockpit or the program, or evaluates code in it
	destroys               // as changes, and what it removes is not coming back
)

// tool is an MCP tool whose arguments are the fields of In. A field without
// omitempty is required, and its jsonschema tag describes it.
type tool[In any] struct {
	name        string
	description string
	access      access
	idempotent  bool
	// harmless, if set, picks out the arguments with which the tool only reads.
	harmless func(In) bool
	// enums lists the allowed values of string arguments, by name.
	enums map[string][]string
	run   func(ctx context.Context, call *call, in In) (reply, error)
}

// none is the arguments of a tool that takes none.
type none struct{}

func add[In any](s *Server, t tool[In]) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", t.name, err))
	}
	if schema.Properties == nil { // some clients refuse an object without them
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	for name, values := range t.enums {
		for _, value := range values {
			schema.Properties[name].Enum = append(schema.Properties[name].Enum, value)
		}
	}
	resolved := sync.OnceValues(func() (*jsonschema.Resolved, error) { return schema.Resolve(nil) })
	s.mcp.AddTool(&mcp.Tool{
		Name: t.name, Description: t.description, InputSchema: schema,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: t.access == reads, DestructiveHint: new(t.access == destroys),
			IdempotentHint: t.idempotent || t.access == reads, OpenWorldHint: new(false),
		},
	}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return s.handle(ctx, request, func(call *call) (reply, error) {
			var in In
			if err := decodeArguments(request.Params.Arguments, resolved, &in); err != nil {
				takes := strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")
				return reply{}, cockpit.Fail("invalid_arguments", "%s: %w (its arguments: %s)", t.name, err, takes)
			}
			done, err := s.c.Agents.Admit(call.agent, t.access != reads && (t.harmless == nil || !t.harmless(in)))
			if err != nil {
				return reply{}, err
			}
			defer done()
			return t.run(ctx, call, in)
		}), nil
	})
}

func decodeArguments(raw json.RawMessage, resolved func() (*jsonschema.Resolved, error), into any) error {
	schema, err := resolved()
	if err != nil {
		return err
	}
	arguments := map[string]any{}
	if raw = bytes.TrimSpace(raw); len(raw) > 0 && string(raw) != "null" {
		if err := json.Unmarshal(raw, &arguments); err != nil {
			return fmt.Errorf("the arguments are not a JSON object")
		}
	}
	// Many clients send null for an argument that they leave out.
	maps.DeleteFunc(arguments, func(_ string, value any) bool { return value == nil })
	if err := schema.Validate(arguments); err != nil {
		return fmt.Errorf("%s", strings.NewReplacer("validating root: ", "", "validating /properties/", "").Replace(err.Error()))
	}
	// Encoding again turns a number such as 3.0 into one that fits an int.
	if raw, err = json.Marshal(arguments); err != nil {
		return err
	}
	return json.Unmarshal(raw, into)
}

// handle runs a call with its heartbeat, lists it on the Agent page, and wraps its result.
func (s *Server) handle(ctx context.Context, request *mcp.CallToolRequest, run func(*call) (reply, error)) *mcp.CallToolResult {
	call := s.newCall(ctx, request)
	name, arguments := request.Params.Name, clip(string(request.Params.Arguments))
	finish := s.c.Agents.Record(call.agent, name, arguments)
	s.log.Debug("call", "agent", call.agent.Name, "tool", name, "arguments", arguments)
	answer, err := s.survive(call, run)
	call.end()
	if err != nil {
		finish(clip(s.explain(err)), true)
		s.log.Warn("call failed", "tool", name, "code", cockpit.Code(err), "error", err)
		return s.failure(answer, err)
	}
	finish(clip(answer.message), false)
	return s.success(answer)
}

// survive keeps a fault in one tool from closing the person's windows.
func (s *Server) survive(call *call, run func(*call) (reply, error)) (answer reply, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			s.log.Error("tool panicked", "panic", fault, "stack", string(debug.Stack()))
			err = cockpit.Fail("internal_error", "Flightdeck failed on this call, which is a bug: %v", fault)
		}
	}()
	return run(call)
}

// clip keeps the Agent page's list small, whatever agents send.
func clip(text string) string {
	const longest = 2000
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}
