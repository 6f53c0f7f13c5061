package shell

import (
	"slices"
	"sync"

	"fyne.io/fyne/v2"
)

// backlog holds the calls that are on their way to the UI thread. Fyne picks at random between such calls and new keys.
// On a busy machine, a key could then be handled before the call that shows a newly opened file, and be typed into the
// wrong file.
type backlog struct {
	mu    sync.Mutex
	calls []*func()

	flushing bool // only the UI thread uses this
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

// idle reports whether the current call may block: no other call is waiting, and no key is flushing the backlog.
func (b *backlog) idle() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.calls) == 0 && !b.flushing
}
