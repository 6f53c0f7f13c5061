// Package conflict finds the conflicts that git has marked in a text, and resolves them.
package conflict

import (
	"strings"

	"flightdeck/internal/text"
)

// leastMarker is the usual length of a marker. A repository may ask for longer ones.
const leastMarker = 7

// Conflict gives the lines of a conflict's markers. Base is Middle if the common ancestor's lines are not shown.
type Conflict struct{ Start, Base, Middle, End int }

// Find lists the complete conflicts of a text.
func Find(in text.Snapshot) (found []Conflict) {
	content := in.String()
	if !strings.Contains(content, strings.Repeat("<", leastMarker)) {
		return nil
	}
	var open Conflict
	size := 0
	for i, line := range text.SplitLines(content) {
		switch sign, length := marker(line); {
		case sign == '<' && (open.Start == 0 || length <= size): // git lengthens the markers of a nested conflict
			open, size = Conflict{Start: i + 1}, length
		case open.Start == 0 || length != size:
		case sign == '|' && open.Base == 0:
			open.Base = i + 1
		case sign == '=' && open.Middle == 0:
			open.Middle = i + 1
			if open.Base == 0 {
				open.Base = open.Middle
			}
		case sign == '>' && open.Middle != 0:
			open.End = i + 1
			found, open = append(found, open), Conflict{}
		}
	}
	return found
}

// marker returns the character and the length of the marker that a line is, or zeros.
func marker(line string) (sign byte, length int) {
	line = strings.TrimRight(line, "\r\n")
	if line == "" || !strings.Contains("<|=>", line[:1]) {
		return 0, 0
	}
	label := strings.TrimLeft(line, line[:1])
	length = len(line) - len(label)
	if length < leastMarker || label != "" && (label[0] != ' ' || line[0] == '=') {
		return 0, 0
	}
	return line[0], length
}

// Resolve gives the edit that leaves the current side, the incoming side, or both in that order.
func (c Conflict) Resolve(in text.Snapshot, current, incoming bool) text.Edit {
	edit := text.Edit{Start: in.LineStart(c.Start), End: in.LineStart(c.End + 1)}
	// A file's byte order mark lands inside a conflict that starts at its first line.
	side := func(marker, next int) string {
		lines := in.Slice(in.LineStart(marker+1), in.LineStart(next))
		if edit.Text != "" {
			return strings.TrimPrefix(lines, "\ufeff")
		}
		return lines
	}
	if current {
		edit.Text = side(c.Start, c.Base)
	}
	if incoming {
		edit.Text += side(c.Middle, c.End)
	}
	return edit
}
