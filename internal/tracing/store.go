package tracing

import (
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// maxStored bounds a Store, in bytes. The oldest requests are dropped to make room.
	maxStored = 48 << 20
	// maxSpans bounds the number of spans in one request.
	maxSpans = 2000
)

// Store keeps the latest requests in bounded memory. The zero Store is ready.
type Store struct {
	mu      sync.Mutex
	traces  map[string]*trace
	order   []*trace // oldest first
	size    int
	dropped map[string]int
	changed chan struct{}
	matcher matcher
	// routine counts the routine requests, and routines holds the latest of them, oldest first.
	routine  Routine
	routines []*trace
	// recent is a ring buffer of the last spans that were added in this window, and added counts every span ever added.
	recent [maxShared]*Span
	added  int
}

type trace struct {
	id      string
	spans   []*Span // never changed in place
	size    int
	updated time.Time
	// first is the side of a call that began first, and routine is what that makes of the trace.
	first   *Span
	routine Routine

	// callees maps this trace's calls, and callers maps its served spans, to the spans that they were matched with.
	callees, callers map[*Span]*Span
	// parts caches the result of divide. It is nil when that result is out of date.
	parts map[*Span][]*Span
}

// Add stores spans, which must not be changed afterwards. It gives how many did not fit in their request.
func (s *Store) Add(spans ...*Span) (dropped int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, span := range spans {
		s.recent[s.added%maxShared], s.added = span, s.added+1
	}
	return s.add(spans)
}

func (s *Store) add(spans []*Span) (dropped int) {
	now := time.Now()
	for _, span := range spans {
		if span.isOTLPCall() { // an exporter's thread may have kept the trace of the request that started it
			s.routine.Exports++
			continue
		}
		t := s.traces[span.Trace]
		if t == nil {
			if s.traces == nil {
				s.traces = map[string]*trace{}
			}
			t = &trace{id: span.Trace}
			s.traces[t.id], s.order = t, append(s.order, t)
		}
		size := span.size()
		if len(t.spans) >= maxSpans || t.size+size > maxStored/2 {
			s.drop(span.Service, 1)
			dropped++
			continue
		}
		t.spans, t.updated, t.parts = append(t.spans, span), now, nil
		t.size, s.size = t.size+size, s.size+size
		s.classify(t, span)
		s.match(span)
	}
	s.dropRoutine()
	s.makeRoom()
	s.announce()
	return dropped
}

// makeRoom forgets the oldest requests. It spares the latest few that the request runner sent, so that a flood of other
// requests does not push those out.
func (s *Store) makeRoom() {
	const keptByHand = 50
	var kept []*trace
	keptSize := 0
	for s.size > maxStored && len(s.order) > 0 {
		oldest := s.order[0]
		s.order[0], s.order = nil, s.order[1:]
		if slices.ContainsFunc(oldest.spans, func(span *Span) bool { return span.Service == Runner }) {
			kept, keptSize = append(kept, oldest), keptSize+oldest.size
			if len(kept) <= keptByHand && keptSize <= maxStored/4 {
				continue
			}
			oldest, kept, keptSize = kept[0], kept[1:], keptSize-kept[0].size
		}
		delete(s.traces, oldest.id)
		s.size -= oldest.size
	}
	if len(kept) > 0 {
		s.order = append(kept, s.order...)
	}
}

func (s *Store) announce() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// Changed gives a channel that closes at the next change.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}

func (s *Store) countDropped(service string, spans int) {
	if spans > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.drop(service, spans)
		s.announce()
	}
}

func (s *Store) drop(service string, spans int) {
	if s.dropped == nil {
		s.dropped = map[string]int{}
	}
	s.dropped[service] += spans
}

// Dropped counts, for each service, the spans that its tracer or the collector had no room for.
func (s *Store) Dropped() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.dropped)
}

// Clear forgets everything.
func (s *Store) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.traces, s.order, s.size, s.dropped, s.matcher = nil, nil, 0, nil, matcher{}
	s.routine, s.routines = Routine{}, nil
	s.announce()
}

// Request gives the hops of one trace.
func (s *Store) Request(id string, hosts Hosts) (Request, bool) {
	s.mu.Lock()
	var t trace
	if stored := s.traces[id]; stored != nil {
		t = s.gather(stored)
	}
	s.mu.Unlock()
	request := join(t, hosts)
	return request, len(request.Hops) > 0
}

// Latest gives up to n requests, the newest first.
func (s *Store) Latest(n int, hosts Hosts) []Request {
	s.mu.Lock()
	var traces []trace
	isSide := func(span *Span) bool { return span.Kind == Client || span.Kind == Server }
	for i := len(s.order) - 1; i >= 0 && len(traces) < n; i-- {
		if s.order[i].routine != (Routine{}) {
			continue
		}
		if t := s.gather(s.order[i]); slices.ContainsFunc(t.spans, isSide) {
			traces = append(traces, t)
		}
	}
	s.mu.Unlock()
	var requests []Request
	for _, t := range traces {
		if request := join(t, hosts); len(request.Hops) > 0 {
			requests = append(requests, request)
		}
	}
	return requests
}

// TraceOf finds the trace that has a hop.
func (s *Store) TraceOf(hop string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range slices.Backward(s.order) {
		if slices.ContainsFunc(s.gather(t).spans, func(span *Span) bool { return span.ID == hop }) {
			return t.id, true
		}
	}
	return "", false
}
