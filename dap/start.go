package dap

import (
	"context"
	"encoding/json"
	"errors"

	protocol "github.com/google/go-dap"
)

// Start launches or attaches, and returns once the program runs.
func (s *Session) Start(ctx context.Context) error {
	if err := s.initialize(ctx); err != nil {
		return s.explain(err)
	}
	request := "launch"
	if s.config.Attach {
		request = "attach"
	}
	started, err := s.conn.send(request, s.config.Arguments)
	if err != nil {
		return s.explain(err)
	}
	// Some adapters answer the request before they ask to be configured, and others only afterwards.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	answered := make(chan error, 1)
	go func() {
		err := s.conn.await(ctx, started, nil)
		answered <- err
		if err != nil {
			fail(err)
		}
	}()
	if err := s.configure(ctx); err != nil {
		fail(err)
		<-answered
		return s.explain(context.Cause(ctx))
	}
	if err := <-answered; err != nil {
		return s.explain(err)
	}
	s.advance(Configured, Running)
	return nil
}

func (s *Session) initialize(ctx context.Context) error {
	var capabilities json.RawMessage
	err := s.Call(ctx, "initialize", protocol.InitializeRequestArguments{
		ClientID: "flightdeck", ClientName: "Flightdeck", AdapterID: s.config.Type, Locale: "en-US",
		PathFormat: "path", LinesStartAt1: true, ColumnsStartAt1: true,
		SupportsVariableType: true, SupportsVariablePaging: true, SupportsMemoryReferences: true,
		SupportsStartDebuggingRequest: s.config.Reverse != nil, SupportsRunInTerminalRequest: s.config.Reverse != nil,
	}, &capabilities)
	s.learn(capabilities)
	return err
}

// learn merges in more capabilities. They may come in a response and in events, in any order.
func (s *Session) learn(capabilities json.RawMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known, _ := json.Marshal(s.capabilities)
	var merged Capabilities // decoded afresh, because readers share the slices of the old value
	_, _ = json.Unmarshal(known, &merged), json.Unmarshal(capabilities, &merged)
	s.capabilities = merged
}

func (s *Session) configure(ctx context.Context) error {
	select {
	case <-s.initialized:
	case <-s.conn.done:
		return errGone
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := s.sendFirstPoints(ctx); err != nil {
		return err
	}
	s.advance(Initializing, Configured)
	if !s.Capabilities().SupportsConfigurationDoneRequest {
		return nil
	}
	return s.Call(ctx, "configurationDone", struct{}{}, nil)
}

// explain replaces the general error "the session has ended" with the reason why the session ended.
func (s *Session) explain(err error) error {
	if !errors.Is(err, errGone) {
		return err
	}
	_ = s.stream.Close()
	if state, _ := s.Wait(context.Background(), func(s State) bool { return !s.Active() }); state.Failure != nil ||
		state.ExitCode != nil {
		// Failure is nil if the program simply exited before the adapter had answered.
		return state.Failure
	}
	return err
}
