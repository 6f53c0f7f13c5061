package debugview

import (
	"fmt"
	"path/filepath"

	"fyne.io/fyne/v2"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/ui"
)

func (v *view) newTracePage() debugPage {
	log := v.debugger.Trace
	list := ui.NewRowList(v.Surface, "Right-click the gutter to add a tracepoint.", func(entry debug.TraceEntry) []ui.Cell {
		value := ui.Cell{Text: entry.Tracepoint.Trace + " = " + clip(entry.Value), Mono: true, Grow: true}
		if entry.Skipped > 0 {
			value.Text, value.Tone = fmt.Sprintf("%d more, too soon to evaluate", entry.Skipped), ui.Muted
		}
		return []ui.Cell{
			value, {
				Text: fmt.Sprintf("%s:%d", filepath.Base(entry.Tracepoint.File), entry.Tracepoint.Line), Tone: ui.Muted,
			},
		}
	})
	list.Follow, list.Height = true, ui.LogRowHeight
	list.OnActivateItem(func(entry debug.TraceEntry) {
		v.Editors.Open(entry.Tracepoint.File, entry.Tracepoint.Line, 1)
	})
	list.SetActions(func(entry debug.TraceEntry) []ui.Action {
		value := dap.Variable{Name: entry.Tracepoint.Trace + " at " + entry.Time.Format("15:04:05.000"), Value: entry.Value}
		return []ui.Action{
			{
				Label: "View Full Text", Key: fyne.KeySpace, Run: func() { v.viewText(value) },
			}, ui.CopyAction("Copy Value", dap.Unquote(entry.Value)),
		}
	}, ui.Action{Label: "Clear Trace Log", Key: fyne.KeyDelete, Run: func() { log.Clear() }})
	ui.WatchSlowly(v.Surface, log.Revision, traceRedraw, func(int) {
		entries, _ := log.Entries()
		list.SetItems(entries)
	})
	return debugPage{"Trace", list.Content, list.List}
}
