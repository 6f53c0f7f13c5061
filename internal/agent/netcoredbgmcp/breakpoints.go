package netcoredbgmcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
)

func (s *Layer) addBreakpointTools() {
	host.Declare(s.Tools, host.Command[breakpointArguments]{
		Tool: "add_breakpoint", Access: host.Changes, Idempotent: true, Run: inSession(s, s.addBreakpoint),
		Description: "Sets a line's breakpoint, before a launch or while the program runs. The person sees it too, " +
			"and it stays for later runs. data.verified says whether it has bound; if not, the message says why.",
	})
	host.Declare(s.Tools, host.Command[functionBreakpointArguments]{
		Tool: "add_function_breakpoint", Access: host.Changes, Idempotent: true, Run: inSession(s, s.addFunctionBreakpoint),
		Description: "Stops on entering a method, for when you know its name but not its line. clear_breakpoints removes it.",
	})
	host.Declare(s.Tools, host.Command[lineArguments]{
		Tool: "remove_breakpoint", Access: host.Destroys, Idempotent: true, Run: inSession(s, s.removeBreakpoint),
		Description: "Removes a line's breakpoint. Tracepoints and probes on that line stay.",
	})
	host.Declare(s.Tools, host.Command[breakpointFileArguments]{
		Tool: "list_breakpoints", Access: host.Reads, Run: inSession(s, s.listBreakpoints),
		Description: "The person's and the agents' breakpoints by file, each with its condition, " +
			"whether it has bound, and its hits in this run. Function breakpoints and tracepoints are listed beside data.",
	})
	host.Declare(s.Tools, host.Command[breakpointFileArguments]{
		Tool: "clear_breakpoints", Access: host.Destroys, Idempotent: true, Run: inSession(s, s.clearBreakpoints),
		Description: "Removes the breakpoints of one file, or all of them, the person's and function breakpoints included.",
	})
	host.Declare(s.Tools, host.Command[exceptionFilterArguments]{
		Tool: "configure_exceptions", Access: host.Adjusts, Idempotent: true, Run: inSession(s, s.configureExceptions),
		Description: "Chooses which exceptions stop the program, in this run and later ones. An unhandled exception always does.",
	})
}

type lineArguments struct {
	debug.Address
	File string `json:"file" jsonschema:"relative to the workspace, or absolute"`
	Line int    `json:"line" jsonschema:"from 1"`
}

type breakpointRules struct {
	Condition    string `json:"condition,omitempty" jsonschema:"a C# expression; stop only when it is true"`
	HitCondition string `json:"hit_condition,omitempty" jsonschema:"3 stops at the third hit only, >=3 from then on, %3 at every third"`
}

type breakpointArguments struct {
	lineArguments
	breakpointRules
	LogMessage string `json:"log_message,omitempty" jsonschema:"print this to the output instead of stopping; {expression} is evaluated"`
}

type functionBreakpointArguments struct {
	debug.Address
	FunctionName string `json:"function_name" jsonschema:"such as Total, Pricing.Total or Shop.Pricing.Total"`
	breakpointRules
}

type breakpointFileArguments struct {
	debug.Address
	File string `json:"file,omitempty" jsonschema:"by default every file"`
}

type exceptionFilterArguments struct {
	debug.Address
	Filters []string `json:"filters,omitempty" jsonschema:"all: every throw; user-unhandled: those that leave the user's code; none if empty. Types may follow a colon, as in all:System.IO.IOException"`
}

// put sets a point, waits for the adapters, and says whether it has bound.
func (s *Layer) put(
	ctx context.Context, call debugCall, wanted debug.Breakpoint,
) (point debug.Breakpoint, binding dap.Binding, message string, err error) {
	wanted.File, err = call.Path(wanted.File)
	if err != nil {
		return point, binding, "", err
	}
	point, err = s.debugger.Breakpoints.Put(wanted)
	if err != nil {
		return point, binding, "", err
	}
	err = s.debugger.Sync(ctx)
	binding, message = s.bindingOf(point), "Set at "+s.placeOf(point)
	switch {
	case binding.Verified && point.File != "" && binding.Line != point.Line:
		message += fmt.Sprintf(", and bound to the code of line %d.", binding.Line)
	case binding.Verified:
		message += ", and bound."
	case call.Get().Active():
		message = strings.TrimSpace(message + ", but it did not bind, so it cannot be hit yet. " + binding.Message)
	default:
		message += ". It binds when a program starts."
	}
	return point, binding, message, err
}

func (s *Layer) bindingOf(point debug.Breakpoint) dap.Binding {
	if point.Disabled {
		return dap.Binding{Message: "It is disabled."}
	}
	return s.debugger.Bindings.Get()[point.ID]
}

func (s *Layer) placeOf(point debug.Breakpoint) string {
	if point.File == "" {
		return point.Function
	}
	return fmt.Sprintf("%s:%d", s.host.Rel(point.File), point.Line)
}

