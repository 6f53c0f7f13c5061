package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
)

func (s *Server) addBreakpointTools() {
	add(s, tool[breakpointArguments]{
		name: "add_breakpoint", access: changes, idempotent: true, run: inSession(s, s.addBreakpoint),
		description: "Sets a line's breakpoint, before a launch or while the program runs. The person sees it too, and it stays for later runs. " +
			"data.verified says whether it has bound; if not, the message says why.",
	})
	add(s, tool[functionBreakpointArguments]{
		name: "add_function_breakpoint", access: changes, idempotent: true, run: inSession(s, s.addFunctionBreakpoint),
		description: "Stops on entering a method, for when you know its name but not its line. clear_breakpoints removes it.",
	})
	add(s, tool[lineArguments]{
		name: "remove_breakpoint", access: changes, idempotent: true, run: inSession(s, s.removeBreakpoint),
		description: "Removes a line's breakpoint. Tracepoints and probes on that line stay.",
	})
	add(s, tool[breakpointFileArguments]{
		name: "list_breakpoints", access: reads, run: inSession(s, s.listBreakpoints),
		description: "The person's and the agents' breakpoints by file, each with its condition, whether it has bound, and its hits in this run. " +
			"Function breakpoints and tracepoints are listed beside data.",
	})
	add(s, tool[breakpointFileArguments]{
		name: "clear_breakpoints", access: destroys, idempotent: true, run: inSession(s, s.clearBreakpoints),
		description: "Removes the breakpoints of one file, or all of them, the person's and function breakpoints included.",
	})
	add(s, tool[exceptionFilterArguments]{
		name: "configure_exceptions", access: changes, idempotent: true, run: inSession(s, s.configureExceptions),
		description: "Chooses which exceptions stop the program, in this run and later ones. An unhandled exception always does.",
	})
}

type lineArguments struct {
	addressed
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
	addressed
	FunctionName string `json:"function_name" jsonschema:"such as Total, Pricing.Total or Shop.Pricing.Total"`
	breakpointRules
}

type breakpointFileArguments struct {
	addressed
	File string `json:"file,omitempty" jsonschema:"by default every file"`
}

type exceptionFilterArguments struct {
	addressed
	Filters []string `json:"filters,omitempty" jsonschema:"all: every throw; user-unhandled: those that leave the user's code; none if empty. Types may follow a colon, as in all:System.IO.IOException"`
}

// put sets a point, waits for the adapters, and says whether it has bound.
func (s *Server) put(ctx context.Context, call debugCall, wanted cockpit.Breakpoint) (point cockpit.Breakpoint, binding dap.Binding, message string, err error) {
	if wanted.File, err = s.optionalPath(wanted.File); err != nil {
		return point, binding, "", err
	}
	if point, err = s.c.Debug.Breakpoints.Put(wanted); err != nil {
		return point, binding, "", err
	}
	err = s.c.Debug.Sync(ctx)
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

func (s *Server) bindingOf(point cockpit.Breakpoint) dap.Binding {
	if point.Disabled {
		return dap.Binding{Message: "It is disabled."}
	}
	return s.c.Debug.Bindings.Get()[point.ID]
}

func (s *Server) placeOf(point cockpit.Breakpoint) string {
	if point.File == "" {
		return point.Function
	}
	return fmt.Sprintf("%s:%d", s.c.Rel(point.File), point.Line)
}

func (s *Server) addBreakpoint(ctx context.Context, call debugCall, in breakpointArguments) (reply, error) {
	point, binding, message, err := s.put(ctx, call, cockpit.Breakpoint{
		File: in.File, Line: in.Line, Condition: in.Condition, HitCondition: in.HitCondition, LogMessage: in.LogMessage,
	})
	return reply{message: message, data: object{
		"file": s.c.Rel(point.File), "line": point.Line, "condition": orNull(point.Condition),
		"verified": binding.Verified, "message": orNull(binding.Message),
	}}, err
}

func (s *Server) addFunctionBreakpoint(ctx context.Context, call debugCall, in functionBreakpointArguments) (reply, error) {
	point, binding, message, err := s.put(ctx, call, cockpit.Breakpoint{Function: in.FunctionName, Condition: in.Condition, HitCondition: in.HitCondition})
	return reply{message: message, data: object{"function": point.Function, "condition": orNull(point.Condition), "verified": binding.Verified}}, err
}

func (s *Server) removeBreakpoint(ctx context.Context, _ debugCall, in lineArguments) (reply, error) {
	file, err := s.c.Agents.Path(in.File)
	if err != nil {
		return reply{}, err
	}
	removed := len(s.c.Debug.Breakpoints.Remove(func(b cockpit.Breakpoint) bool { return b.At(file, in.Line) })) > 0
	message := "The breakpoint is removed."
	if !removed {
		message = "That line has no breakpoint; list_breakpoints shows where they are now."
	}
	return reply{message: message, data: object{"removed": removed}}, s.c.Debug.Sync(ctx)
}

func (s *Server) clearBreakpoints(ctx context.Context, _ debugCall, in breakpointFileArguments) (reply, error) {
	file, err := s.optionalPath(in.File)
	if err != nil {
		return reply{}, err
	}
	removed := s.c.Debug.Breakpoints.Remove(func(b cockpit.Breakpoint) bool { return b.Trace == "" && (file == "" || b.File == file) })
	return reply{message: fmt.Sprintf("Removed %d breakpoints.", len(removed)), data: object{"removed": len(removed)}}, s.c.Debug.Sync(ctx)
}

func (s *Server) listBreakpoints(_ context.Context, _ debugCall, in breakpointFileArguments) (reply, error) {
	file, err := s.optionalPath(in.File)
	byFile, functions, tracepoints := s.breakpointData(file)
	return reply{data: byFile, extra: object{"function_breakpoints": functions, "tracepoints": tracepoints}}, err
}

// breakpointData describes the points of one file, or of all.
func (s *Server) breakpointData(file string) (byFile map[string][]object, functions, tracepoints []object) {
	byFile, functions, tracepoints = map[string][]object{}, []object{}, []object{}
	if file != "" {
		byFile[s.c.Rel(file)] = []object{}
	}
	hits := s.c.Debug.Hits.Get()
	for _, point := range s.c.Debug.Breakpoints.Get() {
		binding, name := s.bindingOf(point), s.c.Rel(point.File)
		entry := object{"condition": orNull(point.Condition), "verified": binding.Verified, "hit_count": hits[point.ID]}
		for key, text := range map[string]string{"hit_condition": point.HitCondition, "log_message": point.LogMessage, "message": binding.Message} {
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

func (s *Server) configureExceptions(ctx context.Context, call debugCall, in exceptionFilterArguments) (reply, error) {
	known := []string{cockpit.ExceptionsAll, cockpit.ExceptionsUserUnhandled}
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
			return reply{}, cockpit.Fail("invalid_arguments", "%q is no exception filter: choose from %s", id, strings.Join(slices.Compact(known), ", "))
		}
		filters = append(filters, dap.ExceptionFilter{ID: id, Condition: strings.TrimSpace(types)})
	}
	s.c.Debug.Breakpoints.Exceptions.Set(filters)
	return reply{
		message: "The program stops at these exceptions: " + strings.Join(append(in.Filters, "unhandled"), ", ") + ".",
		data:    object{"filters": append([]string{}, in.Filters...), "configured": true},
	}, s.c.Debug.Sync(ctx)
}
