package editor

import (
	"strconv"
	"unicode/utf8"

	"fyne.io/fyne/v2"

	"flightdeck/internal/text"
)

// The widths of the gutter's parts, in cells: the marks, the line number, and the execution arrow or fold handle.
const markCells, leastDigits, handleCells = 2, 3, 3

// stripLines is the width of a MarkStrip, in hairlines.
const stripLines = 4

// grid is the editor's measurements, in pixels.
type grid struct {
	*face
	scale         float32 // pixels in one of Fyne's units
	width, height int
	gutter        int
	widest        int // the widest line in view, in cells
}

func (e *Editor) measure() {
	const probe = 1000 // large enough that rounding does not matter
	g := &e.grid
	g.scale = 1
	if canvas := fyne.CurrentApp().Driver().CanvasForObject(e); canvas != nil {
		x, _ := canvas.PixelCoordinateForPosition(fyne.NewPos(probe, 0))
		g.scale = float32(x) / probe
	}
	g.face = faceOf(e.fontSize * g.scale)
	g.width, g.height = int(e.Size().Width*g.scale), int(e.Size().Height*g.scale)
	if e.view != nil {
		g.gutter = (markCells + max(len(strconv.Itoa(e.view.Revision().Text.Lines())), leastDigits) + handleCells) * g.cell
	}
}

// rows is how many whole rows fit.
func (e *Editor) rows() int { return max(e.grid.height/e.grid.line, 1) }

// cells is how many whole cells of text fit in a row.
func (e *Editor) cells() int { return max((e.grid.width-e.grid.gutter)/e.grid.cell, 1) }

func (v *View) lastRow() int { return v.folds.Row(v.revision.Text.Lines()) }

// Lines gives the first and last line in view.
func (e *Editor) Lines() (first, last int) {
	v := e.view
	e.measure()
	return v.top, min(v.folds.Line(v.folds.Row(v.top)+e.rows()), v.Revision().Text.Lines())
}

// scrollTo makes a row the first in view.
func (e *Editor) scrollTo(row int) {
	v := e.view
	if top := v.folds.Line(max(min(row, v.lastRow()), 0)); top != v.top {
		v.top = top
		call(e.ViewMoved)
	}
}

func (e *Editor) scrollBy(rows int) {
	e.view.Revision()
	e.scrollTo(e.view.folds.Row(e.view.top) + rows)
	e.Refresh()
}

// reveal scrolls just far enough to bring the primary caret into view.
func (e *Editor) reveal() {
	v := e.view
	state := v.State()
	caret := state.Primary().Caret
	row, margin := v.folds.Row(state.Text.LineAt(caret)), min(marginRows, (e.rows()-1)/2)
	e.scrollTo(max(min(v.folds.Row(v.top), row-margin), row+margin-e.rows()+1))

	cell, margin := state.Text.Cell(caret, v.Style.TabWidth), min(marginCells, (e.cells()-1)/2)
	if cell-margin < v.left && cell+margin < e.cells() {
		v.left = 0
	}
	v.left = max(min(v.left, cell-margin), cell+margin-e.cells(), 0)
	for v.left < cell && e.cellOf(caret)+margin > v.left+e.cells() { // wide characters in a long line
		v.left++
	}
}

// segment is the part of a line that is laid out. That is the whole line, unless the line is very long.
type segment struct {
	text      string
	start     int // the offset of text
	origin    int // the cell that text starts in
	lineStart int
	lineEnd   int
}

func (e *Editor) segmentOf(line int) segment {
	v := e.view
	in := v.revision.Text
	s := segment{lineStart: in.LineStart(line), lineEnd: in.LineEnd(line)}
	end := s.lineEnd
	s.start = s.lineStart
	if end-s.start > text.LongLine {
		s.start = in.AtCell(line, v.left, v.Style.TabWidth)
		s.origin, end = in.Cell(s.start, v.Style.TabWidth), min(end, s.start+(e.cells()+1)*utf8.UTFMax)
	}
	s.text = in.Slice(s.start, end)
	return s
}

// cell returns the cell of an offset. An offset outside the segment counts as its nearer end.
func (s segment) cell(offset, tabWidth int) int {
	return s.origin + text.Width(s.text[:min(max(offset-s.start, 0), len(s.text))], tabWidth)
}

func (e *Editor) cellOf(offset int) int {
	return e.segmentOf(e.view.revision.Text.LineAt(offset)).cell(offset, e.view.Style.TabWidth)
}

// x is the left edge of a cell.
func (e *Editor) x(cell int) int { return e.grid.gutter + (cell-e.view.left)*e.grid.cell }

// Locate gives the top left corner of the character at an offset, within the
// Editor, and the height of its row. visible is false if it is scrolled away.
func (e *Editor) Locate(offset int) (corner fyne.Position, height float32, visible bool) {
	e.measure()
	v, g := e.view, e.grid
	row := v.folds.Row(v.Revision().Text.LineAt(offset)) - v.folds.Row(v.top)
	x := min(max(e.x(e.cellOf(offset)), g.gutter), g.width)
	return fyne.NewPos(float32(x)/g.scale, float32(row*g.line)/g.scale), float32(g.line) / g.scale,
		row >= 0 && row <= e.rows()
}

// lineAt is the line at a height within the Editor. Below the end of the text, it is a line that does not exist.
func (e *Editor) lineAt(y float32) int {
	row := int(y*e.grid.scale) / e.grid.line
	if y < 0 {
		row--
	}
	return e.view.folds.Line(max(e.view.folds.Row(e.view.top)+row, 0))
}

func (e *Editor) cellAt(x float32) float32 {
	return float32(e.view.left) + (x*e.grid.scale-float32(e.grid.gutter))/float32(e.grid.cell)
}

// offsetAt is the caret position nearest to a point.
func (e *Editor) offsetAt(at fyne.Position) int {
	e.view.Revision()
	s := e.segmentOf(e.lineAt(at.Y))
	return s.start + text.Nearest(s.text, e.cellAt(at.X)-float32(s.origin), e.view.Style.TabWidth)
}
