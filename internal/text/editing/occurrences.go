package editing

import (
	"slices"
	"strings"

	"flightdeck/internal/text"
)

// MaxCursors limits the number of cursors, which keeps a keystroke quick however many places match.
const MaxCursors = 5000

// SelectNext selects the word at the caret, or adds the next place that holds
// the same text as the primary selection.
func (s State) SelectNext() []text.Selection {
	primary := s.Primary()
	if primary.Empty() {
		return s.mapSelections(func(o text.Selection) text.Selection { return s.Text.Word(o.Caret) })
	}
	for _, from := range []int{primary.End(), 0} {
		for _, found := range s.occurrences(primary, from, len(s.Selections)+1) {
			if !slices.ContainsFunc(s.Selections, func(o text.Selection) bool {
				return o.Start() < found.End() && found.Start() < o.End()
			}) {
				return append(slices.Clip(s.Selections), found)
			}
		}
	}
	return s.Selections
}

// SelectOccurrences selects every place that holds the same text as the primary selection.
func (s State) SelectOccurrences() []text.Selection {
	primary := s.Primary()
	if primary.Empty() {
		primary = s.Text.Word(primary.Caret)
	}
	return Merge(append(s.occurrences(primary, 0, MaxCursors), primary))
}

// occurrences finds the places that hold the same text as a selection. If the selection is a whole word, only whole
// words match.
func (s State) occurrences(of text.Selection, from, limit int) (found []text.Selection) {
	needle, haystack := s.Text.Slice(of.Start(), of.End()), s.Text.String()
	isWord := func(start int) bool {
		return s.Text.Word(start) == text.Selection{Anchor: start, Caret: start + len(needle)}
	}
	for wholeWord := isWord(of.Start()); needle != "" && len(found) < limit; {
		i := strings.Index(haystack[from:], needle)
		if i < 0 {
			break
		}
		if !wholeWord || isWord(from+i) {
			found = append(found, text.Selection{Anchor: from + i, Caret: from + i + len(needle)})
		}
		from += i + len(needle)
	}
	return found
}
