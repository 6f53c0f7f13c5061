package text

import (
	"cmp"
	"slices"
)

// Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// Edits are made all at once, so each offset refers to the text before any of them. They must be sorted and must not
// overlap, which Ordered ensures.
type Edits []Edit

// Ordered sorts edits, and trims from each what an earlier one already replaces.
func Ordered(edits []Edit) Edits {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	for i := 1; i < len(edits); i++ {
		edits[i].Start = max(edits[i].Start, edits[i-1].End)
		edits[i].End = max(edits[i].End, edits[i].Start)
	}
	return edits
}

// Apply returns the text with the edits made.
func (s Snapshot) Apply(edits Edits) Snapshot {
	// With at least one edit for each leaf, building a new tree is cheaper than patching the old one.
	if len(edits) > 1 && len(edits) > s.Len()/leafSize {
		whole, at := make([]byte, 0, s.Len()), 0
		for _, edit := range edits {
			whole, at = append(append(whole, s.Slice(at, edit.Start)...), edit.Text...), edit.End
		}
		return New(string(whole) + s.Slice(at, s.Len()))
	}
	for _, edit := range slices.Backward(edits) {
		s = s.Replace(edit.Start, edit.End, edit.Text)
	}
	return s
}

// inverse returns the edits that undo these edits, given the text that they were applied to.
func (edits Edits) inverse(before Snapshot) Edits {
	undo, shift := make(Edits, len(edits)), 0
	for i, edit := range edits {
		start := edit.Start + shift
		undo[i] = Edit{start, start + len(edit.Text), before.Slice(edit.Start, edit.End)}
		shift += edit.Growth()
	}
	return undo
}

// Growth is how many bytes longer the edit makes the text.
func (e Edit) Growth() int { return len(e.Text) - (e.End - e.Start) }

// Map returns the place of an offset after the edits. Text that is inserted exactly at the offset ends up before it. An
// offset inside replaced text moves to the end of the new text.
func (edits Edits) Map(offset int) int {
	shift := 0
	for _, edit := range edits {
		if edit.Start > offset || edit.Start == offset && edit.End > offset {
			break
		}
		if edit.End > offset {
			return edit.Start + shift + len(edit.Text)
		}
		shift += edit.Growth()
	}
	return offset + shift
}

// MapBefore is like Map, but the offset stays before any text that is inserted exactly at it.
func (edits Edits) MapBefore(offset int) int {
	shift := 0
	for _, edit := range edits {
		if edit.Start >= offset {
			break
		}
		if edit.End > offset {
			return edit.Start + shift
		}
		shift += edit.Growth()
	}
	return offset + shift
}

// Change is one step from a text to the next.
type Change struct {
	Before, After Snapshot
	Edits         Edits
}

// MapLine follows a line's code through the change, as a breakpoint does. If the whole line was deleted, kept is false
// and moved is the line that took its place.
func (c Change) MapLine(line int) (moved int, kept bool) {
	start, end := c.Before.LineStart(line), c.Before.LineEnd(line)
	code := c.Before.IndentEnd(line)
	for _, edit := range c.Edits {
		if edit.Start > code || edit.End <= code {
			continue
		}
		first := c.After.LineAt(c.Edits.MapBefore(edit.Start))
		within, added := line-c.Before.LineAt(edit.Start), measure(edit.Text).breaks
		whole := edit.Start <= start && edit.End > end || edit.Start < start && edit.End >= end
		return first + min(within, added), !whole || edit.Text != "" && within <= added
	}
	return c.After.LineAt(c.Edits.Map(code)), true
}

// IndentEnd returns the offset of the first byte of a line that is neither a space nor a tab.
func (s Snapshot) IndentEnd(line int) int {
	at := s.LineStart(line)
	for chunk := range s.Chunks(at, s.Len()) {
		for i := range len(chunk) {
			if chunk[i] != ' ' && chunk[i] != '\t' {
				return at + i
			}
		}
		at += len(chunk)
	}
	return at
}

// Selection is the text between Anchor and Caret, two offsets in either order.
type Selection struct{ Anchor, Caret int }

// Caret returns an empty Selection at offset.
func Caret(offset int) Selection { return Selection{offset, offset} }

// Start is the lower offset.
func (s Selection) Start() int { return min(s.Anchor, s.Caret) }

// End is the higher offset.
func (s Selection) End() int { return max(s.Anchor, s.Caret) }

// Empty reports whether nothing is selected.
func (s Selection) Empty() bool { return s.Anchor == s.Caret }

// Replaces reports whether the byte at offset is among those that the edits replace.
func (edits Edits) Replaces(offset int) bool {
	return slices.ContainsFunc(edits, func(e Edit) bool { return e.Start <= offset && offset < e.End })
}

// Trimmed returns the edit without the text at either end that it would leave unchanged in before.
func (e Edit) Trimmed(before Snapshot) Edit {
	old := before.Slice(e.Start, e.End)
	head := 0
	for head < min(len(old), len(e.Text)) && old[head] == e.Text[head] {
		head++
	}
	head = max(before.Snap(e.Start+head)-e.Start, 0)
	tail := 0
	for tail < min(len(old), len(e.Text))-head && old[len(old)-1-tail] == e.Text[len(e.Text)-1-tail] {
		tail++
	}
	for tail > 0 && before.Snap(e.End-tail) != e.End-tail {
		tail--
	}
	return Edit{e.Start + head, e.End - tail, e.Text[head : len(e.Text)-tail]}
}
