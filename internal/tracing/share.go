package tracing

import (
	"bytes"
	"encoding/gob"
)

// maxShared is how many spans another window gets at a time. More than that, in the time between, count as dropped there.
const maxShared = 256

type shared struct {
	Spans  []*Span
	Missed int
}

// Share encodes, for another window, the spans that were added since it last asked, and gives where to go on from.
// They are nil if there are none. A negative since starts from now.
func (s *Store) Share(since int) (spans []byte, next int) {
	s.mu.Lock()
	var news shared
	if next = s.added; since >= 0 {
		news.Missed = max(next-maxShared-since, 0)
		for n := since + news.Missed; n < next; n++ {
			news.Spans = append(news.Spans, s.recent[n%maxShared])
		}
	}
	s.mu.Unlock()
	var encoded bytes.Buffer
	if len(news.Spans) == 0 || gob.NewEncoder(&encoded).Encode(news) != nil {
		return nil, next
	}
	return encoded.Bytes(), next
}

// Hear adds what another window has shared of the services that are wanted here, which names has under their names there.
// They are not shared on.
func (s *Store) Hear(window string, encoded []byte, names map[string]string) {
	var news shared
	if len(names) == 0 || gob.NewDecoder(bytes.NewReader(encoded)).Decode(&news) != nil {
		return
	}
	var wanted []*Span
	for _, span := range news.Spans {
		if span.Service = names[span.Service]; span.Service != "" {
			wanted = append(wanted, span)
		}
	}
	s.countDropped(window, news.Missed)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(wanted)
}
