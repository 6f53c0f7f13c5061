package editing

import (
	"slices"
	"strings"

	"flightdeck/internal/text"
)

// block is a run of lines that selections touch.
type block struct{ first, last int }

// linesOf returns the lines of a selection. It leaves out the last line if nothing on that line is selected.
func (s State) linesOf(o text.Selection) block {
	return block{s.Text.LineAt(o.Start()), s.Text.LineAt(max(o.End()-1, o.Start()))}
}

// blocks lists the selected lines in order, and joins neighbouring lines into one block.
func (s State) blocks() (blocks []block) {
	for _, selection := range sorted(s.Selections) {
		if next, n := s.linesOf(selection), len(blocks); n > 0 && next.first <= blocks[n-1].last+1 {
			blocks[n-1].last = next.last
		} else {
			blocks = append(blocks, next)
		}
	}
	return blocks
}

// body is a block's text without its last line end.
func (s State) body(b block) string {
	return s.Text.Slice(s.Text.LineStart(b.first), s.Text.LineEnd(b.last))
}

// Tab indents the selected lines. If nothing is selected, it inserts white space up to the next tab stop.
func (s State) Tab() Result {
	if slices.ContainsFunc(s.Selections, func(o text.Selection) bool {
		return s.Text.LineAt(o.Start()) != s.Text.LineAt(o.End())
	}) {
		return s.Indent(1)
	}
	return s.each(groupTyping, func(o text.Selection) outcome {
		if s.Style.Tabs {
			return replace(o.Start(), o.End(), "\t")
		}
		return replace(o.Start(), o.End(),
			strings.Repeat(" ", s.Style.Indent-s.Text.Cell(o.Start(), s.Style.TabWidth)%s.Style.Indent))
	})
}

// Indent moves the selected lines by one tab stop, to the right for 1 and to the left for -1.
func (s State) Indent(direction int) Result {
	var edits text.Edits
	for _, block := range s.blocks() {
		for line := block.first; line <= block.last; line++ {
			stop := s.depth(line)/s.Style.Indent + 1
			if direction < 0 {
				stop = (s.depth(line) - 1) / s.Style.Indent
			}
			if block.first == block.last || !s.blank(line) {
				edits = appendChange(edits, s.Text.LineStart(line), s.indentOf(line), s.indentation(stop*s.Style.Indent))
			}
		}
	}
	return s.carryLines(edits)
}

// appendChange appends the smallest edit that turns old, which lies at offset start, into now.
func appendChange(edits text.Edits, start int, old, now string) text.Edits {
	for old != "" && now != "" && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	if old == now {
		return edits
	}
	return append(edits, text.Edit{Start: start, End: start + len(old), Text: now})
}

// carryLines is like Carry, but a selection grows to include any text that is inserted at its start.
func (s State) carryLines(edits text.Edits) Result {
	return Result{Edits: edits, Selections: s.mapSelections(func(o text.Selection) text.Selection {
		switch {
		case o.Empty():
			return text.Caret(edits.Map(o.Caret))
		case o.Anchor < o.Caret:
			return text.Selection{Anchor: edits.MapBefore(o.Anchor), Caret: edits.Map(o.Caret)}
		}
		return text.Selection{Anchor: edits.Map(o.Anchor), Caret: edits.MapBefore(o.Caret)}
	})}
}

// DeleteLines deletes the selected lines.
func (s State) DeleteLines() Result {
	var edits text.Edits
	for _, block := range s.blocks() {
		edit := text.Edit{Start: s.Text.LineStart(block.first), End: s.Text.LineStart(block.last + 1)}
		if block.last == s.Text.Lines() && block.first > 1 {
			edit.Start = s.Text.LineEnd(block.first - 1)
		}
		edits = append(edits, edit)
	}
	after := s.Text.Apply(edits)
	return Result{Edits: edits, Selections: s.mapSelections(func(o text.Selection) text.Selection {
		line := after.LineAt(edits.MapBefore(o.Start()))
		return text.Caret(after.AtCell(line, s.Text.Cell(o.Caret, s.Style.TabWidth), s.Style.TabWidth))
	})}
}

