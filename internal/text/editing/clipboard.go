package editing

import (
	"slices"
	"strings"

	"flightdeck/internal/text"
)

// Copy returns the selected text. If nothing is selected, it returns the whole lines that the carets are on.
func (s State) Copy() (copied string, wholeLines bool) {
	var parts []string
	if s.allEmpty() {
		for _, block := range s.blocks() {
			parts = append(parts, s.body(block)+s.eol())
		}
		return strings.Join(parts, ""), true
	}
	for _, selection := range sorted(s.Selections) {
		parts = append(parts, s.Text.Slice(selection.Start(), selection.End()))
	}
	return strings.Join(parts, s.eol()), false
}

func (s State) allEmpty() bool {
	return !slices.ContainsFunc(s.Selections, func(o text.Selection) bool { return !o.Empty() })
}

// Cut deletes the text that Copy returns.
func (s State) Cut() Result {
	if s.allEmpty() {
		return s.DeleteLines()
	}
	return s.Insert("")
}

// Paste inserts text, converted to the file's line ends. If the text has as many lines as there are cursors, each
// cursor gets one line. Text that was copied as whole lines goes above the caret's line.
func (s State) Paste(pasted string, wholeLines bool) Result {
	pasted = s.WithEOL(pasted)
	lines := strings.Split(strings.TrimSuffix(pasted, s.eol()), s.eol())
	switch {
	case len(lines) > 1 && len(lines) == len(s.Selections):
		return s.each("", func(o text.Selection) outcome {
			line := lines[0]
			lines = lines[1:]
			return replace(o.Start(), o.End(), line)
		})
	case wholeLines && len(s.Selections) == 1 && s.Primary().Empty():
		start := s.Text.LineStart(s.Text.LineAt(s.Primary().Caret))
		return s.Carry(text.Edits{{Start: start, End: start, Text: pasted}})
	}
	return s.Insert(pasted)
}
