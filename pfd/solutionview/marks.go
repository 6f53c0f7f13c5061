package solutionview

import "flightdeck/ui"

// markedCells ends a row with its file's mark, such as the letter of a change that is not committed.
func (e *tree) markedCells(index int) []ui.Cell {
	if mark, found := e.FileMarks.Of(e.rows[index].Path); found {
		return append(e.cells(index), mark)
	}
	return e.cells(index)
}
