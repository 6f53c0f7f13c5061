package terminal

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// Place is a position in a terminal. A row keeps its number while it scrolls, until the terminal's width changes.
type Place struct{ Row, Column int }

// Compare orders places as they are read.
func (p Place) Compare(other Place) int { return cmp.Or(p.Row-other.Row, p.Column-other.Column) }

// Range is the text from one place up to another.
type Range struct{ From, To Place }

// Empty reports whether the range holds nothing.
func (r Range) Empty() bool { return r.From.Compare(r.To) >= 0 }

// CursorShape is how the cursor is drawn.
type CursorShape int

// The shapes of the cursor.
const (
	Block CursorShape = iota
	Underscore
	Bar
)

// Modes are what the program has asked of the terminal's keyboard and mouse.
type Modes struct {
	// FullScreen means that the program draws on the alternate screen, which has no scrollback.
	FullScreen                        bool
	ApplicationCursor, BracketedPaste bool
	Focus                             bool
	// Clicks, Drags and Moves say which of the mouse's events the program wants.
	Clicks, Drags, Moves, wideMouse bool
}

// Frame is a terminal at one moment. It never changes.
type Frame struct {
	Modes
	Columns int
	// First is the number of the oldest row.
	First        int
	Cursor       Place
	CursorHidden bool
	CursorShape  CursorShape
	// Title and Folder are what the program has last said of itself.
	Title, Folder string
	// Layout changes whenever the rows are numbered anew.
	Layout int

	history, screen []Row
}

// Top is the number of the screen's first row. The rows before it are the scrollback.
func (f *Frame) Top() int { return f.First + len(f.history) }

// End is the number after that of the screen's last row.
func (f *Frame) End() int { return f.Top() + len(f.screen) }

// Row gives a row by its number, or an empty one if there is no such row.
func (f *Frame) Row(number int) Row {
	switch {
	case number < f.First || number >= f.End():
		return Row{}
	case number < f.Top():
		return f.history[number-f.First]
	}
	return f.screen[number-f.Top()]
}

// All is the range of everything that has been printed and is kept.
func (f *Frame) All() Range {
	last := f.End() - 1
	for last > f.First && f.Row(last).Text == "" {
		last--
	}
	return Range{Place{f.First, 0}, Place{last, f.Row(last).Width()}}
}

// Text gives a range's text. A line that was wrapped is whole again.
func (f *Frame) Text(r Range) string {
	var text strings.Builder
	for number := max(r.From.Row, f.First); number <= min(r.To.Row, f.End()-1); number++ {
		row := f.Row(number)
		start, end := 0, len(row.Text)
		if number == r.From.Row {
			start = row.Offset(r.From.Column)
		}
		if number == r.To.Row {
			end = max(row.Offset(r.To.Column), start)
		}
		text.WriteString(row.Text[start:end])
		if number < r.To.Row && !row.Wrapped {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// String is all the text that is kept.
func (f *Frame) String() string { return f.Text(f.All()) }

// line is the text of rows that were wrapped, with the means to find its offsets in the frame.
type line struct {
	frame       *Frame
	first, last int
	text        string
}

func (f *Frame) lineOf(number int) line {
	l := line{frame: f, first: number, last: number}
	for f.Row(l.first - 1).Wrapped {
		l.first--
	}
	for f.Row(l.last).Wrapped && l.last < f.End()-1 {
		l.last++
	}
	l.text = f.Text(Range{Place{l.first, 0}, Place{l.last, f.Columns}})
	return l
}

func (l line) offset(at Place) (offset int) {
	for number := l.first; number < at.Row; number++ {
		offset += len(l.frame.Row(number).Text)
	}
	return offset + l.frame.Row(at.Row).Offset(at.Column)
}

func (l line) place(offset int) Place {
	number := l.first
	for ; number < l.last && offset >= len(l.frame.Row(number).Text); number++ {
		offset -= len(l.frame.Row(number).Text)
	}
	return Place{number, l.frame.Row(number).Column(offset)}
}

func (l line) between(start, end int) Range { return Range{l.place(start), l.place(end)} }

// Line is the range of the whole line at a place.
func (f *Frame) Line(at Place) Range {
	l := f.lineOf(at.Row)
	return l.between(0, len(l.text))
}

// Word is the range of the word at a place. A path or an address counts as one word.
func (f *Frame) Word(at Place) Range {
	inWord := func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune("()[]{}<>'\"`,;|│", r) }
	l := f.lineOf(at.Row)
	offset := l.offset(at)
	return l.between(len(strings.TrimRightFunc(l.text[:offset], inWord)),
		len(l.text)-len(strings.TrimLeftFunc(l.text[offset:], inWord)))
}

// MaxMatches is how many matches Find gives. More could not be stepped through.
const MaxMatches = 1000

// Find gives the newest places of a text, oldest first. Case matters only if the text has a capital letter.
func (f *Frame) Find(text string) []Range {
	flags := "(?i)"
	if text != strings.ToLower(text) {
		flags = ""
	}
	pattern, err := regexp.Compile(flags + regexp.QuoteMeta(text))
	if text == "" || err != nil {
		return nil
	}
	var found []Range
	for number := f.End() - 1; number >= f.First && len(found) < MaxMatches; {
		l := f.lineOf(number)
		matches := pattern.FindAllStringIndex(l.text, -1)
		var inLine []Range
		for _, match := range matches[max(len(matches)+len(found)-MaxMatches, 0):] {
			inLine = append(inLine, l.between(match[0], match[1]))
		}
		if inLine != nil {
			found = append(inLine, found...)
		}
		number = l.first - 1
	}
	return found
}
