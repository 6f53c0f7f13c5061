package text

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// clusterReach is a number of bytes that no real character exceeds, even with its combining marks and joiners.
const clusterReach = 128

// LongLine is the length in bytes beyond which a keystroke never scans a whole line. Such a line has no colours, and
// each of its columns counts as one cell.
const LongLine = 8 << 10

// Cluster is what a reader sees as one character, placed on a grid of cells.
type Cluster struct {
	Text        string
	Offset      int // in the string that was laid out
	Cell, Width int
}

// Clusters lays out a part of one line, starting at cell 0. CJK characters and emoji take two cells, and a tab reaches
// to the next tab stop. A character that has no width gets one cell, so that it can be seen.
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

// Nearest finds the boundary between clusters that is closest to a cell, and returns its offset in s.
func Nearest(s string, cell float32, tabWidth int) int {
	for cluster := range Clusters(s, tabWidth) {
		if cell <= float32(cluster.Cell)+float32(cluster.Width)/2 {
			return cluster.Offset
		}
	}
	return len(s)
}

// Cell returns the cell in which an offset stands in its line. Cells count from 0.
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
	offset = max(offset, 0)
	if offset >= s.Len() {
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

// Snap moves an offset that lies inside a cluster or a "\r\n" to the start of that cluster or line end.
func (s Snapshot) Snap(offset int) int {
	offset = max(offset, 0)
	if offset >= s.Len() {
		return s.Len()
	}
	return s.Previous(offset + 1)
}

// IsWord reports whether r can be part of a name.
func IsWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// RuneBefore returns the rune that ends at offset. At the start of the text, the size is 0.
func (s Snapshot) RuneBefore(offset int) (r rune, size int) {
	return utf8.DecodeLastRuneInString(s.Slice(offset-utf8.UTFMax, offset))
}

// runReach limits how far a run of similar characters is followed, so that a megabyte of them costs no more than a
// word.
const runReach = 512

// SkipForward returns the offset after the run of matching runes that starts at offset.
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

// SkipBack returns the start of the run of matching runes that ends at offset.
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

// Word selects the word that offset touches. The selection is empty if there is no such word.
func (s Snapshot) Word(offset int) Selection {
	return Selection{s.SkipBack(offset, IsWord), s.SkipForward(offset, IsWord)}
}
