// Package tracing collects what traced services report, and joins it into the
// calls between them. The tracers that do the reporting are in package tracer.
//
// A span is one side of a call, as its caller or its callee saw it. Spans arrive
// in any order, and are joined into hops only when someone looks.
package tracing

import (
	"crypto/rand"
	"encoding/hex"
	"strings"
	"time"
)

// Runner is the caller's name in the hops that the request runner makes.
const Runner = "runner"

// MaxBody is how much of a body is kept. The tracers have the same limit.
const MaxBody = 16 << 10

// Kind says which side of a call a span is.
type Kind byte

// The values are the letters that the tracers' reports use.
const (
	Server Kind = 's'
	Client Kind = 'c'
	// Ending completes a client span, once its response's body has been read.
	Ending Kind = 'e'
	// Link is an OpenTelemetry span that is not a call. It is kept only to connect its children to its parent.
	Link Kind = 'l'
)

// Exchange is what was asked and answered in a call, and when.
type Exchange struct {
	Method string
	// Asked is the URL that the caller gave, if a redirect changed it.
	Asked    string
	Status   int
	Error    string
	Start    time.Time
	Duration time.Duration

	Request, Response Message
}

// Span is one side of a call.
type Span struct {
	Kind              Kind
	Service           string
	Trace, ID, Parent string
	URL               string
	Exchange
	// Calls is the recorded execution, in the format that parseCalls reads.
	Calls string
	// Foreign says that the span comes from the service's own OpenTelemetry.
	Foreign bool
}

// spanOverhead is roughly how many bytes a span takes in a Store, apart from its texts.
const spanOverhead = 600

func (s *Span) size() int {
	return spanOverhead + len(s.Method) + len(s.URL) + len(s.Asked) + len(s.Error) + len(s.Calls) +
		len(s.Request.Head) + len(s.Request.Body) + len(s.Response.Head) + len(s.Response.Body)
}

func (s *Span) end() time.Time { return s.Start.Add(s.Duration) }

// Begin starts a new trace with a call that Flightdeck itself makes.
func Begin(service string) *Span {
	return &Span{Kind: Client, Service: service, Trace: randomID(16), ID: randomID(8), Exchange: Exchange{Start: time.Now()}}
}

// Traceparent is the W3C header that makes the callee's work a child of the span.
func (s *Span) Traceparent() string { return "00-" + s.Trace + "-" + s.ID + "-01" }

// Join moves the span into the trace that a traceparent header names, if that is valid.
func (s *Span) Join(traceparent string) {
	if parts := strings.Split(traceparent, "-"); len(parts) >= 4 && isID(parts[1], 16) && isID(parts[2], 8) {
		s.Trace = parts[1]
	}
}

func randomID(bytes int) string {
	id := make([]byte, bytes)
	_, _ = rand.Read(id) // never fails
	return hex.EncodeToString(id)
}

func isID(id string, bytes int) bool {
	for i := range len(id) {
		if c := id[i]; (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return len(id) == 2*bytes && strings.Trim(id, "0") != ""
}
