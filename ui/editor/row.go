package editor

import (
	"image/color"
	"slices"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
	"flightdeck/internal/text/syntax"
	"flightdeck/ui"
)

// How strongly each highlight tints the background of the text.
const (
	selectionTint = 0.28
	matchTint     = 0.3
	fillTint      = 0.22
	bandTint      = 0.15
	caretLineTint = 0.04
	headingTint   = 0.08
)

// Tones gives each kind of token its colour.
var Tones = [syntax.Kinds]ui.Tone{
	syntax.Text: ui.Ink, syntax.Keyword: ui.CodeKeyword, syntax.Control: ui.CodeKeyword, syntax.Type: ui.CodeType,
	syntax.Function: ui.CodeMethod, syntax.Property: ui.CodeType, syntax.String: ui.CodeString,
	syntax.Number: ui.CodeNumber, syntax.Comment: ui.CodeComment,
}

// composer works out the strokes of the rows of one frame.
type composer struct {
	*Editor
	state       editing.State
	selections  []text.Selection // those in view
	decorations []placed         // those in view
	brackets    []int
	caretLine   int
	colors      map[ui.Tone]color.NRGBA

	segment segment
	strokes []stroke
	tones   []ui.Tone // of each byte of the segment
}

func (c *composer) begin(e *Editor) {
	v := e.view
	c.Editor, c.state, c.colors, c.brackets = e, v.State(), map[ui.Tone]color.NRGBA{}, nil
	in, primary := c.state.Text, c.state.Primary()
	start, end := in.LineStart(v.top), in.LineEnd(v.folds.Line(v.folds.Row(v.top)+e.rows()))
	c.decorations = v.decorationsIn(start, end, c.decorations[:0])
	c.selections = slices.DeleteFunc(append(c.selections[:0], v.selections...), func(o text.Selection) bool {
		return o.End() < start || o.Start() > end
	})
	c.caretLine = in.LineAt(primary.Caret)
	if primary.Empty() && primary.Caret >= start && primary.Caret <= end {
		if bracket, partner, found := c.state.Partner(primary.Caret, editing.NearReach); found {
			c.brackets = []int{bracket, partner}
		}
	}
}

func (c *composer) color(tone ui.Tone) color.NRGBA {
	known, found := c.colors[tone]
	if !found {
		known = ui.Color(tone)
		c.colors[tone] = known
	}
	return known
}

func (c *composer) tint(tone ui.Tone, opacity float32) color.NRGBA {
	tinted := c.color(tone)
	tinted.A = uint8(opacity * 255)
	return tinted
}

// compose gives a row's strokes, back to front. They are valid until the next call.
func (c *composer) compose(r row) []stroke {
	c.segment, c.strokes = c.segmentOf(r), c.strokes[:0]
	c.washes(r.line)
	if r.part == 0 {
		c.gutter(r.line)
	}
	end := c.code(r.line)
	c.underlines()
	if !c.segment.continues {
		c.notes(r.line, end)
	}
	c.carets()
	return c.strokes
}

// composeHeading is compose for a line that is pinned at the top.
func (c *composer) composeHeading(line int) []stroke {
	inView := c.decorations
	defer func() { c.decorations = inView }()
	c.segment = c.segmentOf(row{line, 0})
	c.decorations = c.view.decorationsIn(c.segment.lineStart, c.segment.lineEnd, nil)
	c.strokes = append(c.strokes[:0], stroke{to: c.grid.width, color: c.tint(ui.Ink, headingTint)})
	c.gutter(line)
	c.code(line)
	return c.strokes
}

func (c *composer) startsHere(p placed) bool {
	return p.start >= c.segment.lineStart && p.start <= c.segment.lineEnd
}

func (c *composer) xOf(offset int) int { return c.x(c.segment.cell(offset)) }

