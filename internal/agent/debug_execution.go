package agent

import (
	"context"
	"fmt"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
)

const (
	// sourceContextLines are shown on each side of a stop's line.
	sourceContextLines = 5
	// sourceLineLength keeps a generated line from filling a model's context.
	sourceLineLength = 400
	// longestWait keeps a huge timeout_seconds from overflowing a Duration.
	longestWait = 24 * 60 * 60
)

func (s *Server) addExecutionTools() {
	const blocks = " Blocks until the program stops or exits, and returns the reason, the location and the source around it; " +
		"after 30 seconds it returns with timed_out, and the program keeps running."
	move := func(name, description string, how func(*dap.Session, context.Context, int) error) {
		add(s, tool[threadArguments]{
			name: name, access: changes, description: description + blocks,
			run: inSession(s, func(ctx context.Context, call debugCall, in threadArguments) (reply, error) {
				return s.afterMove(ctx, call, call.Move(ctx, in.ThreadID, how))
			}),
		})
	}
	move("step_over", "Runs the current line, calls and awaits included, and stops at the next.", (*dap.Session).StepOver)
	move("step_out", "Runs to the end of the current method, and stops in its caller.", (*dap.Session).StepOut)
	add(s, tool[stepIntoArguments]{
		name: "step_into", access: changes, description: "Enters the first call of the current line, or the one that target_id names." + blocks,
		run: inSession(s, func(ctx context.Context, call debugCall, in stepIntoArguments) (reply, error) {
			return s.afterMove(ctx, call, call.StepInto(ctx, in.ThreadID, in.TargetID))
		}),
	})
	add(s, tool[threadArguments]{
		name: "continue_execution", access: changes, run: inSession(s, s.continueExecution),
		description: "Resumes the paused program; if it is running already, only waits. To wait with no risk of passing a stop, use wait_for_stop." + blocks,
	})
	add(s, tool[threadArguments]{
		name: "pause_execution", access: changes, idempotent: true, run: inSession(s, s.pauseExecution),
		description: "Pauses the program wherever it is, as for a hang or an endless loop, and returns that location. Returns at once if it is paused.",
	})
	add(s, tool[waitArguments]{
		name: "wait_for_stop", access: reads, run: inSession(s, s.waitForStop),
		description: "Waits for the next stop or exit, whoever causes it, and returns the reason, location and source. " +
			"Returns at once if the program is paused or has ended. It never resumes the program.",
	})
	add(s, tool[frameArguments]{
		name: "get_step_in_targets", access: reads, run: inSession(s, s.getStepInTargets),
		description: "Lists the calls of the current line, each with an id for step_into's target_id.",
	})
}

type threadArguments struct {
	addressed
	ThreadID int `json:"thread_id,omitempty" jsonschema:"by default the thread that stopped"`
}

type stepIntoArguments struct {
	threadArguments
	TargetID *int `json:"target_id,omitempty" jsonschema:"from get_step_in_targets"`
}

type frameArguments struct {
	addressed
	FrameID int `json:"frame_id,omitempty" jsonschema:"from get_call_stack at this stop; by default the frame that the person has selected, at first the innermost with source"`
}

type waitArguments struct {
	addressed
	TimeoutSeconds *float64 `json:"timeout_seconds,omitempty" jsonschema:"30 by default"`
}

func (s *Server) stopWait() time.Duration { return cockpit.Seconds(s.c.Debug.Limits().StopWaitSeconds) }

func (s *Server) afterMove(ctx context.Context, call debugCall, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	call.progress("Waiting for the program to stop")
	return s.awaitStop(ctx, s.watched(call), s.stopWait())
}

func (s *Server) continueExecution(ctx context.Context, call debugCall, in threadArguments) (reply, error) {
	if state := call.Get(); state.Phase != dap.Idle && state.Stop == nil {
		return s.afterMove(ctx, call, nil)
	}
	return s.afterMove(ctx, call, call.Move(ctx, in.ThreadID, (*dap.Session).Continue))
}

func (s *Server) pauseExecution(ctx context.Context, call debugCall, in threadArguments) (reply, error) {
	answer, err := s.afterMove(ctx, call, call.Pause(ctx, in.ThreadID))
	answer.data = object{"success": call.Get().Stop != nil, "threadId": answer.extra["thread_id"]}
	return answer, err
}

func (s *Server) waitForStop(ctx context.Context, call debugCall, in waitArguments) (reply, error) {
	wait := s.stopWait()
	if in.TimeoutSeconds != nil {
		wait = cockpit.Seconds(min(max(*in.TimeoutSeconds, 0), longestWait))
	}
	deadline := time.Now().Add(wait)
	if before := call.Get(); before.Phase == dap.Idle { // the person may be about to press F5
		call.progress("Nothing is being debugged; waiting for a program to start")
		limited, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		if state, err := s.watched(call).Wait(limited, func(now cockpit.DebugState) bool { return now.Run != before.Run || now.Active() }); err != nil {
			answer := s.describeStop(state, true)
			answer.message = "The wait timed out, and nothing is being debugged: start a program with debug_launch, or ask the person to press F5."
			return answer, ctx.Err()
		}
	}
	call.progress("Waiting for the program to stop")
	return s.awaitStop(ctx, s.watched(call), time.Until(deadline))
}

