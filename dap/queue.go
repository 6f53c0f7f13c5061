package dap

import "sync"

// queue carries events from the reader to the dispatcher. The queue is unbounded so that the reader never blocks,
// because the dispatcher may be waiting for a response that only the reader can deliver.
type queue struct {
	mu     sync.Mutex
	items  []message
	signal chan struct{}
}

func newQueue() *queue { return &queue{signal: make(chan struct{}, 1)} }

func (q *queue) push(m message) {
	q.mu.Lock()
	q.items = append(q.items, m)
	q.mu.Unlock()
	select {
	case q.signal <- struct{}{}:
	default:
	}
}

func (q *queue) close() { close(q.signal) }

// drain handles every message in order, and returns once the queue is closed.
func (q *queue) drain(handle func(message)) {
	for range q.signal {
		q.mu.Lock()
		items := q.items
		q.items = nil
		q.mu.Unlock()
		for _, m := range items {
			handle(m)
		}
	}
}
