package host

import (
	"context"
	"slices"
	"sync"
)

// Event tells its subscribers of every occurrence, such as each edit, where a Topic would show only the latest.
type Event[T any] struct {
	mu          sync.Mutex
	subscribers []*func(T) // replaced, never changed in place
}

// Emitter is the writing side of an Event, which its feature keeps private. The zero Emitter is ready to use.
type Emitter[T any] struct{ Event[T] }

// Emit calls the subscribers in the order in which they subscribed.
func (e *Emitter[T]) Emit(value T) {
	e.mu.Lock()
	subscribers := e.subscribers
	e.mu.Unlock()
	for _, handle := range subscribers {
		(*handle)(value)
	}
}

// SubscribeInline calls handle for each occurrence, on the emitter's goroutine.
// The package's comment says what such a subscriber may do.
func (e *Event[T]) SubscribeInline(handle func(T)) (cancel func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.subscribers = append(slices.Clip(e.subscribers), &handle)
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.subscribers = Without(e.subscribers, func(other *func(T)) bool { return other == &handle })
	}
}

// OnEvent calls handle for each occurrence of an event, in order, on a goroutine of its own.
func OnEvent[T any](h *Host, event *Event[T], handle func(T)) {
	var mu sync.Mutex
	var queue []T
	wake := NewWakeup()
	cancel := event.SubscribeInline(func(value T) {
		mu.Lock()
		defer mu.Unlock()
		queue = append(queue, value)
		wake.Signal()
	})
	h.Go(func(ctx context.Context) error {
		defer cancel()
		for wake.Wait(ctx, Never) {
			mu.Lock()
			batch := queue
			queue = nil
			mu.Unlock()
			for _, value := range batch {
				handle(value)
			}
		}
		return nil
	})
}
