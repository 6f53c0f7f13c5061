package tracing

import (
	"cmp"
	"net"
	"strings"
	"time"
)

// otlpSpan holds the parts of an OpenTelemetry span that a hop needs. Both the JSON and the protobuf encoding are decoded
// one span at a time, so that a whole message is never in memory twice.
type otlpSpan struct {
	trace, id, parent string
	name              string
	kind              int
	start, end        uint64
	failed            bool
	failure           string
	attributes        map[string]string
}

// The values of OTLP's SpanKind and StatusCode.
const (
	otlpServer, otlpClient, otlpProducer, otlpConsumer = 2, 3, 4, 5
	otlpError                                          = 2
)

const (
	requestHeader, responseHeader = "http.request.header.", "http.response.header."
	maxAttributes, maxAttribute   = 128, 4 << 10
)

func (o *otlpSpan) set(key, value string) {
	if o.attributes == nil {
		o.attributes = map[string]string{}
	}
	if len(o.attributes) < maxAttributes {
		o.attributes[capped(key)] = capped(value)
	}
}

func capped(text string) string {
	if len(text) > maxAttribute {
		return strings.Clone(text[:maxAttribute])
	}
	return text
}

// first gives the value of the first of these attributes that is set. There are several keys because OpenTelemetry's
// semantic conventions have renamed most attributes.
func (o *otlpSpan) first(keys ...string) string {
	for _, key := range keys {
		if value := o.attributes[key]; value != "" {
			return value
		}
	}
	return ""
}

// span converts the span, and gives nil if its ids are not valid.
func (o *otlpSpan) span() *Span {
	if !isID(o.trace, 16) || !isID(o.id, 8) {
		return nil
	}
	s := &Span{Kind: Link, Trace: o.trace, ID: o.id, Exchange: Exchange{Start: time.Unix(0, int64(o.start))}, Foreign: true}
	if isID(o.parent, 8) {
		s.Parent = o.parent
	}
	switch o.kind {
	case otlpServer, otlpConsumer:
		s.Kind = Server
	case otlpClient, otlpProducer:
		s.Kind = Client
	default:
		return s
	}
	s.Duration = time.Duration(max(o.end, o.start) - o.start)
	s.Method = o.first("http.request.method", "http.method", "db.operation.name", "db.operation", "rpc.system", "rpc.system.name",
		"messaging.operation.name")
	s.Status, s.URL = number(o.first("http.response.status_code", "http.status_code")), o.url()
	if o.failed && s.Status == 0 {
		s.Error = cmp.Or(capped(o.failure), o.first("error.type"), "failed")
	}
	request, response := map[string]string{}, map[string]string{}
	for key, value := range o.attributes {
		if name, found := strings.CutPrefix(key, requestHeader); found {
			request[name] = value
		} else if name, found := strings.CutPrefix(key, responseHeader); found {
			response[name] = value
		}
	}
	o.grpcHeaders(response)
	s.Request, s.Response = NewMessage(request, ""), NewMessage(response, "")
	return s
}

func (o *otlpSpan) url() string {
	if full := o.first("url.full", "http.url"); full != "" {
		return full
	}
	path := o.first("url.path", "http.target", "http.route")
	if query := o.first("url.query"); query != "" {
		path += "?" + strings.TrimPrefix(query, "?")
	}
	host := o.first("server.address", "net.peer.name", "peer.service", "db.system.name", "db.system", "messaging.system")
	path = cmp.Or(path, capped(o.name))
	if host == "" {
		return path
	}
	if port := o.first("server.port", "net.peer.port"); port != "" {
		host = net.JoinHostPort(host, port)
	}
	return cmp.Or(o.first("url.scheme", "http.scheme"), "tcp") + "://" + host + "/" + strings.TrimPrefix(path, "/")
}
