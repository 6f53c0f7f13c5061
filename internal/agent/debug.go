package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
)

func (s *Server) addDebugTools() {
	s.addSessionTools()
	s.addExecutionTools()
	s.addBreakpointTools()
	s.addStackTools()
	s.addValueTools()
	s.addStopTools()
	s.addTraceTools()
	s.addSnapshotTools()
	s.addOutputTools()
	s.addDebugResources()
}

// object is a JSON object of a result.
type object = map[string]any

// addressed is the argument that every debugger tool takes.
type addressed struct {
	Service string `json:"service,omitempty" jsonschema:"one of several debugged services; by default the program that stopped or was launched last"`
}

func (a addressed) service() string { return a.Service }

// debugCall is a call to a debugger tool, with the session that it addresses.
type debugCall struct {
	*call
	*cockpit.DebugSession
	named bool // by the service argument
}

// inSession gives a handler its session, and its reply that session's state.
func inSession[In interface{ service() string }](s *Server, run func(context.Context, debugCall, In) (reply, error)) func(context.Context, *call, In) (reply, error) {
	return func(ctx context.Context, call *call, in In) (reply, error) {
		session, err := s.c.Debug.Session(in.service())
		if err != nil {
			return reply{}, err
		}
		answer, err := run(ctx, debugCall{call, session, in.service() != ""}, in)
		if in.service() == "" {
			session = s.c.Debug.Current()
		}
		extra := object{"state": session.Get().Phase}
		maps.Copy(extra, answer.extra)
		phase, _ := extra["state"].(dap.Phase)
		if answer.extra, answer.message = extra, cmp.Or(answer.message, phaseMessages[phase]); answer.next == nil {
			answer.next = nextActions(string(phase))
		}
		return answer, advise(err, phase)
	}
}

// advise adds the tools that get past a failure to its message.
func advise(err error, phase dap.Phase) error {
	switch code := cockpit.Code(err); {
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

// state is the debugger's state, which every result carries.
func (s *Server) state() string { return string(s.c.Debug.Get().Phase) }

var phaseMessages = map[dap.Phase]string{
	dap.Idle:         "Nothing is being debugged.",
	dap.Initializing: "The program is being built and started.",
	dap.Configured:   "The breakpoints are set, and the program is about to run.",
	dap.Running:      "The program is running. Frame ids and variable references of earlier stops no longer hold.",
	dap.Stopped:      "The program is paused, and answers nobody until it is continued.",
	dap.Terminated:   "The program has ended. Its output can still be read.",
}

// nextActions lists the tools that are of use in a state.
func nextActions(state string) []string {
	switch dap.Phase(state) {
	case dap.Initializing, dap.Configured:
		return []string{"wait_for_stop", "get_debug_state", "add_breakpoint", "stop_debug"}
	case dap.Running:
		return []string{"wait_for_stop", "pause_execution", "add_breakpoint", "get_output", "get_output_tail", "get_debug_state", "stop_debug"}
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

// bounded reads a count that has a default, and that is lowered to most.
func bounded(name string, given *int, byDefault, least, most int) (int, error) {
	if given == nil {
		return byDefault, nil
	} else if *given < least {
		return 0, cockpit.Fail("invalid_arguments", "%s is %d: give %d or more, or leave it out for %d", name, *given, least, byDefault)
	}
	return min(*given, most), nil
}
