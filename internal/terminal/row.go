package terminal

import (
	"iter"
	"slices"
	"strings"
)

// Color is the default colour if it is zero, and otherwise an entry of the palette or a colour of its own.
type Color uint32

const (
	indexedColor Color = 1 << 24
	directColor  Color = 2 << 24
)

// Index gives the colour's place among a terminal's 256, if it is one of them.
func (c Color) Index() (index uint8, ok bool) { return uint8(c), c&indexedColor != 0 }

// RGB gives the parts of a colour that is neither the default nor an entry of the palette.
func (c Color) RGB() (red, green, blue uint8) { return uint8(c >> 16), uint8(c >> 8), uint8(c) }

// Style is how a cell looks.
type Style struct {
	Ink, Paper Color
	Marks      Marks
}

// Marks is a set of the attributes of a Style.
type Marks uint8

// The attributes of a Style.
const (
	Bold Marks = 1 << iota
	Faint
	Italic
	Underline
	Reverse
	Concealed
	Struck
)

// Row is one row of a terminal, without the blanks at its end. It never changes.
type Row struct {
	Text string
	// Wrapped says that the next row goes on with the same line.
	Wrapped bool
	// spans is nil for a row of ASCII in the default style, as most rows are.
	spans []span
}

// span is a run of ASCII in one style if its width is zero, and otherwise one character of that width.
type span struct {
	end   int32
	width uint8
	style Style
}

// Cell is one character of a Row. It starts at a column of the row, and at an offset in the row's text.
type Cell struct {
	Text                  string
	Column, Width, Offset int
	Style                 Style
}

// Cells gives the row's characters from left to right.
func (r Row) Cells() iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		spans := r.spans
		if spans == nil {
			spans = []span{{end: int32(len(r.Text))}}
		}
		var cell Cell
		for _, s := range spans {
			for cell.Offset < int(s.end) {
				end := int(s.end)
				if s.width == 0 {
					end = cell.Offset + 1
				}
				cell.Text, cell.Width, cell.Style = r.Text[cell.Offset:end], max(int(s.width), 1), s.style
				if !yield(cell) {
					return
				}
				cell.Column, cell.Offset = cell.Column+cell.Width, end
			}
		}
	}
}

// Column gives the column at which an offset in the row's text lies.
func (r Row) Column(offset int) (column int) {
	if r.spans == nil {
		return min(offset, len(r.Text))
	}
	for cell := range r.Cells() {
		if cell.Offset >= offset {
			break
		}
		column += cell.Width
	}
	return column
}

// Offset gives the offset of the character that covers a column, or the text's length if none does.
func (r Row) Offset(column int) int {
	for cell := range r.Cells() {
		if column < cell.Column+cell.Width {
			return cell.Offset
		}
	}
	return len(r.Text)
}

// Width is the number of columns that the row uses.
func (r Row) Width() int { return r.Column(len(r.Text)) }

// Equal reports whether two rows look the same.
func (r Row) Equal(other Row) bool { return r.Text == other.Text && slices.Equal(r.spans, other.spans) }

// typesetter sets characters in rows of one width.
type typesetter struct {
	width  int
	rows   []Row
	column int
	text   []byte
	spans  []span
}

// add sets one character.
func (t *typesetter) add(character string, width int, style Style) {
	if len(character) == 1 {
		t.addASCII([]byte{character[0]}, style)
		return
	}
	if t.column+width > t.width {
		t.endRow(true)
	}
	t.text, t.column = append(t.text, character...), t.column+width
	t.spans = append(t.spans, span{int32(len(t.text)), uint8(width), style})
}

func (t *typesetter) addASCII(text []byte, style Style) {
	for len(text) > 0 {
		if t.column == t.width {
			t.endRow(true)
		}
		fits := min(len(text), t.width-t.column)
		t.text, t.column, text = append(t.text, text[:fits]...), t.column+fits, text[fits:]
		if last := len(t.spans) - 1; last >= 0 && t.spans[last].width == 0 && t.spans[last].style == style {
			t.spans = t.spans[:last]
		}
		t.spans = append(t.spans, span{end: int32(len(t.text)), style: style})
	}
}

func (t *typesetter) addRow(row Row) {
	for cell := range row.Cells() {
		t.add(cell.Text, cell.Width, cell.Style)
	}
}

// padTo adds blanks up to a column.
func (t *typesetter) padTo(column int) {
	t.addASCII([]byte(strings.Repeat(" ", max(column-t.column, 0))), Style{})
}

func (t *typesetter) endRow(wrapped bool) {
	if !wrapped {
		t.trimBlanks()
	}
	row := Row{Text: string(t.text), Wrapped: wrapped}
	if len(t.spans) > 1 || len(t.spans) == 1 && t.spans[0] != (span{end: int32(len(t.text))}) {
		row.spans = slices.Clone(t.spans)
	}
	t.rows, t.text, t.spans, t.column = append(t.rows, row), t.text[:0], t.spans[:0], 0
}

func (t *typesetter) trimBlanks() {
	last := len(t.spans) - 1
	if last < 0 || t.spans[last].width != 0 || t.spans[last].style != (Style{}) {
		return
	}
	start := 0
	if last > 0 {
		start = int(t.spans[last-1].end)
	}
	for len(t.text) > start && t.text[len(t.text)-1] == ' ' {
		t.text = t.text[:len(t.text)-1]
	}
	t.spans[last].end = int32(len(t.text))
	if len(t.text) == start {
		t.spans = t.spans[:last]
	}
}
