package roslyn

import (
	"context"
	"unicode/utf8"

	"flightdeck/internal/text"
)

// Buffer is a file that is open in the editor, and stands in for the one on disk.
type Buffer struct {
	File string
	// Revision is any comparable value that changes whenever the text does.
	Revision any
	Text     func() string
}

// sentBuffer is the server's copy of a buffer, as far as the client knows. The zero value means that the copy is unknown.
type sentBuffer struct {
	revision any
	text     string
}

// bufferChange replaces the middle of a buffer, and keeps a number of UTF-16 units at each end. Without Text it closes
// the buffer.
type bufferChange struct {
	File      string  `json:"file"`
	Text      *string `json:"text,omitempty"`
	KeepStart int     `json:"keep_start"`
	KeepEnd   int     `json:"keep_end"`
}

// sync makes the server's buffers the same as the editor's.
func (s *server) sync(ctx context.Context, buffers func() []Buffer) error {
	select {
	case s.syncing <- struct{}{}:
		defer func() { <-s.syncing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	open := map[string]sentBuffer{}
	var changes []bufferChange
	for _, b := range buffers() {
		last := s.sent[b.File]
		open[b.File] = last
		if last.revision != b.Revision {
			open[b.File] = sentBuffer{b.Revision, b.Text()}
			changes = append(changes, changeOf(b.File, last.text, open[b.File].text))
		}
	}
	for file := range s.sent {
		if _, still := open[file]; !still {
			changes = append(changes, bufferChange{File: file})
		}
	}
	if len(changes) == 0 {
		return nil
	}
	// A cancelled call may still be carried out, so the server's copies count as unknown until the call is answered.
	for _, change := range changes {
		s.sent[change.File] = sentBuffer{}
	}
	if err := s.call(ctx, "set_buffers", fields{"buffers": changes}, nil); err != nil {
		return err
	}
	s.sent = open
	return nil
}

// changeOf gives the change from before to after. It cuts only beside ASCII bytes, so that each part decodes as it does
// within the whole text, even if the text is not valid UTF-8.
func changeOf(file, before, after string) bufferChange {
	shorter := min(len(before), len(after))
	start, end := 0, 0
	for start < shorter && before[start] == after[start] {
		start++
	}
	for start > 0 && after[start-1] >= utf8.RuneSelf {
		start--
	}
	for start+end < shorter && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	for end > 0 && after[len(after)-end] >= utf8.RuneSelf {
		end--
	}
	middle := after[start : len(after)-end]
	return bufferChange{
		File: file, Text: &middle, KeepStart: text.Units(after[:start]), KeepEnd: text.Units(after[len(after)-end:]),
	}
}
