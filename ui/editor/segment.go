package editor

import (
	"cmp"
	"iter"
	"slices"
	"unicode/utf8"

	"flightdeck/internal/text"
)

// wrapMargin is how many cells a wrapped row leaves free for the scroll bar.
const wrapMargin = 2

// segment is the part of a line that is laid out in one row. That is the whole line, unless the line is wrapped or very long.
type segment struct {
	text      string
	start     int // the offset of text
	origin    int // the cell that text starts in
	lineStart int
	lineEnd   int
	tabWidth  int
	inlays    []placed // in the order of their offsets
	// continues is set if the line goes on in the next row.
	continues bool
}

func (s segment) end() int { return s.start + len(s.text) }

// inlayCells is the room of an inlay, with the gap after it.
func inlayCells(p placed) int { return text.Width(p.Inlay, 1) + 1 }

// wholeLine lays out a line in one row. Of a very long line, it takes only the part that is in view.
func (e *Editor) wholeLine(line int) segment {
	v := e.view
	in := v.revision.Text
	s := segment{lineStart: in.LineStart(line), lineEnd: in.LineEnd(line), tabWidth: v.Style.TabWidth}
	end := s.lineEnd
	s.start = s.lineStart
	if s.isLong() {
		s.start = in.AtCell(line, v.left, s.tabWidth)
		s.origin, end = in.Cell(s.start, s.tabWidth), min(end, s.start+(e.cells()+1)*utf8.UTFMax)
	} else {
		s.inlays = v.inlaysIn(s.start, end)
	}
	s.text = in.Slice(s.start, end)
	return s
}

func (s segment) isLong() bool { return s.lineEnd-s.lineStart > text.LongLine }

func (v *View) inlaysIn(start, end int) (found []placed) {
	for _, layer := range v.layers {
		for _, p := range layer.placed {
			if p.Inlay == "" {
				break // a layer holds either inlays alone, or none
			}
			if p.start >= start && p.start < end {
				found = append(found, p)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b placed) int { return cmp.Compare(a.start, b.start) })
	return found
}

// segments lays out the rows of a line. A row ends after a space, a dot or an opening bracket if it can, and
// later rows are indented under the first.
func (e *Editor) segments(line int) (rows []segment) {
	s, room := e.wholeLine(line), e.cells()-wrapMargin
	if !e.wrap || s.isLong() || room < 2*wrapMargin {
		return []segment{s}
	}
	indent := min(s.cell(e.view.revision.Text.IndentEnd(line))+2, room/2)
	for cut := s.cut(room); cut < len(s.text); cut = s.cut(room) {
		head := s
		head.text, head.continues = s.text[:cut], true
		s.text, s.start, s.origin = s.text[cut:], s.start+cut, indent
		later := slices.IndexFunc(s.inlays, func(p placed) bool { return p.start >= s.start })
		if later < 0 {
			later = len(s.inlays)
		}
		head.inlays, s.inlays = s.inlays[:later], s.inlays[later:]
		rows = append(rows, head)
	}
	return append(rows, s)
}

// cut gives how many bytes of the text go into a row of so many cells.
func (s segment) cut(room int) int {
	lastBreak, inCode := 0, false
	for cluster := range s.clusters() {
		isSpace := cluster.Text == " " || cluster.Text == "\t"
		if cluster.Cell+cluster.Width > room && cluster.Offset > 0 {
			return cmp.Or(lastBreak, cluster.Offset)
		}
		if isSpace && inCode || cluster.Text == "(" || cluster.Text == "." {
			lastBreak = cluster.Offset + 1
		}
		inCode = inCode || !isSpace
	}
	return len(s.text)
}

// clusters gives the characters with the cells in which they are drawn.
func (s segment) clusters() iter.Seq[text.Cluster] {
	return func(yield func(text.Cluster) bool) {
		shift, inlays := s.origin, s.inlays
		for cluster := range text.Clusters(s.text, s.tabWidth) {
			for len(inlays) > 0 && inlays[0].start <= s.start+cluster.Offset {
				shift, inlays = shift+inlayCells(inlays[0]), inlays[1:]
			}
			cluster.Cell += shift
			if !yield(cluster) {
				return
			}
		}
	}
}

// cell returns the cell of a caret at an offset, which stands before an inlay at that offset. An offset outside the segment
// counts as its nearer end.
func (s segment) cell(offset int) int { return s.cellBehind(offset, offset-1) }

// cellBehind is cell with the inlays up to lastInlay before it.
func (s segment) cellBehind(offset, lastInlay int) int {
	cell := s.origin + text.Width(s.text[:min(max(offset-s.start, 0), len(s.text))], s.tabWidth)
	for _, p := range s.inlays {
		if p.start <= lastInlay {
			cell += inlayCells(p)
		}
	}
	return cell
}

// nearest is the caret position in the segment that is closest to a cell.
func (s segment) nearest(cell float32) int {
	last := 0
	for cluster := range s.clusters() {
		if cell <= float32(cluster.Cell)+float32(cluster.Width)/2 {
			return s.start + cluster.Offset
		}
		last = cluster.Offset
	}
	if s.continues { // its end is the start of the next row
		return s.start + last
	}
	return s.end()
}

// holds reports whether a caret at an offset is drawn in this row.
func (s segment) holds(offset int) bool {
	return offset >= s.start && (offset < s.end() || offset == s.end() && !s.continues)
}
