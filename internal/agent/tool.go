package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/secret"
	"flightdeck/manager/roslyn"
)

// serve offers every command that has a tool's name. family is for the commands that name none.
func (s *Server) serve(registry *host.Commands, family host.Family) {
	for _, command := range registry.All() {
		if command.Tool == "" {
			continue
		}
		if s.families[command.Tool] == "" {
			s.families[command.Tool] = cmp.Or(command.Family, family)
		}
		s.addTool(command)
	}
}

func (s *Server) addTool(t host.Declared) {
	schema := schemaOf(t)
	simplify(schema)
	resolved := sync.OnceValues(func() (*jsonschema.Resolved, error) { return schemaOf(t).Resolve(nil) })
	s.mcp.AddTool(&mcp.Tool{
		Name: t.Tool, Description: t.Description, InputSchema: schema, Annotations: annotationsOf(t),
	}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return s.handle(ctx, request, func(call *call) (host.Result, error) {
			in := reflect.New(t.Arguments)
			if err := decodeArguments(request.Params.Arguments, resolved, in.Interface()); err != nil {
				takes := strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")
				return host.Result{}, host.Fail(host.CodeInvalidArgument, "%s: %w (its arguments: %s)", t.Tool, err, takes)
			}
			s.c.CatchUp(ctx) // before the agent is admitted, because the settings may have changed
			ctx = roslyn.Fresh(ctx)
			done, err := s.c.Agents.Admit(call.agent, !t.Harmless(in.Elem().Interface()))
			if err != nil {
				return host.Result{}, err
			}
			defer done()
			if s.c.Agents.ReadOnly.Get() { // reading a value may call a getter, which can change the program
				ctx = dap.WithoutCode(ctx)
			}
			caller := host.Call{ByAgent: true, OnProgress: call.progress, CheckPath: s.c.Agents.Path}
			if t.Access != host.Reads {
				s.c.Keyboard.SetDriver(caller)
			}
			return t.Run(ctx, caller, in.Elem().Interface())
		}), nil
	})
}

func decodeArguments(raw json.RawMessage, resolved func() (*jsonschema.Resolved, error), into any) error {
	schema, err := resolved()
	if err != nil {
		return err
	}
	arguments := map[string]any{}
	raw = bytes.TrimSpace(raw)
	if len(raw) > 0 && string(raw) != "null" {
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
	raw, err = json.Marshal(arguments)
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, into)
}

// handle runs a call with its heartbeat, lists it on the Agent page, and wraps its result.
func (s *Server) handle(
	ctx context.Context, request *mcp.CallToolRequest, run func(*call) (host.Result, error),
) *mcp.CallToolResult {
	call := s.newCall(ctx, request)
	// The log may be a file, so the arguments are masked even while the person has revealed secrets.
	name, arguments := request.Params.Name, secret.Veil{}.Text(clip(string(request.Params.Arguments)))
	finish := s.c.Agents.Record(call.agent, name, arguments)
	s.log.Debug("call", "agent", call.agent.Name, "tool", name, "arguments", arguments)
	answer, err := s.runSafely(call, run)
	call.end()
	if err != nil {
		finish(clip(s.c.Relative(err.Error())), true)
		s.log.Warn("call failed", "tool", name, "code", host.Code(err), "error", err)
		return s.failure(answer, err)
	}
	finish(clip(answer.Message), false, answer.Edited...)
	return s.success(answer)
}

// runSafely keeps a fault in one tool from closing the person's windows.
func (s *Server) runSafely(call *call, run func(*call) (host.Result, error)) (answer host.Result, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			s.log.Error("tool panicked", "panic", fault, "stack", string(debug.Stack()))
			err = host.Fail("internal_error", "Flightdeck failed on this call, which is a bug: %v", fault)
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
