package editor

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"flightdeck/ui"
)

// Lane is the part of the scroll bar in which a decoration shows.
type Lane int

// The lanes, from left to right.
const (
	NoLane Lane = iota
	LaneChanges
	LaneUses
	LaneProblems
)

// The size of a tick in the scroll bar, in Fyne's units.
const tickWidth, tickHeight = (barThickness + 2) / 3.0, 3

// drawOverview marks in the scroll bar where the decorations of the whole file are.
func (r *renderer) drawOverview() {
	e, v := r.editor, r.editor.view
	if e.verticalThumb().size.IsZero() {
		return
	}
	type spot struct {
		lane Lane
		y    int
	}
	size, taken := e.Size(), map[spot]bool{}
	yOf := func(offset int) float32 {
		return size.Height * float32(v.folds.Row(v.revision.Text.LineAt(offset))) / float32(v.lastRow()+e.rows())
	}
	for _, layer := range v.layers {
		for _, p := range layer.placed {
			if p.Lane == NoLane {
				continue
			}
			at := spot{p.Lane, int(yOf(p.start) / tickHeight)}
			if taken[at] { // the first decoration, which is an error, stays
				continue
			}
			if len(taken) == len(r.ticks) {
				r.ticks = append(r.ticks, &canvas.Rectangle{})
			}
			corner := fyne.NewPos(size.Width-tickWidth*float32(LaneProblems+1-p.Lane), float32(at.y*tickHeight))
			r.drawBox(r.ticks[len(taken)], ui.Color(p.Color), corner, fyne.NewSize(tickWidth, max(yOf(p.end)-corner.Y, tickHeight)))
			taken[at] = true
		}
	}
}
