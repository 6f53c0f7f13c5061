package netcoredbgmcp

import (
	"context"
	"fmt"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
)

// mostFrames is enough to see what a runaway recursion repeats.
const mostFrames = 500

func (s *Layer) addStackTools() {
	host.Declare(s.Tools, host.Command[debug.Address]{
		Tool: "get_threads", Access: host.Reads, Run: inSession(s, s.getThreads),
		Description: "The program's threads, with ids for get_call_stack. For a deadlock, pause and read each one's stack.",
	})
	host.Declare(s.Tools, host.Command[debug.Address]{
		Tool: "get_modules", Access: host.Reads, Run: inSession(s, s.getModules),
		Description: "The loaded assemblies, with their paths and whether they have symbols. Use it when a breakpoint " +
			"does not bind.",
	})
	host.Declare(s.Tools, host.Command[stackArguments]{
		Tool: "get_call_stack", Access: host.Reads, Run: inSession(s, s.getCallStack),
		Description: "A paused thread's frames, innermost first and across awaits, with the source around the first. " +
			"Frame ids hold until the program resumes.",
	})
	host.Declare(s.Tools, host.Command[frameArguments]{
		Tool: "get_scopes", Access: host.Reads, Run: inSession(s, s.getScopes),
		Description: "A frame's scopes, locals first, each with a variablesReference for get_variables.",
	})
}

func threadData(t dap.Thread) object { return object{"id": t.Id, "name": t.Name} }

func (s *Layer) getThreads(ctx context.Context, call debugCall, _ debug.Address) (host.Result, error) {
	client, err := call.Client()
	if err != nil {
		return host.Result{}, err
	}
	threads, err := client.Threads(ctx)
	return host.Result{Data: mapped(threads, threadData)}, err
}

func (s *Layer) moduleData(m dap.Module) object {
	return object{
		"id": m.Id, "name": m.Name, "path": orNull(s.host.Rel(m.Path)), "version": orNull(m.Version),
		"isOptimized": m.IsOptimized, "symbolStatus": orNull(m.SymbolStatus),
	}
}

func (s *Layer) getModules(_ context.Context, call debugCall, _ debug.Address) (host.Result, error) {
	modules := call.Get().Modules
	return host.Result{Data: object{"modules": mapped(modules, s.moduleData), "count": len(modules)}}, nil
}

type stackArguments struct {
	debug.ThreadArguments
	Levels *int `json:"levels,omitempty" jsonschema:"how many frames; 20 by default, and 0 for all"`
}

func (s *Layer) frameData(f dap.Frame) object {
	return object{"id": f.ID, "name": f.Name, "source": orNull(s.host.Rel(f.File)), "line": f.Line, "column": f.Column}
}

func (s *Layer) getCallStack(ctx context.Context, call debugCall, in stackArguments) (host.Result, error) {
	levels, err := host.Bounded("levels", in.Levels, 20, 0, mostFrames)
	if err != nil {
		return host.Result{}, err
	} else if levels == 0 {
		levels = mostFrames
	}
	if delay := s.debugger.Limits().StackTraceDelayMs; delay > 0 {
		select {
		case <-time.After(time.Duration(delay) * time.Millisecond):
		case <-ctx.Done():
			return host.Result{}, ctx.Err()
		}
	}
	frames, err := call.Stack(ctx, in.ThreadID, levels+1)
	data := object{
		"frames": mapped(frames[:min(levels, len(frames))], s.frameData), "truncated": len(frames) > levels,
		"source_context": s.sourceContext(dap.FirstWithSource(frames)),
	}
	if len(frames) > levels {
		return host.Result{Message: fmt.Sprintf("The stack is cut at %d frames: raise levels for more.", levels), Data: data}, err
	}
	return host.Result{Data: data}, err
}

func (s *Layer) getScopes(ctx context.Context, call debugCall, in frameArguments) (host.Result, error) {
	client, frame, err := call.inFrame(in.FrameID)
	if err != nil {
		return host.Result{}, err
	}
	scopes, err := client.Scopes(ctx, frame)
	return host.Result{
		Data: mapped(scopes, func(v dap.Variable) object { return object{"name": v.Name, "variablesReference": v.Reference} }),
	}, err
}
