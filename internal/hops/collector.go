package hops

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"mime"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxMessage bounds one export, before and after it is unzipped. An SDK's full batch is about a tenth of it.
	maxMessage = 8 << 20
	// maxInFlight bounds all the exports that are being read.
	maxInFlight = 8 * maxMessage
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

// refusal is an export's failure, with its HTTP status.
type refusal struct {
	status int
	text   string
}

func (c *Collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	rejected, refused := c.receive(r, media)
	const whyRejected = "a span lacks valid ids, or the export has too many"
	var answer []byte
	switch {
	case media == jsonType && refused != nil:
		answer, _ = json.Marshal(map[string]string{"message": refused.text})
	case media == jsonType && rejected > 0:
		answer, _ = json.Marshal(map[string]any{"partialSuccess": map[string]string{"rejectedSpans": strconv.Itoa(rejected), "errorMessage": whyRejected}})
	case media == jsonType:
		answer = []byte("{}")
	case refused != nil:
		answer = protobufStatus(refused.text)
	case rejected > 0:
		answer = protobufPartial(rejected, whyRejected)
	}
	if media != jsonType {
		media = protobufType
	}
	w.Header().Set("Content-Type", media)
	if refused != nil {
		w.Header().Set("Connection", "close") // so that the rest of the body is never read
		switch refused.status {
		case http.StatusServiceUnavailable:
			w.Header().Set("Retry-After", "1")
		case http.StatusMethodNotAllowed:
			w.Header().Set("Allow", http.MethodPost)
		}
		w.WriteHeader(refused.status)
	}
	_, _ = w.Write(answer)
}

func decoderFor(path, media string) (func([]byte, func(*Span)) error, *refusal) {
	switch {
	case path == "/v1/hops":
		return decodeReport, nil
	case path != "/v1/traces" && path != "/v1/metrics" && path != "/v1/logs":
		return nil, &refusal{http.StatusNotFound, "export traces to /v1/traces"}
	case media != protobufType && media != jsonType:
		return nil, &refusal{http.StatusUnsupportedMediaType, "the Content-Type must be " + protobufType + " or " + jsonType}
	case path != "/v1/traces": // accepted, so that an SDK does not fill its service's log with errors
		return func([]byte, func(*Span)) error { return nil }, nil
	case media == jsonType:
		return decodeJSON, nil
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
	data, release, refused := c.read(r)
	if refused != nil {
		return 0, refused
	}
	defer release()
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
	c.store.Add(spans...)
	c.store.countDropped(service, rejected+number(r.Header.Get(droppedHeader)))
	return rejected, nil
}

func (c *Collector) read(r *http.Request) (data []byte, release func(), refused *refusal) {
	tooLarge := &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("an export may have %d MiB at most", maxMessage>>20)}
	encoding := strings.ToLower(r.Header.Get("Content-Encoding"))
	share := r.ContentLength
	switch {
	case encoding != "" && encoding != "identity" && encoding != "gzip":
		return nil, nil, &refusal{http.StatusUnsupportedMediaType, "the Content-Encoding must be gzip, or none"}
	case share > maxMessage:
		return nil, nil, tooLarge
	case share < 0 || encoding == "gzip":
		share = maxMessage
	}
	if !c.inFlight.TryAcquire(share) {
		return nil, nil, &refusal{http.StatusServiceUnavailable, "too many exports are being read"}
	}
	release = func() { c.inFlight.Release(share) }
	buffer := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	body := http.MaxBytesReader(nil, r.Body, maxMessage)
	var err error
	if encoding == "gzip" {
		body, err = gzip.NewReader(body)
	}
	if err == nil {
		_, err = buffer.ReadFrom(http.MaxBytesReader(nil, body, maxMessage))
	}
	if err == nil {
		return buffer.Bytes(), release, nil
	}
	release()
	if _, past := errors.AsType[*http.MaxBytesError](err); past {
		return nil, nil, tooLarge
	}
	return nil, nil, &refusal{http.StatusBadRequest, "the export cannot be read: " + err.Error()}
}
