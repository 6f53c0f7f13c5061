package tracing

import (
	"compress/gzip"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"flightdeck/internal/secret"
)

// Message is a request or a response, as far as it was seen.
type Message struct {
	// Head has a line for each header, including credentials. To show the headers, use Headers, which masks those.
	Head string
	// Body holds the first MaxBody bytes of the body, and Size is the length of the whole body.
	Body string
	Size int64
}

// NewMessage records a message that Flightdeck itself sent or received.
func NewMessage(headers map[string]string, body string) Message {
	var head strings.Builder
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		head.WriteString(name + ": " + headers[name] + "\n")
	}
	return Message{head.String(), strings.Clone(body[:min(len(body), MaxBody)]), int64(len(body))}
}

// Headers gives the headers behind a veil.
func (m Message) Headers(veil secret.Veil) map[string]string { return veil.Table(m.unmasked()) }

func (m Message) unmasked() map[string]string {
	headers := map[string]string{}
	for line := range strings.Lines(m.Head) {
		name, value, found := strings.Cut(line, ":")
		if !found || name == "" || strings.Contains(name, " ") { // a request or status line
			continue
		}
		name, value = http.CanonicalHeaderKey(name), strings.TrimSpace(value)
		if earlier, repeated := headers[name]; repeated {
			value = earlier + ", " + value
		}
		headers[name] = value
	}
	return headers
}

// Cut reports whether there was more to the body than was kept.
func (m Message) Cut() bool { return m.Size > int64(len(m.Body)) }

var firstChunk = regexp.MustCompile(`^[0-9a-fA-F]{1,8}\r\n`)

// unframed removes the framing of chunked encoding, for a body that a tracer recorded as it was sent on the wire.
func (m Message) unframed() Message {
	if !firstChunk.MatchString(m.Body) || !strings.EqualFold(m.unmasked()["Transfer-Encoding"], "chunked") {
		return m
	}
	if plain, err := io.ReadAll(httputil.NewChunkedReader(strings.NewReader(m.Body))); err == nil || m.Cut() && len(plain) > 0 {
		m.Body, m.Size = string(plain), m.Size-int64(len(m.Body)-len(plain))
	}
	return m
}

// Text gives the body as readable text, or false if the body is not text.
func (m Message) Text() (string, bool) {
	body := m.Body
	if unzipped, err := gzip.NewReader(strings.NewReader(body)); err == nil {
		plain, _ := io.ReadAll(io.LimitReader(unzipped, MaxBody)) // a cut body ends early
		body = string(plain)
	}
	for range utf8.UTFMax - 1 { // the cut may have split a character
		if !utf8.ValidString(body) && m.Cut() {
			body = body[:len(body)-1]
		}
	}
	if !utf8.ValidString(body) || strings.ContainsRune(body, 0) {
		return "", false
	}
	return body, true
}

// or fills in what this side of a call did not see from what the other side saw.
func (m Message) or(other Message) Message {
	if m.Head == "" {
		m.Head = other.Head
	}
	if len(other.Body) > len(m.Body) {
		m.Body = other.Body
	}
	m.Size = max(m.Size, other.Size)
	return m
}
