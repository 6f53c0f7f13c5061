package text

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Hunk says that OldCount lines, starting at line Old, became NewCount lines, starting at line New.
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

// DiffLines finds the lines that have changed between old and now. The library gives up after a second, and then
// reports whatever it has not compared as one changed block.
func DiffLines(old, now []string) (hunks []Hunk) {
	oldSymbols, nowSymbols := symbolsFor(old, now)
	oldLine, newLine, inHunk := 1, 1, false
	for _, part := range diffmatchpatch.New().DiffMainRunes(oldSymbols, nowSymbols, false) {
		count := utf8.RuneCountInString(part.Text)
		if part.Type == diffmatchpatch.DiffEqual {
			oldLine, newLine, inHunk = oldLine+count, newLine+count, false
			continue
		}
		if !inHunk {
			hunks, inHunk = append(hunks, Hunk{Old: oldLine, New: newLine}), true
		}
		hunk := &hunks[len(hunks)-1]
		if part.Type == diffmatchpatch.DiffDelete {
			hunk.OldCount, oldLine = hunk.OldCount+count, oldLine+count
		} else {
			hunk.NewCount, newLine = hunk.NewCount+count, newLine+count
		}
	}
	return hunks
}

// symbolsFor assigns one rune to each line, because the library compares runes. Equal lines get the same rune. When the
// runes run out, after a million different lines, the remaining lines count as changed.
func symbolsFor(old, now []string) (oldSymbols, nowSymbols []rune) {
	const onlyInOld, onlyInNow, first = 1, 2, 0xe000 // the runes just below first are not valid
	symbols := make(map[string]rune, len(old))
	for _, line := range old {
		if symbols[line] == 0 && first+len(symbols) <= utf8.MaxRune {
			symbols[line] = rune(first + len(symbols))
		}
		oldSymbols = append(oldSymbols, cmp.Or(symbols[line], onlyInOld))
	}
	for _, line := range now {
		nowSymbols = append(nowSymbols, cmp.Or(symbols[line], onlyInNow))
	}
	return oldSymbols, nowSymbols
}

// Diff returns edits that turn old into now. They leave equal lines alone, so that cursors and breakpoints stay with
// their code.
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

// ChangeBetween gives the change that Diff finds between two texts.
func ChangeBetween(before, after Snapshot) Change {
	return Change{Before: before, After: after, Edits: Diff(before, after.String())}
}
