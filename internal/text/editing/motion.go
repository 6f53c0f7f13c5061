package editing

import (
	"unicode"

	"flightdeck/internal/text"
)

// Motion says where a caret goes from an offset.
type Motion func(in text.Snapshot, offset int) int

// These motions do not depend on what is in view.
var (
	Left  Motion = text.Snapshot.Previous
	Right Motion = text.Snapshot.Next
)

// Top is the start of the text.
func Top(text.Snapshot, int) int { return 0 }

// Bottom is the end of the text.
func Bottom(in text.Snapshot, _ int) int { return in.Len() }

// Home is the start of the line's code. If the caret is there already, Home is the start of the line.
func Home(in text.Snapshot, offset int) int {
	line := in.LineAt(offset)
	if code := in.IndentEnd(line); code != offset {
		return code
	}
	return in.LineStart(line)
}

// End is the end of the line.
func End(in text.Snapshot, offset int) int { return in.LineEnd(in.LineAt(offset)) }

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

func isSymbol(r rune) bool { return !text.IsWord(r) && !unicode.IsSpace(r) }

// WordRight is the end of the next word or run of symbols. It stops at the end of a line.
func WordRight(in text.Snapshot, offset int) int {
	if offset == End(in, offset) {
		offset = in.Next(offset)
	}
	offset = in.SkipForward(offset, isBlank)
	end := in.SkipForward(offset, isSymbol)
	if end-offset <= 1 { // a lone dot or bracket goes with the word after it
		end = in.SkipForward(end, text.IsWord)
	}
	if end == offset && offset != End(in, offset) || in.Snap(end) != end {
		return in.Next(in.Snap(end))
	}
	return end
}

// WordLeft is like WordRight, in the other direction.
func WordLeft(in text.Snapshot, offset int) int {
	lineStart := func() bool { return offset == in.LineStart(in.LineAt(offset)) }
	if lineStart() {
		offset = in.Previous(offset)
	}
	offset = in.SkipBack(offset, isBlank)
	start := in.SkipBack(offset, isSymbol)
	if offset-start <= 1 {
		start = in.SkipBack(start, text.IsWord)
	}
	if start == offset && !lineStart() {
		return in.Previous(offset)
	}
	return in.Snap(start)
}

// Move moves every caret. If extend is set, the anchors stay where they are.
func (s State) Move(motion Motion, extend bool) []text.Selection {
	return s.mapSelections(func(o text.Selection) text.Selection {
		o.Caret = motion(s.Text, o.Caret)
		if !extend {
			o.Anchor = o.Caret
		}
		return o
	})
}

// Step moves every caret by one character. A caret with a selection moves to that side of the selection instead.
func (s State) Step(forward bool) []text.Selection {
	return s.mapSelections(func(o text.Selection) text.Selection {
		switch {
		case o.Empty() && forward:
			return text.Caret(s.Text.Next(o.Caret))
		case o.Empty():
			return text.Caret(s.Text.Previous(o.Caret))
		case forward:
			return text.Caret(o.End())
		}
		return text.Caret(o.Start())
	})
}

func (s State) mapSelections(change func(text.Selection) text.Selection) []text.Selection {
	changed := make([]text.Selection, len(s.Selections))
	for i, selection := range s.Selections {
		changed[i] = change(selection)
	}
	return Merge(changed)
}

// SelectLines extends every selection to whole lines. A selection of whole lines grows by one line.
func (s State) SelectLines() []text.Selection {
	return s.mapSelections(func(o text.Selection) text.Selection {
		return text.Selection{Anchor: s.Text.LineStart(s.Text.LineAt(o.Start())),
			Caret: s.Text.LineStart(s.Text.LineAt(o.End()) + 1)}
	})
}

// LineEnds puts a caret at the end of every selected line.
func (s State) LineEnds() (carets []text.Selection) {
	for _, block := range s.blocks() {
		for line := block.first; line <= block.last && len(carets) < MaxCursors; line++ {
			carets = append(carets, text.Caret(s.Text.LineEnd(line)))
		}
	}
	return carets
}
