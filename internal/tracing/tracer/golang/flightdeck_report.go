//go:build flightdeck_overlay

package http

import (
	"fmt"
	"net"
	"reflect"
	"strings"
	"sync"
	"time"
)

const (
	flightdeckMaxQueued = 4 << 20
	flightdeckBatch     = 25 * time.Millisecond
	flightdeckPatience  = 10 * time.Second
)

// flightdeckQueue sends spans to the collector. Spans that do not fit in the queue are counted and dropped. The sending
// goroutine lives only while there is something to send, so that a test for leaked goroutines finds none.
type flightdeckQueue struct {
	mu             sync.Mutex
	queued         []byte
	spans, dropped int
	sending        bool
	conn           net.Conn
}

var flightdeckReporter flightdeckQueue

func (q *flightdeckQueue) add(record []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.queued)+len(record) > flightdeckMaxQueued {
		q.dropped++
		return
	}
	q.queued, q.spans = append(q.queued, record...), q.spans+1
	if !q.sending {
		q.sending = true
		time.AfterFunc(flightdeckBatch, q.send)
	}
}

func (q *flightdeckQueue) send() {
	q.mu.Lock()
	batch, spans, reportedDrops := q.queued, q.spans, q.dropped
	q.queued, q.spans = nil, 0
	q.mu.Unlock()
	delivered := q.post(batch, reportedDrops)
	q.mu.Lock()
	defer q.mu.Unlock()
	if delivered {
		q.dropped -= reportedDrops
	} else {
		q.dropped += spans
	}
	q.sending = q.spans > 0
	if q.sending {
		time.AfterFunc(flightdeckBatch, q.send)
	}
}

func (q *flightdeckQueue) post(batch []byte, dropped int) bool {
	if q.conn == nil {
		conn, err := net.DialTimeout("tcp", flightdeckAddress, flightdeckPatience)
		if err != nil {
			return false
		}
		q.conn = conn
	}
	_ = q.conn.SetDeadline(time.Now().Add(flightdeckPatience))
	message := net.Buffers{fmt.Appendf(nil, "POST /v1/hops HTTP/1.1\r\nHost: %s\r\nFlightdeck-Token: %s\r\nFlightdeck-Dropped: %d\r\nContent-Length: %d\r\n\r\n",
		flightdeckAddress, flightdeckToken, dropped, len(batch)), batch}
	answer := make([]byte, 1024)
	if _, err := message.WriteTo(q.conn); err == nil {
		if n, _ := q.conn.Read(answer); strings.HasPrefix(string(answer[:n]), "HTTP/1.1 200") {
			return true
		}
	}
	_ = q.conn.Close()
	q.conn = nil
	return false
}

// flightdeckStatus gives the status that a handler has written, or 0. HTTP/2's writer is read by reflection, because its
// type has different names in different versions of Go.
func flightdeckStatus(rw ResponseWriter) int {
	if w, plain := rw.(*response); plain {
		if w.status == 0 && w.conn.hijacked() {
			return StatusSwitchingProtocols
		}
		return w.status
	}
	value := reflect.ValueOf(rw)
	for _, name := range []string{"rws", "status"} {
		value = reflect.Indirect(value)
		if value.Kind() != reflect.Struct {
			return 0
		}
		value = value.FieldByName(name)
	}
	if !value.CanInt() {
		return 0
	}
	return int(value.Int())
}
