package agent

import (
	"context"
	"fmt"
	"time"

	"flightdeck/dap"
)

// mostFrames is enough to see what a runaway recursion repeats.
const mostFrames = 500

func (s *Server) addStackTools() {
	add(s, tool[addressed]{
		name: "get_threads", access: reads, run: inSession(s, s.getThreads),
		description: "The program's threads, with ids for get_call_stack. For a deadlock, pause and read each one's stack.",
	})
	add(s, tool[addressed]{
		name: "get_modules", access: reads, run: inSession(s, s.getModules),
		description: "The loaded assemblies, with their paths and whether they have symbols. Use it when a breakpoint does not bind.",
	})
	add(s, tool[stackArguments]{
		name: "get_call_stack", access: reads, run: inSession(s, s.getCallStack),
		description: "A paused thread's frames, innermost first and across awaits, with the source around the first. Frame ids hold until the program resumes.",
	})
	add(s, tool[frameArguments]{
		name: "get_scopes", access: reads, run: inSession(s, s.getScopes),
		description: "A frame's scopes, locals first, each with a variablesReference for get_variables.",
	})
}

func threadData(t dap.Thread) object { return object{"id": t.Id, "name": t.Name} }

func (s *Server) getThreads(ctx context.Context, call debugCall, _ addressed) (reply, error) {
	client, err := call.Client()
	if err != nil {
		return reply{}, err
	}
	threads, err := client.Threads(ctx)
	return reply{data: mapped(threads, threadData)}, err
}

func (s *Server) moduleData(m dap.Module) object {
	return object{
		"id": m.Id, "name": m.Name, "path": orNull(s.c.Rel(m.Path)), "version": orNull(m.Version),
		"isOptimized": m.IsOptimized, "symbolStatus": orNull(m.SymbolStatus),
	}
}

func (s *Server) getModules(_ context.Context, call debugCall, _ addressed) (reply, error) {
	modules := call.Get().Modules
	return reply{data: object{"modules": mapped(modules, s.moduleData), "count": len(modules)}}, nil
}

type stackArguments struct {
	threadArguments
	Levels *int `json:"levels,omitempty" jsonschema:"how many frames; 20 by default, and 0 for all"`
}

func (s *Server) frameData(f dap.Frame) object {
	return object{"id": f.ID, "name": f.Name, "source": orNull(s.c.Rel(f.File)), "line": f.Line, "column": f.Column}
}

func (s *Server) getCallStack(ctx context.Context, call debugCall, in stackArguments) (reply, error) {
	levels, err := bounded("levels", in.Levels, 20, 0, mostFrames)
	if err != nil {
		return reply{}, err
	} else if levels == 0 {
		levels = mostFrames
	}
	if delay := s.c.Debug.Limits().StackTraceDelayMs; delay > 0 {
		select {
		case <-time.After(time.Duration(delay) * time.Millisecond):
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
	frames, err := call.Stack(ctx, in.ThreadID, levels+1)
	data := object{
		"frames": mapped(frames[:min(levels, len(frames))], s.frameData), "truncated": len(frames) > levels,
		"source_context": s.sourceContext(dap.FirstWithSource(frames)),
	}
	if len(frames) > levels {
		return reply{message: fmt.Sprintf("The stack is cut at %d frames: raise levels for more.", levels), data: data}, err
	}
	return reply{data: data}, err
}

func (s *Server) getScopes(ctx context.Context, call debugCall, in frameArguments) (reply, error) {
	client, frame, err := call.inFrame(in.FrameID)
	if err != nil {
		return reply{}, err
	}
	scopes, err := client.Scopes(ctx, frame)
	return reply{data: mapped(scopes, func(v dap.Variable) object { return object{"name": v.Name, "variablesReference": v.Reference} })}, err
}
