package editor

import (
	"cmp"
	"slices"
	"strings"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
	"flightdeck/internal/text/editorconfig"
	"flightdeck/internal/text/search"
	"flightdeck/internal/text/syntax"
)

// View is the state of one tab: its buffer, selections, scroll position, folds and decorations. An Editor shows one
// View at a time.
type View struct {
	Style    editorconfig.Style
	ReadOnly bool

	file        string
	buffer      *text.Buffer
	revision    *text.Revision // what everything below refers to
	selections  []text.Selection
	goals       []int // the cell that each caret aims for while it moves up or down
	closers     []int
	top, left   int // the first line and cell in view
	topPart     int // the first row in view of the line top, if that line is wrapped
	stops       tabStops
	folds       editing.Folds
	syntax      syntax.Highlighter
	layers      []layer // by name, so that they are drawn in a steady order
	matcher     *search.Matcher
	decorations *Decorations
	editor      *Editor // nil while it is not shown
	numbers     []int   // the line number of each row, in one side of a comparison
}

type layer struct {
	name   string
	placed []placed
}

// placed is a Decoration with its offsets in the View's revision.
type placed struct {
	*Decoration
	start, end int
}

// NewView makes a View, which must be closed.
func NewView(file string, buffer *text.Buffer, decorations *Decorations) *View {
	v := &View{
		Style: editorconfig.Default, buffer: buffer, revision: buffer.Current(),
		selections: []text.Selection{{}}, top: 1, decorations: decorations,
	}
	if decorations.views == nil {
		decorations.views = map[*View]struct{}{}
	}
	decorations.views[v] = struct{}{}
	v.SetFile(file)
	return v
}

// Close stops the View from following the shared decorations.
func (v *View) Close() { delete(v.decorations.views, v) }

// File is the path of the file.
func (v *View) File() string { return v.file }

// SetFile follows a rename.
func (v *View) SetFile(file string) {
	v.file, v.syntax = file, syntax.Highlighter{Language: syntax.For(file)}
	for name, byFile := range v.decorations.layers {
		v.Decorate(name, v.Revision(), byFile[file])
	}
}

// Buffer holds the text.
func (v *View) Buffer() *text.Buffer { return v.buffer }

// Language is that of the file.
func (v *View) Language() *syntax.Language { return v.syntax.Language }

// Revision catches up with whatever has been done to the buffer, and returns its newest text.
func (v *View) Revision() *text.Revision {
	for revision, change := range v.revision.Later() {
		v.revision = revision
		v.follow(change)
	}
	return v.revision
}

func (v *View) follow(change text.Change) {
	edits := change.Edits
	v.syntax.Invalidate(change.Before.LineAt(edits[0].Start - 1))
	v.selections, v.goals = editing.Map(v.selections, edits), nil
	v.top = change.After.LineAt(edits.MapBefore(change.Before.LineStart(v.top)))
	v.folds.Follow(change)
	v.stops.follow(edits)
	v.closers = slices.DeleteFunc(v.closers, edits.Replaces)
	for i, closer := range v.closers {
		v.closers[i] = edits.Map(closer)
	}
	for _, layer := range v.layers {
		layer.follow(edits)
	}
}

func (l layer) follow(edits text.Edits) {
	for i := range l.placed {
		p := &l.placed[i]
		p.start = edits.Map(p.start)
		p.end = max(edits.MapBefore(p.end), p.start)
	}
}

// State is what an editing action starts from.
func (v *View) State() editing.State {
	now := v.Revision()
	return editing.State{Text: now.Text, Selections: v.selections, Style: v.Style, Syntax: &v.syntax, Closers: v.closers}
}

// Caret is the position of the primary caret.
func (v *View) Caret() text.Position {
	state := v.State()
	return state.Text.Position(state.Primary().Caret)
}

// Top is the first line in view.
func (v *View) Top() int { return v.top }

// Restore puts the caret and the scroll position where they once were.
func (v *View) Restore(caret text.Position, top int) {
	now := v.Revision().Text
	v.selections, v.top = []text.Selection{text.Caret(now.Snap(now.Offset(caret)))}, min(max(top, 1), now.Lines())
}

// Decorate replaces a layer of this View alone. The positions are those of
// revision, which may be some edits old.
func (v *View) Decorate(name string, revision *text.Revision, decorations []Decoration) {
	fresh := layer{name, make([]placed, len(decorations))}
	for i := range decorations {
		fresh.placed[i] = place(revision.Text, &decorations[i])
	}
	now := v.Revision()
	for later, change := range revision.Later() {
		if later.Version <= now.Version {
			fresh.follow(change.Edits)
		}
	}
	at, found := slices.BinarySearchFunc(v.layers, name, func(l layer, name string) int {
		return cmp.Compare(l.name, name)
	})
	if !found {
		v.layers = slices.Insert(v.layers, at, layer{})
	}
	v.layers[at] = fresh
	v.redraw()
}

func place(in text.Snapshot, d *Decoration) placed {
	if !d.Squiggle && !d.Fill && !d.Ink && d.Inlay == "" {
		return placed{d, in.IndentEnd(min(d.Line, in.Lines())), in.LineEnd(max(d.Line, d.EndLine))}
	}
	start := in.Offset(text.Position{Line: d.Line, Column: d.Column})
	end := in.Offset(text.Position{Line: d.EndLine, Column: d.EndColumn})
	if end <= start {
		end = in.SkipForward(start, text.IsWord)
	}
	return placed{d, start, end}
}

// decorationsIn lists the decorations that touch a range.
func (v *View) decorationsIn(start, end int, found []placed) []placed {
	for _, layer := range v.layers {
		for _, p := range layer.placed {
			if p.start <= end && p.end >= start {
				found = append(found, p)
			}
		}
	}
	return found
}

// Tips lists the tips of the ranges at an offset.
func (v *View) Tips(offset int) (tips []string) {
	v.Revision()
	for _, p := range v.decorationsIn(offset, offset, nil) {
		if p.Tip != "" && (p.Squiggle || p.Fill || p.Ink) {
			tips = append(tips, p.Tip)
		}
	}
	return tips
}

// Highlight marks the matches of a search; nil marks none.
func (v *View) Highlight(matcher *search.Matcher) {
	v.matcher = matcher
	v.redraw()
}

func (v *View) redraw() {
	if v.editor != nil {
		v.editor.Refresh()
	}
}

// HoverRequest describes the word at an offset, if there is one.
func (v *View) HoverRequest(offset int) (request HoverRequest, found bool) {
	in := v.Revision().Text
	word := in.Word(offset)
	if word.Empty() {
		return request, false
	}
	request = HoverRequest{File: v.file, At: in.Position(min(offset, word.End()-1)), Text: in}
	if !v.syntax.KindAt(in, word.Start()).Prose() {
		start := in.SkipBack(word.Start(), func(r rune) bool { return text.IsWord(r) || r == '.' })
		if in.Byte(start) != '.' { // a name after a call cannot be evaluated without making the call
			request.Expression = strings.Clone(in.Slice(start, word.End()))
		}
	}
	return request, true
}
