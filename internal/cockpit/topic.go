package cockpit

import (
	"context"
	"slices"
	"sync"
)

// Topic publishes one piece of the cockpit's state as immutable values: whoever
// sets a value never changes it, or anything it points to, afterwards. The zero
// Topic is ready to use.
type Topic[T any] struct {
	mu      sync.Mutex
	value   T
	changed chan struct{} // closed by the next Set
	signal  Event[struct{}]
}

// Get returns the current value.
func (t *Topic[T]) Get() T {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.value
}

// Set publishes a value. Subscribers run before it returns.
func (t *Topic[T]) Set(value T) { t.Update(func(T) T { return value }) }

// Update publishes what change makes of the current value, as one step.
// change must not use the Topic.
func (t *Topic[T]) Update(change func(T) T) {
	t.mu.Lock()
	t.value = change(t.value)
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
	t.mu.Unlock()
	t.signal.Emit(struct{}{})
}

// Subscribe calls seen with the latest value after each change. It runs on the
// publisher's goroutine, perhaps under the publisher's lock, so it must be
// quick, must not block, and must not call the feature that publishes.
func (t *Topic[T]) Subscribe(seen func(T)) (cancel func()) {
	return t.signal.Subscribe(func(struct{}) { seen(t.Get()) })
}

// Next returns the current value and a channel that closes when it is replaced.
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

// Follow calls seen with the current value, and then with the latest after each
// change, on the caller's goroutine, until ctx ends. seen may take its time.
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

// Event tells subscribers of every occurrence, such as each edit, where a Topic
// would show only the latest. The zero Event is ready to use.
type Event[T any] struct {
	mu          sync.Mutex
	subscribers []*func(T) // replaced, never changed in place
}

// Subscribe calls heard on each Emit, under the same rules as Topic.Subscribe.
func (e *Event[T]) Subscribe(heard func(T)) (cancel func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.subscribers = append(slices.Clip(e.subscribers), &heard)
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.subscribers = slices.DeleteFunc(slices.Clone(e.subscribers), func(s *func(T)) bool { return s == &heard })
	}
}

// Emit calls the subscribers in the order in which they subscribed.
func (e *Event[T]) Emit(value T) {
	e.mu.Lock()
	subscribers := e.subscribers
	e.mu.Unlock()
	for _, heard := range subscribers {
		(*heard)(value)
	}
}
