package tracing

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// joiner pairs each caller's span with its callee's.
type joiner struct {
	hosts Hosts
	spans []*Span
	// byID maps a span's id to the span that is used for it, which differs when the span was a duplicate.
	byID    map[string]*Span
	endings map[string]*Span
	hopOf   map[*Span]*Hop
}

func join(t trace, hosts Hosts) Request {
	j := joiner{hosts: hosts, byID: map[string]*Span{}, endings: map[string]*Span{}, hopOf: map[*Span]*Hop{}}
	j.index(t.spans)
	var hops []*Hop
	for _, span := range j.spans {
		if span.Kind == Client {
			j.hopOf[span] = j.called(span)
			hops = append(hops, j.hopOf[span])
		}
	}
	causes := map[*Hop]*Span{}
	for _, span := range j.spans {
		cause := j.above(span)
		if span.Kind == Server {
			if caller := j.hopOf[cause]; caller != nil && cause.Kind == Client && caller.served == nil &&
				!j.passedOn(caller, span) {
				j.hopOf[span] = caller
				caller.serve(span)
				continue
			}
			j.hopOf[span] = &Hop{ID: span.ID, From: Unknown, Exchange: Exchange{Start: span.Start, Duration: span.Duration}}
			j.hopOf[span].serve(span)
			hops = append(hops, j.hopOf[span])
		}
		causes[j.hopOf[span]] = cause
	}
	for _, hop := range hops {
		responses := []Message{hop.Response}
		if hop.served != nil {
			responses = append(responses, hop.served.Response)
		}
		hop.readGRPC(responses...)
	}
	for hop, cause := range causes {
		if parent := j.hopOf[cause]; parent != nil && parent != hop {
			hop.Parent = parent.ID
			if hop.From == Unknown { // an untraced service passed the header on
				hop.From = parent.To
			}
		}
	}
	return Request{ID: t.id, Hops: inTreeOrder(hops), Updated: t.updated}
}

// index drops duplicate spans. A service that has its own OpenTelemetry reports each call twice. Our tracer's span is the
// one that is kept, because it has more detail.
func (j *joiner) index(spans []*Span) {
	spans = slices.Clone(spans)
	slices.SortStableFunc(spans, func(a, b *Span) int { return a.Start.Compare(b.Start) })
	for _, span := range spans {
		if span.Kind == Ending {
			j.endings[span.ID] = span
		} else if !span.Foreign && j.byID[span.ID] == nil {
			j.byID[span.ID], j.spans = span, append(j.spans, span)
		}
	}
	ours := j.spans
	twinned := map[*Span]bool{}
	for _, span := range spans {
		if !span.Foreign || j.byID[span.ID] != nil {
			continue
		}
		j.byID[span.ID] = span
		if i := slices.IndexFunc(ours, func(our *Span) bool { return !twinned[our] && twins(our, span) }); i >= 0 {
			j.byID[span.ID], twinned[ours[i]] = ours[i], true
		} else if span.Kind != Link {
			j.spans = append(j.spans, span)
		}
	}
}

func twins(our, their *Span) bool {
	const skew = 5 * time.Millisecond // some runtimes' clocks count only milliseconds
	if our.Kind != their.Kind || our.Service != their.Service || our.Start.After(their.end().Add(skew)) ||
		their.Start.After(our.end().Add(skew)) {
		return false
	}
	if our.Kind == Server {
		return our.Parent == their.Parent
	}
	return our.Method == their.Method && bare(cmp.Or(our.Asked, our.URL)) == bare(their.URL)
}

// bare gives a URL's path without the query, which OpenTelemetry may have redacted.
func bare(url string) string {
	_, path := splitURL(url)
	path, _, _ = strings.Cut(path, "?")
	return path
}

// above finds the span's nearest ancestor that is a client span or a server span.
func (j *joiner) above(span *Span) *Span {
	for range len(j.byID) { // the parent ids may form a cycle
		span = j.byID[span.Parent]
		if span == nil || span.Kind != Link {
			return span
		}
	}
	return nil
}

// passedOn reports whether the call's header reached the answering service through another, untraced service.
func (j *joiner) passedOn(call *Hop, answer *Span) bool {
	origin, _ := splitURL(answer.URL)
	return !call.Outside && call.To != answer.Service && address(origin) != address(call.Origin)
}

func (j *joiner) called(span *Span) *Hop {
	hop := &Hop{ID: span.ID, From: span.Service, Exchange: span.Exchange}
	if origin, path := splitURL(span.Asked); origin != "" {
		hop.Asked = origin + path // without credentials
	}
	if ending := j.endings[span.ID]; ending != nil {
		hop.Duration, hop.Response = max(hop.Duration, ending.Duration), hop.Response.or(Message{Body: ending.Response.Body, Size: ending.Response.Size})
		hop.Response.Head += ending.Response.Head // the trailers
	}
	hop.Origin, hop.Path = splitURL(span.URL)
	hop.To = j.hosts[address(hop.Origin)]
	if hop.To == "" {
		scheme, host, _ := strings.Cut(hop.Origin, "://")
		hop.To, hop.Outside = cmp.Or(strings.TrimSuffix(host, ":"+defaultPorts[scheme]), "outside"), true
	}
	return hop
}

// serve adds the callee's side to the hop. The callee's headers are preferred, since they are the ones that arrived.
func (h *Hop) serve(span *Span) {
	origin, path := splitURL(span.URL)
	h.served, h.To, h.Outside = span, span.Service, false
	h.Origin, h.Path, h.Method = cmp.Or(h.Origin, origin), cmp.Or(h.Path, path), cmp.Or(h.Method, span.Method)
	if h.Error == "" {
		h.Status, h.Error = cmp.Or(h.Status, span.Status), span.Error
	}
	if span.Foreign {
		h.Request = h.Request.or(span.Request)
	} else {
		h.Request = span.Request.or(h.Request)
	}
	h.Response = h.Response.or(span.Response)
}

func inTreeOrder(hops []*Hop) []Hop {
	slices.SortStableFunc(hops, func(a, b *Hop) int { return a.Start.Compare(b.Start) })
	children := map[string][]*Hop{}
	for _, hop := range hops {
		children[hop.Parent] = append(children[hop.Parent], hop)
	}
	ordered, placed := make([]Hop, 0, len(hops)), map[*Hop]bool{}
	var place func(hop *Hop, depth int)
	place = func(hop *Hop, depth int) {
		if placed[hop] {
			return
		}
		placed[hop], hop.Depth = true, depth
		if depth == 0 {
			hop.Parent = ""
		}
		ordered = append(ordered, *hop)
		for _, child := range children[hop.ID] {
			place(child, depth+1)
		}
	}
	for _, hop := range slices.Concat(children[""], hops) { // any hop that is left over is part of a cycle of parents
		place(hop, 0)
	}
	return ordered
}
