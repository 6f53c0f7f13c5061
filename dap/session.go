package dap

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	protocol "github.com/google/go-dap"
)

const (
	// requestTimeout ends the wait for an adapter that has hung. It is generous,
	// since listing variables may run many of the program's getters.
	requestTimeout = 60 * time.Second
	// disconnectTimeout lets an adapter end or release its program in good order.
	disconnectTimeout = 5 * time.Second
)

// Config says what to debug, and who hears of it. The callbacks run on the
// session's goroutines or a caller's; they must be quick and must not call the
// Session. Any may be nil.
type Config struct {
	Type      string // the adapter's id, such as "coreclr"
	Attach    bool
	Arguments map[string]any // of the launch or attach request

	// Changed hears every State, in order.
	Changed func(State)
	Output  func(category, text string)
	// Bound hears where a point has bound, or why it has not.
	Bound func(key string, binding Binding)
	// Reverse answers a request from the adapter, such as startDebugging. It may
	// take its time.
	Reverse func(ctx context.Context, command string, arguments json.RawMessage) (any, error)
}

// Session is one run of a program under an adapter. Its methods may be called
// from any goroutine.
type Session struct {
	config Config
	stream io.ReadWriteCloser
	conn   *conn
	events *queue
	points *points

	ctx         context.Context // ends with the connection
	cancel      context.CancelFunc
	running     sync.WaitGroup
	initialized chan struct{}
	closeOnce   sync.Once

	// steering is held from deciding to pause or resume until the adapter has been told.
	steering sync.Mutex
	peeking  sync.Mutex

	mu           sync.Mutex
	state        State
	changed      chan struct{} // closed by the next change of state
	capabilities Capabilities
	handles      handles
	intent       intent
	closing      bool
}

// Open takes over a connection to an adapter. Set the breakpoints, then Start.
// The caller must Close the session, even after the program has ended.
func Open(stream io.ReadWriteCloser, config Config) *Session {
	s := &Session{
		config: config, stream: stream, conn: newConn(stream), events: newQueue(), points: newPoints(),
		initialized: make(chan struct{}), changed: make(chan struct{}), state: State{Phase: Initializing},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	var cause error
	s.running.Go(func() {
		cause = s.conn.read(s.receive)
		s.cancel()
		s.events.close()
	})
	s.running.Go(func() {
		s.events.drain(s.dispatch)
		s.ended(cause)
	})
	return s
}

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
	// Some adapters answer before they ask to be configured, others only afterwards.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	answered := make(chan error, 1)
	go func() {
		err := s.conn.await(ctx, started, nil)
		if answered <- err; err != nil {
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

// learn adds to the capabilities, which may come in a response and in events, in any order.
func (s *Session) learn(capabilities json.RawMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known, _ := json.Marshal(s.capabilities)
	var merged Capabilities // decoded afresh, since readers share the old one's slices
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

// explain replaces "the session has ended" by why it did.
func (s *Session) explain(err error) error {
	if !errors.Is(err, errGone) {
		return err
	}
	_ = s.stream.Close()
	if state, _ := s.Wait(context.Background(), func(s State) bool { return !s.Active() }); state.Failure != nil || state.ExitCode != nil {
		return state.Failure // none, if the program was merely over before the adapter had answered
	}
	return err
}

// Call sends any request, and decodes the response's body into body unless that is nil.
func (s *Session) Call(ctx context.Context, command string, arguments, body any) error {
	request, err := s.conn.send(command, arguments)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err = s.conn.await(limited, request, body); err == nil || limited.Err() == nil {
		return err
	}
	if s.Capabilities().SupportsCancelRequest {
		_, _ = s.conn.send("cancel", protocol.CancelArguments{RequestId: int(request.seq)})
	}
	if ctx.Err() == nil {
		return failf(codeTimedOut, "the debug adapter has not answered %s in %v: stop debugging and start again", command, requestTimeout)
	}
	return err
}

// Close ends a launched program, lets an attached one go, and ends the adapter.
func (s *Session) Close() {
	s.closeOnce.Do(func() {
		s.mu.Lock()
		s.closing = true
		s.mu.Unlock()
		// Closing the stream also frees a write to an adapter that no longer reads.
		overdue := time.AfterFunc(disconnectTimeout, func() { _ = s.stream.Close() })
		defer overdue.Stop()
		_ = s.Call(s.ctx, "disconnect", map[string]bool{"terminateDebuggee": !s.config.Attach}, nil)
		_ = s.stream.Close()
		s.running.Wait()
	})
}

// ended is the dispatcher's last act.
func (s *Session) ended(cause error) {
	detail := ""
	if !errors.Is(cause, io.EOF) && !errors.Is(cause, io.ErrUnexpectedEOF) {
		detail = ": " + cause.Error()
	}
	if adapter, ok := s.stream.(*Adapter); ok {
		_ = adapter.Close()
		if words := adapter.stderr.String(); words != "" {
			detail += ": " + words
		}
	}
	s.update(func(state *State) {
		if state.Phase != Terminated && state.ExitCode == nil && !s.closing {
			state.Failure = failf(CodeAdapterGone, "the debug adapter ended unexpectedly%s", detail)
		}
		s.leave(state, Terminated)
	})
}

// State is the session as it is now.
func (s *Session) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Capabilities is what the adapter has said it can do.
func (s *Session) Capabilities() Capabilities {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.capabilities
}

// Wait returns the first state that satisfies ready, starting with the current one.
func (s *Session) Wait(ctx context.Context, ready func(State) bool) (State, error) {
	for {
		s.mu.Lock()
		state, changed := s.state, s.changed
		s.mu.Unlock()
		if ready(state) {
			return state, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return state, ctx.Err()
		}
	}
}

// update changes the state and publishes it. change runs under the lock.
func (s *Session) update(change func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.state)
	s.publish()
}

func (s *Session) publish() {
	if s.config.Changed != nil {
		s.config.Changed(s.state)
	}
	close(s.changed)
	s.changed = make(chan struct{})
}

// advance moves on unless an event has got there first.
func (s *Session) advance(from, to Phase) {
	s.update(func(state *State) {
		if state.Phase == from {
			state.Phase = to
		}
	})
}

// leave ends a stop, and with it every reference. The lock is held.
func (s *Session) leave(state *State, phase Phase) {
	state.Phase, state.Stop, s.handles = phase, nil, handles{}
}

func (s *Session) print(category, text string) {
	if s.config.Output != nil {
		s.config.Output(category, text)
	}
}
