package netcoredbgmcp

import (
	"context"
	"fmt"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
)

const (
	// sourceContextLines are shown on each side of a stop's line.
	sourceContextLines = 5
	// sourceLineLength keeps a generated line from filling a model's context.
	sourceLineLength = 400
	// longestWait keeps a huge timeout_seconds from overflowing a Duration.
	longestWait = 24 * 60 * 60
)

func (s *Layer) addExecutionTools() {
	const blocks = " Returns at the next stop or exit."
	offer(s, s.runner.StepOverCommand(), "step_over",
		"Runs the current line, calls and awaits included, and stops at the next."+blocks, untilStop[debug.ThreadArguments](s))
	offer(s, s.runner.StepOutCommand(), "step_out",
		"Runs to the end of the current method, and stops in its caller."+blocks, untilStop[debug.ThreadArguments](s))
	offer(s, s.runner.StepIntoCommand(), "step_into",
		"Enters the first call of the current line, or the one that target_id names."+blocks, untilStop[run.StepIntoArguments](s))
	host.Declare(s.Tools, host.Command[debug.ThreadArguments]{
		Tool: "continue_execution", Access: host.Changes, Run: inSession(s, s.continueExecution),
		Description: "Resumes the paused program; if it is running already, only waits. To wait with no risk of " +
			"passing a stop, use wait_for_stop." + blocks,
	})
	host.Declare(s.Tools, host.Command[runToArguments]{
		Tool: "run_to", Access: host.Changes, Run: inSession(s, s.runTo),
		Description: "Runs to a line without leaving a breakpoint there. If nothing runs, it starts the launch profile first." + blocks,
	})
	host.Declare(s.Tools, host.Command[inputArguments]{
		Tool: "send_input", Access: host.Changes, Run: inSession(s, sendInput),
		Description: "Types text on the program's standard input, verbatim. End it with a line break to press Enter.",
	})
	offer(s, s.debugger.PauseCommand(), "pause_execution",
		"Pauses the program wherever it is, as for a hang or an endless loop, and returns that location. "+
			"Returns at once if it is paused.", s.pauseExecution)
	host.Declare(s.Tools, host.Command[waitArguments]{
		Tool: "wait_for_stop", Access: host.Reads, Run: inSession(s, s.waitForStop),
		Description: "Waits for the next stop or exit, whoever causes it, and returns the reason, location and source. " +
			"Returns at once if the program is paused or has ended. It never resumes the program.",
	})
	host.Declare(s.Tools, host.Command[frameArguments]{
		Tool: "get_step_in_targets", Access: host.Reads, Run: inSession(s, s.getStepInTargets),
		Description: "Lists the calls of the current line, each with an id for step_into's target_id.",
	})
}

type frameArguments struct {
	debug.Address
	FrameID int `json:"frame_id,omitempty" jsonschema:"from get_call_stack; by default the selected frame"`
}

type waitArguments struct {
	debug.Address
	TimeoutSeconds *float64 `json:"timeout_seconds,omitempty" jsonschema:"30 by default"`
}

func (s *Layer) stopWait() time.Duration { return debug.Seconds(s.debugger.Limits().StopWaitSeconds) }

// untilStop shapes a command that moves the program: the tool returns at the stop or exit that follows.
func untilStop[In any](s *Layer) func(context.Context, debugCall, In, action) (host.Result, error) {
	return func(ctx context.Context, call debugCall, _ In, move action) (host.Result, error) {
		_, err := move()
		return s.afterMove(ctx, call, err)
	}
}

func (s *Layer) afterMove(ctx context.Context, call debugCall, err error) (host.Result, error) {
	if err != nil {
		return host.Result{}, err
	}
	call.Progress("Waiting for the program to stop")
	return s.awaitStop(ctx, s.watched(call), s.stopWait())
}

func (s *Layer) continueExecution(ctx context.Context, call debugCall, in debug.ThreadArguments) (host.Result, error) {
	if state := call.Get(); state.Phase != dap.Idle && state.Stop == nil {
		return s.afterMove(ctx, call, nil)
	}
	return s.afterMove(ctx, call, call.Move(ctx, in.ThreadID, (*dap.Session).Continue))
}

type runToArguments struct {
	debug.Address
	File string `json:"file"`
	Line int    `json:"line"`
}

func (s *Layer) runTo(ctx context.Context, call debugCall, in runToArguments) (host.Result, error) {
	file, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	document, err := s.documents.Read(file)
	if err != nil {
		return host.Result{}, err
	}
	if lines := document.Text.Lines(); in.Line < 1 || in.Line > lines {
		return host.Result{}, host.Fail("invalid_range", "%s has no line %d: it has %d, counted from 1", in.File, in.Line, lines)
	}
	if call.named {
		return s.afterMove(ctx, call, call.RunTo(ctx, file, in.Line))
	}
	return s.afterMove(ctx, call, s.runner.RunTo(ctx, file, in.Line))
}

type inputArguments struct {
	debug.Address
	Text string `json:"text"`
}

func sendInput(ctx context.Context, call debugCall, in inputArguments) (host.Result, error) {
	message := "The text was typed."
	if !strings.HasSuffix(in.Text, "\n") && !strings.HasSuffix(in.Text, "\r") {
		message += " It has no line break at its end, so a program that reads a line is still waiting."
	}
	return host.Result{Message: message, Data: object{"success": true}}, call.Input(ctx, in.Text)
}

func (s *Layer) pauseExecution(ctx context.Context, call debugCall, _ debug.ThreadArguments, pause action) (host.Result, error) {
	_, err := pause()
	answer, err := s.afterMove(ctx, call, err)
	answer.Data = object{"success": call.Get().Stop != nil, "threadId": answer.Fields["thread_id"]}
	return answer, err
}

