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
	// maxInFlight bounds the total size of the exports that are being read at one time.
	maxInFlight = 3 * maxMessage
	// maxExported bounds the spans that one export adds.
	maxExported = 20_000
	// readLimit frees the memory that is reserved for a sender that stalls, such as one that is stopped at a breakpoint.
	readLimit = 30 * time.Second

	// TokenHeader is the header that carries a run's token. The token may also come as "Authorization: Bearer", or in the
	// path of an Endpoint.
	TokenHeader   = "Flightdeck-Token"
	droppedHeader = "Flightdeck-Dropped"
	runPrefix     = "/run/"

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
	c := &Collector{
		store: store, listener: listener, served: make(chan struct{}), inFlight: semaphore.NewWeighted(maxInFlight),
		services: map[string]string{},
	}
	c.server = &http.Server{
		Handler: c, ReadTimeout: readLimit, IdleTimeout: time.Hour, MaxHeaderBytes: 16 << 10, ErrorLog: log.New(io.Discard, "", 0),
	}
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

// Endpoint gives the OTLP endpoint for one run. The token is part of the URL, and not a header, so that a program which
// exports to another endpoint does not send the token there.
func Endpoint(address, token string) string { return "http://" + address + runPrefix + token }

// Admit gives the token for a new run of a service. The token of the service's previous run stops working.
func (c *Collector) Admit(service string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.services, func(_, name string) bool { return name == service })
	token := rand.Text()
	c.services[token] = service
	return token
}

// sender gives the service that the request's token belongs to, and the request's path with any token removed.
func (c *Collector) sender(r *http.Request) (service, path string, known bool) {
	path = r.URL.Path
	tokens := []string{r.Header.Get(TokenHeader), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")}
	if rest, found := strings.CutPrefix(path, runPrefix); found {
		token, signal, _ := strings.Cut(rest, "/")
		tokens, path = []string{token}, "/"+signal
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, token := range tokens {
		if service, known := c.services[token]; known {
			return service, path, true
		}
	}
	return "", path, false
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
	case media == jsonType: // logs and metrics have no member that holds spans, so decoding them finds none
		return decodeJSON, nil
	case media != protobufType:
		return nil, &refusal{http.StatusUnsupportedMediaType, "the Content-Type must be " + protobufType + " or " + jsonType}
	case path != "/v1/traces":
		return checkProtobuf, nil
	}
	return decodeProtobuf, nil
}

func (c *Collector) receive(r *http.Request, media string) (rejected int, refused *refusal) {
	service, path, known := c.sender(r)
	if !known {
		return 0, &refusal{http.StatusUnauthorized, "export to this run's OTEL_EXPORTER_OTLP_ENDPOINT, which holds its token"}
	}
	if r.Method != http.MethodPost {
		return 0, &refusal{http.StatusMethodNotAllowed, "export with POST"}
	}
	decode, refused := decoderFor(path, media)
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
