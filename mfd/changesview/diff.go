package changesview

import (
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/cockpit/changes"
	"flightdeck/ui"
)

const (
	numberWidth = 40
	signWidth   = 8
	tab         = "    "
)

// diffPane shows a text diff. A click or Enter opens a line in the editor.
type diffPane struct {
	*ui.RowList[changes.DiffLine]
	file     string
	untested []int
	indent   int // the white space that every line starts with, which is not shown
}

func newDiffPane(p *page) *diffPane {
	d := &diffPane{}
	d.RowList = ui.NewRowList(p.Surface, "", d.cells)
	d.Height = ui.LogRowHeight
	d.SetTip(func(line changes.DiffLine) string { return strings.TrimSpace(line.Text) })
	d.OnActivateItem(func(line changes.DiffLine) {
		if line.New > 0 {
			p.openAt(d.file, line.New, 1)
		}
	})
	return d
}

func (d *diffPane) show(lines []changes.DiffLine, file string, untested []int, fromTop bool) {
	d.file, d.untested, d.indent = file, untested, -1
	for _, line := range lines {
		text := strings.ReplaceAll(line.Text, "\t", tab)
		code := strings.TrimLeft(text, " ")
		if own := len(text) - len(code); code != "" && code[0] != '#' && (d.indent < 0 || own < d.indent) {
			d.indent = own
		}
	}
	d.SetItems(lines)
	if fromTop {
		d.Select(0)
		d.Unselect()
	}
}

// firstChange is the present line at or after the first change, or 0.
func (d *diffPane) firstChange() int {
	isPast := false
	for _, line := range d.Items() {
		isPast = isPast || (line.Old == 0) != (line.New == 0)
		if isPast && line.New > 0 {
			return line.New
		}
	}
	return 0
}

func (d *diffPane) cells(line changes.DiffLine) []ui.Cell {
	sign, tone, number := "", ui.Muted, strconv.Itoa(line.New)
	switch {
	case line == changes.DiffLine{}:
		return []ui.Cell{{Text: "…", Tone: ui.Faint, Mono: true}}
	case line.Old == 0:
		sign, tone = "+", ui.Green
	case line.New == 0:
		sign, tone, number = "-", ui.Red, strconv.Itoa(line.Old)
	case line.Respaced:
		sign = "~"
	}
	text := strings.ReplaceAll(line.Text, "\t", tab)
	text = text[min(max(d.indent, 0), len(text)-len(strings.TrimLeft(text, " "))):]
	cells := []ui.Cell{
		{Text: number, Tone: ui.Faint, Mono: true, Width: numberWidth},
		{Text: sign, Tone: tone, Mono: true, Width: signWidth},
		{Text: text, Tone: tone, Mono: true, Grow: true},
	}
	if slices.Contains(d.untested, line.New) {
		cells = append(cells, ui.Cell{Text: "untested", Tone: ui.Amber})
	}
	return cells
}
