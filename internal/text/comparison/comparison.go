// Package comparison lays two texts out side by side, and finds the words that differ within their changed lines.
package comparison

import (
	"slices"
	"strings"
	"unicode"

	"flightdeck/internal/text"
)

// mostWords bounds the words of a hunk that are compared. A larger hunk is a rewrite, in which marks would be noise.
const mostWords = 4000

// Span is a part of a row. Its columns count UTF-16 units from 1, and End is exclusive.
type Span struct{ Row, Start, End int }

// Side is one of the two texts, with empty rows opposite the lines that only the other has.
type Side struct {
	Text string
	// Lines has the number of the line in each row, or 0 for an empty row.
	Lines []int
	// Words are the parts of changed lines that the other side lacks.
	Words []Span
}

// Block is a hunk with the rows that it takes. Rows count from 1.
type Block struct {
	text.Hunk
	Row, Rows int
	// Unseen says what has changed if the lines look the same, as in "line ends". It is "" otherwise.
	Unseen string
}

// Layout is two texts whose unchanged lines stand in the same rows.
type Layout struct {
	Old, New Side
	Blocks   []Block
}

// Lay lays out two texts that differ in the given hunks.
func Lay(old, now string, hunks []text.Hunk) (l Layout) {
	left, right := column{lines: text.SplitLines(old)}, column{lines: text.SplitLines(now)}
	for _, hunk := range hunks {
		same := hunk.Old - 1 - left.next
		left.take(same, same)
		right.take(same, same)
		block := Block{Hunk: hunk, Row: len(left.rows) + 1, Rows: max(hunk.OldCount, hunk.NewCount)}
		before, after := left.take(hunk.OldCount, block.Rows), right.take(hunk.NewCount, block.Rows)
		if hunk.OldCount > 0 && hunk.NewCount > 0 {
			block.Unseen = markWords(&l, block.Row, before, after)
		}
		l.Blocks = append(l.Blocks, block)
	}
	rest := max(len(left.lines)-left.next, len(right.lines)-right.next, 0)
	left.take(rest, rest)
	right.take(rest, rest)
	l.Old.Text, l.Old.Lines = strings.Join(left.rows, "\n"), left.numbers
	l.New.Text, l.New.Lines = strings.Join(right.rows, "\n"), right.numbers
	return l
}

// column is a Side while it is being laid out.
type column struct {
	lines, rows []string
	numbers     []int
	next        int
}

// take adds rows, of which the first hold the next lines, and returns those lines.
func (c *column) take(lines, rows int) (taken []string) {
	for i := range rows {
		row, number := "", 0
		if i < lines && c.next < len(c.lines) {
			taken = append(taken, c.lines[c.next])
			row, number = strings.TrimRight(c.lines[c.next], "\r\n"), c.next+1
			c.next++
		}
		c.rows, c.numbers = append(c.rows, row), append(c.numbers, number)
	}
	return taken
}

// markWords adds the words that differ between the lines of a block. If none does, it names what has changed.
func markWords(l *Layout, row int, before, after []string) (unseen string) {
	old, oldPlaces := words(before, row)
	now, newPlaces := words(after, row)
	if len(old) > mostWords || len(now) > mostWords {
		if strings.Join(old, "") == strings.Join(now, "") {
			return whatIsUnseen(before, after)
		}
		return ""
	}
	hunks := text.DiffLines(old, now)
	var removed, added []Span
	for _, hunk := range hunks {
		removed = appendSpans(removed, oldPlaces[hunk.Old-1:][:hunk.OldCount])
		added = appendSpans(added, newPlaces[hunk.New-1:][:hunk.NewCount])
	}
	l.Old.Words = append(l.Old.Words, withoutWholeLines(removed, before, row)...)
	l.New.Words = append(l.New.Words, withoutWholeLines(added, after, row)...)
	if len(hunks) == 0 {
		return whatIsUnseen(before, after)
	}
	return ""
}

// withoutWholeLines drops the spans that say no more than their line's own mark does.
func withoutWholeLines(spans []Span, lines []string, firstRow int) []Span {
	return slices.DeleteFunc(spans, func(span Span) bool {
		return span.Start == 1 && span.End > text.Units(strings.TrimRight(lines[span.Row-firstRow], "\r\n"))
	})
}

func whatIsUnseen(before, after []string) string {
	if strings.Join(before, "") == strings.Join(after, "") {
		return "encoding"
	}
	return "line ends"
}

// words cuts lines into names, runs of spaces and single other characters. Each line ends with a word of no width.
func words(lines []string, firstRow int) (all []string, places []Span) {
	for i, line := range lines {
		line = strings.TrimRight(line, "\r\n")
		start, at := 0, 1
		cut := func(end int) {
			width := text.Units(line[start:end])
			all, places = append(all, line[start:end]), append(places, Span{firstRow + i, at, at + width})
			start, at = end, at+width
		}
		var previous rune
		for offset, r := range line {
			continues := text.IsWord(previous) && text.IsWord(r) || unicode.IsSpace(previous) && unicode.IsSpace(r)
			if offset > 0 && !continues {
				cut(offset)
			}
			previous = r
		}
		if line != "" {
			cut(len(line))
		}
		all, places = append(all, "\n"), append(places, Span{firstRow + i, at, at})
	}
	return all, places
}

// appendSpans adds places, and joins those that touch.
func appendSpans(spans, places []Span) []Span {
	for _, place := range places {
		switch last := len(spans) - 1; {
		case place.Start == place.End:
		case last >= 0 && spans[last].Row == place.Row && spans[last].End == place.Start:
			spans[last].End = place.End
		default:
			spans = append(spans, place)
		}
	}
	return spans
}
