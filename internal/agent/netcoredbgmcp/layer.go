// Package netcoredbgmcp gives the debugger and the program's windows the tool names, arguments, result
// shapes, resources and prompts of netcoredbg-mcp, so that what was written for that server works here.
//
// It holds no policy. A tool that the person has too is a feature's command, which this layer only renames
// and reshapes. The variables that stand for settings are listed in the settings' catalog.
package netcoredbgmcp

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/agents"
	"flightdeck/internal/cockpit/appui"
	"flightdeck/internal/cockpit/build"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/services"
)

// Layer serves the shapes from the features of one cockpit.
type Layer struct {
	// Tools are the debugger's tools, and UITools work the program's windows.
	Tools, UITools *host.Commands

	host      *host.Host
	agents    *agents.Agents
	documents *documents.Documents
	builder   *build.Builder
	debugger  *debug.Debugger
	runner    *run.Runner
	services  *services.Services
	appUI     *appui.Operator
	mcp       *mcp.Server
}

// New declares the layer's tools, and adds its resources and prompts to server.
func New(server *mcp.Server, c *cockpit.Cockpit) *Layer {
	s := &Layer{
		Tools: host.NewCommands(), UITools: host.NewCommands(),
		mcp: server, host: c.Host, agents: c.Agents, documents: c.Documents, builder: c.Build,
		debugger: c.Debug, runner: c.Run, services: c.Services, appUI: c.AppUI,
	}
	s.addSessionTools()
	s.addExecutionTools()
	s.addBreakpointTools()
	s.addStackTools()
	s.addValueTools()
	s.addStopTools()
	s.addTraceTools()
	s.addSnapshotTools()
	s.addOutputTools()
	s.addRecorderTools(c.Recorder)
	s.addUITools()
	s.addDebugResources()
	s.addPrompts()
	return s
}

// object is a JSON object of a result.
type object = host.Object

// debugCall is a call to a debugger tool, with the session that it addresses.
type debugCall struct {
	host.Call
	*debug.Session
	named bool // by the service argument
}

// inSession gives a handler its session, and its reply that session's state.
func inSession[In interface{ SessionName() string }](
	s *Layer, run func(context.Context, debugCall, In) (host.Result, error),
) func(context.Context, host.Call, In) (host.Result, error) {
	return func(ctx context.Context, call host.Call, in In) (host.Result, error) {
		session, err := s.debugger.Session(in.SessionName())
		if err != nil {
			return host.Result{}, err
		}
		answer, err := run(ctx, debugCall{call, session, in.SessionName() != ""}, in)
		if in.SessionName() == "" {
			session = s.debugger.Current()
		}
		extra := object{"state": session.Get().Phase}
		maps.Copy(extra, answer.Fields)
		phase, _ := extra["state"].(dap.Phase)
		if session.Get().Moment() != "" {
			answer.Message = cmp.Or(answer.Message, "This is the past, as it was recorded.")
		}
		answer.Fields, answer.Message = extra, cmp.Or(answer.Message, debug.DescribePhase(phase))
		if answer.Next == nil {
			answer.Next = NextActions(string(phase))
		}
		return answer, advise(err, phase)
	}
}

// offer lists a feature's command as a tool. The arguments, the access and the action are the command's.
// shape calls act to run the command, and gives the result its form.
func offer[In interface{ SessionName() string }](s *Layer, command host.Command[In], name, description string,
	shape func(ctx context.Context, call debugCall, in In, act func() (host.Result, error)) (host.Result, error),
) {
	act := command.Run
	command.Tool, command.Description = name, description
	command.Run = inSession(s, func(ctx context.Context, call debugCall, in In) (host.Result, error) {
		return shape(ctx, call, in, func() (host.Result, error) { return act(ctx, call.Call, in) })
	})
	host.Declare(s.Tools, command)
}

// action runs the command that a tool offers.
type action = func() (host.Result, error)

// advise adds the tools that get past a failure to its message.
func advise(err error, phase dap.Phase) error {
	switch code := host.Code(err); {
	case err == nil:
		return nil
	case code == dap.CodeStale:
		return fmt.Errorf("%w (get_call_stack, get_scopes, evaluate_expression)", err)
	case code == dap.CodeWrongState && phase == dap.Running:
		return fmt.Errorf("%w (pause_execution, wait_for_stop)", err)
	case code == dap.CodeWrongState && (phase == dap.Idle || phase == dap.Terminated):
		return fmt.Errorf("%w (debug_launch, start_debug)", err)
	}
	return err
}

// NextActions lists the tools that are of use in a state.
func NextActions(state string) []string {
	switch dap.Phase(state) {
	case dap.Initializing, dap.Configured:
		return []string{"wait_for_stop", "get_debug_state", "add_breakpoint", "stop_debug"}
	case dap.Running:
		return []string{
			"wait_for_stop", "pause_execution", "add_breakpoint", "get_output", "get_output_tail", "get_debug_state", "stop_debug",
		}
	case dap.Stopped:
		return []string{
			"get_stop_context", "get_call_stack", "get_scopes", "get_variables", "evaluate_expression",
			"step_over", "step_into", "step_out", "continue_execution", "stop_debug",
		}
	case dap.Terminated:
		return []string{"get_output", "search_output", "restart_debug", "debug_launch", "start_debug", "stop_debug"}
	case dap.Idle:
	}
	return []string{"add_breakpoint", "debug_launch", "start_debug", "attach_debug"}
}

// orNull gives null for a value that is not there, as netcoredbg-mcp does.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// mapped converts each item, and gives [] rather than null for none.
func mapped[T any](items []T, convert func(T) object) []object {
	list := make([]object, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}
