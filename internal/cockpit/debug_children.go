package cockpit

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"flightdeck/dap"
)

// debugTarget is one connection of a run. Most runs have one; js-debug and
// debugpy ask for another for each process of the program.
type debugTarget struct {
	client *dap.Session
	state  dap.State // the last heard, under debugRun.hearing
}

// open adds a connection to a run.
func (s *DebugSession) open(ctx context.Context, run *debugRun, debuggee Debuggee) (*dap.Session, error) {
	stream, err := debuggee.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if adapter, ok := stream.(interface{ Pid() int }); ok {
		s.register(adapter.Pid(), "adapter", debuggee.Type)
	}
	target := &debugTarget{}
	config := dap.Config{
		Type: debuggee.Type, Attach: debuggee.Attach, Arguments: debuggee.Arguments, Output: s.Output.Append, Reverse: debuggee.Reverse,
		Veil:    debuggee.Veil,
		Changed: func(state dap.State) { s.hear(run, target, state) },
		Bound:   func(key string, binding dap.Binding) { s.bound(target, key, binding) },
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
		run.targets = append(slices.Clip(run.targets), target)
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
	return target.client, s.sync(ctx)
}

func (s *DebugSession) startChild(ctx context.Context, run *debugRun, parent Debuggee, arguments json.RawMessage) error {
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
	s.d.c.Go(func(context.Context) error {
		if err := client.Start(ctx); err == nil {
			_, _ = client.Wait(ctx, func(state dap.State) bool { return !state.Active() })
		} else if ctx.Err() == nil && Code(err) != dap.CodeAdapterGone { // a short-lived process is gone before it is joined
			s.Output.Append(CategoryRun, fmt.Sprintf("A process of %s cannot be debugged: %v\n", parent.Title, err))
		}
		if ctx.Err() == nil { // otherwise the run is ending, and closes them all in order
			client.Close()
			s.mu.Lock()
			run.targets = without(run.targets, func(t *debugTarget) bool { return t.client == client })
			s.mu.Unlock()
		}
		return nil
	})
	return nil
}

// hear shows the run as its front target is: the one that is paused, if any is, or else the newest.
func (s *DebugSession) hear(run *debugRun, target *debugTarget, now dap.State) {
	run.hearing.Lock()
	defer run.hearing.Unlock()
	target.state = now
	s.mu.Lock()
	if len(run.targets) < 2 && (run.front == nil || run.front == target && run.client == target.client) {
		s.mu.Unlock()
		s.heard(now)
		return
	}
	root := run.targets[0]
	if run.front.state.Stop == nil {
		run.front = root
		for _, t := range run.targets[1:] {
			if t.state.Active() && run.front.state.Stop == nil {
				run.front = t
			}
		}
	}
	shown := run.front.state
	s.mu.Unlock()
	if shown.Pid = root.state.Pid; shown.Stop == nil {
		shown.Phase = root.state.Phase
	}
	s.heard(shown)
}

func (s *DebugSession) clients(run *debugRun) (clients []*dap.Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, target := range run.targets {
		clients = append(clients, target.client)
	}
	return clients
}

// release lets the program run on with no breakpoints, so that it can act on being asked to end.
func (s *DebugSession) release(ctx context.Context, run *debugRun) {
	s.mu.Lock()
	run.noDebug = true
	s.mu.Unlock()
	for _, client := range s.clients(run) {
		if client.State().Active() && client.SetPoints(ctx, dap.Points{}) == nil && client.State().Stop != nil {
			_ = client.Continue(ctx, 0)
		}
	}
}
