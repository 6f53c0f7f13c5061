package dap

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	protocol "github.com/google/go-dap"
)

const (
	// requestTimeout ends the wait for an adapter that has hung. It is generous,
	// since listing variables may run many of the program's getters.
	requestTimeout = 60 * time.Second
	// disconnectTimeout gives an adapter time to end its program, or to detach from it, in good order.
	disconnectTimeout = 5 * time.Second
)

// Config says what to debug, and holds the callbacks that report on it. A callback runs on one of the session's
// goroutines or on a caller's. It must be quick, and must not call the Session. Any callback may be nil.
type Config struct {
	Type      string // the adapter's id, such as "coreclr"
	Attach    bool
	Arguments map[string]any // of the launch or attach request

	// Changed is called with every State, in order.
	Changed func(State)
	Output  func(category, text string)
	// Bound is called with the place where a point has bound, or with the reason why it has not.
	Bound func(key string, binding Binding)
	// Reverse answers a request from the adapter, such as startDebugging. Unlike the other callbacks, it may block.
	Reverse func(ctx context.Context, command string, arguments json.RawMessage) (any, error)
	// FrameFilter hides code that is not the program's own, such as a tracer, from call stacks, and steps pass through
	// that code. It returns the name that each frame should have, or "" to hide the frame.
	FrameFilter func(stack []Frame) []string
	// Libraries gets the source of libraries for an adapter that asks for it.
	Libraries *Libraries
}

// Session is one run of a program under an adapter. Its methods may be called
// from any goroutine.
type Session struct {
	config Config
	stream io.ReadWriteCloser
	conn   *conn
	events *queue
	points *points
	copies sync.Map // the protocol.Source that each copy in the cache was fetched from

	ctx         context.Context // ends with the connection
	cancel      context.CancelFunc
	running     sync.WaitGroup
	initialized chan struct{}
	closeOnce   sync.Once
	printed     atomic.Int64 // counts the pieces of output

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

// Open takes over a connection to an adapter. The caller then sets the breakpoints and calls Start. The caller must
// Close the session, even after the program has ended.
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

// Call sends any request, and decodes the body of the response into body unless body is nil.
func (s *Session) Call(ctx context.Context, command string, arguments, body any) error {
	request, err := s.conn.send(command, arguments)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err = s.conn.await(limited, request, body)
	if err == nil || limited.Err() == nil {
		return err
	}
	if s.Capabilities().SupportsCancelRequest {
		_, _ = s.conn.send("cancel", protocol.CancelArguments{RequestId: int(request.seq)})
	}
	if ctx.Err() == nil {
		return failf(codeTimedOut, "the debug adapter has not answered %s in %v: stop debugging and start again",
			command, requestTimeout)
	}
	return err
}

// Close ends a launched program or detaches from an attached one, and then ends the adapter.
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

// ended publishes the end of the session. The dispatcher calls it just before it returns.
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

// update changes the state and publishes it. The function change runs with s.mu held.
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

// advance moves from one phase to the next, unless an event has changed the phase already.
func (s *Session) advance(from, to Phase) {
	s.update(func(state *State) {
		if state.Phase == from {
			state.Phase = to
		}
	})
}

// leave ends the current stop, which makes all of its references stale. The caller holds s.mu.
func (s *Session) leave(state *State, phase Phase) {
	state.Phase, state.Stop, s.handles = phase, nil, handles{}
}

// AwaitLastOutput returns once the adapter has printed nothing for a moment. netcoredbg reads a program's output on a thread
// of its own, which its report of the program's end can overtake, and a disconnect drops what that thread has not sent.
func (s *Session) AwaitLastOutput(ctx context.Context) {
	const quiet, longest = 150 * time.Millisecond, 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	for seen := int64(-1); seen != s.printed.Load() && ctx.Err() == nil; {
		seen = s.printed.Load()
		select {
		case <-time.After(quiet):
		case <-ctx.Done():
		}
	}
}

func (s *Session) print(category, text string) {
	s.printed.Add(1)
	if s.config.Output != nil {
		s.config.Output(category, text)
	}
}