// over draws the part of a range that lies in this row, at least one cell wide.
func (c *composer) over(kind strokeKind, start, end int, ink color.NRGBA) {
	s := c.segment
	if start > s.end() || start == s.end() && s.continues || end < s.start || end == s.start && start < end {
		return
	}
	from := c.x(s.cellBehind(start, start))
	to := max(c.xOf(end), from)
	if end > s.lineEnd && !s.continues || to == from {
		to += c.grid.cell
	}
	c.strokes = append(c.strokes, stroke{kind: kind, from: from, to: to, clip: c.grid.gutter, color: ink})
}

func (c *composer) washes(line int) {
	band := func(ink color.NRGBA) { c.strokes = append(c.strokes, stroke{to: c.grid.width, color: ink}) }
	if line == c.caretLine && c.state.Primary().Empty() {
		band(c.tint(ui.Ink, caretLineTint))
	}
	for _, p := range c.decorations {
		if p.Band && c.startsHere(p) {
			band(c.tint(p.Color, bandTint))
		}
		if p.Fill {
			c.over(strokeFill, p.start, p.end, c.tint(p.Color, fillTint))
		}
	}
	for _, match := range c.view.matcher.Find(c.segment.text, c.cells()) {
		if !match.Empty() {
			c.over(strokeFill, c.segment.start+match.Start(), c.segment.start+match.End(), c.tint(ui.Muted, matchTint))
		}
	}
	for _, selection := range c.selections {
		if !selection.Empty() {
			c.over(strokeFill, selection.Start(), selection.End(), c.tint(ui.Cyan, selectionTint))
		}
	}
}

func (c *composer) gutter(line int) {
	cell, number, tone := c.grid.cell, c.view.number(line), ui.Faint
	if line == c.caretLine {
		tone = ui.Ink
	}
	handle := c.grid.gutter - handleCells*cell
	c.write(number, handle-len(number)*cell, len(number), 0, tone)
	mark := func(shape Mark, from int, tone ui.Tone) {
		c.strokes = append(c.strokes, stroke{
			kind: strokeMark, mark: shape, from: from, to: from + 2*cell, color: c.color(tone),
		})
	}
	arrow, bulb := false, false
	for _, p := range c.decorations {
		switch bar := c.grid.gutter - cell*3/4; {
		case p.Mark == MarkBar && p.start <= c.segment.lineEnd && p.end >= c.segment.lineStart:
			c.strokes = append(c.strokes, stroke{from: bar, to: bar + 2*c.grid.hairline(), color: c.color(p.Color)})
		case p.Mark == NoMark || !c.startsHere(p) || p.Action != "" && p.Action != actionOn(c.segment, c.decorations):
		case p.Mark == MarkStrip:
			c.strokes = append(c.strokes, stroke{to: stripLines * c.grid.hairline(), color: c.color(p.Color)})
		case p.Mark == MarkHalfStrip:
			width := stripLines * c.grid.hairline()
			c.strokes = append(c.strokes, stroke{from: width / 2, to: width, color: c.color(p.Color)})
		case p.Mark == MarkWedge:
			mark(p.Mark, bar-cell*3/4, p.Color)
		case p.Mark == MarkBulb:
			bulb = true
		case p.Mark == MarkArrow:
			arrow = true
			mark(p.Mark, handle, p.Color)
		default:
			mark(p.Mark, cell/4, p.Color)
		}
	}
	switch {
	case arrow:
	case c.view.folds.Folded(line):
		mark(markFolded, handle, ui.Ink)
	case bulb:
		mark(MarkBulb, handle, ui.Amber)
	case c.pointer.inGutter && c.twin == nil && c.state.Foldable(line):
		mark(markUnfolded, handle, ui.Muted)
	}
}

func (c *composer) write(s string, x, cells, clip int, tone ui.Tone) {
	c.strokes = append(c.strokes, stroke{
		kind: strokeText, text: s, from: x, to: x + cells*c.grid.cell + 1, clip: clip, color: c.color(tone),
	})
}

