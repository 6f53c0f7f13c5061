// Package text holds the text of open files. It provides immutable snapshots, edits and undo, and reads files in their
// encodings.
//
// An offset counts bytes from 0. Lines and columns count from 1, and columns are in UTF-16 units. A text keeps the
// bytes that it was given, including its line ends and any invalid UTF-8. A line ends at "\n", "\r\n" or a lone "\r".
package text

import (
	"iter"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Snapshot is an immutable text. Lookups and edits take logarithmic time, and
// an argument that is out of range is clamped. The zero Snapshot is empty.
type Snapshot struct{ root *node }

// Position is a line and a column.
type Position struct{ Line, Column int }

// New makes a Snapshot of s.
func New(s string) Snapshot { return Snapshot{build(s)} }

func (s Snapshot) extent() extent {
	if s.root == nil {
		return extent{}
	}
	return s.root.extent
}

// Len is the length in bytes.
func (s Snapshot) Len() int { return s.extent().bytes }

// Lines is the number of lines: one more than the number of line ends.
func (s Snapshot) Lines() int { return s.extent().breaks + 1 }

func (s Snapshot) String() string { return s.Slice(0, s.Len()) }

// Chunks yields the text between two offsets in pieces, without copying.
func (s Snapshot) Chunks(start, end int) iter.Seq[string] {
	return func(yield func(string) bool) {
		if start < end {
			s.root.each(start, end, yield)
		}
	}
}

// Slice is the text between two offsets.
func (s Snapshot) Slice(start, end int) string {
	start, end = max(start, 0), min(end, s.Len())
	if start >= end {
		return ""
	}
	if leaf, before := s.root.leafAt(start); end <= before.bytes+len(leaf) {
		return leaf[start-before.bytes : end-before.bytes]
	}
	var joined strings.Builder
	joined.Grow(end - start)
	for chunk := range s.Chunks(start, end) {
		joined.WriteString(chunk)
	}
	return joined.String()
}

// Byte is the byte at offset, or 0 outside the text.
func (s Snapshot) Byte(offset int) byte {
	if offset < 0 || offset >= s.Len() {
		return 0
	}
	leaf, before := s.root.leafAt(offset)
	return leaf[offset-before.bytes]
}

// LineStart returns the offset at which a line starts. For a line past the last one, it returns Len.
func (s Snapshot) LineStart(line int) int {
	if line <= 1 {
		return 0
	}
	if line > s.Lines() {
		return s.Len()
	}
	leaf, before := s.root.seek(func(end extent) bool { return end.breaks >= line-1 })
	at := 0
	for left := line - 1 - before.breaks; left > 0; at++ {
		if c := leaf[at]; c == '\n' || c == '\r' && !strings.HasPrefix(leaf[at:], "\r\n") {
			left--
		}
	}
	return before.bytes + at
}

// LineEnd is the offset at which a line's text ends, before its line end.
func (s Snapshot) LineEnd(line int) int {
	line = max(line, 1)
	if line >= s.Lines() {
		return s.Len()
	}
	next := s.LineStart(line + 1)
	if s.Slice(next-2, next) == "\r\n" {
		return next - 2
	}
	return next - 1
}

// Line is a line's text, without its line end.
func (s Snapshot) Line(line int) string { return s.Slice(s.LineStart(line), s.LineEnd(line)) }

// LineAt is the line that holds offset.
func (s Snapshot) LineAt(offset int) int { return s.upTo(offset).breaks + 1 }

func (s Snapshot) upTo(offset int) extent {
	offset = min(max(offset, 0), s.Len())
	leaf, before := s.root.leafAt(offset)
	at := offset - before.bytes
	if at > 0 && strings.HasPrefix(leaf[at-1:], "\r\n") {
		at--
	}
	return before.plus(measure(leaf[:at]))
}

// Position converts an offset to a line and a column.
func (s Snapshot) Position(offset int) Position {
	upTo := s.upTo(offset)
	line := upTo.breaks + 1
	return Position{line, upTo.units - s.upTo(s.LineStart(line)).units + 1}
}

// Offset converts a position to an offset. A column past the end of its line means the end of that line. A column
// inside a surrogate pair means the start of the pair.
func (s Snapshot) Offset(p Position) int {
	start := s.LineStart(p.Line)
	if p.Column <= 1 || p.Line < 1 {
		return start
	}
	target := s.upTo(start).units + min(p.Column-1, s.Len())
	leaf, at := s.root.seek(func(end extent) bool { return end.units > target })
	for leaf != "" {
		r, size := utf8.DecodeRuneInString(leaf)
		at.units += utf16.RuneLen(r)
		if at.units > target {
			break
		}
		at.bytes, leaf = at.bytes+size, leaf[size:]
	}
	return min(at.bytes, s.LineEnd(p.Line))
}

// Has reports whether p names a place in the text exactly, with no clamping.
func (s Snapshot) Has(p Position) bool { return s.Position(s.Offset(p)) == p }

// Replace returns the text with the bytes between two offsets replaced.
func (s Snapshot) Replace(start, end int, with string) Snapshot {
	start = min(max(start, 0), s.Len())
	end = min(max(end, start), s.Len())
	// Whole leaves are rebuilt, with a margin in case the edit completes a rune or a "\r\n".
	_, first := s.root.leafAt(start - utf8.UTFMax)
	leaf, last := s.root.leafAt(end + utf8.UTFMax)
	from, to := first.bytes, last.bytes+len(leaf)
	before, _ := s.root.split(from)
	_, after := s.root.split(to)
	return Snapshot{join(join(before, build(s.Slice(from, start)+with+s.Slice(end, to))), after)}
}

// EOL returns the line end of the first line, or "" if the text has no line end.
func (s Snapshot) EOL() string { return s.Slice(s.LineEnd(1), s.LineStart(2)) }
