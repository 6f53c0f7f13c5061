package aspire

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	// maxQueued bounds the notifications that wait for a host, in bytes. Beyond it, lines of output are dropped.
	maxQueued = 16 << 20
	// partingLimit is how long a host gets to take the last notifications.
	partingLimit = time.Second
)

type notification struct {
	text        []byte
	dispensable bool
}

type queue struct {
	items []notification
	size  int
}

func (q *queue) add(all ...notification) {
	for _, n := range all {
		if !n.dispensable || q.size < maxQueued {
			q.items, q.size = append(q.items, n), q.size+len(n.text)
		}
	}
}

// outbox passes notifications to the host's WebSocket, in order, and keeps them while the host has none open.
type outbox struct {
	filled chan struct{}
	// writing is held by the one socket that is served.
	writing sync.Mutex

	mu      sync.Mutex
	waiting queue
	// replace ends the service of the latest socket.
	replace context.CancelFunc
}

func newOutbox() *outbox { return &outbox{filled: make(chan struct{}, 1), replace: func() {}} }

func (o *outbox) add(all ...notification) {
	o.mu.Lock()
	o.waiting.add(all...)
	o.mu.Unlock()
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

// serve writes to a new socket, in place of any earlier one, until life or the socket ends.
func (o *outbox) serve(life context.Context, w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	open, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	defer context.AfterFunc(life, func() { time.AfterFunc(partingLimit, hangUp) })()
	o.mu.Lock()
	o.replace()
	o.replace = hangUp
	o.mu.Unlock()
	o.writing.Lock()
	defer o.writing.Unlock()

	open = socket.CloseRead(open) // reading answers the host's pings
	for o.flush(open, socket) && life.Err() == nil {
		select {
		case <-o.filled:
		case <-life.Done():
			o.flush(open, socket)
		case <-open.Done():
			_ = socket.CloseNow()
			return
		}
	}
	_ = socket.Close(websocket.StatusNormalClosure, "")
}

// flush writes each waiting notification as a message of its own. One that cannot be written waits for the next socket.
func (o *outbox) flush(ctx context.Context, socket *websocket.Conn) bool {
	for {
		o.mu.Lock()
		items := o.waiting.items
		o.mu.Unlock()
		if len(items) == 0 {
			return true
		}
		if socket.Write(ctx, websocket.MessageText, items[0].text) != nil {
			return false
		}
		o.mu.Lock()
		o.waiting = queue{o.waiting.items[1:], o.waiting.size - len(items[0].text)}
		o.mu.Unlock()
	}
}
