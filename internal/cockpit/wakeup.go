package cockpit

import (
	"context"
	"time"
)

// wakeup tells one goroutine that there is work. Signals that it has not seen yet count as one.
type wakeup chan struct{}

// never is the deadline of a wait that only a signal ends.
var never time.Time

func newWakeup() wakeup { return make(wakeup, 1) }

func (w wakeup) signal() {
	select {
	case w <- struct{}{}:
	default:
	}
}

// wait returns at the next signal, or at the deadline. It reports false once ctx has ended.
func (w wakeup) wait(ctx context.Context, deadline time.Time) bool {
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
