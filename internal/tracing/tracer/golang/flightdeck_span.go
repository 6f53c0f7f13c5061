//go:build flightdeck_overlay

// The -overlay flag adds these files to package net/http. They use nothing newer than Go 1.20.

package http

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"
)

const flightdeckMaxBody = 16 << 10

var (
	flightdeckToken     = os.Getenv("FLIGHTDECK_HOPS_TOKEN")
	flightdeckAddress   = os.Getenv("FLIGHTDECK_HOPS_ADDRESS")
	flightdeckRedirects = os.Getenv("FLIGHTDECK_HOPS_REDIRECTS")
)

// flightdeckBody is the start of a body, and its size.
type flightdeckBody struct {
	mu   sync.Mutex
	kept []byte
	size int64
}

func (b *flightdeckBody) add(data []byte, text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.size += int64(len(data) + len(text))
	if room := flightdeckMaxBody - len(b.kept); len(data) > room {
		data = data[:room]
	} else if len(text) > room {
		text = text[:room]
	}
	b.kept = append(append(b.kept, data...), text...)
}

func (b *flightdeckBody) seen() (string, int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.kept), b.size
}

// flightdeckTap copies what is read, and calls onEnd once when reading is over.
type flightdeckTap struct {
	io.Reader
	closer io.Closer
	body   *flightdeckBody
	onEnd  func()
	once   sync.Once
}

func (t *flightdeckTap) Read(p []byte) (int, error) {
	n, err := t.Reader.Read(p)
	t.body.add(p[:n], "")
	if err != nil && t.onEnd != nil {
		t.once.Do(t.onEnd)
	}
	return n, err
}

func (t *flightdeckTap) Close() error {
	if t.onEnd != nil {
		t.once.Do(t.onEnd)
	}
	return t.closer.Close()
}

type flightdeckSpan struct {
	trace, id, parent         string
	method, url, asked        string
	status                    int
	failure                   string
	start                     time.Time
	requestHead, responseHead string
	request, response         flightdeckBody
	calls                     flightdeckTree
}

type flightdeckKey struct{}

func flightdeckBegin(method, url string) *flightdeckSpan {
	var random [24]byte
	_, _ = rand.Read(random[:])
	ids := hex.EncodeToString(random[:])
	return &flightdeckSpan{trace: ids[:32], id: ids[32:], parent: "-", method: method, url: url, start: time.Now()}
}

func flightdeckParent(header Header) (trace, id string, given bool) {
	value := header.Get("Traceparent")
	if len(value) < 55 {
		return "", "", false
	}
	trace, id = value[3:35], value[36:52]
	return trace, id, strings.Trim(trace+id, "0123456789abcdef") == "" && strings.Trim(trace, "0") != "" && strings.Trim(id, "0") != ""
}

func flightdeckHead(header Header) string {
	var head strings.Builder
	for name, values := range header {
		for _, value := range values {
			head.WriteString(name + ": " + value + "\n")
		}
	}
	return head.String()
}

func (s *flightdeckSpan) report(kind string) {
	texts := [9]string{s.method, s.url, s.asked, s.failure, s.requestHead, s.responseHead}
	var requestSize, responseSize int64
	if kind == "e" {
		texts = [9]string{}
	} else {
		texts[6], requestSize = s.request.seen()
		texts[8] = s.calls.finish()
	}
	texts[7], responseSize = s.response.seen()
	record := fmt.Appendf(make([]byte, 0, 1024), "%s %s %s %s %d %d %d %d %d %d %d %d %d %d %d %d %d %d\n",
		kind, s.trace, s.id, s.parent, s.status, s.start.UnixMicro(), time.Since(s.start).Microseconds(), requestSize, responseSize,
		len(texts[0]), len(texts[1]), len(texts[2]), len(texts[3]), len(texts[4]), len(texts[5]), len(texts[6]), len(texts[7]), len(texts[8]))
	for _, text := range texts {
		record = append(record, text...)
	}
	flightdeckReporter.add(record)
}

