package debugview

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/ui"
)

const (
	variableIndent = 14
	// nameShare is the part of a row's width that the name and its indent get.
	nameShare = 0.4
	// listedRunes is more characters than fit in any row, so the rest of a value need not be measured.
	listedRunes = 300
)

func (v *view) newVariablesPage() debugPage {
	list := v.newValueTree("Variables show here while the program is paused.", v.valueActions)
	ui.Watch(v.Surface, v.debugger.Inspector.Topic, func(seen debug.Inspection) { list.SetItems(seen.Locals) })
	return debugPage{"Variables", list.Content, list.List}
}

func (v *view) newWatchPage() debugPage {
	inspector := v.debugger.Inspector
	list := v.newValueTree("Watches are evaluated at every stop.", func(row debug.VariableRow) []ui.Action {
		if row.Depth > 0 {
			return v.valueActions(row)
		}
		return append([]ui.Action{
			{
				Label: "Edit Watch…", Key: fyne.KeyF2, Run: func() {
					v.Ask("Watch", row.Name, func(text string) { inspector.Watch(text, row.Name) })
				},
			},
			{Label: "Remove Watch", Key: fyne.KeyDelete, Run: func() { inspector.Watch("", row.Name) }},
		}, v.valueActions(row)...)
	})
	show := func() { list.SetItems(withPending(inspector.Get().Watches, inspector.Watches.Get())) }
	ui.Watch(v.Surface, inspector.Topic, func(debug.Inspection) { show() })
	ui.Watch(v.Surface, inspector.Watches.Topic, func([]string) { show() })
	entry := ui.NewEntry("Add a watch")
	entry.OnSubmitted = func(text string) {
		inspector.Watch(text, "")
		entry.SetText("")
	}
	entry.OnKey = func(key fyne.KeyName) bool {
		if key == fyne.KeyUp {
			v.Focus(list.List)
			list.Select(len(list.Items()) - 1)
		}
		return key == fyne.KeyUp
	}
	return debugPage{"Watch", withEntry(list.Content, entry), entry}
}

// withPending adds the watches that have no value yet, since the first lambda takes a while to compile.
func withPending(rows []debug.VariableRow, watches []string) []debug.VariableRow {
	for _, watch := range watches {
		if !slices.ContainsFunc(rows, func(row debug.VariableRow) bool { return row.Depth == 0 && row.Name == watch }) {
			rows = append(slices.Clip(rows), debug.VariableRow{Variable: dap.Variable{Name: watch, Value: "…"}})
		}
	}
	return rows
}

func (v *view) newValueTree(hint string, actions func(debug.VariableRow) []ui.Action) *ui.RowList[debug.VariableRow] {
	inspector := v.debugger.Inspector
	var list *ui.RowList[debug.VariableRow]
	list = ui.NewRowList(v.Surface, hint, func(row debug.VariableRow) []ui.Cell {
		return variableCells(row, list.Size().Width, inspector.Get().Frame.ID != 0)
	})
	list.Height = denseRow
	list.OnActivateItem(func(row debug.VariableRow) {
		if row.Reference != 0 || row.More {
			inspector.Toggle(row)
		} else if shown := fyne.MeasureText(clip(row.Value), ui.TextSize,
			fyne.TextStyle{Monospace: true}); shown.Width > list.Size().Width*(1-nameShare)-ui.Gap*4 {
			v.viewText(row.Variable)
		}
	})
	list.SetActions(actions)
	list.SetTip(func(row debug.VariableRow) string {
		if row.Open { // the tip would cover the members, which say the same
			return ""
		}
		return strings.TrimSpace(row.Type + " " + clip(memberText(row.Variable)))
	})
	return list
}

func variableCells(row debug.VariableRow, width float32, live bool) []ui.Cell {
	name := ui.Cell{Text: shortVariableName(row.Variable), Tone: ui.CodeKeyword, Mono: true}
	value := ui.Cell{Text: clip(row.Value), Mono: true, Grow: true}
	indent, changed := float32(row.Depth*variableIndent+1), ""
	spare := width - indent - 7*ui.Gap - monoWidth(value.Text) // a long name may use the room that a short value leaves
	name.Width = max(width*nameShare-indent-2*ui.Gap, 3*ui.Gap, min(monoWidth(name.Text)+1, spare))
	switch {
	case !live || row.More || row.Past:
		name.Tone, value.Tone = ui.Muted, ui.Muted
	case row.Failed:
		value.Tone = ui.Amber
	case row.Changed:
		value.Tone, changed = ui.Magenta, "•"
	}
	return []ui.Cell{
		{Width: indent}, {Text: twisty(row), Tone: ui.Muted, Mono: true, Width: 8}, name,
		{Text: changed, Tone: ui.Magenta, Mono: true, Width: 8}, value,
	}
}

func twisty(row debug.VariableRow) string {
	switch {
	case row.Open:
		return "▾"
	case row.Reference != 0:
		return "▸"
	}
	return ""
}

func monoWidth(text string) float32 {
	return fyne.MeasureText(text, ui.SmallSize, fyne.TextStyle{Monospace: true}).Width
}

// shortVariableName leaves the type out of "Shop.Pricing.Total returned", so that its last word fits.
func shortVariableName(v dap.Variable) string {
	method, isResult := strings.CutSuffix(v.Name, " returned")
	if !isResult {
		return v.Name
	}
	method = strings.TrimSuffix(method, ".get")
	return method[strings.LastIndexByte(method, '.')+1:] + " returned"
}

func (v *view) valueActions(row debug.VariableRow) []ui.Action {
	inspector := v.debugger.Inspector
	var actions []ui.Action
	if row.Open && !row.Past {
		actions = append(actions, ui.Action{Key: fyne.KeyLeft, Run: func() { inspector.Toggle(row) }})
	} else if row.Reference != 0 || row.More {
		actions = append(actions, ui.Action{Key: fyne.KeyRight, Run: func() { inspector.Toggle(row) }})
	}
	if row.More {
		return actions
	}
	if isCollection(row.Variable) {
		actions = append(actions, ui.Action{Label: "View as Table", Key: fyne.KeySpace, Run: func() { v.viewTable(row.Variable) }})
	}
	actions = append(actions, ui.Action{
		Label: "View Full Text", Key: fyne.KeySpace, Run: func() { v.viewText(row.Variable) },
	})
	if row.Failed || row.Past {
		return append(actions, ui.CopyAction("Copy Value", dap.Unquote(row.Value)))
	}
	actions = append(actions, ui.Action{Label: "Set Value…", Key: fyne.KeyF2, Run: func() {
		v.Ask("New value of "+row.Name, row.Value, func(text string) {
			v.Host.Go(func(ctx context.Context) error { return inspector.Assign(ctx, row, text) })
		})
	}}, ui.CopyAction("Copy Value", dap.Unquote(row.Value)))
	if row.Expression != "" {
		actions = append(actions, ui.CopyAction("Copy Expression", row.Expression),
			ui.Action{Label: "Add Watch", Key: fyne.KeyInsert, Run: func() { inspector.Watch(row.Expression, "") }})
		actions = append(actions, v.originActions(row)...)
	}
	return actions
}

func clip(value string) string { return debug.Shorten(value, listedRunes) }