func (s *Layer) waitForStop(ctx context.Context, call debugCall, in waitArguments) (host.Result, error) {
	wait := s.stopWait()
	if in.TimeoutSeconds != nil {
		wait = debug.Seconds(min(max(*in.TimeoutSeconds, 0), longestWait))
	}
	deadline := time.Now().Add(wait)
	if before := call.Get(); before.Phase == dap.Idle { // the person may be about to press F5
		call.Progress("Nothing is being debugged; waiting for a program to start")
		limited, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		if state, err := s.watched(call).Wait(limited,
			func(now debug.State) bool { return now.Run != before.Run || now.Active() }); err != nil {
			answer := s.describeStop(state, true)
			answer.Message = "The wait timed out, and nothing is being debugged: start a program with debug_launch, " +
				"or ask the person to press F5."
			return answer, ctx.Err()
		}
	}
	call.Progress("Waiting for the program to stop")
	return s.awaitStop(ctx, s.watched(call), time.Until(deadline))
}

// watched is what a call waits on. A call that names no service follows the focus, which goes to any session that stops.
func (s *Layer) watched(call debugCall) *host.Topic[debug.State] {
	if call.named {
		return call.Topic
	}
	return s.debugger.Topic
}

func (s *Layer) awaitStop(ctx context.Context, session *host.Topic[debug.State], wait time.Duration) (host.Result, error) {
	limited, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	state, err := session.Wait(limited, debug.State.Settled)
	if ctx.Err() != nil {
		return host.Result{}, ctx.Err()
	}
	return s.describeStop(state, err != nil), nil
}

// describeStop says where a wait has ended.
func (s *Layer) describeStop(state debug.State, timedOut bool) host.Result {
	extra := object{
		"state": state.Phase, "reason": nil, "thread_id": nil, "timed_out": timedOut, "exit_code": state.ExitCode, "location": nil,
	}
	answer := host.Result{Fields: extra}
	switch stop := state.Stop; {
	case timedOut:
		answer.Message = "The wait timed out, and the program is still running. Wait again, pause it, " +
			"or do what should lead it to a breakpoint." + s.unboundNote()
	case stop != nil:
		extra["reason"], extra["thread_id"], extra["description"], extra["text"] = stop.Reason, stop.Thread, stop.Description, stop.Text
		answer.Message = fmt.Sprintf("The program is paused (%s)", stop.Reason)
		if stop.Moment != "" {
			answer.Message = fmt.Sprintf("This is the past (%s)", stop.Reason)
			answer.Next = []string{"get_stop_context", "evaluate_expression", "find_origin", "step_back", "step_over", "go_to_moment"}
		}
		if frame := state.Frame; frame.ID != 0 {
			extra["location"] = object{
				"file": orNull(s.host.Rel(frame.File)), "line": frame.Line, "function": frame.Name,
				"source_context": s.sourceContext(frame),
			}
			answer.Message += " in " + frame.Name
		}
		if frame := state.Frame; frame.File != "" {
			answer.Message += fmt.Sprintf(" at %s:%d", s.host.Rel(frame.File), frame.Line)
		}
		answer.Message += "."
		if stop.Moment != "" {
			answer.Message = strings.TrimSpace(answer.Message + " " + stop.Text)
		} else if stop.Reason == dap.ReasonException {
			answer.Message += " " + stop.Text
			answer.Next = append([]string{"get_exception_context"}, NextActions(string(state.Phase))...)
		}
	case state.Failure != nil:
		extra["reason"], answer.Message = "adapter_ended", "The session is over: "+state.Failure.Error()
	case state.ExitCode != nil:
		extra["reason"], answer.Message = "exited", fmt.Sprintf("The program exited with code %d.", *state.ExitCode)+s.unboundNote()
	default:
		extra["reason"], answer.Message = "terminated", "The debug session was ended."
	}
	return answer
}

// unboundNote names the breakpoints that cannot be hit, which is the usual reason for a wait in vain.
func (s *Layer) unboundNote() string {
	var note strings.Builder
	bindings := s.debugger.Bindings.Get()
	for _, point := range s.debugger.Breakpoints.Get() {
		if binding, seen := bindings[point.ID]; seen && !binding.Verified && !point.Disabled {
			note.WriteString(strings.TrimRight(fmt.Sprintf(" The breakpoint at %s did not bind. %s", s.placeOf(point),
				binding.Message), " "))
		}
	}
	return note.String()
}

// sourceContext gives the lines around a frame's, as the person sees them, or none if they cannot be read.
func (s *Layer) sourceContext(frame dap.Frame) []object {
	lines := []object{}
	if frame.File == "" {
		return lines
	}
	document, err := s.documents.Read(frame.File)
	if err != nil || frame.Line > document.Text.Lines() {
		return lines
	}
	for line := max(1, frame.Line-sourceContextLines); line <= min(document.Text.Lines(), frame.Line+sourceContextLines); line++ {
		lines = append(lines, object{
			"line": line, "text": debug.Shorten(document.Text.Line(line), sourceLineLength), "current": line == frame.Line,
		})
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

func (s *Layer) getStepInTargets(ctx context.Context, call debugCall, in frameArguments) (host.Result, error) {
	client, frame, err := call.inFrame(in.FrameID)
	if err != nil {
		return host.Result{}, err
	}
	targets, err := client.StepTargets(ctx, frame)
	return host.Result{
		Data: object{"targets": mapped(targets, func(t dap.StepTarget) object { return object{"id": t.Id, "label": t.Label} })},
	}, err
}