func (s *Layer) addBreakpoint(ctx context.Context, call debugCall, in breakpointArguments) (host.Result, error) {
	point, binding, message, err := s.put(ctx, call, debug.Breakpoint{
		File: in.File, Line: in.Line, Condition: in.Condition, HitCondition: in.HitCondition, LogMessage: in.LogMessage,
	})
	return host.Result{Message: message, Data: object{
		"file": s.host.Rel(point.File), "line": point.Line, "condition": orNull(point.Condition),
		"verified": binding.Verified, "message": orNull(binding.Message),
	}}, err
}

func (s *Layer) addFunctionBreakpoint(ctx context.Context, call debugCall, in functionBreakpointArguments) (host.Result, error) {
	point, binding, message, err := s.put(ctx, call,
		debug.Breakpoint{Function: in.FunctionName, Condition: in.Condition, HitCondition: in.HitCondition})
	return host.Result{
		Message: message, Data: object{
			"function": point.Function, "condition": orNull(point.Condition), "verified": binding.Verified,
		},
	}, err
}

func (s *Layer) removeBreakpoint(ctx context.Context, _ debugCall, in lineArguments) (host.Result, error) {
	file, err := s.agents.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	removed := len(s.debugger.Breakpoints.Remove(func(b debug.Breakpoint) bool { return b.At(file, in.Line) })) > 0
	message := "The breakpoint is removed."
	if !removed {
		message = "That line has no breakpoint; list_breakpoints shows where they are now."
	}
	return host.Result{Message: message, Data: object{"removed": removed}}, s.debugger.Sync(ctx)
}

func (s *Layer) clearBreakpoints(ctx context.Context, call debugCall, in breakpointFileArguments) (host.Result, error) {
	file, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	removed := s.debugger.Breakpoints.Remove(func(b debug.Breakpoint) bool {
		return b.Trace == "" && (file == "" || b.File == file)
	})
	return host.Result{
		Message: fmt.Sprintf("Removed %d breakpoints.", len(removed)), Data: object{"removed": len(removed)},
	}, s.debugger.Sync(ctx)
}

func (s *Layer) listBreakpoints(_ context.Context, call debugCall, in breakpointFileArguments) (host.Result, error) {
	file, err := call.Path(in.File)
	byFile, functions, tracepoints := s.breakpointData(file)
	return host.Result{Data: byFile, Fields: object{"function_breakpoints": functions, "tracepoints": tracepoints}}, err
}

// breakpointData describes the points of one file, or of all.
func (s *Layer) breakpointData(file string) (byFile map[string][]object, functions, tracepoints []object) {
	byFile, functions, tracepoints = map[string][]object{}, []object{}, []object{}
	if file != "" {
		byFile[s.host.Rel(file)] = []object{}
	}
	hits := s.debugger.Hits.Get()
	for _, point := range s.debugger.Breakpoints.Get() {
		binding, name := s.bindingOf(point), s.host.Rel(point.File)
		entry := object{"condition": orNull(point.Condition), "verified": binding.Verified, "hit_count": hits[point.ID]}
		for key, text := range map[string]string{
			"hit_condition": point.HitCondition, "log_message": point.LogMessage, "message": binding.Message,
		} {
			if text != "" {
				entry[key] = text
			}
		}
		switch {
		case file != "" && point.File != file:
		case point.File == "":
			entry["function"], functions = point.Function, append(functions, entry)
		case point.Trace != "":
			entry["id"], entry["file"], entry["line"], entry["expression"] = point.ID, name, point.Line, point.Trace
			tracepoints = append(tracepoints, entry)
		default:
			entry["line"], byFile[name] = point.Line, append(byFile[name], entry)
		}
	}
	return byFile, functions, tracepoints
}

func (s *Layer) configureExceptions(ctx context.Context, call debugCall, in exceptionFilterArguments) (host.Result, error) {
	known := []string{debug.ExceptionsAll, debug.ExceptionsUserUnhandled}
	if client, err := call.Client(); err == nil {
		for _, filter := range client.Capabilities().ExceptionBreakpointFilters {
			known = append(known, filter.Filter)
		}
	}
	var filters []dap.ExceptionFilter
	for _, text := range in.Filters {
		id, types, _ := strings.Cut(text, ":")
		if !slices.Contains(known, id) && id != "unhandled" {
			slices.Sort(known)
			return host.Result{}, host.Fail(host.CodeInvalidArgument, "%q is no exception filter: choose from %s", id,
				strings.Join(slices.Compact(known), ", "))
		}
		filters = append(filters, dap.ExceptionFilter{ID: id, Condition: strings.TrimSpace(types)})
	}
	s.debugger.Breakpoints.ChangeExceptions(func([]dap.ExceptionFilter) []dap.ExceptionFilter { return filters })
	return host.Result{
		Message: "The program stops at these exceptions: " + strings.Join(append(in.Filters, "unhandled"), ", ") + ".",
		Data:    object{"filters": append([]string{}, in.Filters...), "configured": true},
	}, s.debugger.Sync(ctx)
}
