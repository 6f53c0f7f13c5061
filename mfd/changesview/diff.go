package changesview

import (
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/changes"
	"flightdeck/ui"
)

const (
	numberWidth = 40
	signWidth   = 8
	tab         = "    "
	// gutters is the room of a row that is not for code: the number, the sign, the word "untested", and the gaps.
	gutters = numberWidth + signWidth + 110
	// leastColumns keeps a pane that is narrow, or not laid out yet, from breaking every line.
	leastColumns = 60
	// mostRows is where a line of data is cut short.
	mostRows = 8
)

// diffPane shows a text diff. A click or Enter opens a line in the editor.
type diffPane struct {
	*ui.RowList[diffRow]
	file     string
	untested []int
}

// diffRow is a line, or a part of a changed line that is too long for the pane.
type diffRow struct {
	changes.DiffLine
	continues bool
}

func newDiffPane(p *page) *diffPane {
	d := &diffPane{}
	d.RowList = ui.NewRowList(p.Surface, "", d.cells)
	d.Height = ui.LogRowHeight
	d.SetTip(func(row diffRow) string { return strings.TrimSpace(row.Text) })
	d.OnActivateItem(func(row diffRow) {
		if row.New > 0 {
			p.openAt(d.file, row.New, 1)
		}
	})
	return d
}

func (d *diffPane) show(lines []changes.DiffLine, file string, untested []int, fromTop bool) {
	d.file, d.untested = file, untested
	letter := fyne.MeasureText("0", ui.SmallSize, fyne.TextStyle{Monospace: true}).Width
	columns := max(int((d.Size().Width-gutters)/letter), leastColumns)
	var rows []diffRow
	for _, line := range unindented(lines) {
		rest := []rune(line.Text)
		for part := 0; part == 0 || len(rest) > 0; part++ {
			length := len(rest)
			if (line.Old == 0 || line.New == 0) && part < mostRows-1 {
				length = min(length, columns)
			}
			line.Text, rest = string(rest[:length]), rest[length:]
			rows = append(rows, diffRow{line, part > 0})
		}
	}
	d.SetItems(rows)
	if fromTop {
		d.Select(0)
		d.Unselect()
	}
}

// unindented drops the white space that every line of code starts with.
func unindented(lines []changes.DiffLine) []changes.DiffLine {
	lines = slices.Clone(lines)
	indentOf := func(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }
	common := -1
	for i := range lines {
		text := strings.ReplaceAll(lines[i].Text, "\t", tab)
		if own := indentOf(text); own < len(text) && text[own] != '#' && (common < 0 || own < common) {
			common = own
		}
		lines[i].Text = text
	}
	for i, line := range lines {
		lines[i].Text = line.Text[min(max(common, 0), indentOf(line.Text)):]
	}
	return lines
}

// firstChange is the present line at or after the first change, or 0.
func (d *diffPane) firstChange() int {
	isPast := false
	for _, row := range d.Items() {
		isPast = isPast || (row.Old == 0) != (row.New == 0)
		if isPast && row.New > 0 {
			return row.New
		}
	}
	return 0
}

func (d *diffPane) cells(row diffRow) []ui.Cell {
	sign, tone, number := "", ui.Muted, strconv.Itoa(row.New)
	switch {
	case row.Old == 0 && row.New == 0:
		return []ui.Cell{{Text: "…", Tone: ui.Faint, Mono: true}}
	case row.Old == 0:
		sign, tone = "+", ui.Green
	case row.New == 0:
		sign, tone, number = "-", ui.Red, strconv.Itoa(row.Old)
	case row.Respaced:
		sign = "~"
	}
	if row.continues {
		number = ""
	}
	cells := []ui.Cell{
		{Text: number, Tone: ui.Faint, Mono: true, Width: numberWidth},
		{Text: sign, Tone: tone, Mono: true, Width: signWidth},
		{Text: row.Text, Tone: tone, Mono: true, Grow: true},
	}
	if !row.continues && slices.Contains(d.untested, row.New) {
		cells = append(cells, ui.Cell{Text: "untested", Tone: ui.Amber})
	}
	return cells
}
