// Package terminal runs a program in a pseudo-terminal, and keeps what the program shows.
//
// A Screen puts the program's output through an emulator, and adds what that library lacks: a compact scrollback, lines
// that wrap anew at another width, and a fast way for floods. Readers get a Frame, which never changes, so they take no
// lock and never wait for a flood. A Session joins a Screen to a process.
package terminal

import (
	"fmt"
	"image/color"
	"io"
	"slices"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

const (
	// Scrollback is how many rows are kept above the screen.
	Scrollback = 10_000
	// maxSequence is how much of an unfinished sequence is kept. No sequence that has an effect here is longer.
	maxSequence = 4096
	// maxCharacter bounds the bytes of a character, which could otherwise take accents without end.
	maxCharacter = 64
)

// Size is a number of columns and rows.
type Size struct{ Columns, Rows int }

// bounded gives the nearest size that holds a wide character and a wrapped line, and that a display could show.
func (s Size) bounded() Size { return Size{min(max(s.Columns, 4), 1000), min(max(s.Rows, 2), 500)} }

// Screen is the state of one terminal. It is for one goroutine at a time.
type Screen struct {
	emulator *vt.Emulator
	size     Size
	// history only grows at its end and shrinks at its start, so frames can share it.
	history       []Row
	first, layout int
	held          []byte // an unfinished token
	title, folder string
	modes         map[ansi.Mode]bool
	// marginTop and marginBottom bound the rows that scroll.
	marginTop, marginBottom int
	ownTabs, lineDrawing    bool
	lastCharacter           []byte
	// alternateBytes counts the output since the alternate screen's own scrollback was last emptied.
	alternateBytes int
	setter         typesetter
	replied        chan struct{}
}

// NewScreen makes an empty screen. Its answers to a program's queries go to replies, which must not block.
func NewScreen(size Size, replies io.Writer) *Screen {
	size = size.bounded()
	s := &Screen{
		emulator: vt.NewEmulator(size.Columns, size.Rows), size: size, marginBottom: size.Rows,
		modes: map[ansi.Mode]bool{ansi.ModeAutoWrap: true}, replied: make(chan struct{}),
	}
	s.emulator.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode ansi.Mode) { s.modes[mode] = true },
		DisableMode: func(mode ansi.Mode) { delete(s.modes, mode) },
	})
	go func() { // the emulator's writes wait for a reader
		defer close(s.replied)
		_, _ = io.Copy(replies, s.emulator)
	}()
	return s
}

// Close ends the replies. The screen can still be read and resized.
func (s *Screen) Close() {
	_ = s.emulator.InputPipe().(io.Closer).Close() // the emulator's own Close races with its reader
	<-s.replied
}

// SetColors says what the default colours are, for programs that ask whether the background is dark.
func (s *Screen) SetColors(ink, paper color.Color) {
	s.emulator.SetDefaultForegroundColor(ink)
	s.emulator.SetDefaultBackgroundColor(paper)
}

// Print shows a program's output. It returns the part that it has shown, which ends in no half character or sequence.
func (s *Screen) Print(output []byte) (shown []byte) {
	if len(s.held) > 0 {
		output, s.held = append(s.held, output...), nil
	}
	for at, plainEnd := 0, 0; at < len(output); {
		if at >= plainEnd {
			plainEnd = at + plainLength(output[at:])
		}
		if plainEnd-at >= floodBytes && s.flood(output[at:plainEnd]) {
			at = plainEnd
			continue
		}
		kind, length := scan(output[at:])
		if kind == unfinished {
			s.held = slices.Clone(output[at:min(len(output), at+maxSequence)])
			return output[:at]
		}
		s.apply(kind, output[at:at+length])
		s.collect(length)
		at += length
	}
	return output
}

func (s *Screen) apply(kind tokenKind, token []byte) {
	switch kind {
	case asciiText:
		s.printASCII(token)
	case otherText:
		for len(token) > 0 {
			character, width := ansi.FirstGraphemeCluster(token, ansi.GraphemeWidth)
			s.printCharacter(character, min(width, 2))
			token = token[len(character):]
		}
	case garbage:
		s.printCharacter([]byte(replacement), 1)
	case control:
		s.write(token)
	case escape:
		s.applyEscape(token)
	case controlSequence:
		s.applySequence(token)
	case controlString:
		s.applyString(token)
	}
	// A place that was saved before a resize may be outside the screen.
	if at := s.emulator.CursorPosition(); !at.In(s.emulator.Bounds()) {
		s.moveTo(min(at.X, s.size.Columns-1), at.Y)
	}
}

