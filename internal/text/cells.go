package text

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// clusterReach is longer than any real character with its marks and joiners.
const clusterReach = 128

// LongLine is the length in bytes past which a line is never scanned as a
// whole on a keystroke: it has no colours, and its columns count as cells.
const LongLine = 8 << 10

// Cluster is what a reader sees as one character, placed on a grid of cells.
type Cluster struct {
	Text        string
	Offset      int // in the string that was laid out
	Cell, Width int
}

// Clusters lays out part of one line from cell 0. CJK and emoji take two cells,
// a tab reaches the next stop, and what has no width is given one cell to be seen in.
func Clusters(s string, tabWidth int) iter.Seq[Cluster] {
	return func(yield func(Cluster) bool) {
		for at, cell := 0, 0; at < len(s); {
			size, width := firstCluster(s[at:])
			if s[at] == '\t' {
				width = tabWidth - cell%tabWidth
			}
			if !yield(Cluster{s[at : at+size], at, cell, width}) {
				return
			}
			at, cell = at+size, cell+width
		}
	}
}

func firstCluster(s string) (size, width int) {
	if s[0] < utf8.RuneSelf && s[0] != '\r' && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return 1, 1
	}
	cluster, _, width, _ := uniseg.FirstGraphemeClusterInString(s[:min(len(s), clusterReach)], -1)
	return len(cluster), min(max(width, 1), 2)
}

// Width is how many cells s takes.
func Width(s string, tabWidth int) (cells int) {
	for cluster := range Clusters(s, tabWidth) {
		cells = cluster.Cell + cluster.Width
	}
	return cells
}

// Nearest is the offset in s of the boundary between clusters that is closest to a cell.
func Nearest(s string, cell float32, tabWidth int) int {
	for cluster := range Clusters(s, tabWidth) {
		if cell <= float32(cluster.Cell)+float32(cluster.Width)/2 {
			return cluster.Offset
		}
	}
	return len(s)
}

// Cell is the cell, from 0, at which offset stands in its line.
func (s Snapshot) Cell(offset, tabWidth int) int {
	line := s.LineAt(offset)
	start := s.LineStart(line)
	if s.LineEnd(line)-start > LongLine {
		return s.Position(offset).Column - 1
	}
	return Width(s.Slice(start, offset), tabWidth)
}

// AtCell is the reverse of Cell.
func (s Snapshot) AtCell(line, cell, tabWidth int) int {
	start, end := s.LineStart(line), s.LineEnd(line)
	if end-start > LongLine {
		return s.Snap(s.Offset(Position{line, cell + 1}))
	}
	return start + Nearest(s.Slice(start, end), float32(cell), tabWidth)
}

// Next is the offset after the cluster or line end at offset.
func (s Snapshot) Next(offset int) int {
	if offset = max(offset, 0); offset >= s.Len() {
		return s.Len()
	}
	size, _ := firstCluster(s.Slice(offset, offset+clusterReach))
	return offset + size
}

// Previous is the offset of the cluster or line end that holds the byte before offset.
func (s Snapshot) Previous(offset int) int {
	offset = min(offset, s.Len())
	at := max(offset-clusterReach, 0)
	window := s.Slice(at, offset+utf8.UTFMax)
	for at < offset {
		size, _ := firstCluster(window)
		if at+size >= offset {
			break
		}
		at, window = at+size, window[size:]
	}
	return at
}

// Snap moves an offset that is inside a cluster or a "\r\n" to its start.
func (s Snapshot) Snap(offset int) int {
	if offset = max(offset, 0); offset >= s.Len() {
		return s.Len()
	}
	return s.Previous(offset + 1)
}

// IsWord reports whether r can be part of a name.
func IsWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// RuneBefore is the rune that ends at offset; its size is 0 at the start.
func (s Snapshot) RuneBefore(offset int) (r rune, size int) {
	return utf8.DecodeLastRuneInString(s.Slice(offset-utf8.UTFMax, offset))
}

// runReach bounds a run of like characters, so that a megabyte of them costs no more than a word.
const runReach = 512

// SkipForward passes the runes from offset on that match.
func (s Snapshot) SkipForward(offset int, match func(rune) bool) int {
	for window := s.Slice(offset, offset+runReach); utf8.FullRuneInString(window); {
		r, size := utf8.DecodeRuneInString(window)
		if !match(r) {
			break
		}
		offset, window = offset+size, window[size:]
	}
	return offset
}

// SkipBack passes the runes before offset that match.
func (s Snapshot) SkipBack(offset int, match func(rune) bool) int {
	for window := s.Slice(offset-runReach, offset); window != ""; {
		r, size := utf8.DecodeLastRuneInString(window)
		if !match(r) {
			break
		}
		offset, window = offset-size, window[:len(window)-size]
	}
	return offset
}

// Word selects the word that offset touches; it is empty if there is none.
func (s Snapshot) Word(offset int) Selection {
	return Selection{s.SkipBack(offset, IsWord), s.SkipForward(offset, IsWord)}
}
