package terminal

import (
	"image/color"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// This file moves rows between the emulator's cells and our own form.

// wrapMark is on the last character of a wrapped row. It is kept in the cell's link, for which there is no other use, so
// that it scrolls and is erased with its row.
const wrapMark = "wrapped"

// alternateQuota is how much output the alternate screen takes before its own scrollback is emptied. The emulator keeps
// one that nobody can see, at over a hundred bytes a character.
const alternateQuota = 16 << 10

var attributes = [...]struct {
	theirs uint8
	ours   Marks
}{
	{uv.AttrBold, Bold}, {uv.AttrFaint, Faint}, {uv.AttrItalic, Italic}, {uv.AttrReverse, Reverse},
	{uv.AttrConceal, Concealed}, {uv.AttrStrikethrough, Struck},
}

func colorOf(c color.Color) Color {
	switch c := c.(type) {
	case nil:
		return 0
	case ansi.BasicColor:
		return indexedColor | Color(c)
	case ansi.IndexedColor:
		return indexedColor | Color(c)
	}
	red, green, blue, _ := c.RGBA()
	return directColor | Color(red>>8<<16|green>>8<<8|blue>>8)
}

func (c Color) forEmulator() color.Color {
	if index, ok := c.Index(); ok {
		return ansi.IndexedColor(index)
	} else if c == 0 {
		return nil
	}
	red, green, blue := c.RGB()
	return color.RGBA{R: red, G: green, B: blue, A: 255}
}

func styleOf(pen *uv.Style) Style {
	style := Style{Ink: colorOf(pen.Fg), Paper: colorOf(pen.Bg)}
	for _, attribute := range attributes {
		if pen.Attrs&attribute.theirs != 0 {
			style.Marks |= attribute.ours
		}
	}
	if pen.Underline != uv.UnderlineNone {
		style.Marks |= Underline
	}
	return style
}

func (s Style) forEmulator() uv.Style {
	pen := uv.Style{Fg: s.Ink.forEmulator(), Bg: s.Paper.forEmulator()}
	for _, attribute := range attributes {
		if s.Marks&attribute.ours != 0 {
			pen.Attrs |= attribute.theirs
		}
	}
	if s.Marks&Underline != 0 {
		pen.Underline = uv.UnderlineSingle
	}
	return pen
}

// rowOf makes a row of the cells that cellAt gives, up to the first nil.
func (s *Screen) rowOf(cellAt func(x int) *uv.Cell) Row {
	t := &s.setter
	t.width, t.rows = s.size.Columns, t.rows[:0]
	end, wrapped := 0, false
	for x := 0; cellAt(x) != nil; x++ {
		if cell := cellAt(x); cell.Width > 0 && *cell != uv.EmptyCell {
			end, wrapped = x+1, cell.Link.Params == wrapMark
		}
	}
	for x := 0; x < end; x = t.column {
		if cell := cellAt(x); cell.Width == 0 || cell.Content == "" || x+cell.Width > t.width {
			t.padTo(x + 1) // half of a wide character
		} else {
			t.add(cell.Content, cell.Width, styleOf(&cell.Style))
		}
	}
	t.endRow(wrapped)
	return t.rows[0]
}

func (s *Screen) row(y int) Row {
	return s.rowOf(func(x int) *uv.Cell { return s.emulator.CellAt(x, y) })
}

// rows gives the first rows of the screen.
func (s *Screen) rows(count int) []Row {
	rows := make([]Row, count)
	for y := range rows {
		rows[y] = s.row(y)
	}
	return rows
}

// usedRows counts the rows down to the cursor's, or to the last that shows anything.
func (s *Screen) usedRows() int {
	used, cursor := s.size.Rows, s.emulator.CursorPosition().Y
	for used > cursor+1 && s.row(used-1).Text == "" {
		used--
	}
	return used
}

// show replaces the screen's cells with rows. Whatever does not fit is cut off.
func (s *Screen) show(rows []Row) {
	for y := range s.size.Rows {
		s.blank(0, y)
		if y >= len(rows) {
			continue
		}
		for cell := range rows[y].Cells() {
			s.emulator.SetCell(cell.Column, y, &uv.Cell{Content: cell.Text, Width: cell.Width, Style: cell.Style.forEmulator()})
		}
		if rows[y].Wrapped {
			s.markWrapped(rows[y].Width()-1, y)
		}
	}
}

// blank empties a row from a column on.
func (s *Screen) blank(from, y int) {
	for x := from; x < s.size.Columns; x++ {
		*s.emulator.CellAt(x, y) = uv.EmptyCell
	}
}

func (s *Screen) markWrapped(x, y int) {
	cell := s.emulator.CellAt(x, y)
	if cell != nil && cell.Width == 0 {
		cell = s.emulator.CellAt(x-1, y)
	}
	if cell != nil {
		cell.Link.Params = wrapMark
	}
}

// moveTo puts the cursor on a cell. At the column after the last, it waits to wrap.
func (s *Screen) moveTo(x, y int) {
	s.send("\x1b[%d;%df", y+1, x+1)
	if x >= s.size.Columns {
		s.waitAtEdge(y)
	}
}

// waitAtEdge has the next character wrap, as it does after one that is printed in the last column.
func (s *Screen) waitAtEdge(y int) {
	last, before := s.emulator.CellAt(s.size.Columns-1, y), s.emulator.CellAt(s.size.Columns-2, y)
	kept := [...]uv.Cell{*before, *last}
	s.send(" ")
	*before, *last = kept[0], kept[1]
}

// collect takes the rows that have scrolled off the screen from the emulator, after it has been given some bytes.
func (s *Screen) collect(given int) {
	if s.emulator.IsAltScreen() {
		s.alternateBytes += given
	}
	if s.alternateBytes > alternateQuota && s.emulator.IsAltScreen() {
		rows := s.rows(s.size.Rows)
		s.send(ansi.EraseEntireDisplay)
		s.show(rows)
		s.alternateBytes = 0
	}
	if s.marginTop == 0 {
		for _, cells := range s.emulator.Scrollback().Lines() {
			s.keep(s.rowOf(cells.At))
		}
	}
	s.emulator.ClearScrollback()
}

// keep adds rows to the scrollback, where the oldest give way.
func (s *Screen) keep(rows ...Row) {
	extra := max(len(s.history)+len(rows)-Scrollback, 0)
	old := min(extra, len(s.history))
	s.history, s.first = append(s.history[old:], rows[extra-old:]...), s.first+extra
}
