package ui

import (
	"context"
	"sync/atomic"
	"time"
)

// Source is a value that changes over time, such as a topic of the model.
type Source[T any] interface {
	Get() T
	SubscribeInline(changed func(T)) (cancel func())
}

// Watch calls draw with a source's value now, and again on the UI thread after
// the value changes. A burst of changes gives one call, with the latest value.
func Watch[T any](s *Surface, source Source[T], draw func(T)) {
	var queued atomic.Bool
	s.OnClose(source.SubscribeInline(func(T) {
		if queued.CompareAndSwap(false, true) {
			s.Post(func() {
				queued.Store(false)
				draw(source.Get())
			})
		}
	}))
	draw(source.Get())
}

// WatchSlowly is Watch for a source that can change thousands of times a second.
// It draws at most once in each interval. While the changes never stop it draws
// less often still, because Fyne keeps a picture of each drawn text for a minute.
func WatchSlowly[T any](s *Surface, source Source[T], interval time.Duration, draw func(T)) {
	const slowest = 5 // intervals
	changed := make(chan struct{}, 1)
	s.OnClose(source.SubscribeInline(func(T) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}))
	draw(source.Get())
	s.Background(func(ctx context.Context) {
		for wait := interval; ; {
			select {
			case <-ctx.Done():
				return
			case <-changed:
			}
			s.Post(func() { draw(source.Get()) })
			Sleep(ctx, wait)
			wait = min(wait+interval/10, slowest*interval)
			if len(changed) == 0 {
				wait = interval
			}
		}
	})
}

// Event is something that happens from time to time, such as an edit.
type Event[T any] interface {
	SubscribeInline(handle func(T)) (cancel func())
}

// OnEvent calls handle on the UI thread for each occurrence of an event.
func OnEvent[T any](s *Surface, event Event[T], handle func(T)) {
	s.OnClose(event.SubscribeInline(func(value T) { s.Post(func() { handle(value) }) }))
}

// Post has the UI thread make a call, unless the surface is closed first. Any goroutine may use it.
func (s *Surface) Post(call func()) {
	s.env.Post(func() {
		if !s.closed {
			call()
		}
	})
}

// Background runs work on another goroutine, with a context that ends when the surface is closed.
func (s *Surface) Background(work func(ctx context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	s.OnClose(cancel)
	s.env.Go(func(program context.Context) error {
		defer context.AfterFunc(program, cancel)()
		work(ctx)
		return nil
	})
}

// Request is the one outstanding background load of a view. The zero value is ready to use.
type Request struct{ cancel context.CancelFunc }

// Cancel drops the outstanding load, so that its answer is never shown.
func (r *Request) Cancel() {
	if r.cancel != nil {
		r.cancel()
	}
}

// Load cancels the request's last load, runs fetch in the background, and passes
// the result to show on the UI thread, unless a newer load has started by then.
func Load[T any](s *Surface, r *Request, fetch func(ctx context.Context) (T, error), show func(T, error)) {
	r.Cancel()
	ctx, cancel := context.WithCancel(context.Background())
	r.cancel = cancel
	s.env.Go(func(program context.Context) error {
		defer context.AfterFunc(program, cancel)()
		value, err := fetch(ctx)
		s.Post(func() {
			if ctx.Err() == nil {
				show(value, err)
			}
		})
		return nil
	})
}

// LoadAfter is Load with a delay before fetch, so that a burst of loads costs only the last one.
func LoadAfter[T any](
	s *Surface, r *Request, delay time.Duration, fetch func(ctx context.Context) (T, error), show func(T, error),
) {
	Load(s, r, func(ctx context.Context) (none T, _ error) {
		Sleep(ctx, delay)
		if ctx.Err() != nil {
			return none, ctx.Err()
		}
		return fetch(ctx)
	}, show)
}

// Sleep waits for a delay, or until ctx ends. It is for background work only.
func Sleep(ctx context.Context, delay time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(delay):
	}
}