// flightdeckServe replaces a server's call of its handler. The writer and the body keep their concrete types, because
// other code makes type assertions on them.
func flightdeckServe(handler Handler, rw ResponseWriter, req *Request) {
	if flightdeckToken == "" {
		handler.ServeHTTP(rw, req)
		return
	}
	origin := "http://" + req.Host
	if req.TLS != nil {
		origin = "https://" + req.Host
	}
	span := flightdeckBegin(req.Method, origin+req.URL.RequestURI())
	if trace, parent, given := flightdeckParent(req.Header); given {
		span.trace, span.parent = trace, parent
	}
	span.requestHead = flightdeckHead(req.Header)
	if b, plain := req.Body.(*body); plain {
		source := &b.src
		if limited, ok := b.src.(*io.LimitedReader); ok {
			source = &limited.R
		}
		*source = &flightdeckTap{Reader: *source, body: &span.request}
	}
	if w, plain := rw.(*response); plain {
		w.flightdeck = &span.response
	}
	req.ctx = context.WithValue(req.Context(), flightdeckKey{}, span)
	before, returned := flightdeckLabels(), false
	flightdeckLabel(&flightdeckPlace{span: span})
	defer func() {
		flightdeckSetLabels(before)
		span.status = flightdeckStatus(rw)
		if !returned {
			span.failure = "the handler panicked"
		} else if span.status == 0 {
			span.status = StatusOK
		}
		if w, plain := rw.(*response); plain && w.cw.header != nil {
			span.responseHead = flightdeckHead(w.cw.header)
		}
		span.report("s")
	}()
	handler.ServeHTTP(rw, req)
	returned = true
}

func flightdeckRoundTrip(t *Transport, asked *Request) (*Response, error) {
	if flightdeckToken == "" || asked.URL == nil || asked.Header == nil || asked.URL.Host == flightdeckAddress ||
		asked.URL.Scheme != "http" && asked.URL.Scheme != "https" {
		return t.roundTrip(asked)
	}
	req := new(Request)
	*req = *asked
	req.Header = asked.Header.Clone()
	span := flightdeckBegin(valueOrDefault(req.Method, MethodGet), req.URL.Scheme+"://"+strings.ToLower(req.URL.Host)+req.URL.RequestURI())
	if moved := flightdeckRedirected(span.url, req.URL.RequestURI()); moved != nil {
		span.asked, span.url, req.URL, req.Host = span.url, moved.String(), moved, ""
	}
	above, _ := req.Context().Value(flightdeckKey{}).(*flightdeckSpan)
	if above == nil {
		above = flightdeckServing()
	}
	if above != nil {
		span.trace, span.parent = above.trace, above.id
	}
	// The service's own traceparent header is never changed. If the service made the header for this call, and did not
	// merely pass it on, the span takes its ids from the header.
	if trace, id, given := flightdeckParent(req.Header); given && (above == nil || id != above.parent) {
		span.trace, span.id = trace, id
	} else if req.Header["Traceparent"] == nil && req.Header["traceparent"] == nil {
		req.Header.Set("Traceparent", "00-"+span.trace+"-"+span.id+"-01")
	}
	span.requestHead = flightdeckHead(req.Header)
	if req.Host != "" && req.Host != req.URL.Host { // as a reverse proxy sends
		span.requestHead += "Host: " + req.Host + "\n"
	}
	if req.Body != nil && req.Body != NoBody {
		req.Body = &flightdeckTap{Reader: req.Body, closer: req.Body, body: &span.request}
	}
	resp, err := t.roundTrip(req)
	if err != nil {
		span.failure = err.Error()
		span.report("c")
		return resp, err
	}
	resp.Request, span.status, span.responseHead = asked, resp.StatusCode, flightdeckHead(resp.Header)
	span.report("c")
	if resp.Body != nil && resp.Body != NoBody && resp.StatusCode != StatusSwitchingProtocols {
		resp.Body = &flightdeckTap{Reader: resp.Body, closer: resp.Body, body: &span.response, onEnd: func() { span.report("e") }}
	}
	return resp, nil
}

// flightdeckRedirected gives the URL to call instead, if a redirect matches. The file of rules exists only while there
// are redirects.
func flightdeckRedirected(full, path string) *url.URL {
	rules, _ := os.ReadFile(flightdeckRedirects)
	for _, rule := range strings.Split(string(rules), "\n") {
		if prefix, target, found := strings.Cut(rule, "\t"); found && strings.HasPrefix(full, prefix) {
			moved, _ := url.Parse(target + path)
			return moved
		}
	}
	return nil
}
