package text

import (
	"slices"
	"strings"
)

// maxDiffSteps bounds the search, whose memory grows with its square. Texts
// that differ in more lines than this count as one changed block.
const maxDiffSteps = 1500

// Hunk says that OldCount lines from line Old became NewCount lines from line New.
type Hunk struct{ Old, OldCount, New, NewCount int }

// SplitLines cuts s into lines that keep their line ends.
func SplitLines(s string) []string {
	lines := make([]string, 0, strings.Count(s, "\n")+1)
	for s != "" {
		end := strings.IndexAny(s, "\r\n") + 1
		if end == 0 {
			end = len(s)
		} else if strings.HasPrefix(s[end-1:], "\r\n") {
			end++
		}
		lines, s = append(lines, s[:end]), s[end:]
	}
	return lines
}

// DiffLines finds the fewest changed lines, by Myers's algorithm.
func DiffLines(old, now []string) []Hunk {
	skipped := 0
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now, skipped = old[1:], now[1:], skipped+1
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	// reach[d][i] is how far into old d steps get, i of them deletions.
	var reach [][]int
	for d := 0; d <= maxDiffSteps; d++ {
		row := make([]int, d+1)
		reach = append(reach, row)
		for i := range row {
			x, _ := stepInto(reach, d, i)
			y := x - (2*i - d)
			for x < len(old) && y < len(now) && old[x] == now[y] {
				x, y = x+1, y+1
			}
			if row[i] = x; x == len(old) && y == len(now) {
				return retrace(reach, i, skipped)
			}
		}
	}
	return []Hunk{{skipped + 1, len(old), skipped + 1, len(now)}}
}

// stepInto picks the better of the two steps that lead to reach[d][i].
func stepInto(reach [][]int, d, i int) (x int, deletes bool) {
	switch {
	case d == 0:
		return 0, false
	case i == 0 || i < d && reach[d-1][i-1] < reach[d-1][i]:
		return reach[d-1][i], false
	}
	return reach[d-1][i-1] + 1, true
}

func retrace(reach [][]int, i, skipped int) (hunks []Hunk) {
	for d := len(reach) - 1; d > 0; d-- {
		x, deletes := stepInto(reach, d, i)
		x, y := x+skipped+1, x-(2*i-d)+skipped+1
		if n := len(hunks); n == 0 || hunks[n-1].Old != x || hunks[n-1].New != y {
			hunks = append(hunks, Hunk{Old: x, New: y})
		}
		if hunk := &hunks[len(hunks)-1]; deletes {
			hunk.Old, hunk.OldCount, i = hunk.Old-1, hunk.OldCount+1, i-1
		} else {
			hunk.New, hunk.NewCount = hunk.New-1, hunk.NewCount+1
		}
	}
	slices.Reverse(hunks)
	return hunks
}

// Diff returns edits that turn old into now and leave equal lines alone, so
// that cursors and breakpoints stay with their code.
func Diff(old Snapshot, now string) (edits Edits) {
	lines := SplitLines(now)
	for _, hunk := range DiffLines(SplitLines(old.String()), lines) {
		edits = append(edits, Edit{
			old.LineStart(hunk.Old), old.LineStart(hunk.Old + hunk.OldCount),
			strings.Join(lines[hunk.New-1:][:hunk.NewCount], ""),
		})
	}
	return edits
}
