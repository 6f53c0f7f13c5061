package shell

import (
	"slices"
	"sync"

	"fyne.io/fyne/v2"
)

// backlog holds the calls that are on their way to the UI thread. Fyne picks at
// random between those and new keys, so on a busy machine a key could overtake
// the news that a file has opened, and be typed into the wrong one.
type backlog struct {
	mu    sync.Mutex
	calls []*func()

	flushing bool // the UI thread owns it
}

// add has the UI thread make a call.
func (b *backlog) add(call func()) {
	b.mu.Lock()
	b.calls = append(b.calls, &call)
	b.mu.Unlock()
	wake()
	fyne.Do(func() { b.run(&call) })
}

// run makes a call, unless it has been made.
func (b *backlog) run(call *func()) {
	b.mu.Lock()
	i := slices.Index(b.calls, call)
	if i >= 0 {
		b.calls = slices.Delete(b.calls, i, i+1)
	}
	b.mu.Unlock()
	if i >= 0 {
		(*call)()
	}
}

// flush makes the waiting calls now.
func (b *backlog) flush() {
	b.mu.Lock()
	waiting := slices.Clone(b.calls)
	b.mu.Unlock()
	b.flushing = true
	for _, call := range waiting {
		b.run(call)
	}
	b.flushing = false
}

// idle reports whether nothing is waiting for the call under way: no other call, and no key that is flushing it.
func (b *backlog) idle() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.calls) == 0 && !b.flushing
}
