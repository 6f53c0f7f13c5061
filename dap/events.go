package dap

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"

	protocol "github.com/google/go-dap"
)

// The requests that an adapter makes.
const (
	StartDebugging = "startDebugging"
	RunInTerminal  = "runInTerminal"
)

// Important is the category of the output that an adapter wants the person to notice.
const Important = "important"

// receive runs on the reader goroutine.
func (s *Session) receive(m message) {
	switch {
	case m.Type == "request":
		s.running.Go(func() { s.reverse(m) })
	// Older versions of debugpy ask for a child session with this event, and the child process waits for that session.
	case m.Event == "debugpyAttach" && s.config.Reverse != nil:
		arguments, _ := json.Marshal(map[string]any{"request": "attach", "configuration": m.Body})
		s.running.Go(func() { _, _ = s.config.Reverse(s.ctx, StartDebugging, arguments) })
	case m.Event == "output":
		handle(m, s.onOutput)
	default:
		s.events.push(m)
	}
}

func (s *Session) reverse(m message) {
	if s.config.Reverse == nil {
		s.conn.answer(m, nil, fmt.Errorf("%s is not supported", m.Command))
		return
	}
	body, err := s.config.Reverse(s.ctx, m.Command, m.Arguments)
	s.conn.answer(m, body, err)
}

func (s *Session) dispatch(m message) {
	switch m.Event {
	case "initialized":
		select {
		case <-s.initialized:
		default:
			close(s.initialized)
		}
	case "capabilities":
		handle(m, func(body struct{ Capabilities json.RawMessage }) { s.learn(body.Capabilities) })
	case "process":
		handle(m, s.onProcess)
	case "thread":
		handle(m, s.onThread)
	case "module":
		handle(m, s.onModule)
	case "breakpoint":
		handle(m, s.onBreakpoint)
	case "flightdeck/observed":
		handle(m, s.onObserved)
	case "flightdeck/fetch":
		handle(m, s.onFetch)
	case "flightdeck/noSource":
		handle(m, s.onNoSource)
	case "invalidated":
		handle(m, s.onInvalidated)
	case "stopped":
		handle(m, func(event StoppedEvent) {
			if event.Moment != "" {
				s.onStoppedInPast(event)
			} else {
				s.onStopped(event.StoppedEventBody)
			}
		})
	case "continued":
		handle(m, s.onContinued)
	case "exited":
		handle(m, func(body protocol.ExitedEventBody) { s.update(func(state *State) { state.ExitCode = &body.ExitCode }) })
	case "terminated":
		s.update(func(state *State) { s.leave(state, Terminated) })
	}
}

func handle[Body any](m message, handler func(Body)) {
	var body Body
	if err := json.Unmarshal(m.Body, &body); err != nil {
		slog.Warn("debug adapter sent an event that cannot be read", "event", m.Event, "error", err)
		return
	}
	handler(body)
}

func (s *Session) onOutput(body protocol.OutputEventBody) {
	switch body.Category {
	case "telemetry":
	case "stdout", "stderr", Important:
		s.print(body.Category, body.Output)
	default:
		s.print("console", body.Output)
	}
}

func (s *Session) onProcess(body protocol.ProcessEventBody) {
	s.update(func(state *State) { state.Pid, state.ProcessName = body.SystemProcessId, body.Name })
}

func (s *Session) onThread(body protocol.ThreadEventBody) {
	s.update(func(state *State) {
		switch i := slices.IndexFunc(state.Threads, func(t Thread) bool { return t.Id == body.ThreadId }); {
		case body.Reason == "exited" && i >= 0:
			state.Threads = slices.Delete(slices.Clone(state.Threads), i, i+1)
		case body.Reason != "exited" && i < 0:
			state.Threads = append(slices.Clip(state.Threads),
				Thread{Id: body.ThreadId, Name: fmt.Sprint("Thread ", body.ThreadId)})
		}
	})
}

func (s *Session) onModule(body protocol.ModuleEventBody) {
	id := fmt.Sprint(body.Module.Id)
	s.update(func(state *State) {
		state.Modules = slices.DeleteFunc(slices.Clone(state.Modules), func(m Module) bool { return fmt.Sprint(m.Id) == id })
		if body.Reason != "removed" {
			state.Modules = append(state.Modules, body.Module)
		}
	})
}

// onContinued updates the state when an adapter resumes the program by itself.
func (s *Session) onContinued(body struct {
	ThreadID int   `json:"threadId"`
	All      *bool `json:"allThreadsContinued"` // true if left out
},
) {
	s.update(func(state *State) {
		if state.Stop != nil && (body.All == nil || *body.All || body.ThreadID == state.Stop.Thread) {
			s.leave(state, Running)
		}
	})
}
