package debugview

import (
	"cmp"
	"context"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/pfd/outputview"
	"flightdeck/ui"
)

// consoleRow is a row of the console: an expression, its result, or a member of the result.
type consoleRow struct {
	debug.ConsoleEntry
	answer, member bool
}

func (v *view) newConsolePage() debugPage {
	console := v.debugger.Console
	list := ui.NewRowList(v.Surface, "Any C# expression, in the selected frame.", consoleCells)
	list.Follow, list.Height = true, ui.LogRowHeight
	view := func(row consoleRow) {
		if row.Error != "" {
			row.Result = dap.Variable{Name: row.Expression, Value: row.Error}
		}
		v.viewText(row.Result)
	}
	list.OnActivateItem(func(row consoleRow) {
		if row.answer {
			view(row)
		}
	})
	list.SetActions(func(row consoleRow) []ui.Action {
		return []ui.Action{
			{
				Label: "View Full Text", Key: fyne.KeySpace, Run: func() { view(row) },
			}, ui.CopyAction("Copy Value", dap.Unquote(row.Result.Value)),
			{Label: "Add Watch", Key: fyne.KeyInsert, Run: func() { v.debugger.Inspector.Watch(row.Expression, "") }},
		}
	}, ui.Action{Label: "Clear Console", Run: func() { console.Clear() }})
	ui.Watch(v.Surface, console.Topic, func(entries []debug.ConsoleEntry) {
		var rows []consoleRow
		for _, entry := range entries {
			rows = append(rows, consoleRow{entry, false, false}, consoleRow{entry, true, false})
			for _, member := range entry.Members {
				rows = append(rows, consoleRow{
					debug.ConsoleEntry{Expression: member.Expression, Result: member}, true, true,
				})
			}
		}
		list.SetItems(rows)
	})
	entry := v.newConsoleEntry()
	return debugPage{"Console", withEntry(list.Content, entry), entry}
}

func consoleCells(row consoleRow) []ui.Cell {
	prompt, text := ui.Cell{Tone: ui.Muted, Mono: true, Width: 8}, ui.Cell{
		Text: clip(row.Result.Value), Mono: true, Grow: true,
	}
	switch {
	case !row.answer:
		prompt.Text, text.Text, text.Tone = ">", clip(row.Expression), ui.Muted
	case row.member:
		text.Text = "  " + clip(memberText(row.Result))
	case row.Error != "":
		prompt.Text, text.Text, text.Tone = "!", clip(row.Error), ui.Amber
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

// newProgramInput makes the line on which the user types to the running program.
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