// code adds a stroke for each run of text in one colour, and returns the cell after the last one that it laid out.
func (c *composer) code(line int) (end int) {
	s, v := c.segment, c.view
	c.colour(line)
	run := text.Cluster{Offset: -1} // where the current run starts
	flush := func(offset, cell int) {
		if run.Offset >= 0 {
			c.write(s.text[run.Offset:offset], c.x(run.Cell), cell-run.Cell, c.grid.gutter, c.tones[run.Offset])
		}
		run.Offset = -1
	}
	end = s.origin
	for cluster := range s.clusters() {
		shown := cluster.Text != "\t" && cluster.Cell+cluster.Width > v.left && cluster.Cell <= v.left+c.cells()
		if !shown || cluster.Cell != end || run.Offset >= 0 && c.tones[cluster.Offset] != c.tones[run.Offset] {
			flush(cluster.Offset, end)
		}
		if shown && run.Offset < 0 && cluster.Text != " " {
			run = cluster
		}
		end = cluster.Cell + cluster.Width
	}
	flush(len(s.text), end)
	for _, p := range s.inlays {
		from, cells := c.xOf(p.start), inlayCells(p)-1
		c.strokes = append(c.strokes,
			stroke{from: from, to: from + cells*c.grid.cell, clip: c.grid.gutter, color: c.tint(ui.Ink, headingTint)})
		c.write(p.Inlay, from, cells, c.grid.gutter, p.Color)
	}
	if !s.continues {
		c.grid.widest = max(c.grid.widest, end+s.lineEnd-s.end())
	}
	return end
}

func (c *composer) colour(line int) {
	s := c.segment
	c.tones = slices.Grow(c.tones[:0], len(s.text))[:len(s.text)]
	dye := func(start, end int, tone ui.Tone) {
		for i := max(start, 0); i < min(end, len(c.tones)); i++ {
			c.tones[i] = tone
		}
	}
	dye(0, len(s.text), ui.Ink)
	for _, token := range c.view.syntax.Tokens(c.state.Text, line) {
		dye(s.lineStart+token.Start-s.start, s.lineStart+token.End-s.start, Tones[token.Kind])
	}
	for _, p := range c.decorations {
		if p.Ink {
			dye(p.start-s.start, p.end-s.start, p.Color)
		}
	}
}

func (c *composer) underlines() {
	for _, p := range slices.Backward(c.decorations) { // the first decoration, which is an error, ends up on top
		if p.Squiggle {
			c.over(strokeSquiggle, p.start, p.end, c.color(p.Color))
		}
	}
	for _, bracket := range c.brackets {
		c.over(strokeFrame, bracket, bracket+1, c.color(ui.Faint))
	}
}

func (c *composer) notes(line, cell int) {
	note := func(s string, tone ui.Tone) {
		width := text.Width(s, 1)
		c.write(s, c.x(cell+2), width, c.grid.gutter, tone)
		cell += width + 2
	}
	if c.view.folds.Folded(line) {
		cell--
		note("···", ui.Muted)
	}
	var notes []Decoration
	for _, p := range c.decorations {
		if p.Note != "" && c.startsHere(p) {
			notes = append(notes, *p.Decoration)
		}
	}
	for _, p := range fitNotes(notes, c.view.left+c.cells()-cell-noteGap) {
		note(p.Note, p.Color)
	}
}

// carets draws the carets. They do not blink, because a blink would repaint the whole window twice a second.
func (c *composer) carets() {
	s, thickness, tone := c.segment, c.grid.hairline(), ui.Cyan
	if !c.focused {
		tone = ui.Faint
	}
	for _, selection := range c.selections {
		if s.holds(selection.Caret) {
			x := c.xOf(selection.Caret)
			c.strokes = append(c.strokes, stroke{
				from: x - thickness, to: x + thickness, clip: c.grid.gutter - thickness, color: c.color(tone),
			})
		}
	}
}
