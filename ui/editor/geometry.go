package editor

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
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

// row is one row of the text as it is shown: a line that no fold hides, and which of its segments.
type row struct{ line, part int }

// topRow is the first row in view.
func (e *Editor) topRow() row {
	v := e.view
	return row{v.top, min(v.topPart, e.parts(v.top)-1)}
}

// parts is how many rows a line takes.
func (e *Editor) parts(line int) int {
	if !e.wrap {
		return 1
	}
	return len(e.segments(line))
}

func (e *Editor) segmentOf(r row) segment {
	all := e.segments(r.line)
	return all[min(r.part, len(all)-1)]
}

func (e *Editor) rowOf(offset int) row {
	v := e.view
	line := v.revision.Text.LineAt(offset)
	if shown := v.folds.Line(v.folds.Row(line)); shown != line || !e.wrap {
		return row{shown, 0}
	}
	return row{line, max(slices.IndexFunc(e.segments(line), func(s segment) bool { return s.holds(offset) }), 0)}
}

// rowAfter is the row that lies some rows below another, or above it. It stops at the first row, but not at the last:
// below that are lines that do not exist.
func (e *Editor) rowAfter(from row, rows int) row {
	folds := &e.view.folds
	if !e.wrap {
		return row{folds.Line(max(folds.Row(from.line)+rows, 0)), 0}
	}
	line, part := from.line, from.part+rows
	for part < 0 && line > 1 {
		line = folds.Line(folds.Row(line) - 1)
		part += e.parts(line)
	}
	for part >= e.parts(line) {
		part -= e.parts(line)
		line = folds.Line(folds.Row(line) + 1)
	}
	return row{line, max(part, 0)}
}

// rowsBetween is the reverse of rowAfter. It is exact only as far as one screen, which is all that scrolling needs.
func (e *Editor) rowsBetween(from, to row) int {
	folds := &e.view.folds
	first, last := folds.Row(from.line), folds.Row(to.line)
	switch {
	case !e.wrap || last-first > e.rows():
		return last - first
	case last < first:
		return -e.rowsBetween(to, from)
	}
	rows := to.part - from.part
	for ; first < last; first++ {
		rows += e.parts(folds.Line(first))
	}
	return rows
}

// Lines gives the first and last line in view.
func (e *Editor) Lines() (first, last int) {
	v := e.view
	e.measure()
	lines := v.Revision().Text.Lines()
	return v.top, min(e.rowAfter(e.topRow(), e.rows()).line, lines)
}

// scrollTo makes a row the first in view.
func (e *Editor) scrollTo(top row) {
	v := e.view
	if last := v.folds.Line(v.lastRow()); top.line > last {
		top = row{last, e.parts(last) - 1}
	}
	if top != (row{v.top, v.topPart}) {
		v.top, v.topPart = top.line, top.part
		call(e.ViewMoved)
	}
}

func (e *Editor) scrollBy(rows int) {
	e.view.Revision()
	e.scrollTo(e.rowAfter(e.topRow(), rows))
	e.Refresh()
}

// reveal scrolls just far enough to bring the primary caret into view.
func (e *Editor) reveal() {
	v := e.view
	state := v.State()
	caret := state.Primary().Caret
	at, margin := e.rowOf(caret), min(marginRows, (e.rows()-1)/2)
	if below := e.rowsBetween(e.topRow(), at); below < margin {
		e.scrollTo(e.rowAfter(at, -margin))
	} else if lowest := e.rows() - 1 - margin; below > lowest {
		e.scrollTo(e.rowAfter(at, -lowest))
	}
	if e.wrap && !e.segmentOf(at).isLong() {
		v.left = 0
		return
	}

	cell, margin := e.goalOf(caret), min(marginCells, (e.cells()-1)/2)
	if cell-margin < v.left && cell+margin < e.cells() {
		v.left = 0
	}
	v.left = max(min(v.left, cell-margin), cell+margin-e.cells(), 0)
	for v.left < cell && e.cellOf(caret)+margin > v.left+e.cells() { // wide characters in a long line
		v.left++
	}
}

func (e *Editor) cellOf(offset int) int { return e.segmentOf(e.rowOf(offset)).cell(offset) }

// goalOf is cellOf, also for a part of a very long line that is out of view. atGoal is its reverse.
func (e *Editor) goalOf(offset int) int {
	if s := e.segmentOf(e.rowOf(offset)); !s.isLong() {
		return s.cell(offset)
	}
	return e.view.revision.Text.Cell(offset, e.view.Style.TabWidth)
}

func (e *Editor) atGoal(r row, cell int) int {
	if s := e.segmentOf(r); !s.isLong() {
		return s.nearest(float32(cell))
	}
	return e.view.revision.Text.AtCell(r.line, cell, e.view.Style.TabWidth)
}

// x is the left edge of a cell.
func (e *Editor) x(cell int) int { return e.grid.gutter + (cell-e.view.left)*e.grid.cell }

// Locate gives the top left corner of the character at an offset, within the
// Editor, and the height of its row. visible is false if it is scrolled away.
func (e *Editor) Locate(offset int) (corner fyne.Position, height float32, visible bool) {
	e.measure()
	e.view.Revision()
	g, at := e.grid, e.rowOf(offset)
	below := e.rowsBetween(e.topRow(), at)
	x := min(max(e.x(e.segmentOf(at).cellBehind(offset, offset)), g.gutter), g.width)
	return fyne.NewPos(float32(x)/g.scale, float32(below*g.line)/g.scale), float32(g.line) / g.scale,
		below >= 0 && below <= e.rows()
}

// rowAt is the row at a height within the Editor, or the heading that is pinned over that row.
func (e *Editor) rowAt(y float32) row {
	below := int(y*e.grid.scale) / e.grid.line
	if y < 0 {
		below--
	}
	if below >= 0 && below < len(e.pinned) && !e.pointer.selecting {
		return row{e.pinned[below], 0}
	}
	return e.rowAfter(e.topRow(), below)
}

func (e *Editor) cellAt(x float32) float32 {
	return float32(e.view.left) + (x*e.grid.scale-float32(e.grid.gutter))/float32(e.grid.cell)
}

// offsetAt is the caret position nearest to a point.
func (e *Editor) offsetAt(at fyne.Position) int {
	e.view.Revision()
	return e.segmentOf(e.rowAt(at.Y)).nearest(e.cellAt(at.X))
}
