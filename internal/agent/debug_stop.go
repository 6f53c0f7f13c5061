package agent

import (
	"cmp"
	"context"
	"fmt"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
)

// A stop's context is meant to be read whole, so it holds about a screen of each part.
const contextFrames, contextLocals, mostContextLines = 10, 50, 200

func (s *Server) addStopTools() {
	add(s, tool[stopContextArguments]{
		name: "get_stop_context", access: reads, run: inSession(s, s.getStopContext),
		description: "Everything about the current stop in one call: why and where, the source, the stack, the locals, any exception, and the last output. " +
			"It reads the very frame that the person has selected. Call it first at any stop.",
	})
	add(s, tool[threadArguments]{
		name: "get_exception_info", access: reads, run: inSession(s, s.getExceptionInfo),
		description: "The type, message, stack trace and inner exceptions of the exception that the program stopped at.",
	})
	add(s, tool[exceptionContextArguments]{
		name: "get_exception_context", access: reads, run: inSession(s, s.getExceptionContext),
		description: "An exception stop in one call: the exception, its chain of inner exceptions, the stack, and the variables of the first frames.",
	})
}

type stopContextArguments struct {
	addressed
	IncludeVariables  *bool `json:"include_variables,omitempty" jsonschema:"true by default"`
	IncludeOutputTail *int  `json:"include_output_tail,omitempty" jsonschema:"how many of the last lines of output; 10 by default"`
}

type exceptionContextArguments struct {
	addressed
	MaxFrames                 *int `json:"max_frames,omitempty" jsonschema:"10 by default"`
	IncludeVariablesForFrames *int `json:"include_variables_for_frames,omitempty" jsonschema:"how many frames with source get their variables; 1 by default"`
	MaxInnerExceptions        *int `json:"max_inner_exceptions,omitempty" jsonschema:"5 by default"`
}

func (s *Server) getStopContext(ctx context.Context, call debugCall, in stopContextArguments) (reply, error) {
	client, state, stateErr := call.Paused()
	tail, err := bounded("include_output_tail", in.IncludeOutputTail, 10, 0, mostContextLines)
	if err := cmp.Or(stateErr, err); err != nil {
		return reply{}, err
	}
	answer, stop, hits := s.describeStop(state, false), state.Stop, 0
	for _, id := range stop.Hit {
		hits = max(hits, s.c.Debug.Hits.Get()[id])
	}
	data := object{
		"state": state.Phase, "reason": stop.Reason, "threadId": state.Thread, "description": orNull(stop.Description), "text": orNull(stop.Text),
		"frames": mapped(state.Frames[:min(contextFrames, len(state.Frames))], s.frameData), "selectedFrameId": state.Frame.ID, "hitCount": hits,
	}
	if in.IncludeVariables == nil || *in.IncludeVariables {
		locals, cut := localsData(ctx, client, state.Frame)
		if data["locals"] = locals; cut {
			answer.message += fmt.Sprintf(" The locals are cut at %d: get_scopes and get_variables give them all.", contextLocals)
		}
	}
	if tail > 0 {
		data["recentOutput"] = mapped(lastLines(call.Output, tail), func(line cockpit.OutputLine) object {
			return object{"text": cockpit.Shorten(line.Text, listedLength), "category": line.Category}
		})
	}
	if exception := exceptionAt(ctx, call.DebugSession, state); exception != nil {
		data["exception"] = exception
	}
	answer.data = data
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
func exceptionAt(ctx context.Context, session *cockpit.DebugSession, state cockpit.DebugState) *dap.Exception {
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
		return exception, cockpit.Fail("no_exception", "the program stopped for %s, not at an exception: "+
			"read it with get_stop_context, or make exceptions stop it with configure_exceptions", state.Stop.Reason)
	}
	return exception, err
}

func (s *Server) getExceptionInfo(ctx context.Context, call debugCall, in threadArguments) (reply, error) {
	exception, err := call.exception(ctx, in.ThreadID)
	return reply{message: exception.ExceptionId + ": " + exception.Description, data: exception}, err
}

func (s *Server) getExceptionContext(ctx context.Context, call debugCall, in exceptionContextArguments) (reply, error) {
	levels, levelsErr := bounded("max_frames", in.MaxFrames, contextFrames, 1, mostFrames)
	opened, openedErr := bounded("include_variables_for_frames", in.IncludeVariablesForFrames, 1, 0, contextFrames)
	inner, innerErr := bounded("max_inner_exceptions", in.MaxInnerExceptions, 5, 0, mostFrames)
	client, state, stateErr := call.Paused()
	if err := cmp.Or(levelsErr, openedErr, innerErr, stateErr); err != nil {
		return reply{}, err
	}
	exception, err := call.exception(ctx, 0)
	if err != nil {
		return reply{}, err
	}
	frames, err := call.Stack(ctx, state.Stop.Thread, levels)
	list := mapped(frames, s.frameData)
	for i, frame := range frames {
		if list[i]["index"] = i; opened > 0 && frame.File != "" {
			locals, _ := localsData(ctx, client, frame)
			list[i]["variables"], opened = object{"Locals": locals}, opened-1
		}
	}
	chain := innerExceptions([]object{}, exception.Details, 1)
	answer := s.describeStop(state, false)
	answer.data = object{
		"threadId": state.Stop.Thread, "exception": exception, "frames": list, "totalFrames": len(list), "innerExceptions": chain[:min(inner, len(chain))],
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
