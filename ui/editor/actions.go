package editor

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
)

// copiedLines is the text that was last copied with nothing selected. Pasting that text inserts whole lines.
var copiedLines string

func (e *Editor) copy() {
	copied, wholeLines := e.view.State().Copy()
	if e.twin != nil && !wholeLines {
		copied = e.view.selectedWithoutGaps()
	}
	// The clipboard takes only valid UTF-8 with no NUL, and would cut any other text short.
	copied = strings.ReplaceAll(strings.ToValidUTF8(copied, "\ufffd"), "\x00", "\ufffd")
	copiedLines = ""
	if wholeLines {
		copiedLines = copied
	}
	fyne.CurrentApp().Clipboard().SetContent(copied)
}

func (e *Editor) cut() {
	e.copy()
	e.Do(editing.State.Cut)
}

func (e *Editor) paste() {
	if pasted := fyne.CurrentApp().Clipboard().Content(); pasted != "" {
		e.Do(func(s editing.State) editing.Result { return s.Paste(pasted, pasted == copiedLines) })
	}
}

// move applies a motion. A caret that lands inside a fold moves on to the far side of the fold.
func (e *Editor) move(motion editing.Motion, extend bool) {
	e.Select(e.view.State().Move(func(in text.Snapshot, from int) int {
		return e.view.overFolds(from, motion(in, from))
	}, extend)...)
}

func (v *View) overFolds(from, to int) int {
	in := v.revision.Text
	row := v.folds.Row(in.LineAt(to))
	switch {
	case v.folds.Line(row) == in.LineAt(to):
		return to
	case to > from && row < v.lastRow():
		return in.LineStart(v.folds.Line(row + 1))
	}
	return in.LineEnd(v.folds.Line(row))
}

// step moves by a character, or to one side of the selection.
func (e *Editor) step(motion editing.Motion, forward, extend bool) {
	if state := e.view.State(); !extend && !state.Primary().Empty() {
		e.Select(state.Step(forward)...)
	} else {
		e.move(motion, extend)
	}
}

// movedByRows returns each caret moved up or down by some rows, and the cell that each one aims for.
func (e *Editor) movedByRows(rows int) (carets []text.Selection, goals []int) {
	e.measure()
	v := e.view
	state := v.State()
	in, goals := state.Text, v.goals
	for i, selection := range state.Selections {
		if len(v.goals) != len(state.Selections) {
			goals = append(goals[:i:i], e.goalOf(selection.Caret))
		}
		from := e.rowOf(selection.Caret)
		switch to := e.rowAfter(from, rows); {
		case e.rowsBetween(from, to) > rows && rows < 0:
			carets = append(carets, text.Caret(0))
		case to.line > in.Lines():
			carets = append(carets, text.Caret(in.LineEnd(v.folds.Line(v.lastRow()))))
		default:
			carets = append(carets, text.Caret(e.atGoal(to, goals[i])))
		}
	}
	return carets, goals
}

func (e *Editor) moveByRows(rows int, extend bool) {
	v := e.view
	carets, goals := e.movedByRows(rows)
	for i := range carets {
		if extend {
			carets[i].Anchor = v.selections[i].Anchor
		}
	}
	e.Select(editing.Merge(carets)...)
	if len(carets) == 1 {
		v.goals = goals
	}
}

func (e *Editor) page(direction int, extend bool) {
	e.measure()
	v, rows := e.view, direction*max(e.rows()-1, 1)
	below := e.rowsBetween(e.topRow(), e.rowOf(v.Revision().Text.Len())) + 1 - e.rows()
	if e.wrap && below > 0 { // then below is only an estimate
		below = rows
	}
	e.scrollTo(e.rowAfter(e.topRow(), min(rows, max(below, 0))))
	e.moveByRows(rows, extend)
}

// addCursor adds a caret in the row above or below the primary one.
func (e *Editor) addCursor(rows int) {
	v := e.view
	carets, goals := e.movedByRows(rows)
	last := len(carets) - 1
	if e.rowOf(carets[last].Caret) == e.rowOf(v.selections[last].Caret) {
		return
	}
	e.Select(editing.Merge(append(slices.Clip(v.selections), carets[last]))...)
	v.goals = slices.Repeat(goals[last:], len(v.selections))
}

// keepOneCursor drops the other cursors, or else the selection. It also ends a snippet.
func (e *Editor) keepOneCursor() {
	state := e.view.State()
	e.view.stops = tabStops{}
	if len(state.Selections) > 1 {
		e.Select(state.Primary())
	} else {
		e.Select(text.Caret(state.Primary().Caret))
	}
}

func (e *Editor) toggleFold(line int) {
	v := e.view
	if state := v.State(); v.folds.Folded(line) {
		v.folds.Remove(func(o editing.Fold) bool { return o.Head == line })
	} else if state.Foldable(line) {
		v.folds.Add(editing.Fold{Head: line, Last: state.FoldEnd(line)})
	}
	e.refold()
}

// fold folds the innermost open block around the caret.
func (e *Editor) fold() {
	state, caret := e.view.State(), e.view.Caret().Line
	for line := caret; line >= max(caret-editing.FarReach, 1); line-- {
		if state.Foldable(line) && !e.view.folds.Folded(line) && e.view.folds.Line(e.view.folds.Row(line)) == line &&
			state.FoldEnd(line) >= caret {
			e.toggleFold(line)
			return
		}
	}
}

func (e *Editor) unfold() {
	if line := e.view.Caret().Line; e.view.folds.Folded(line) {
		e.toggleFold(line)
	}
}

func (e *Editor) foldAll() {
	var folds []editing.Fold
	state := e.view.State()
	for line := 1; line < state.Text.Lines(); line++ {
		if state.Foldable(line) {
			folds = append(folds, editing.Fold{Head: line, Last: state.FoldEnd(line)})
		}
	}
	e.view.folds.Add(folds...)
	e.refold()
}

func (e *Editor) unfoldAll() {
	e.view.folds = editing.Folds{}
	e.refold()
}

// refold moves the carets out of the lines that have just been folded.
func (e *Editor) refold() {
	v := e.view
	e.scrollTo(e.rowOf(e.segmentOf(e.topRow()).start))
	out := func(_ text.Snapshot, offset int) int { return v.overFolds(offset, offset) }
	if state := v.State(); slices.ContainsFunc(state.Selections,
		func(o text.Selection) bool { return out(state.Text, o.Caret) != o.Caret }) {
		e.Select(state.Move(out, false)...)
	}
	e.Refresh()
	call(e.ViewMoved)
}
