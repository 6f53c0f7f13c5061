package netcoredbgmcp

import (
	"cmp"
	"context"
	"fmt"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
)

// A stop's context is meant to be read whole, so it holds about a screen of each part.
const contextFrames, contextLocals, mostContextLines = 10, 50, 200

func (s *Layer) addStopTools() {
	host.Declare(s.Tools, host.Command[stopContextArguments]{
		Tool: "get_stop_context", Access: host.Reads, Run: inSession(s, s.getStopContext),
		Description: "Everything about the current stop in one call: why and where, the source, the stack, " +
			"the locals, any exception, and the last output. It reads the very frame that the person has selected. " +
			"Call it first at any stop.",
	})
	host.Declare(s.Tools, host.Command[debug.ThreadArguments]{
		Tool: "get_exception_info", Access: host.Reads, Run: inSession(s, s.getExceptionInfo),
		Description: "The type, message, stack trace and inner exceptions of the exception that the program stopped at.",
	})
	host.Declare(s.Tools, host.Command[exceptionContextArguments]{
		Tool: "get_exception_context", Access: host.Reads, Run: inSession(s, s.getExceptionContext),
		Description: "An exception stop in one call: the exception, its chain of inner exceptions, the stack, " +
			"and the variables of the first frames.",
	})
}

type stopContextArguments struct {
	debug.Address
	IncludeVariables  *bool `json:"include_variables,omitempty" jsonschema:"true by default"`
	IncludeOutputTail *int  `json:"include_output_tail,omitempty" jsonschema:"how many of the last lines of output; 10 by default"`
}

type exceptionContextArguments struct {
	debug.Address
	MaxFrames                 *int `json:"max_frames,omitempty" jsonschema:"10 by default"`
	IncludeVariablesForFrames *int `json:"include_variables_for_frames,omitempty" jsonschema:"how many frames with source get their variables; 1 by default"`
	MaxInnerExceptions        *int `json:"max_inner_exceptions,omitempty" jsonschema:"5 by default"`
}

func (s *Layer) getStopContext(ctx context.Context, call debugCall, in stopContextArguments) (host.Result, error) {
	client, state, stateErr := call.Paused()
	tail, err := host.Bounded("include_output_tail", in.IncludeOutputTail, 10, 0, mostContextLines)
	if err := cmp.Or(stateErr, err); err != nil {
		return host.Result{}, err
	}
	answer, stop, hits := s.describeStop(state, false), state.Stop, 0
	for _, id := range stop.Hit {
		hits = max(hits, s.debugger.Hits.Get()[id])
	}
	data := object{
		"state": state.Phase, "reason": stop.Reason, "threadId": state.Thread, "description": orNull(stop.Description),
		"text":            orNull(stop.Text),
		"frames":          mapped(state.Frames[:min(contextFrames, len(state.Frames))], s.frameData),
		"selectedFrameId": state.Frame.ID, "hitCount": hits,
	}
	if in.IncludeVariables == nil || *in.IncludeVariables {
		locals, cut := localsData(ctx, client, state.Frame)
		data["locals"] = locals
		if cut {
			answer.Message += fmt.Sprintf(" The locals are cut at %d: get_scopes and get_variables give them all.", contextLocals)
		}
	}
	if tail > 0 {
		data["recentOutput"] = mapped(lastLines(call.Output, tail), func(line host.OutputLine) object {
			return object{"text": debug.Shorten(line.Text, listedLength), "category": line.Category}
		})
	}
	if exception := exceptionAt(ctx, call.Session, state); exception != nil {
		data["exception"] = exception
	}
	answer.Data = data
	return answer, nil
}

func localsData(ctx context.Context, client *dap.Session, frame dap.Frame) (locals []object, cut bool) {
	if frame.ID == 0 || frame.Label {
		return []object{}, false
	}
	variables, err := client.Locals(ctx, frame.ID)
	if err != nil {
		return []object{{"error": err.Error()}}, false
	}
	return mapped(variables[:min(contextLocals, len(variables))], variableData), len(variables) > contextLocals
}

// exceptionAt is nil unless the program has stopped at an exception that can be read.
func exceptionAt(ctx context.Context, session *debug.Session, state debug.State) *dap.Exception {
	if client, err := session.Client(); err == nil && state.Stop != nil && state.Stop.Reason == dap.ReasonException {
		if exception, err := client.Exception(ctx, state.Stop.Thread); err == nil {
			return &exception
		}
	}
	return nil
}

// exception reads that of a thread; 0 is the one that stopped.
func (c debugCall) exception(ctx context.Context, thread int) (dap.Exception, error) {
	client, state, err := c.Paused()
	if err != nil {
		return dap.Exception{}, err
	}
	exception, err := client.Exception(ctx, cmp.Or(thread, state.Stop.Thread))
	if state.Stop.Reason != dap.ReasonException && (err != nil || exception.ExceptionId == "") {
		return exception, host.Fail("no_exception", "the program stopped for %s, not at an exception: "+
			"read it with get_stop_context, or make exceptions stop it with configure_exceptions", state.Stop.Reason)
	}
	return exception, err
}

func (s *Layer) getExceptionInfo(ctx context.Context, call debugCall, in debug.ThreadArguments) (host.Result, error) {
	exception, err := call.exception(ctx, in.ThreadID)
	return host.Result{Message: exception.ExceptionId + ": " + exception.Description, Data: exception}, err
}

func (s *Layer) getExceptionContext(ctx context.Context, call debugCall, in exceptionContextArguments) (host.Result, error) {
	levels, levelsErr := host.Bounded("max_frames", in.MaxFrames, contextFrames, 1, mostFrames)
	opened, openedErr := host.Bounded("include_variables_for_frames", in.IncludeVariablesForFrames, 1, 0, contextFrames)
	inner, innerErr := host.Bounded("max_inner_exceptions", in.MaxInnerExceptions, 5, 0, mostFrames)
	client, state, stateErr := call.Paused()
	if err := cmp.Or(levelsErr, openedErr, innerErr, stateErr); err != nil {
		return host.Result{}, err
	}
	exception, err := call.exception(ctx, 0)
	if err != nil {
		return host.Result{}, err
	}
	frames, err := call.Stack(ctx, state.Stop.Thread, levels)
	list := mapped(frames, s.frameData)
	for i, frame := range frames {
		list[i]["index"] = i
		if opened > 0 && frame.File != "" {
			locals, _ := localsData(ctx, client, frame)
			list[i]["variables"], opened = object{"Locals": locals}, opened-1
		}
	}
	chain := innerExceptions([]object{}, exception.Details, 1)
	answer := s.describeStop(state, false)
	answer.Data = object{
		"threadId": state.Stop.Thread, "exception": exception, "frames": list, "totalFrames": len(list),
		"innerExceptions": chain[:min(inner, len(chain))],
	}
	return answer, err
}

func innerExceptions(list []object, outer *dap.ExceptionDetails, depth int) []object {
	if outer == nil {
		return list
	}
	for _, inner := range outer.InnerException {
		list = append(list, object{"type": cmp.Or(inner.FullTypeName, inner.TypeName), "message": inner.Message, "depth": depth})
		list = innerExceptions(list, &inner, depth+1)
	}
	return list
}
