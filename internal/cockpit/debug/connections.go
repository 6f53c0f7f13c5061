package debug

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

// connection is one link between a run and its adapter. Most runs have one; js-debug and
// debugpy ask for another for each process of the program.
type connection struct {
	client *dap.Session
	state  dap.State // the last reported state; Reservation.reporting guards it
}

// open adds a connection to a run.
func (s *Session) open(ctx context.Context, run *Reservation, debuggee Debuggee) (*dap.Session, error) {
	stream, err := debuggee.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if adapter, ok := stream.(interface{ Pid() int }); ok {
		s.register(adapter.Pid(), "adapter", debuggee.Type)
	}
	target := &connection{}
	config := dap.Config{
		Type: debuggee.Type, Attach: debuggee.Attach, Arguments: debuggee.Arguments, Output: s.print, Reverse: debuggee.Reverse,
		FrameFilter: debuggee.FrameFilter,
		Libraries:   debuggee.Libraries,
		Changed:     func(state dap.State) { s.connectionChanged(run, target, state) },
		Bound:       func(key string, binding dap.Binding) { s.bound(target, key, binding) },
	}
	if debuggee.Child != nil {
		config.Reverse = func(_ context.Context, command string, arguments json.RawMessage) (any, error) {
			if command == dap.StartDebugging {
				return struct{}{}, s.startChild(ctx, run, debuggee, arguments)
			}
			return debuggee.Reverse(ctx, command, arguments)
		}
	}
	target.client = dap.Open(stream, config)
	s.mu.Lock()
	closed := run.closed
	if !closed {
		run.connections = append(slices.Clip(run.connections), target)
	}
	if run.client == nil {
		run.client, run.front, run.noDebug, run.skips, run.ending = target.client, target, debuggee.NoDebug, debuggee.Skips, debuggee.Ending
	}
	s.mu.Unlock()
	if closed {
		target.client.Close()
		return nil, context.Canceled
	}
	run.syncing.Lock()
	run.synced = -1
	run.syncing.Unlock()
	return target.client, s.SendPoints(ctx)
}

func (s *Session) startChild(ctx context.Context, run *Reservation, parent Debuggee, arguments json.RawMessage) error {
	var request struct {
		Request       string
		Configuration map[string]any
	}
	if err := json.Unmarshal(arguments, &request); err != nil {
		return err
	}
	child := parent
	child.Attach, child.Arguments, child.Connect = request.Request == "attach", request.Configuration, parent.Child(request.Configuration)
	client, err := s.open(ctx, run, child)
	if err != nil {
		return err
	}
	s.debugger.host.Go(func(context.Context) error {
		if err := client.Start(ctx); err == nil {
			_, _ = client.Wait(ctx, func(state dap.State) bool { return !state.Active() })
			// A short-lived process may be gone before the adapter has attached to it, which is no error.
		} else if ctx.Err() == nil && host.Code(err) != dap.CodeAdapterGone {
			s.Output.Append(host.CategoryRun, fmt.Sprintf("A process of %s cannot be debugged: %v\n", parent.Title, err))
		}
		if ctx.Err() == nil { // otherwise the run is ending, and closes them all in order
			client.Close()
			s.mu.Lock()
			run.connections = host.Without(run.connections, func(t *connection) bool { return t.client == client })
			s.mu.Unlock()
		}
		return nil
	})
	return nil
}

// connectionChanged records a connection's new state. The run shows the state of a connection that is paused, or else of
// the newest connection.
func (s *Session) connectionChanged(run *Reservation, target *connection, now dap.State) {
	run.reporting.Lock()
	defer run.reporting.Unlock()
	target.state = now
	s.mu.Lock()
	if len(run.connections) < 2 && (run.front == nil || run.front == target && run.client == target.client) {
		s.mu.Unlock()
		s.showState(now)
		return
	}
	root := run.connections[0]
	if run.front.state.Stop == nil {
		run.front = root
		for _, t := range run.connections[1:] {
			if t.state.Active() && run.front.state.Stop == nil {
				run.front = t
			}
		}
	}
	shown := run.front.state
	s.mu.Unlock()
	shown.Pid = root.state.Pid
	if shown.Stop == nil {
		shown.Phase = root.state.Phase
	}
	s.showState(shown)
}

func (s *Session) clients(run *Reservation) (clients []*dap.Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, target := range run.connections {
		clients = append(clients, target.client)
	}
	return clients
}

// runFree lets the program continue with no breakpoints, so that it can respond to a request to end.
func (s *Session) runFree(ctx context.Context, run *Reservation) {
	s.mu.Lock()
	run.noDebug = true
	s.mu.Unlock()
	for _, client := range s.clients(run) {
		if client.State().Active() && client.SetPoints(ctx, dap.Points{}) == nil && client.State().Stop != nil {
			_ = client.Continue(ctx, 0)
		}
	}
}

// print takes an adapter's output. What the adapter marks as important, such as that it cannot debug the program,
// also goes to the alert line.
func (s *Session) print(category, text string) {
	if category == dap.Important {
		category = host.CategoryConsole
		notice := strings.TrimSpace(text)
		if s.Service != "" {
			notice = s.Service + ": " + notice
		}
		s.debugger.host.Alerts.Flash(host.Alert{Key: s.alertKey() + ":notice", Level: host.LevelCaution, Text: notice})
	}
	s.Output.Append(category, text)
}
