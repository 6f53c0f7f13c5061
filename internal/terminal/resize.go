package terminal

import (
	"slices"

	"github.com/charmbracelet/x/ansi"
)

// Resize gives the screen another size, and wraps its lines anew. No text is lost, but for what the scrollback no longer
// has room for.
func (s *Screen) Resize(size Size) {
	size = size.bounded()
	if size == s.size {
		return
	}
	if !s.emulator.IsAltScreen() {
		s.rewrap(size)
		return
	}
	// The program will draw its screen again. Until then the old one stays, and the lines behind it are kept whole.
	rows, at, hidden := s.rows(s.size.Rows), s.emulator.CursorPosition(), s.emulator.CursorHidden()
	s.send(ansi.ResetModeAltScreen)
	s.rewrap(size)
	s.send(ansi.SetModeAltScreen)
	s.show(rows)
	s.moveTo(min(at.X, size.Columns-1), at.Y)
	if hidden {
		s.send(ansi.HideCursor)
	}
}

func (s *Screen) rewrap(size Size) {
	at := s.emulator.CursorPosition()
	rows := slices.Concat(s.history, s.rows(s.usedRows()))
	cursor := Place{len(s.history) + at.Y, at.X}
	if at.X == s.size.Columns-1 && rows[cursor.Row].Width() == s.size.Columns {
		cursor.Column++
	}
	below := len(rows) - len(s.history)
	wasFull := below == s.size.Rows
	if size.Columns != s.size.Columns {
		before := len(rows)
		rows, cursor = wrapAnew(rows, cursor, size.Columns)
		below, s.layout = min(below, len(rows)), s.layout+1
		wasFull = wasFull || before == below && s.first == 0
	}
	if wasFull { // a cleared screen does not fill with old rows again
		below = len(rows)
	}
	top := min(len(rows)-min(below, size.Rows), cursor.Row)
	s.size, s.marginTop, s.marginBottom, s.ownTabs, s.history = size, 0, size.Rows, false, nil
	s.emulator.Resize(size.Columns, size.Rows)
	s.keep(rows[:top]...)
	s.show(rows[top:])
	s.moveTo(cursor.Column, cursor.Row-top)
}

// wrapAnew sets rows at another width. The rows of the cursor's line are not joined, because a shell counts them to draw
// its prompt again.
func wrapAnew(rows []Row, cursor Place, width int) ([]Row, Place) {
	first, last := cursor.Row, cursor.Row
	for first > 0 && rows[first-1].Wrapped {
		first--
	}
	for last < len(rows)-1 && rows[last].Wrapped {
		last++
	}
	t, moved := typesetter{width: width}, cursor
	for number, row := range rows {
		if number != cursor.Row && t.column == 0 && !row.Wrapped && len(row.Text) <= width {
			t.rows = append(t.rows, row)
			continue
		}
		start := len(t.rows)
		t.addRow(row)
		if !row.Wrapped || number >= first && number <= last || number == len(rows)-1 {
			t.endRow(row.Wrapped)
		}
		if number == cursor.Row {
			moved = Place{start, cursor.Column}
			for ; moved.Row < len(t.rows)-1 && moved.Column >= t.rows[moved.Row].Width(); moved.Row++ {
				moved.Column -= t.rows[moved.Row].Width()
			}
			moved.Column = min(moved.Column, width)
		}
	}
	return t.rows, moved
}

// Clear drops the scrollback and all that is above the cursor's line.
func (s *Screen) Clear() {
	s.first, s.history, s.layout = s.first+len(s.history), nil, s.layout+1
	if s.emulator.IsAltScreen() {
		return
	}
	rows, at := s.rows(s.size.Rows), s.emulator.CursorPosition()
	top := at.Y
	for top > 0 && rows[top-1].Wrapped {
		top--
	}
	s.show(rows[top:])
	s.moveTo(at.X, at.Y-top)
}
