// Package roslyn asks the Roslyn MCP server about a solution. The server's C#
// source is embedded here, and runs as a child process.
//
// One goroutine, started by [Client.Start] and ended by [Client.Close], keeps a server
// running and reports its status. Requests run on their callers' goroutines, and
// first bring the server's copy of the open buffers up to date.
package roslyn

import (
	"context"
	"errors"
	"sync"
)

// errClosed is what a request gets once the client is closed.
var errClosed = errors.New("the analysis is closed")

// Client is a connection to a Roslyn server that outlasts the server's process.
// It is safe for concurrent use.
type Client struct {
	options Options
	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	restart context.CancelFunc // ends the current run; nil before the first
	server  *server            // nil between servers
	failure error              // why there will be no further server until a restart
	changed chan struct{}      // closed when server or failure changes
}

// New makes a client that starts with its first request, or at [Client.Start].
// Requests wait until the solution has been loaded.
func New(options Options) *Client {
	c := &Client{options: options.withDefaults(), changed: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Start compiles and starts the server in the background, unless that has been done.
func (c *Client) Start() error {
	if err := c.options.Permit(); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return errClosed
	}
	if c.restart == nil {
		c.restart = func() {}
		c.running.Go(c.supervise)
	}
	return nil
}

// Started reports whether anything has asked for the server yet.
func (c *Client) Started() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.restart != nil
}

// Restart loads the solution in a new server, if one has been asked for.
func (c *Client) Restart() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.restart != nil && c.ctx.Err() == nil {
		c.restart()
		c.server, c.failure = nil, nil
	}
}

// Close ends the server and waits for it.
func (c *Client) Close() {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.running.Wait()
}

// Sync sends the buffers that have changed, which starts a background compilation.
func (c *Client) Sync(ctx context.Context) error {
	s, err := c.await(ctx, nil)
	if err != nil {
		return err
	}
	return s.sync(ctx, c.options.Buffers)
}

// offer gives waiting requests a server, or the reason why there is none.
func (c *Client) offer(s *server, failure error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.server, c.failure = s, failure
	close(c.changed)
	c.changed = make(chan struct{})
}

// await waits for a server other than lost, which is the one that a request has just lost.
func (c *Client) await(ctx context.Context, lost *server) (*server, error) {
	if err := c.Start(); err != nil {
		return nil, err
	}
	for {
		c.mu.Lock()
		s, failure, changed := c.server, c.failure, c.changed
		c.mu.Unlock()
		if failure != nil {
			return nil, failure
		}
		if s != nil && s != lost {
			return s, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// fields are the arguments of a tool.
type fields map[string]any

// ask calls a tool, after the wait that a Fresh context asks for.
func ask[T any](ctx context.Context, c *Client, tool string, arguments any) (answer T, err error) {
	if _, err := c.CatchUp(ctx); err != nil {
		return answer, err
	}
	return askAsIs[T](ctx, c, tool, arguments)
}

// askAsIs calls a tool. No tool changes anything, so a call that loses its server is repeated on the next server.
// It is repeated only once, in case the call itself killed the server.
func askAsIs[T any](ctx context.Context, c *Client, tool string, arguments any) (T, error) {
	var answer T
	var lost *server
	for {
		s, err := c.await(ctx, lost)
		if err != nil {
			return answer, err
		}
		err = s.sync(ctx, c.options.Buffers)
		if err == nil {
			err = s.call(ctx, tool, arguments, &answer)
		}
		if lost != nil || !errors.Is(err, errLost) {
			return answer, err
		}
		lost = s
	}
}
