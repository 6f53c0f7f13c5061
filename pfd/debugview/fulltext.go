package debugview

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"flightdeck/dap"
	"flightdeck/ui"
)

// viewerShare is the part of the window that the text viewer covers.
const viewerShare = 0.7

// viewText shows the whole of a value, wrapped, and indented if it is JSON.
func (v *view) viewText(value dap.Variable) {
	width := v.Canvas().Size().Width * viewerShare
	columns := int((width - 5*ui.Gap) / fyne.MeasureText("0", ui.TextSize, fyne.TextStyle{Monospace: true}).Width)
	type laidOut struct {
		text, kind string
		lines      []string
	}
	ui.Load(v.Surface, &ui.Request{}, func(ctx context.Context) (laidOut, error) {
		text := v.debugger.Current().FullText(ctx, value)
		shown, kind := indentJSON(text)
		return laidOut{text, kind, wrapColumns(shown, max(columns, 1))}, nil
	}, func(whole laidOut, _ error) {
		title := fmt.Sprintf("%s  ·  %s, %d characters", value.Name, whole.kind, utf8.RuneCountInString(whole.text))
		v.showViewer(title, whole.text, whole.lines)
	})
}

func (v *view) showViewer(title, text string, lines []string) {
	list := ui.NewRowList(v.Surface, "The text is empty.", func(line string) []ui.Cell {
		return []ui.Cell{{Text: line, Mono: true, Grow: true}}
	})
	list.Height = ui.LogRowHeight
	copyButton := ui.NewButton(v.Surface, "Copy", ui.CopyAction("", text).Run)
	dismiss := v.showOverWindow(ui.NewLabel(title, ui.Muted).Stretch(), list.Content, list.List, copyButton)
	list.SetActions(func(string) []ui.Action { return nil }, ui.Action{Key: fyne.KeyEscape, Run: dismiss})
	list.SetItems(lines)
}

// showOverWindow shows content in the middle of the window, under a title and some buttons.
func (v *view) showOverWindow(
	title *ui.Label, content fyne.CanvasObject, focus fyne.Focusable, buttons ...fyne.CanvasObject,
) (dismiss func()) {
	canvas := v.Canvas()
	var popUp *widget.PopUp
	dismiss = func() { popUp.Hide() }
	bar := ui.Row(ui.Gap/2, slices.Concat([]fyne.CanvasObject{ui.Grow(title)}, buttons)...)
	bar.Add(ui.NewButton(v.Surface, "Close", dismiss))
	popUp = widget.NewPopUp(ui.Card(ui.Column(0, ui.Inset(ui.Gap, ui.Gap/2, bar), ui.NewFill(ui.Border), ui.Grow(content))), canvas)
	size := fyne.NewSize(canvas.Size().Width*viewerShare, canvas.Size().Height*viewerShare)
	popUp.Resize(size)
	popUp.ShowAtPosition(fyne.NewPos((canvas.Size().Width-size.Width)/2, (canvas.Size().Height-size.Height)/2))
	canvas.Focus(focus)
	return dismiss
}

func indentJSON(text string) (shown, kind string) {
	var indented bytes.Buffer
	if trimmed := strings.TrimSpace(text); strings.IndexAny(trimmed, "{[") == 0 &&
		json.Indent(&indented, []byte(trimmed), "", "  ") == nil {
		return indented.String(), "JSON"
	}
	return text, "text"
}

func wrapColumns(text string, columns int) (lines []string) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\t", "    ")) {
		runes := []rune(strings.TrimRight(line, "\r\n"))
		if len(runes) == 0 {
			lines = append(lines, "")
		}
		for part := range slices.Chunk(runes, columns) {
			lines = append(lines, string(part))
		}
	}
	return lines
}
