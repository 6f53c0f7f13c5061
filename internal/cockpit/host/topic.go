package host

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// Topic is one piece of the cockpit's state, as its readers see it. Its values are
// immutable: nobody changes a published value, or anything that it points to.
type Topic[T any] struct {
	mu      sync.Mutex
	value   T
	changed chan struct{} // closed by the next change
	inline  Emitter[struct{}]
}

// Publisher is the writing side of a Topic. A feature keeps its publishers private, and hands
// out only their topics, so that nobody else can publish on them. The zero Publisher is ready to use.
type Publisher[T any] struct{ Topic[T] }

// Set publishes a value.
func (p *Publisher[T]) Set(value T) { p.Update(func(T) T { return value }) }

// Update publishes what change makes of the current value, as one step. change must not use the topic.
func (p *Publisher[T]) Update(change func(T) T) {
	p.replace(change)
	p.inline.Emit(struct{}{})
}

func (p *Publisher[T]) replace(change func(T) T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.value = change(p.value)
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// Counter publishes a count of changes, for state that readers fetch on demand.
type Counter struct{ Publisher[int] }

// Increment counts one more change.
func (c *Counter) Increment() { c.Update(func(n int) int { return n + 1 }) }

// Get returns the current value.
func (t *Topic[T]) Get() T {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.value
}

// Next returns the current value and a channel that closes when the value is replaced.
func (t *Topic[T]) Next() (T, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.value, t.changed
}

// Wait returns the first value that satisfies ready, starting with the current
// one. When ctx ends first, it returns the latest value and ctx's error.
func (t *Topic[T]) Wait(ctx context.Context, ready func(T) bool) (T, error) {
	for {
		value, changed := t.Next()
		if ready(value) {
			return value, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}

// Follow calls seen with the current value, and then with the latest value after each
// change. It runs on the caller's goroutine until ctx ends, so seen may take its time.
func (t *Topic[T]) Follow(ctx context.Context, seen func(T)) {
	for ctx.Err() == nil {
		value, changed := t.Next()
		seen(value)
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// SubscribeInline calls seen with the latest value after each change, on the publisher's goroutine.
// The package's comment says what such a subscriber may do. Calls never overlap: when two goroutines
// publish at once, one of them makes the calls for both, so the last call always has the last value.
func (t *Topic[T]) SubscribeInline(seen func(T)) (cancel func()) {
	var undelivered atomic.Int64
	return t.inline.SubscribeInline(func(struct{}) {
		if undelivered.Add(1) > 1 {
			return
		}
		pending := int64(1)
		defer func() {
			if pending > 0 { // seen has panicked, and the next change must still reach it
				undelivered.Store(0)
			}
		}()
		for pending > 0 {
			seen(t.Get())
			pending = undelivered.Add(-pending)
		}
	})
}

// Follow calls seen with a topic's value now and after each change, on a goroutine of its own.
func Follow[T any](h *Host, topic *Topic[T], seen func(T)) {
	h.Go(func(ctx context.Context) error {
		topic.Follow(ctx, seen)
		return nil
	})
}

// OnChange is Follow without the call for the present value.
func OnChange[T any](h *Host, topic *Topic[T], seen func(T)) {
	_, changed := topic.Next()
	h.Go(func(ctx context.Context) error {
		select {
		case <-changed:
			topic.Follow(ctx, seen)
		case <-ctx.Done():
		}
		return nil
	})
}

// Without returns a copy of items that lacks those that match. It suits published slices, which must not change.
func Without[T any](items []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), match)
}
