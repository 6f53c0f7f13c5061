package editor

import (
	"cmp"
	"slices"
)

// headingsAbove gives the lines to pin at the top: the headings of the innermost scopes that reach into the view from
// above it. There are no more than fit in the margin that scrolling keeps above the caret.
func (e *Editor) headingsAbove() (lines []int) {
	v, in := e.view, e.view.revision.Text
	if e.rows() < 4*marginRows {
		return nil
	}
	first := e.topRow()
	edge := in.LineStart(e.rowAfter(first, marginRows).line)
	scopes := slices.DeleteFunc(v.decorationsIn(edge, edge, nil), func(p placed) bool { return !p.Scope })
	slices.SortFunc(scopes, func(a, b placed) int { return cmp.Compare(a.start, b.start) })
	for _, scope := range scopes[max(len(scopes)-marginRows, 0):] {
		if heading := in.LineAt(scope.start); heading < e.rowAfter(first, len(lines)).line {
			lines = append(lines, heading)
		}
	}
	if below := e.rowsBetween(first, e.rowOf(v.State().Primary().Caret)); below >= 0 && below < len(lines) {
		return lines[:below]
	}
	return lines
}
