package tracing

import (
	"bytes"
	"encoding/gob"
)

// maxShared is how many spans another window gets at a time. If more were added since that window last asked, it counts
// the rest as dropped.
const maxShared = 256

type shared struct {
	Spans  []*Span
	Missed int
}

// Share encodes, for another window, the spans that were added since that window last asked. The result next is the value
// to pass as since in the following call. The spans are nil if there are none. A negative since starts from now.
func (s *Store) Share(since int) (spans []byte, next int) {
	s.mu.Lock()
	var batch shared
	next = s.added
	if since >= 0 {
		batch.Missed = max(next-maxShared-since, 0)
		for n := since + batch.Missed; n < next; n++ {
			batch.Spans = append(batch.Spans, s.recent[n%maxShared])
		}
	}
	s.mu.Unlock()
	var encoded bytes.Buffer
	if len(batch.Spans) == 0 || gob.NewEncoder(&encoded).Encode(batch) != nil {
		return nil, next
	}
	return encoded.Bytes(), next
}

// Receive adds the spans that another window has shared. names maps a service's name in that window to its name in this
// one, and the spans of any other service are left out. Received spans are not shared again.
func (s *Store) Receive(window string, encoded []byte, names map[string]string) {
	var batch shared
	if len(names) == 0 || gob.NewDecoder(bytes.NewReader(encoded)).Decode(&batch) != nil {
		return
	}
	var wanted []*Span
	for _, span := range batch.Spans {
		span.Service = names[span.Service]
		if span.Service != "" {
			wanted = append(wanted, span)
		}
	}
	s.countDropped(window, batch.Missed)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(wanted)
}
