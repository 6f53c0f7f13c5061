package debugview

import (
	"context"
	"encoding/csv"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/dap"
	"flightdeck/dap/inspect"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/ui"
)

const (
	// cellRunes keeps one long value from pushing the other columns out of view.
	cellRunes = 40
	// cellGap is the room between two columns, which includes the gap that a list leaves between any cells.
	cellGap, listCellGap = 20, 8
)

// isCollection reports whether a value is known to have items.
func isCollection(value dap.Variable) bool {
	return value.Reference != 0 && (value.Indexed > 0 || value.Name == "Results View" ||
		strings.HasPrefix(value.Value, "Count = ") && value.Value != "Count = 0")
}

// tableView shows a collection with a row for each item and a column for each member.
type tableView struct {
	*view
	collection dap.Variable
	table      inspect.Table
	widths     []float32
	loading    ui.Request

	title  *ui.Label
	more   *ui.Button
	header *ui.List
	rows   *ui.RowList[inspect.TableRow]
	sheet  *container.Scroll
}

func (v *view) viewTable(collection dap.Variable) {
	t := &tableView{view: v, collection: collection, title: ui.NewLabel(collection.Name, ui.Muted).Stretch()}
	t.header = ui.NewList(func() int { return 1 }, func(int) []ui.Cell { return t.cells(t.headings(), ui.CodeKeyword) })
	t.header.Passive = true
	t.rows = ui.NewRowList(v.Surface, "Reading the items…", func(row inspect.TableRow) []ui.Cell {
		return t.cells(t.fields(row), ui.Ink)
	})
	t.rows.Height = ui.LogRowHeight
	t.sheet = container.NewHScroll(container.New(sheetLayout{t},
		ui.Column(0, t.header, ui.NewFill(ui.Border), ui.Grow(t.rows.Content))))
	t.more = ui.NewButton(v.Surface, "More Rows", t.load)
	dismiss := v.showOverWindow(t.title, t.sheet, t.rows.List, t.more, ui.NewButton(v.Surface, "Copy as CSV", t.copy))
	t.rows.SetActions(func(inspect.TableRow) []ui.Action { return nil },
		ui.Action{Key: fyne.KeyEscape, Run: dismiss}, ui.Action{Label: "More Rows", Key: fyne.KeySpace, Run: t.load},
		ui.Action{Key: fyne.KeyRight, Run: func() { t.scroll(1) }}, ui.Action{Key: fyne.KeyLeft, Run: func() { t.scroll(-1) }})
	t.load()
}

func (t *tableView) load() {
	t.more.SetEnabled(false)
	known := t.table
	ui.Load(t.Surface, &t.loading, func(ctx context.Context) (inspect.Table, error) {
		return t.debugger.Inspector.Tabulate(ctx, t.collection, known)
	}, func(table inspect.Table, err error) {
		if err != nil {
			t.title.Set(t.collection.Name+"  ·  "+err.Error(), ui.Amber)
			return
		}
		t.table = table
		t.measure()
		t.title.Set(t.collection.Name+"  ·  "+extent(table), ui.Muted)
		t.more.SetEnabled(len(table.Rows) < table.Total)
		t.rows.SetItems(table.Rows)
		t.sheet.Refresh()
	})
}

// extent says how much of a collection a table shows.
func extent(table inspect.Table) string {
	total := fmt.Sprint(table.Total)
	if table.GoesOn {
		total = "more than " + total
	}
	text := fmt.Sprintf("%d of %s items", len(table.Rows), total)
	if table.ColumnsCut {
		text += fmt.Sprintf(", and only their first %d members", inspect.MaxColumns)
	}
	return text
}

func (t *tableView) headings() []string { return append([]string{""}, t.table.Columns...) }

func (t *tableView) fields(row inspect.TableRow) []string {
	fields := []string{row.Name}
	for _, column := range t.table.Columns {
		fields = append(fields, row.Cells[column])
	}
	return fields
}

// measure makes each column as wide as its longest text.
func (t *tableView) measure() {
	longest := t.headings()
	for _, row := range t.table.Rows {
		for column, field := range t.fields(row) {
			if len(field) > len(longest[column]) {
				longest[column] = field
			}
		}
	}
	t.widths = nil
	for _, text := range longest {
		t.widths = append(t.widths, monoWidth(debug.Shorten(text, cellRunes))+cellGap)
	}
}

func (t *tableView) cells(fields []string, tone ui.Tone) (cells []ui.Cell) {
	for column, width := range t.widths {
		cells = append(cells, ui.Cell{
			Text: debug.Shorten(fields[column], cellRunes), Tone: tone, Mono: true, Width: width - listCellGap,
		})
	}
	if len(cells) > 0 {
		cells[0].Tone = ui.Muted
	}
	return cells
}

func (t *tableView) scroll(pages float32) {
	t.sheet.ScrollToOffset(t.sheet.Offset.AddXY(pages*t.sheet.Size().Width/2, 0))
}

func (t *tableView) copy() {
	records := [][]string{t.headings()}
	for _, row := range t.table.Rows {
		fields := t.fields(row)
		for column, field := range fields {
			fields[column] = dap.Unquote(field)
		}
		records = append(records, fields)
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(records) // writing to memory does not fail
	ui.Copy(text.String())
}

// sheetLayout makes the table as wide as its columns.
type sheetLayout struct{ table *tableView }

func (l sheetLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	width := 2 * ui.Gap
	for _, column := range l.table.widths {
		width += column
	}
	return fyne.NewSize(width, 0)
}

func (sheetLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }
