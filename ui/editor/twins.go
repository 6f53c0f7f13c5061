package editor

import (
	"strconv"
	"strings"

	"flightdeck/internal/text/editing"
)

// NewTwins makes the two editors of a comparison, which scroll together. Their Views must have equally many lines.
func NewTwins() (left, right *Editor) {
	left, right = New(), New()
	left.twin, right.twin = right, left
	return left, right
}

// SetNumbers gives the number to show beside each line. A line whose number is 0 is only a gap.
func (v *View) SetNumbers(numbers []int) { v.numbers = numbers }

func (v *View) number(line int) string {
	switch {
	case v.numbers == nil:
		return strconv.Itoa(line)
	case line > len(v.numbers) || v.numbers[line-1] == 0:
		return ""
	}
	return strconv.Itoa(v.numbers[line-1])
}

// leadTwin scrolls the other side of a comparison to where this one is.
func (e *Editor) leadTwin() {
	if e.twin == nil || e.twin.view == nil {
		return
	}
	v, other := e.view, e.twin.view
	v.folds = editing.Folds{} // a fold on one side would put the rows out of step
	if other.top != v.top || other.left != v.left {
		other.top, other.left = v.top, v.left
		e.twin.Refresh()
	}
}

// selectedWithoutGaps is the selected text of one side of a comparison.
func (v *View) selectedWithoutGaps() string {
	var lines []string
	in := v.Revision().Text
	for _, selection := range v.selections {
		for line := in.LineAt(selection.Start()); line <= in.LineAt(selection.End()); line++ {
			start, end := max(in.LineStart(line), selection.Start()), min(in.LineEnd(line), selection.End())
			if v.number(line) != "" || start == selection.End() {
				lines = append(lines, in.Slice(start, end))
			}
		}
	}
	return strings.Join(lines, "\n")
}
