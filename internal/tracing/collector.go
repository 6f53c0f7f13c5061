package tracing

import (
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"maps"
	"mime"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxMessage bounds one export, before and after it is unzipped. It is the size that OTLP recommends.
	maxMessage = 20 << 20
	// maxInFlight bounds all the exports that are being read.
	maxInFlight = 3 * maxMessage
	// maxExported bounds the spans that one export adds.
	maxExported = 20_000
	// readLimit frees the share of a sender that stalls, as one at a breakpoint does.
	readLimit = 30 * time.Second

	// TokenHeader carries a run's token. "Authorization: Bearer" does too.
	TokenHeader   = "Flightdeck-Token"
	droppedHeader = "Flightdeck-Dropped"

	protobufType, jsonType = "application/x-protobuf", "application/json"
)

// Collector receives spans on loopback: OTLP/HTTP at /v1/traces, and our tracers' reports at /v1/hops.
type Collector struct {
	store    *Store
	listener net.Listener
	server   *http.Server
	served   chan struct{}
	inFlight *semaphore.Weighted

	mu       sync.Mutex
	services map[string]string // by token
}

// Listen starts a Collector, which Close ends.
func Listen(store *Store) (*Collector, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the hop collector: %w", err)
	}
	c := &Collector{store: store, listener: listener, served: make(chan struct{}), inFlight: semaphore.NewWeighted(maxInFlight), services: map[string]string{}}
	c.server = &http.Server{Handler: c, ReadTimeout: readLimit, IdleTimeout: time.Hour, MaxHeaderBytes: 16 << 10, ErrorLog: log.New(io.Discard, "", 0)}
	go func() {
		defer close(c.served)
		_ = c.server.Serve(listener)
	}()
	return c, nil
}

// Address is the collector's host and port.
func (c *Collector) Address() string { return c.listener.Addr().String() }

// Close ends the collector and its connections.
func (c *Collector) Close() {
	_ = c.server.Close()
	<-c.served
}

// Admit gives the token for a new run of a service. That of its last run stops working.
func (c *Collector) Admit(service string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.services, func(_, name string) bool { return name == service })
	token := rand.Text()
	c.services[token] = service
	return token
}

func (c *Collector) sender(r *http.Request) (service string, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if service, known = c.services[r.Header.Get(TokenHeader)]; !known {
		service, known = c.services[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	}
	return service, known
}

func (c *Collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	rejected, refused := c.receive(r, media)
	answer(w, media, rejected, refused)
}

// unwanted are OTLP's other signals. They are accepted, so that an SDK does not fill its service's log with errors.
var unwanted = []string{"/v1/metrics", "/v1/logs", "/v1development/profiles"}

func decoderFor(path, media string) (func([]byte, func(*Span)) error, *refusal) {
	switch {
	case path == "/v1/hops":
		return decodeReport, nil
	case path != "/v1/traces" && !slices.Contains(unwanted, path):
		return nil, &refusal{http.StatusNotFound, "export traces to /v1/traces"}
	case media == jsonType: // another signal has no member that holds spans
		return decodeJSON, nil
	case media != protobufType:
		return nil, &refusal{http.StatusUnsupportedMediaType, "the Content-Type must be " + protobufType + " or " + jsonType}
	case path != "/v1/traces":
		return checkProtobuf, nil
	}
	return decodeProtobuf, nil
}

func (c *Collector) receive(r *http.Request, media string) (rejected int, refused *refusal) {
	service, known := c.sender(r)
	if !known {
		return 0, &refusal{http.StatusUnauthorized, "send this run's token, which is in OTEL_EXPORTER_OTLP_HEADERS"}
	}
	if r.Method != http.MethodPost {
		return 0, &refusal{http.StatusMethodNotAllowed, "export with POST"}
	}
	decode, refused := decoderFor(r.URL.Path, media)
	if refused != nil {
		return 0, refused
	}
	room := &share{of: c.inFlight}
	defer room.release()
	data, refused := read(r, room)
	if refused != nil {
		return 0, refused
	}
	var spans []*Span
	err := decode(data, func(span *Span) {
		if span == nil || len(spans) == maxExported {
			rejected++
			return
		}
		span.Service, spans = service, append(spans, span)
	})
	if err != nil {
		return 0, &refusal{http.StatusBadRequest, "the export cannot be decoded: " + err.Error()}
	}
	c.store.countDropped(service, rejected+number(r.Header.Get(droppedHeader)))
	return rejected + c.store.Add(spans...), nil
}
