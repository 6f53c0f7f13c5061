package terminal

import (
	"bytes"
	"io"
	"net/url"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// This file passes sequences on to the emulator, and stands in for it where it differs from xterm.

const maxTitle = 200

func (s *Screen) applyEscape(sequence []byte) {
	switch name := string(sequence[1:]); name {
	case "c":
		s.marginTop, s.marginBottom, s.ownTabs, s.lineDrawing = 0, s.size.Rows, false, false
		clear(s.modes)
	case "E": // next line
		sequence = []byte("\r\x1bD")
	case "H":
		s.ownTabs = true
	case "(0", "(A", "(B":
		s.lineDrawing = name != "(B"
	case "n", "o": // no program for xterm shifts to these character sets, but a binary file does
		return
	}
	s.write(sequence)
}

func (s *Screen) applySequence(sequence []byte) {
	values, plain := numbers(sequence)
	if !plain {
		s.applyPrivate(sequence)
		return
	}
	switch final, first := sequence[len(sequence)-1], values[0]; final {
	case '@', 'A', 'B', 'C', 'D', 'E', 'F', 'G', 'I', 'L', 'M', 'P', 'S', 'T', 'X', 'Z', 'd':
		s.send("\x1b[%d%c", max(first, 1), final)
	case 'b':
		s.Print(bytes.Repeat(s.lastCharacter, min(max(first, 1), s.size.Columns)))
	case 'J':
		s.eraseDisplay(first)
	case 'g':
		s.ownTabs = true
		s.write(sequence)
	case 'r':
		s.setMargins(append(values, 0))
	case 'n':
		if first == 5 { // asks whether the terminal is in order
			_, _ = io.WriteString(s.emulator.InputPipe(), "\x1b[0n")
		} else {
			s.write(sequence)
		}
	default:
		s.write(sequence)
	}
}

func (s *Screen) applyPrivate(sequence []byte) {
	switch name := string(sequence[2:]); name {
	case "!p": // soft reset
		at := s.emulator.CursorPosition()
		s.Print([]byte("\x1b[m\x1b[4l\x1b[?1;6l\x1b[?7;25h\x1b(B\x1b[r"))
		s.moveTo(at.X, at.Y)
	case "?47h", "?47l": // the oldest name of the alternate screen
		s.send("\x1b[?10%s", name[1:])
	default:
		s.write(sequence)
	}
	if s.modes[ansi.ModeLeftRightMargin] { // the emulator does not keep such margins within the screen
		s.send(ansi.ResetModeLeftRightMargin)
	}
}

func (s *Screen) setMargins(values []int) {
	top, bottom := max(values[0], 1), s.size.Rows
	if values[1] > 0 {
		bottom = min(values[1], bottom)
	}
	if top < bottom {
		s.send("\x1b[%d;%dr", top, bottom)
		if !s.emulator.IsAltScreen() {
			s.marginTop, s.marginBottom = top-1, bottom
		}
	}
}

func (s *Screen) eraseDisplay(part int) {
	const toCursor, scrollback = 1, 3
	switch part {
	case toCursor:
		for y := range s.emulator.CursorPosition().Y {
			s.blank(0, y)
		}
		s.send(ansi.EraseLineLeft)
	case scrollback:
		s.first, s.history = s.first+len(s.history), nil
	default:
		s.send("\x1b[%dJ", part)
	}
}

// applyString takes the title, the folder and the queries for the default colours. Every other string is dropped, so
// output can neither write nor read the clipboard, and cannot hide an address behind a text.
func (s *Screen) applyString(token []byte) {
	text := strings.TrimSuffix(string(token[1:min(len(token), maxSequence)]), "\a")
	switch command, argument, _ := strings.Cut(text, ";"); command {
	case "]0", "]2":
		s.title = strings.Map(func(r rune) rune {
			if !unicode.IsGraphic(r) {
				return -1
			}
			return r
		}, argument[:min(len(argument), maxTitle)])
	case "]7":
		if address, err := url.Parse(argument); err == nil {
			s.folder = address.Path
		}
	case "]10", "]11":
		if argument == "?" {
			s.send("\x1b%s\a", text)
		}
	}
}