// DuplicateLines copies the selected lines. The selections end up on the lower copy if down is set.
func (s State) DuplicateLines(down bool) Result {
	var edits text.Edits
	for _, block := range s.blocks() {
		if start, end := s.Text.LineStart(block.first), s.Text.LineEnd(block.last); down {
			edits = append(edits, text.Edit{Start: start, End: start, Text: s.body(block) + s.eol()})
		} else {
			edits = append(edits, text.Edit{Start: end, End: end, Text: s.eol() + s.body(block)})
		}
	}
	return Result{Edits: edits, Selections: s.mapSelections(func(o text.Selection) text.Selection {
		shift := edits.MapBefore(o.Start()) - o.Start()
		if down {
			shift = edits.Map(o.Start()) - o.Start()
		}
		return text.Selection{Anchor: o.Anchor + shift, Caret: o.Caret + shift}
	})}
}

// MoveLines swaps the selected lines with the line below (1) or above (-1).
func (s State) MoveLines(direction int) Result {
	blocks := s.blocks()
	if blocks[0].first+direction < 1 || blocks[len(blocks)-1].last+direction > s.Text.Lines() {
		return s.Carry(nil)
	}
	// The neighbouring line is cut and inserted again, and not the block, so that marks on the block stay with it.
	var edits text.Edits
	for _, block := range blocks {
		start, end := s.Text.LineStart(block.first), s.Text.LineEnd(block.last)
		if direction < 0 {
			above := block.first - 1
			edits = append(edits, text.Edit{Start: s.Text.LineStart(above), End: start},
				text.Edit{Start: end, End: end, Text: s.Text.Slice(s.Text.LineEnd(above), start) + s.Text.Line(above)})
		} else {
			below := block.last + 1
			edits = append(edits, text.Edit{Start: start, End: start,
				Text: s.Text.Line(below) + s.Text.Slice(end, s.Text.LineStart(below))},
				text.Edit{Start: end, End: s.Text.LineEnd(below)})
		}
	}
	after := s.Text.Apply(edits)
	follow := func(offset int) int {
		at := s.Text.Position(offset)
		return after.Offset(text.Position{Line: at.Line + direction, Column: at.Column})
	}
	return Result{Edits: edits, Selections: s.mapSelections(func(o text.Selection) text.Selection {
		return text.Selection{Anchor: follow(o.Anchor), Caret: follow(o.Caret)}
	})}
}

// ToggleComment comments the selected lines out. If they are all comments already, it uncomments them.
func (s State) ToggleComment() Result {
	var edits text.Edits
	for _, block := range s.blocks() {
		if language := s.languageOf(block.first); language.LineComment != "" {
			edits = append(edits, s.lineComments(block, language.LineComment)...)
		} else if language.BlockComment[0] != "" {
			edits = append(edits, s.blockComment(block, language.BlockComment[0], language.BlockComment[1])...)
		}
	}
	return s.carryLines(edits)
}

func (s State) lineComments(b block, mark string) (edits text.Edits) {
	var lines []int
	commented, column := true, s.Text.Len()
	for line := b.first; line <= b.last; line++ {
		if code := s.Text.IndentEnd(line); b.first == b.last || !s.blank(line) {
			lines, column = append(lines, line), min(column, len(s.indentOf(line)))
			commented = commented && s.Text.Slice(code, code+len(mark)) == mark
		}
	}
	for _, line := range lines {
		if at := s.Text.LineStart(line) + column; !commented {
			edits = append(edits, text.Edit{Start: at, End: at, Text: mark + " "})
			continue
		}
		edit := text.Edit{Start: s.Text.IndentEnd(line), End: s.Text.IndentEnd(line) + len(mark)}
		if s.Text.Byte(edit.End) == ' ' {
			edit.End++
		}
		edits = append(edits, edit)
	}
	return edits
}

func (s State) blockComment(b block, opener, closer string) text.Edits {
	start := s.Text.IndentEnd(b.first)
	code := strings.TrimRight(s.Text.Slice(start, s.Text.LineEnd(b.last)), " \t")
	end := start + len(code)
	inner, opens := strings.CutPrefix(code, opener)
	if inner, closes := strings.CutSuffix(strings.TrimPrefix(inner, " "), closer); opens && closes {
		from := end - len(closer) - len(inner)
		return text.Edits{{Start: start, End: from}, {Start: from + len(strings.TrimSuffix(inner, " ")), End: end}}
	}
	return text.Edits{{Start: start, End: start, Text: opener + " "}, {Start: end, End: end, Text: " " + closer}}
}
