package terminal

import (
	"bytes"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// The emulator copies every cell of the screen for each line that scrolls, so it would take minutes over a large log.
// Output that only adds lines is therefore set straight into rows, and the emulator gets the last screenful.

const (
	// floodBytes is the length from which that is faster.
	floodBytes = 1024
	tabWidth   = 8
)

// plainLength gives the length of the start of output that is only text, colours and line ends.
func plainLength(output []byte) (length int) {
	for length < len(output) {
		rest := output[length:]
		kind, size := scan(rest)
		switch {
		case bytes.HasPrefix(rest, []byte("\r\n")):
			size = 2
		case bytes.HasPrefix(rest, []byte("\r\r\n")): // a file with Windows' line ends
			size = 3
		case kind == asciiText, kind == otherText, kind == garbage, rest[0] == '\t':
		case kind == controlSequence && rest[size-1] == 'm' && (size == 3 || rest[2] >= '0' && rest[2] <= ';'):
		case string(rest[:size]) == ansi.EraseLineRight: // grep and gcc send it with each colour, and it has nothing to erase
		default:
			return length
		}
		length += size
	}
	return length
}

// addsLines reports whether text would now go to the end of all that the screen shows, with no mode changing its effect.
func (s *Screen) addsLines() bool {
	at := s.emulator.CursorPosition()
	return !s.emulator.IsAltScreen() && s.marginTop == 0 && s.marginBottom == s.size.Rows && !s.ownTabs && !s.lineDrawing &&
		s.modes[ansi.ModeAutoWrap] && !s.modes[ansi.ModeInsertReplace] &&
		at.X < s.size.Columns-1 && s.row(at.Y).Width() <= at.X && s.usedRows() == at.Y+1
}

// flood prints output that plainLength has accepted, if the screen's state allows that.
func (s *Screen) flood(output []byte) bool {
	if !s.addsLines() {
		return false
	}
	at := s.emulator.CursorPosition()
	t := typesetter{width: s.size.Columns, rows: s.rows(at.Y)}
	t.addRow(s.row(at.Y))
	t.padTo(at.X)
	s.send(" ") // the emulator shows its pen only by printing
	pen := s.emulator.CellAt(at.X, at.Y).Style
	t.setPlain(output, &pen)
	column := t.column
	t.endRow(false)
	scrolled := max(len(t.rows)-s.size.Rows, 0)
	s.keep(t.rows[:scrolled]...)
	s.show(t.rows[scrolled:])
	s.moveTo(column, len(t.rows)-scrolled-1)
	s.send("%s%s", ansi.ResetStyle, pen.String())
	return true
}

func (t *typesetter) setPlain(output []byte, pen *uv.Style) {
	parser, style := ansi.GetParser(), styleOf(pen)
	defer ansi.PutParser(parser)
	for len(output) > 0 {
		kind, length := scan(output)
		switch token := output[:length]; {
		case kind == asciiText:
			t.addASCII(token, style)
		case kind == otherText:
			t.setText(token, style)
		case kind == garbage:
			t.add(replacement, 1, style)
		case kind == controlSequence && token[length-1] == 'm':
			for _, b := range token {
				parser.Advance(b)
			}
			uv.ReadStyle(parser.Params(), pen)
			style = styleOf(pen)
		case token[0] == '\t':
			t.padTo(min(t.column/tabWidth*tabWidth+tabWidth, t.width-1))
		case token[0] == '\n':
			t.endRow(false)
		}
		output = output[length:]
	}
}

func (t *typesetter) setText(text []byte, style Style) {
	for len(text) > 0 {
		character, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
		if len(character) > maxCharacter {
			t.add(replacement, 1, style)
		} else if width > 0 {
			t.add(string(character), min(width, 2), style)
		}
		text = text[len(character):]
	}
}
