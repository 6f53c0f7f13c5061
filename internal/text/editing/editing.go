// Package editing works out what each editing action does to a text and its
// selections. Everything here is a pure function of a State.
package editing

import (
	"cmp"
	"slices"
	"strings"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editorconfig"
	"flightdeck/internal/text/syntax"
)

// State is what an action starts from.
type State struct {
	Text text.Snapshot
	// Selections do not overlap. There is at least one, and the last one is the primary selection.
	Selections []text.Selection
	Style      editorconfig.Style
	Syntax     *syntax.Highlighter
	// Closers are the offsets of the closing brackets and quotes that were
	// inserted automatically, and may be typed over.
	Closers []int
}

// Result is what an action does. Selections and Closers refer to the text after the Edits.
type Result struct {
	Edits      text.Edits
	Selections []text.Selection
	Group      string // see text.Transaction
	Closers    []int  // the closers that this action inserts
}

// Primary is the selection that the view follows.
func (s State) Primary() text.Selection { return s.Selections[len(s.Selections)-1] }

// Merge joins selections that overlap, and carets that coincide. The primary stays last.
func Merge(selections []text.Selection) []text.Selection {
	if len(selections) < 2 {
		return selections
	}
	primary := selections[len(selections)-1]
	var merged []text.Selection
	for _, next := range sorted(selections) {
		n := len(merged)
		if n == 0 || next.Start() > merged[n-1].End() ||
			next.Start() == merged[n-1].End() && !next.Empty() && !merged[n-1].Empty() {
			merged = append(merged, next)
			continue
		}
		last := &merged[n-1]
		if end := max(last.End(), next.End()); last.Caret < last.Anchor || last.Empty() && next.Caret < next.Anchor {
			*last = text.Selection{Anchor: end, Caret: last.Start()}
		} else {
			last.Caret = end
		}
	}
	i := slices.IndexFunc(merged, func(o text.Selection) bool {
		return o.Start() <= primary.Start() && primary.End() <= o.End()
	})
	primary = merged[i]
	return append(slices.Delete(merged, i, i+1), primary)
}

func sorted(selections []text.Selection) []text.Selection {
	return slices.SortedFunc(slices.Values(selections), func(a, b text.Selection) int {
		return cmp.Or(cmp.Compare(a.Start(), b.Start()), cmp.Compare(a.End(), b.End()))
	})
}

// outcome is what an action does at one selection. Its anchor and caret count from the start of its edit.
type outcome struct {
	text.Edit
	anchor, caret int
	closes        bool // the edit ends with a closer that may be typed over
}

// replace is an outcome that puts the caret after the new text.
func replace(start, end int, with string) outcome {
	return outcome{Edit: text.Edit{Start: start, End: end, Text: with}, anchor: len(with), caret: len(with)}
}

// around is an outcome that puts the caret between two new texts.
func around(start, end int, before, after string) outcome {
	return outcome{Edit: text.Edit{Start: start, End: end, Text: before + after}, anchor: len(before), caret: len(before)}
}

// each applies an action at every selection, in the order of the text.
func (s State) each(group string, act func(text.Selection) outcome) Result {
	result := Result{Group: group}
	var primary text.Selection
	shift, reached := 0, 0
	for _, selection := range sorted(s.Selections) {
		o := act(selection)
		o.Start = max(o.Start, reached)
		o.End = max(o.End, o.Start)
		start := o.Start + shift
		if after := (text.Selection{Anchor: start + o.anchor, Caret: start + o.caret}); selection == s.Primary() {
			primary = after
		} else {
			result.Selections = append(result.Selections, after)
		}
		if o.closes {
			result.Closers = append(result.Closers, start+len(o.Text)-1)
		}
		if o.Start < o.End || o.Text != "" {
			result.Edits = append(result.Edits, o.Edit)
		}
		shift, reached = shift+o.Growth(), o.End
	}
	result.Selections = Merge(append(result.Selections, primary))
	return result
}

// Carry makes edits, and moves the selections along with the text.
func (s State) Carry(edits text.Edits) Result {
	return Result{Edits: edits, Selections: Map(s.Selections, edits)}
}

// Map follows selections through edits.
func Map(selections []text.Selection, edits text.Edits) []text.Selection {
	mapped := make([]text.Selection, len(selections))
	for i, selection := range selections {
		mapped[i] = text.Selection{Anchor: edits.Map(selection.Anchor), Caret: edits.Map(selection.Caret)}
	}
	return Merge(mapped)
}

// eol is the line end for new lines.
func (s State) eol() string { return cmp.Or(s.Text.EOL(), s.Style.EOL) }

// WithEOL converts new text to the file's line ends.
func (s State) WithEOL(inserted string) string {
	return strings.NewReplacer("\r\n", s.eol(), "\n", s.eol(), "\r", s.eol()).Replace(inserted)
}

func (s State) languageOf(line int) *syntax.Language { return s.Syntax.LanguageOf(s.Text, line) }

func (s State) indentOf(line int) string {
	return s.Text.Slice(s.Text.LineStart(line), s.Text.IndentEnd(line))
}

func (s State) blank(line int) bool { return s.Text.IndentEnd(line) == s.Text.LineEnd(line) }

// depth is the width of a line's indentation, in cells.
func (s State) depth(line int) int { return text.Width(s.indentOf(line), s.Style.TabWidth) }

// indentation returns the white space that fills a number of cells.
func (s State) indentation(cells int) string {
	cells = max(cells, 0)
	if s.Style.Tabs {
		return strings.Repeat("\t", cells/s.Style.TabWidth) + strings.Repeat(" ", cells%s.Style.TabWidth)
	}
	return strings.Repeat(" ", cells)
}