const replacement = "\ufffd"

func (s *Screen) write(output []byte) { _, _ = s.emulator.Write(output) }

func (s *Screen) send(format string, args ...any) { s.write(fmt.Appendf(nil, format, args...)) }

func (s *Screen) printASCII(text []byte) {
	for len(text) > 0 {
		beforeEdge := min(s.size.Columns-1-s.emulator.CursorPosition().X, len(text))
		if beforeEdge <= 1 || s.modes[ansi.ModeInsertReplace] {
			s.printCharacter(text[:1], 1)
			text = text[1:]
			continue
		}
		s.write(text[:beforeEdge])
		s.lastCharacter, text = append(s.lastCharacter[:0], text[beforeEdge-1]), text[beforeEdge:]
	}
}

// printCharacter prints one character, and notes if it has wrapped the line. The emulator keeps no record of that, and
// loses a wide character at the edge.
func (s *Screen) printCharacter(character []byte, width int) {
	if len(character) > maxCharacter {
		character, width = []byte(replacement), 1
	}
	if width == 0 {
		s.addAccent(character)
		return
	}
	s.lastCharacter = append(s.lastCharacter[:0], character...)
	if s.modes[ansi.ModeInsertReplace] {
		s.send("\x1b[%d@", width)
	}
	edge, before := s.size.Columns-1, s.emulator.CursorPosition().X
	s.write(character)
	switch after := s.emulator.CursorPosition(); {
	case before == edge && after.X < edge:
		s.markWrapped(edge, after.Y-1)
		s.collect(0)
	case width == 2 && before == edge && s.modes[ansi.ModeAutoWrap]:
		s.blank(edge, after.Y)
		s.write(character)
		s.markWrapped(edge-1, s.emulator.CursorPosition().Y-1)
		s.collect(0)
	case width == 2 && before == edge-1:
		s.waitAtEdge(after.Y)
	}
}

// addAccent joins a character without a width to the one before the cursor. It comes alone if a read has split the two.
func (s *Screen) addAccent(accent []byte) {
	at := s.emulator.CursorPosition()
	if at.X < s.size.Columns-1 || s.emulator.CellAt(at.X, at.Y).Content == " " {
		at.X--
	}
	cell := s.emulator.CellAt(at.X, at.Y)
	if cell != nil && cell.Width == 0 {
		cell = s.emulator.CellAt(at.X-1, at.Y)
	}
	if cell != nil && len(cell.Content)+len(accent) <= maxCharacter {
		cell.Content += string(accent)
	}
}

// End adds a last line in faint letters, and turns off whatever the program has left on.
func (s *Screen) End(note string) {
	s.held = nil
	s.Print([]byte("\x1b[?1000;1002;1003;1004;1049l\x1b[!p"))
	last := s.usedRows() - 1
	s.moveTo(0, last)
	if s.row(last).Text != "" {
		s.Print([]byte("\n"))
	}
	s.Print([]byte("\x1b[2m" + note + ansi.ResetStyle + ansi.HideCursor))
}

// Frame gives the screen as it is now.
func (s *Screen) Frame() *Frame {
	on, at := s.modes, s.emulator.CursorPosition()
	moves := on[ansi.ModeMouseAnyEvent]
	drags := moves || on[ansi.ModeMouseButtonEvent]
	shape, _ := s.emulator.CursorStyle()
	f := &Frame{
		Modes: Modes{
			FullScreen: s.emulator.IsAltScreen(), ApplicationCursor: on[ansi.ModeCursorKeys],
			BracketedPaste: on[ansi.ModeBracketedPaste], Focus: on[ansi.ModeFocusEvent],
			Clicks: drags || on[ansi.ModeMouseNormal], Drags: drags, Moves: moves, wideMouse: on[ansi.ModeMouseExtSgr],
		},
		Columns: s.size.Columns, First: s.first, history: s.history, screen: s.rows(s.size.Rows),
		CursorHidden: s.emulator.CursorHidden(), CursorShape: CursorShape(shape),
		Title: s.title, Folder: s.folder, Layout: 2 * s.layout,
	}
	if f.FullScreen {
		f.First, f.history, f.Layout = f.Top(), nil, f.Layout+1
	}
	f.Cursor = Place{f.Top() + at.Y, at.X}
	return f
}
