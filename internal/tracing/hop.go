package tracing

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/secret"
)

// Unknown is the name of the caller when a hop came from a program that is not traced, such as a browser.
const Unknown = "client"

// Hop is one call.
type Hop struct {
	ID, Parent string
	Depth      int
	From, To   string
	// Outside says that To is the name of a host, and not of a service.
	Outside bool
	// Origin is the scheme, host and port that were called, where known.
	Origin, Path string
	Exchange
	GRPC GRPC

	served *Span // nil until the callee has reported
}

// Failed reports whether the call got no answer, a status of 500 or more, or a gRPC status other than OK.
func (h Hop) Failed() bool { return h.Error != "" || h.Status >= 500 }

// Served reports whether the callee has reported its side of the call.
func (h Hop) Served() bool { return h.served != nil }

// ServedSpan gives the id of the callee's span, or "" until it has reported.
func (h Hop) ServedSpan() string {
	if h.served == nil {
		return ""
	}
	return h.served.ID
}

// Expects reports whether a hop that has no caller came with a traceparent header, which means that its caller may still report.
func (h Hop) Expects() bool { return h.served != nil && h.served.Parent != "" }

// Execution gives the callee's own functions that ran, and whether more ran than were recorded.
func (h Hop) Execution() (calls []Call, cut bool) {
	if h.served == nil {
		return []Call{}, false
	}
	return parseCalls(h.served.Calls)
}

// Veil gives a veil that also knows the secrets of the hop's request, which its response may repeat.
func (h Hop) Veil(veil secret.Veil) secret.Veil {
	body, _ := h.Request.Text()
	parts := h.Request.unmasked()
	parts[""] = h.Path + "\n" + body
	for name, text := range parts {
		_, secrets := secret.Split(name, text)
		veil = veil.Knowing(secrets)
	}
	return veil
}

// Replay gives the headers for sending the hop again, with its credentials.
func (h Hop) Replay() (map[string]string, error) {
	headers := h.Request.unmasked()
	if h.Request.Cut() || number(headers["Content-Length"]) > len(h.Request.Body) {
		return nil, errors.New("its body was not kept whole")
	}
	for _, name := range []string{
		"Host", "Connection", "Keep-Alive", "Content-Length", "Transfer-Encoding", "Accept-Encoding", "Expect",
		"Traceparent", "Tracestate", "Request-Id",
	} {
		delete(headers, name)
	}
	return headers, nil
}

// Request holds the hops of one trace. Each hop comes after its parent, and siblings are in order of time.
type Request struct {
	ID   string
	Hops []Hop
	// Updated is when the last span arrived.
	Updated time.Time
}

// Find finds a hop by its id, or by the id that it had before its caller reported.
func (r Request) Find(id string) (Hop, bool) {
	i := slices.IndexFunc(r.Hops, func(h Hop) bool { return h.ID == id || h.served != nil && h.served.ID == id })
	if i < 0 {
		return Hop{}, false
	}
	return r.Hops[i], true
}

// Span gives the time from the start of the first hop to the end of the last.
func (r Request) Span() (start time.Time, length time.Duration) {
	for i, h := range r.Hops {
		if i == 0 || h.Start.Before(start) {
			start = h.Start
		}
	}
	for _, h := range r.Hops {
		length = max(length, h.Start.Add(h.Duration).Sub(start))
	}
	return start, length
}

// Hosts maps each address to the service that listens there. It names the callee of a call when the callee does not report.
type Hosts map[string]string

// Add records where a service listens.
func (h Hosts) Add(service, host string) {
	if origin, _ := splitURL(host); origin != "" {
		h[address(origin)] = service
	}
}

// AddProxy records an address at which calls are passed on to a service. Where replicas share the address, only the one
// that answers can tell whose call it was.
func (h Hosts) AddProxy(service, host string, shared bool) {
	h.Add(service, host)
	if origin, _ := splitURL(host); shared {
		delete(h, address(origin))
	}
}

const loopback = "localhost"

// address gives an origin's host and port in a normal form, so that two origins can be compared.
func address(origin string) string {
	u, err := url.Parse(origin)
	if err != nil {
		return origin
	}
	host := strings.ToLower(u.Hostname())
	if host == "127.0.0.1" || host == "::1" || host == "0.0.0.0" || host == "::" {
		host = loopback
	}
	return net.JoinHostPort(host, cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

// Local reports whether the hop went to this machine.
func (h Hop) Local() bool { return strings.HasPrefix(address(h.Origin), loopback+":") }

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// splitURL splits a URL into its origin, without any credentials, and its path with the query.
func splitURL(text string) (origin, path string) {
	scheme, rest, found := strings.Cut(text, "://")
	if !found || strings.ContainsAny(scheme, "/?") {
		return "", text
	}
	end := strings.IndexAny(rest, "/?#")
	if end < 0 {
		end = len(rest)
	}
	host, path := rest[:end], rest[end:]
	path, _, _ = strings.Cut(path, "#")
	return scheme + "://" + host[strings.LastIndex(host, "@")+1:], "/" + strings.TrimPrefix(path, "/")
}

// Edge stands for the calls from one service to another, or to an outside host.
type Edge struct {
	From, To string
	Outside  bool
	// Last is the latest of the calls, and Trace is the id of its request.
	Trace string
	Last  Hop
}

// maxEdges keeps a crawler from filling the canvas.
const maxEdges = 200

// Edges adds the calls of some requests to the edges that are known.
func Edges(known []Edge, requests []Request) []Edge {
	// A host that seemed to be outside turns out to be a service once that service reports, so its edges are rebuilt.
	edges := slices.DeleteFunc(slices.Clone(known), func(e Edge) bool {
		return e.Outside && slices.ContainsFunc(requests, func(r Request) bool { return r.ID == e.Trace })
	})
	at := map[[2]string]int{}
	for i, e := range edges {
		at[[2]string{e.From, e.To}] = i
	}
	for _, request := range requests {
		for _, hop := range request.Hops {
			edge := Edge{hop.From, hop.To, hop.Outside, request.ID, hop}
			i, seen := at[[2]string{hop.From, hop.To}]
			switch {
			case hop.From == Runner || hop.From == Unknown:
			case seen && !hop.Start.Before(edges[i].Last.Start):
				edges[i] = edge
			case !seen && len(edges) < maxEdges:
				at[[2]string{hop.From, hop.To}], edges = len(edges), append(edges, edge)
			}
		}
	}
	slices.SortFunc(edges, func(a, b Edge) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	return edges
}
