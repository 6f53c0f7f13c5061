package editing

import (
	"cmp"
	"slices"
	"sort"

	"flightdeck/internal/text"
)

// Fold hides the lines after Head, up to Last.
type Fold struct{ Head, Last int }

// Folds converts between lines and visible rows. Rows count from 0. The zero value hides nothing.
type Folds struct {
	all    []Fold // sorted by Head; folds may nest
	outer  []Fold
	hidden []int // how many lines outer[:i+1] hide
}

// Add folds more lines.
func (f *Folds) Add(folds ...Fold) {
	f.all = append(f.all, folds...)
	slices.SortFunc(f.all, func(a, b Fold) int { return cmp.Compare(a.Head, b.Head) })
	f.all = slices.CompactFunc(f.all, func(a, b Fold) bool { return a.Head == b.Head })
	f.Remove(func(o Fold) bool { return o.Last <= o.Head })
}

// Remove unfolds the folds that match.
func (f *Folds) Remove(match func(Fold) bool) {
	f.all, f.outer, f.hidden = slices.DeleteFunc(f.all, match), f.outer[:0], f.hidden[:0]
	total := 0
	for _, fold := range f.all {
		if n := len(f.outer); n == 0 || fold.Head > f.outer[n-1].Last {
			total += fold.Last - fold.Head
			f.outer, f.hidden = append(f.outer, fold), append(f.hidden, total)
		}
	}
}

// Reveal unfolds whatever hides a line.
func (f *Folds) Reveal(line int) {
	if f.Line(f.Row(line)) != line {
		f.Remove(func(o Fold) bool { return o.Head < line && line <= o.Last })
	}
}

// Folded reports whether a visible line is the head of a fold.
func (f *Folds) Folded(line int) bool { return f.Line(f.Row(line)+1) > line+1 }

// Row returns the row of a line, or the row of the fold that hides the line.
func (f *Folds) Row(line int) int {
	i := sort.Search(len(f.outer), func(i int) bool { return f.outer[i].Head >= line })
	if i == 0 {
		return line - 1
	}
	return max(line, f.outer[i-1].Last) - f.hidden[i-1] - 1
}

// Line is the line shown in a row.
func (f *Folds) Line(row int) int {
	i := sort.Search(len(f.outer), func(i int) bool { return f.outer[i].Last-f.hidden[i]-1 >= row })
	if i == 0 {
		return row + 1
	}
	return row + 1 + f.hidden[i-1]
}

// Follow moves the folds with their lines, and unfolds any fold whose hidden text has changed.
func (f *Folds) Follow(change text.Change) {
	if len(f.all) == 0 {
		return
	}
	for _, edit := range slices.Backward(change.Edits) {
		first, last := change.Before.LineAt(edit.Start), change.Before.LineAt(edit.End)
		growth := text.New(edit.Text).Lines() - 1 - (last - first)
		before := edit.End == change.Before.LineStart(last)
		for i, fold := range f.all {
			switch {
			case last < fold.Head || last == fold.Head && (before || first == last && growth == 0):
				f.all[i] = Fold{fold.Head + growth, fold.Last + growth}
			case first <= fold.Last:
				f.all[i] = Fold{}
			}
		}
	}
	f.Remove(func(o Fold) bool { return o.Last <= o.Head })
}
