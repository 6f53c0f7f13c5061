package tracing

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A tracer never changes a program's own traceparent header, and the .NET tracer adds none. So some calls do not carry
// the id of their client span, and the callee may even report under another trace id. The Store matches the two sides of
// such a call by what was sent and when, and shows the callee's spans in the caller's request.

const (
	// maxWaiting bounds how many calls, and how many served requests, can wait for their other side.
	maxWaiting = 1024
	// clockSkew allows for the runtimes whose clocks count only milliseconds.
	clockSkew = 2 * time.Millisecond
)

// matcher pairs calls with served requests, whichever is reported first.
type matcher struct{ calls, served []*Span }

// add takes a new span. If the span's other side was waiting, add gives the pair, and otherwise it gives nil for both.
func (m *matcher) add(span *Span, wasEarlierTry func(call, served *Span) bool) (call, served *Span) {
	switch {
	case span.Foreign:
	case span.Kind == Client && !strings.Contains(span.Request.Head, span.ID):
		served = takeNearest(&m.served, span, func(other *Span) bool {
			return sameCall(span, other) && !wasEarlierTry(span, other)
		})
		if served != nil {
			return span, served
		}
		m.calls = appendWaiting(m.calls, span)
	case span.Kind == Server:
		call = takeNearest(&m.calls, span, func(other *Span) bool { return sameCall(other, span) && !wasEarlierTry(other, span) })
		if call != nil {
			return call, span
		}
		m.served = appendWaiting(m.served, span)
	}
	return nil, nil
}

func appendWaiting(waiting []*Span, span *Span) []*Span {
	return append(waiting[max(len(waiting)+1-maxWaiting, 0):], span)
}

// takeNearest removes and gives the waiting span that fits, and whose time agrees best with that of span.
func takeNearest(waiting *[]*Span, span *Span, fits func(*Span) bool) *Span {
	best, bestGap := -1, clockSkew+1
	for i, other := range *waiting {
		call, served := span, other
		if span.Kind == Server {
			call, served = other, span
		}
		if gap := timeOutside(call, served); gap < bestGap && fits(other) {
			best, bestGap = i, gap
		}
	}
	if best < 0 {
		return nil
	}
	found := (*waiting)[best]
	*waiting = slices.Delete(*waiting, best, best+1)
	return found
}

// timeOutside is zero if the request arrived while the call was under way. Otherwise it is how long before or after the
// call the request arrived.
func timeOutside(call, served *Span) time.Duration {
	after := served.Start.Sub(call.Start)
	return max(-after, after-call.Duration, 0)
}

// sameCall reports whether both sides saw the same request and the same status.
func sameCall(call, served *Span) bool {
	calledOrigin, calledPath := splitURL(call.URL)
	servedOrigin, servedPath := splitURL(served.URL)
	switch {
	case call.Method != served.Method,
		call.Parent == served.ID,
		call.Service == served.Service && !served.Start.After(call.Start), // a service that calls itself has no clock skew
		calledPath != servedPath && bare(calledPath) != servedPath,        // some WSGI servers give no query
		call.Status != served.Status && call.Status != 0 && served.Status != 0,
		!strings.HasPrefix(call.Request.Body, served.Request.Body) && !strings.HasPrefix(served.Request.Body, call.Request.Body):
		return false
	}
	sent, received := call.Request.unmasked(), served.Request.unmasked()
	sameHost := address(calledOrigin) == address(servedOrigin) || sent["Host"] != "" && sent["Host"] == received["Host"]
	return sameHost && sent["Traceparent"] == received["Traceparent"]
}

// match records the pair that a new span completes, if any.
func (s *Store) match(span *Span) {
	call, served := s.matcher.add(span, s.wasEarlierTry)
	if call == nil {
		return
	}
	caller, callee := s.traces[call.Trace], s.traces[served.Trace]
	if caller == nil || callee == nil { // one of the traces was dropped to make room for newer ones
		return
	}
	if caller.callees == nil {
		caller.callees = map[*Span]*Span{}
	}
	if callee.callers == nil {
		callee.callers = map[*Span]*Span{}
	}
	caller.callees[call], callee.callers[served], callee.parts = served, call, nil
	s.matchRoutine(caller, callee, served)
}

// wasEarlierTry reports whether the served request belongs to another call of the same caller. A program that tries a
// request again may send the first try's header once more.
func (s *Store) wasEarlierTry(call, served *Span) bool {
	t := s.traces[served.Trace]
	return t != nil && slices.ContainsFunc(t.spans, func(try *Span) bool {
		return try.Kind == Client && try.ID == served.Parent && try.Service == call.Service && timeOutside(try, served) == 0
	})
}

// part gives a served span that was matched with another trace's call, and the spans that it caused.
// For nil, it gives the rest of the trace.
func (t *trace) part(served *Span) []*Span {
	if len(t.callers) == 0 && served == nil {
		return t.spans
	}
	if t.parts == nil {
		t.parts = t.divide()
	}
	return t.parts[served]
}

func (t *trace) divide() map[*Span][]*Span {
	byID, parts := map[string]*Span{}, map[*Span][]*Span{}
	for _, span := range t.spans {
		if span.Kind != Ending && (byID[span.ID] == nil || !span.Foreign) {
			byID[span.ID] = span
		}
	}
	partOf := func(span *Span) *Span {
		for steps := 0; span != nil && steps <= len(byID); steps++ { // the parent ids may form a cycle
			call := t.callers[span]
			if call != nil && call.Trace != t.id {
				return span
			}
			span = cmp.Or(call, byID[span.Parent])
		}
		return nil
	}
	for _, span := range t.spans {
		top := partOf(byID[span.ID])
		parts[top] = append(parts[top], span)
	}
	return parts
}

// gather gives a trace as it is shown. It adds the spans that the trace's calls were matched with, and removes the spans
// that were matched with the calls of other traces. The result is a snapshot, which later changes of the Store leave
// alone.
func (s *Store) gather(t *trace) trace {
	if len(t.callees) == 0 {
		return trace{id: t.id, spans: t.part(nil), updated: t.updated}
	}
	whole := trace{id: t.id}
	var add func(from *trace, served *Span)
	add = func(from *trace, served *Span) {
		if from.updated.After(whole.updated) {
			whole.updated = from.updated
		}
		for _, span := range from.part(served) {
			if callee := from.callees[span]; callee != nil && callee.Trace != from.id && s.traces[callee.Trace] != nil {
				add(s.traces[callee.Trace], callee)
			}
			if call := from.callers[span]; call != nil {
				adopted := *span
				adopted.Parent = call.ID
				span = &adopted
			}
			whole.spans = append(whole.spans, span)
		}
	}
	add(t, nil)
	return whole
}