// watched is what a call waits on. Unless it names a service that is the focus, which a stop in any service takes.
func (s *Server) watched(call debugCall) *cockpit.Topic[cockpit.DebugState] {
	if call.named {
		return &call.Topic
	}
	return &s.c.Debug.Topic
}

func (s *Server) awaitStop(ctx context.Context, session *cockpit.Topic[cockpit.DebugState], wait time.Duration) (reply, error) {
	limited, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	state, err := session.Wait(limited, cockpit.DebugState.Settled)
	if ctx.Err() != nil {
		return reply{}, ctx.Err()
	}
	return s.describeStop(state, err != nil), nil
}

// describeStop says where a wait has ended.
func (s *Server) describeStop(state cockpit.DebugState, timedOut bool) reply {
	extra := object{"state": state.Phase, "reason": nil, "thread_id": nil, "timed_out": timedOut, "exit_code": state.ExitCode, "location": nil}
	answer := reply{extra: extra}
	switch stop := state.Stop; {
	case timedOut:
		answer.message = "The wait timed out, and the program is still running. Wait again, pause it, or do what should lead it to a breakpoint." + s.unboundNote()
	case stop != nil:
		extra["reason"], extra["thread_id"], extra["description"], extra["text"] = stop.Reason, stop.Thread, stop.Description, stop.Text
		answer.message = fmt.Sprintf("The program is paused (%s)", stop.Reason)
		if frame := state.Frame; frame.ID != 0 {
			extra["location"] = object{"file": orNull(s.c.Rel(frame.File)), "line": frame.Line, "function": frame.Name, "source_context": s.sourceContext(frame)}
			answer.message += " in " + frame.Name
		}
		if frame := state.Frame; frame.File != "" {
			answer.message += fmt.Sprintf(" at %s:%d", s.c.Rel(frame.File), frame.Line)
		}
		if answer.message += "."; stop.Reason == dap.ReasonException {
			answer.message += " " + stop.Text
			answer.next = append([]string{"get_exception_context"}, nextActions(string(state.Phase))...)
		}
	case state.Failure != nil:
		extra["reason"], answer.message = "adapter_ended", "The session is over: "+state.Failure.Error()
	case state.ExitCode != nil:
		extra["reason"], answer.message = "exited", fmt.Sprintf("The program exited with code %d.", *state.ExitCode)+s.unboundNote()
	default:
		extra["reason"], answer.message = "terminated", "The debug session was ended."
	}
	return answer
}

// unboundNote names the breakpoints that cannot be hit, which is the usual reason for a wait in vain.
func (s *Server) unboundNote() string {
	var note strings.Builder
	bindings := s.c.Debug.Bindings.Get()
	for _, point := range s.c.Debug.Breakpoints.Get() {
		if binding, seen := bindings[point.ID]; seen && !binding.Verified && !point.Disabled {
			note.WriteString(strings.TrimRight(fmt.Sprintf(" The breakpoint at %s did not bind. %s", s.placeOf(point), binding.Message), " "))
		}
	}
	return note.String()
}

// sourceContext gives the lines around a frame's, as the person sees them, or none if they cannot be read.
func (s *Server) sourceContext(frame dap.Frame) []object {
	lines := []object{}
	if frame.File == "" {
		return lines
	}
	document, err := s.c.Documents.Read(frame.File)
	if err != nil || frame.Line > document.Text.Lines() {
		return lines
	}
	for line := max(1, frame.Line-sourceContextLines); line <= min(document.Text.Lines(), frame.Line+sourceContextLines); line++ {
		lines = append(lines, object{"line": line, "text": cockpit.Shorten(document.Text.Line(line), sourceLineLength), "current": line == frame.Line})
	}
	return lines
}

// inFrame gives the adapter's session and the frame that id names.
func (c debugCall) inFrame(id int) (*dap.Session, int, error) {
	client, state, err := c.Paused()
	if id == 0 {
		id = state.Frame.ID
	}
	return client, id, err
}

func (s *Server) getStepInTargets(ctx context.Context, call debugCall, in frameArguments) (reply, error) {
	client, frame, err := call.inFrame(in.FrameID)
	if err != nil {
		return reply{}, err
	}
	targets, err := client.StepTargets(ctx, frame)
	return reply{data: object{"targets": mapped(targets, func(t dap.StepTarget) object { return object{"id": t.Id, "label": t.Label} })}}, err
}
