package terminal

import "sync"

// queue passes bytes from one goroutine to another, which takes all that has gathered at once.
type queue struct {
	mu      sync.Mutex
	changed sync.Cond
	bytes   []byte
	limit   int
	closed  bool
}

func newQueue(limit int) *queue {
	q := &queue{limit: limit}
	q.changed.L = &q.mu
	return q
}

// Write adds bytes, once the queue has room.
func (q *queue) Write(bytes []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.bytes) >= q.limit {
		q.changed.Wait()
	}
	q.bytes = append(q.bytes, bytes...)
	q.changed.Broadcast()
	return len(bytes), nil
}

// offer adds bytes if they fit now. A closed queue drops them.
func (q *queue) offer(bytes []byte) (fits bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	fits = len(q.bytes)+len(bytes) <= q.limit
	if fits && !q.closed {
		q.bytes = append(q.bytes, bytes...)
		q.changed.Broadcast()
	}
	return fits
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Broadcast()
}

// drain passes each batch to use, until the queue is closed and empty. A batch is valid only during that call.
func (q *queue) drain(use func([]byte)) {
	for batch := q.take(nil); len(batch) > 0; batch = q.take(batch) {
		use(batch)
	}
}

func (q *queue) take(spare []byte) (batch []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.bytes) == 0 && !q.closed {
		q.changed.Wait()
	}
	batch, q.bytes = q.bytes, spare[:0]
	q.changed.Broadcast()
	return batch
}
