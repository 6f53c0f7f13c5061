package debugview

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/pfd/outputview"
	"flightdeck/ui"
)

// consoleRow is a row of the console: an expression, its result, or something that is open below the result.
type consoleRow struct {
	debug.VariableRow
	expression string
	isQuestion bool
}

func (v *view) newConsolePage() debugPage {
	console, inspector := v.debugger.Console, v.debugger.Inspector
	var list *ui.RowList[consoleRow]
	list = ui.NewRowList(v.Surface, "Any C# expression, in the selected frame.", func(row consoleRow) []ui.Cell {
		return consoleCells(row, list.Size().Width)
	})
	list.Follow, list.Height = true, ui.LogRowHeight
	list.OnActivateItem(func(row consoleRow) {
		if row.Reference != 0 || row.More {
			inspector.Toggle(row.VariableRow)
		} else if !row.isQuestion {
			v.viewText(row.Variable)
		}
	})
	list.SetActions(func(row consoleRow) []ui.Action {
		if row.isQuestion {
			return []ui.Action{
				ui.CopyAction("Copy Expression", row.expression),
				{Label: "Add Watch", Key: fyne.KeyInsert, Run: func() { inspector.Watch(row.expression, "") }},
			}
		}
		return v.valueActions(row.VariableRow)
	}, ui.Action{Label: "Clear Console", Run: console.Clear})
	// A new result scrolls into view. A result that is opened stays where it is.
	show := func(follow bool) {
		if rows := consoleRows(console.Get(), inspector.Get()); !slices.Equal(rows, list.Items()) {
			list.Follow = follow
			list.SetItems(rows)
		}
	}
	ui.Watch(v.Surface, console.Topic, func([]debug.ConsoleEntry) {
		show(true)
		list.Select(len(list.Items()) - 1)
		list.Unselect()
	})
	ui.Watch(v.Surface, inspector.Topic, func(debug.Inspection) { show(false) })
	entry := v.newConsoleEntry()
	return debugPage{"Console", withEntry(list.Content, entry), entry}
}

func consoleRows(entries []debug.ConsoleEntry, seen debug.Inspection) (rows []consoleRow) {
	for _, entry := range entries {
		result := entry.Result
		if entry.Error != "" {
			result = debug.VariableRow{Variable: dap.Variable{Name: entry.Expression, Value: entry.Error}, Failed: true}
		}
		rows = append(rows, consoleRow{expression: entry.Expression, isQuestion: true})
		for _, row := range seen.Rows(result) {
			rows = append(rows, consoleRow{VariableRow: row})
		}
	}
	return rows
}

func consoleCells(row consoleRow, width float32) []ui.Cell {
	prompt := ui.Cell{Text: twisty(row.VariableRow), Tone: ui.Muted, Mono: true, Width: 8}
	text := ui.Cell{Text: clip(row.Value), Mono: true, Grow: true}
	switch {
	case row.isQuestion:
		prompt.Text, text.Text, text.Tone = ">", clip(row.expression), ui.Muted
	case row.Depth > 0:
		return variableCells(row.VariableRow, width, true)
	case row.Failed:
		prompt.Text, text.Tone = "!", ui.Amber
	}
	return []ui.Cell{prompt, text}
}

// newConsoleEntry makes the prompt: Up and Down go through the history, and Ctrl+Space completes.
func (v *view) newConsoleEntry() *ui.Entry {
	console, entry := v.debugger.Console, ui.NewEntry("Evaluate (Ctrl+Space completes)")
	back, draft := 0, ""
	entry.OnSubmitted = func(text string) {
		back = 0
		entry.SetText("")
		v.Host.Go(func(ctx context.Context) error { return console.Enter(ctx, text) })
	}
	entry.OnKey = func(key fyne.KeyName) bool {
		step := map[fyne.KeyName]int{fyne.KeyUp: 1, fyne.KeyDown: -1}[key]
		if step == 0 {
			return false
		}
		if back == 0 {
			draft = entry.Text
		}
		history := console.History.Get()
		back = min(max(back+step, 0), len(history))
		if back == 0 {
			entry.Fill(draft)
		} else {
			entry.Fill(history[len(history)-back])
		}
		return true
	}
	v.Add(ui.Command{
		ID: "debug.complete", Title: "Debug: Complete Expression", Keys: []string{"Ctrl+Space"}, Hidden: true,
		When: func() bool { return v.Canvas().Focused() == entry }, Run: func() { v.completeExpression(entry) },
	})
	return entry
}

func (v *view) completeExpression(entry *ui.Entry) {
	typed := entry.Text
	stem := strings.TrimRightFunc(typed, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	ui.Load(v.Surface, &ui.Request{}, func(ctx context.Context) ([]dap.Completion, error) {
		client, state, err := v.debugger.Current().Paused()
		if err != nil {
			return nil, err
		}
		return client.Completions(ctx, state.Frame.ID, typed)
	}, func(completions []dap.Completion, err error) {
		var items []ui.Item
		for _, c := range completions {
			items = append(items, ui.Item{
				Label: c.Label, Hint: string(c.Type), Run: func() { entry.Fill(stem + cmp.Or(c.Text, c.Label)) },
			})
		}
		v.Host.Alerts.Notify(err)
		switch {
		case err != nil || entry.Text != typed:
		case len(items) == 1:
			items[0].Run()
		default:
			v.Pick(ui.Picker{Placeholder: stem, Query: typed[len(stem):], Items: items})
		}
	})
}

// newProgramInput makes the line on which the person types to the running program.
func (v *view) newProgramInput() fyne.CanvasObject {
	entry := ui.NewEntry("Input for the program (Enter sends the line)")
	entry.TextStyle.Monospace = true
	entry.OnSubmitted = func(text string) {
		entry.SetText("")
		v.Host.Go(func(ctx context.Context) error { return v.debugger.Main().Input(ctx, text+"\n") })
	}
	box := ui.Inset(ui.Gap/2, 2, entry)
	ui.Watch(v.Surface, v.debugger.Main().Topic, func(state debug.State) {
		ui.SetVisible(box, !state.Attached && (state.Phase == dap.Running || state.Phase == dap.Stopped))
		v.Bottom.Pages.Refresh()
	})
	v.Add(ui.Command{ID: "debug.input", Title: "Debug: Type Program Input", Run: func() {
		v.Bottom.Select(outputview.Title)
		v.Focus(entry)
	}})
	return box
}
