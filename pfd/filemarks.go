package pfd

import "flightdeck/ui"

// FileMarks carries a short mark for some files and folders from the view that knows them to the explorer.
type FileMarks struct {
	// OnChange, if set, is called after Set.
	OnChange func()

	of func(path string) ui.Cell
}

// Set replaces the marks. The function gives a cell with no text for a path that has no mark.
func (m *FileMarks) Set(of func(path string) ui.Cell) {
	m.of = of
	if m.OnChange != nil {
		m.OnChange()
	}
}

// Of returns the mark of a path, if it has one.
func (m *FileMarks) Of(path string) (mark ui.Cell, found bool) {
	if m.of != nil {
		mark = m.of(path)
	}
	return mark, mark.Text != ""
}
