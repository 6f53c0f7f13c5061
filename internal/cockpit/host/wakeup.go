package host

import (
	"context"
	"time"
)

// Wakeup tells one goroutine that there is work. Signals that it has not seen yet count as one.
type Wakeup chan struct{}

// Never is the deadline of a wait that only a signal ends.
var Never time.Time

// NewWakeup makes a Wakeup that has not been signalled.
func NewWakeup() Wakeup { return make(Wakeup, 1) }

// Signal wakes the goroutine. It never blocks.
func (w Wakeup) Signal() {
	select {
	case w <- struct{}{}:
	default:
	}
}

// Wait returns at the next signal, or at the deadline. It reports false once ctx has ended.
func (w Wakeup) Wait(ctx context.Context, deadline time.Time) bool {
	var due <-chan time.Time
	if !deadline.IsZero() {
		due = time.After(time.Until(deadline))
	}
	select {
	case <-w:
	case <-due:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Sleep waits for a while, or until ctx ends.
func Sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
