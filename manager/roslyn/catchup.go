package roslyn

import (
	"context"
	"sync"
)

type freshKey struct{}

// freshness remembers that the server has looked at the disk for one caller.
type freshness struct {
	mu      sync.Mutex
	looked  bool
	changes int
}

// Fresh makes the answers under a context hold for the disk as it is now. The first request then waits until the server
// has read what has changed, and has loaded changed projects again. Other requests use what the server has noticed so far.
func Fresh(ctx context.Context) context.Context {
	return context.WithValue(ctx, freshKey{}, &freshness{})
}

// CatchUp does the waiting of a Fresh context ahead of its first request, so that a time-out need not count it. It
// returns a count of the times that the disk has changed the solution.
func (c *Client) CatchUp(ctx context.Context) (changes int, err error) {
	fresh, wanted := ctx.Value(freshKey{}).(*freshness)
	if !wanted {
		return 0, nil
	}
	fresh.mu.Lock()
	defer fresh.mu.Unlock()
	if !fresh.looked {
		var answer struct{ Changes int }
		answer, err = askAsIs[struct{ Changes int }](ctx, c, "catch_up", fields{})
		fresh.looked, fresh.changes = err == nil, answer.Changes
	}
	return fresh.changes, err
}
