package terminal

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// tokenKind says what a piece of a program's output is.
type tokenKind int

const (
	// unfinished is the start of a character or a sequence whose end has not come yet.
	unfinished tokenKind = iota
	asciiText
	otherText
	control
	escape
	controlSequence
	// controlString is an operating system command, or one of the other strings that end in a terminator.
	controlString
	// garbage is a byte that is no UTF-8, and abandoned a sequence that another one has cut short.
	garbage
	abandoned
)

func printable(b byte) bool { return b >= ' ' && b < ansi.DEL }

// scan gives the kind and the length of the first token of output, which must not be empty.
func scan(output []byte) (kind tokenKind, length int) {
	switch first := output[0]; {
	case printable(first):
		for length < len(output) && printable(output[length]) {
			length++
		}
		if length == len(output) || output[length] < utf8.RuneSelf {
			return asciiText, length
		}
		if length > 1 { // the last letter may take an accent
			return asciiText, length - 1
		}
		return scanText(output)
	case first == ansi.ESC:
		return scanEscape(output)
	case first < utf8.RuneSelf:
		return control, 1
	}
	return scanText(output)
}

// scanText scans one character, and all the characters outside ASCII that follow it.
func scanText(output []byte) (kind tokenKind, length int) {
	const lastControl = 0x9f
	for length < len(output) && (length == 0 || output[length] >= utf8.RuneSelf) {
		r, size := utf8.DecodeRune(output[length:])
		invalid, isControl := r == utf8.RuneError && size == 1, r >= utf8.RuneSelf && r <= lastControl
		switch {
		case !invalid && !isControl:
			length += size
		case length > 0:
			return otherText, length
		case isControl:
			return abandoned, size
		case !utf8.FullRune(output):
			return unfinished, len(output)
		default:
			return garbage, 1
		}
	}
	return otherText, length
}

func scanEscape(output []byte) (tokenKind, int) {
	if len(output) == 1 {
		return unfinished, 1
	}
	kind, start, firstFinal := escape, 1, byte('0')
	switch output[1] {
	case '[':
		kind, start, firstFinal = controlSequence, 2, '@'
	case ']', 'P', 'X', '^', '_':
		return scanString(output)
	}
	for i := start; i < len(output); i++ {
		if !printable(output[i]) {
			return abandoned, i
		} else if output[i] >= firstFinal {
			return kind, i + 1
		}
	}
	return unfinished, len(output)
}

// scanString scans a control string up to its terminator, which is then a token of its own unless it is the bell.
func scanString(output []byte) (tokenKind, int) {
	end := 2 + bytes.IndexAny(output[2:], "\a\x1b\x18\x1a")
	switch {
	case end < 2:
		return unfinished, len(output)
	case output[end] == ansi.BEL:
		return controlString, end + 1
	}
	return controlString, end
}

// numbers gives the parameters of a control sequence that has nothing else. A missing one is zero.
func numbers(sequence []byte) (values []int, ok bool) {
	const largest = 9999 // more than any screen has rows or columns
	for field := range bytes.SplitSeq(sequence[2:len(sequence)-1], []byte{';'}) {
		if len(bytes.Trim(field, "0123456789")) > 0 {
			return nil, false
		}
		value, _ := strconv.Atoi(string(field)) // on overflow it gives the largest int
		values = append(values, min(value, largest))
	}
	return values, true
}
