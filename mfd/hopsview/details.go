package hopsview

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/secret"
	"flightdeck/internal/system"
	"flightdeck/internal/tracing"
	"flightdeck/ui"
)

// shownBodyLines keeps a large body from burying what follows it.
const shownBodyLines = 200

// hopDetails shows what ran for a hop, and what was sent each way.
type hopDetails struct {
	tab  *hopsTab
	list *ui.List
	hop  tracing.Hop
	veil secret.Veil
	rows []hopRow
}

type hopRow struct {
	cells []ui.Cell
	tip   string
	call  *tracing.Call
	// copies is the text that the row's menu offers to copy.
	copies string
}

func (h *hopsTab) newHopDetails() *hopDetails {
	d := &hopDetails{tab: h}
	d.list = ui.NewList(func() int { return len(d.rows) }, func(i int) []ui.Cell { return d.rows[i].cells })
	d.list.Height, d.list.Surface, d.list.Tip = ui.LogRowHeight, h.page.Surface, func(i int) string { return d.rows[i].tip }
	d.list.OnActivate = d.open
	d.list.OnMenu = func(i int, at fyne.Position) {
		if i >= 0 && d.rows[i].copies != "" {
			text := d.rows[i].copies
			item := fyne.NewMenuItem("Copy", func() { ui.Copy(text) })
			h.page.ShowMenu(at, item)
		}
	}
	return d
}

func (d *hopDetails) open(i int) {
	if call, page := d.rows[i].call, d.tab.page; call != nil {
		d.tab.model.Light(d.hop)
		page.Perform(func(context.Context) error { return d.tab.docs.Open(call.File, max(call.Line, 1), 1) }, nil)
	}
}

func (d *hopDetails) show(hop tracing.Hop, another bool) {
	veil := d.tab.page.Host.Secrets.Veil()
	if hop == d.hop && veil.Lifted == d.veil.Lifted {
		return
	}
	d.hop, d.veil, d.rows = hop, hop.Veil(veil), nil
	if hop.ID != "" {
		d.addText(fmt.Sprintf("From %s to %s", hop.From, hop.To), ui.Ink)
		if hop.Asked != "" {
			d.addText("Redirected from "+d.veil.Text(hop.Asked), ui.Amber)
		}
		if hop.Error != "" {
			d.addText(ui.Sentence(d.veil.Text(hop.Error)), ui.Red)
		}
		d.addExecution()
		d.addMessage("Request", hop.Method+" "+hop.Origin+d.veil.Text(hop.Path), hop.Request)
		if hop.Status != 0 {
			d.addMessage("Response", fmt.Sprint(hop.Status, " ", http.StatusText(hop.Status)), hop.Response)
		}
	}
	d.list.Refresh()
	if another {
		d.list.Select(0)
		d.list.Unselect()
	}
}

func (d *hopDetails) addText(text string, tone ui.Tone) {
	for _, line := range ui.Wrap(text, hopDetailsWidth-2*ui.Gap, ui.TextSize, fyne.TextStyle{}) {
		d.rows = append(d.rows, hopRow{cells: []ui.Cell{{Text: line, Tone: tone, Grow: true}}, tip: text, copies: text})
	}
}

func (d *hopDetails) heading(text string) {
	d.rows = append(d.rows, hopRow{cells: []ui.Cell{{Text: text, Heading: true}}})
}

func (d *hopDetails) addExecution() {
	d.heading("Execution")
	calls, cut := d.tab.model.Execution(d.hop)
	if len(calls) == 0 {
		d.addText(d.tab.model.WhyNoExecution(d.hop), ui.Muted)
	}
	for _, call := range calls {
		if call.Query != nil {
			d.addQuery(call)
			continue
		}
		// The namespace is left out, because the file's name beside the function says more.
		names := strings.Split(call.Function, ".")
		name := strings.Join(names[max(len(names)-2, 0):], ".")
		if strings.ContainsAny(call.Function, "( ") {
			name = call.Function
		}
		if call.Count > 1 {
			name += fmt.Sprint(" ×", call.Count)
		}
		d.rows = append(d.rows, hopRow{
			call: &call, tip: fmt.Sprintf("%s, %s:%d", call.Function, d.tab.page.Host.Rel(call.File), call.Line),
			copies: call.Function,
			cells: []ui.Cell{
				{Width: float32(1 + hopIndent*min(call.Depth, 12))}, {Text: name, Grow: true, Joined: true},
				{Text: fmt.Sprintf("%s:%d", filepath.Base(call.File), call.Line), Tone: ui.Muted},
			},
		})
	}
	if cut {
		d.addText("More ran than was recorded.", ui.Amber)
	}
	if note := d.tab.model.Unrecorded(d.hop); note != "" {
		d.addText(note, ui.Amber)
	}
}

// addQuery puts the count before the SQL, where a long statement cannot hide it.
func (d *hopDetails) addQuery(call tracing.Call) {
	query, label, tone := call.Query, "SQL", ui.Muted
	if call.Count > 1 {
		label, tone = fmt.Sprint("SQL ×", call.Count), ui.Amber
	}
	whole := query.Text
	for _, name := range slices.Sorted(maps.Keys(query.Parameters)) {
		whole += fmt.Sprintf("\n-- %s = %s", name, query.Parameters[name])
	}
	if query.Error != "" {
		whole, tone = whole+"\n-- "+query.Error, ui.Red
	}
	row := hopRow{tip: whole, copies: whole, cells: []ui.Cell{
		{Width: float32(1 + hopIndent*min(call.Depth, 12))}, {Text: label, Tone: tone, Joined: true},
		{Text: call.Function, Mono: true, Grow: true}, {Text: formatDuration(query.Duration), Tone: tone},
	}}
	if call.File != "" {
		row.call = &call
	}
	d.rows = append(d.rows, row)
}

func (d *hopDetails) addMessage(title, first string, message tracing.Message) {
	d.heading(title)
	add := func(text string, tone ui.Tone) {
		lines := strings.Split(text, "\n")
		for _, line := range lines[:min(len(lines), shownBodyLines)] {
			if text != "" {
				d.rows = append(d.rows, hopRow{
					cells: []ui.Cell{{Text: line, Tone: tone, Mono: true, Grow: true}}, tip: line, copies: text,
				})
			}
		}
		if len(lines) > shownBodyLines {
			d.addText("… and more: right-click to copy it all.", ui.Muted)
		}
	}
	add(first, ui.Ink)
	add(system.FormatHeaders(message.Headers(d.veil)), ui.Muted)
	body, isText := message.Text()
	add(system.Exchange{Body: d.veil.Text(body)}.Formatted(), ui.Ink)
	if !isText {
		d.addText(fmt.Sprintf("%d bytes that are not text.", message.Size), ui.Muted)
	} else if message.Cut() {
		d.addText(fmt.Sprintf("The first %d of %d bytes.", len(message.Body), message.Size), ui.Muted)
	}
}
