package system

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"flightdeck/internal/secret"
)

const (
	// maxBody is how much of an answer is read, and keptBody how much is stored.
	maxBody  = 4 << 20
	keptBody = 32 << 10
	// keptRequests is how many different requests a service keeps.
	keptRequests = 30
)

// Request is a request to a service.
type Request struct {
	Service string            `json:"service"`
	Method  string            `json:"method"`
	Path    string            `json:"path"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	// Secrets is the id under which the secrets of a kept request are stored. Its other fields have masks in their place.
	Secrets string `json:"secrets,omitempty"`
}

// Same reports whether two requests are equal and go to the same service.
func (r Request) Same(o Request) bool {
	return r.Service == o.Service && r.Method == o.Method && r.Path == o.Path && r.Body == o.Body &&
		maps.Equal(r.Headers, o.Headers) && r.Secrets == o.Secrets
}

// Exchange is a request and what came of it.
type Exchange struct {
	// Request is the request as it was written, and Sent is the request as it went out.
	Request Request   `json:"request"`
	Sent    Request   `json:"-"`
	URL     string    `json:"url"`
	At      time.Time `json:"at"`
	TraceID string    `json:"trace_id,omitempty"`

	Status   int               `json:"status"`
	Headers  map[string]string `json:"headers"`
	Body     string            `json:"body"`
	Cut      bool              `json:"cut,omitempty"` // there was more of the body
	Duration time.Duration     `json:"duration"`
	// Err says why there was no answer, or only part of one.
	Err string `json:"error,omitempty"`
	// Masked says that the secrets of the URL and of the answer have been masked, as they always are in a file.
	Masked bool `json:"masked,omitempty"`
}

// NewExchange prepares a request to a host.
func NewExchange(r Request, host string) (*Exchange, error) {
	r.Method, r.Path = strings.ToUpper(cmp.Or(strings.TrimSpace(r.Method), http.MethodGet)), strings.TrimSpace(r.Path)
	if rest, own := strings.CutPrefix(r.Path, host); own && (rest == "" || rest[0] == '/' || rest[0] == '?') {
		r.Path = rest
	} else if address, err := url.Parse(r.Path); err == nil && address.Scheme != "" && address.Host != "" {
		return nil, problemf("invalid_argument", "%s is not on the service's host, %s: give a path such as /orders", r.Path, host)
	}
	r.Path = "/" + strings.TrimPrefix(r.Path, "/")
	x := &Exchange{
		Request: r, Sent: r, URL: host + strings.ReplaceAll(r.Path, " ", "%20"), At: time.Now(), Headers: map[string]string{},
	}
	x.Sent.Headers = map[string]string{}
	for name, value := range r.Headers {
		x.Sent.Headers[http.CanonicalHeaderKey(name)] = value
	}
	if _, typed := x.Sent.Headers["Content-Type"]; !typed && json.Valid([]byte(r.Body)) {
		x.Sent.Headers["Content-Type"] = "application/json"
	}
	return x, nil
}

// Send sends the request once. It does not follow a redirect, but records it as the answer.
func (x *Exchange) Send(ctx context.Context) error {
	x.At = time.Now()
	err := x.send(ctx)
	x.Duration = time.Since(x.At)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		x.Err = err.Error()
		return problemf("request_failed", "%s %s: %v", x.Sent.Method, secret.Veil{}.Text(x.URL), err)
	}
	return nil
}

func (x *Exchange) send(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, x.Sent.Method, x.URL, strings.NewReader(x.Sent.Body))
	if err != nil {
		return err
	}
	for name, value := range x.Sent.Headers {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	// The system seldom trusts a development certificate, and loopback traffic cannot be intercepted, so the check is
	// skipped there.
	transport := &http.Transport{
		DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: isLoopback(request.URL.Hostname())},
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	x.Status = response.StatusCode
	for name, values := range response.Header {
		x.Headers[name] = strings.Join(values, ", ")
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	x.Body, x.Cut = string(body[:min(len(body), maxBody)]), len(body) > maxBody
	return err
}

// Formatted is the body as a person wants to read it.
func (x Exchange) Formatted() string {
	var indented bytes.Buffer
	switch {
	case json.Indent(&indented, []byte(x.Body), "", "  ") == nil:
		return indented.String()
	case strings.ContainsRune(x.Body, 0) || !x.Cut && !utf8.ValidString(x.Body):
		return fmt.Sprintf("(%d bytes of %s)", len(x.Body), cmp.Or(x.Headers["Content-Type"], "binary data"))
	}
	return x.Body
}

// Keep puts an exchange first in the list, and removes any earlier exchange of the same request. Each service keeps its
// latest keptRequests exchanges.
func Keep(kept []Exchange, x Exchange) []Exchange {
	count := 1
	return append([]Exchange{x}, slices.DeleteFunc(slices.Clone(kept), func(old Exchange) bool {
		if old.Request.Service != x.Request.Service {
			return false
		} else if old.Request.Same(x.Request) {
			return true
		}
		count++
		return count > keptRequests
	})...)
}

// Abridged is the exchange as it is stored.
func (x Exchange) Abridged() Exchange {
	if !utf8.ValidString(x.Body) || len(x.Body) > keptBody {
		text := x.Formatted()
		x.Body, x.Cut = strings.ToValidUTF8(strings.Clone(text[:min(len(text), keptBody)]), ""), len(text) > keptBody
	}
	return x
}

// ParseHeaders reads lines of "Name: value".
func ParseHeaders(text string) (map[string]string, error) {
	headers := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		name, value, found := strings.Cut(strings.TrimSpace(line), ":")
		name = strings.TrimSpace(name)
		if found && name != "" && !strings.ContainsAny(name, " \t\"{") {
			headers[name] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			return nil, problemf("invalid_argument", "line %d of the headers is not of the form Name: value", i+1)
		}
	}
	return headers, nil
}

// FormatHeaders writes what ParseHeaders reads.
func FormatHeaders(headers map[string]string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		lines = append(lines, name+": "+headers[name])
	}
	return strings.Join(lines, "\n")
}
