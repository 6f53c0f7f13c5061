package debugview

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/ui"
)

// breakRow is a row of the Breakpoints page: a kind of exception, or else a breakpoint.
type breakRow struct {
	exception dap.ExceptionFilter
	point     debug.Breakpoint
	on        bool
}

var exceptionTitles = map[string]string{
	debug.ExceptionsAll:           "All thrown exceptions",
	debug.ExceptionsUserUnhandled: "User-unhandled exceptions",
}

func (v *view) newBreakpointsPage() debugPage {
	debugger := v.debugger
	list := ui.NewRowList(v.Surface, "", v.breakCells)
	list.Height = denseRow
	list.OnActivateItem(func(row breakRow) {
		if row.exception.ID != "" {
			v.setException(row.exception, !row.on)
		} else if row.point.File != "" {
			v.Editors.Open(row.point.File, row.point.Line, 1)
		}
	})
	list.SetActions(func(row breakRow) []ui.Action {
		if row.exception.ID == "" {
			return v.pointActions(row.point)
		}
		return v.exceptionActions(row)
	}, ui.Action{Label: "Add Function Breakpoint…", Key: fyne.KeyInsert, Run: v.askFunctionBreakpoint})
	list.SetTip(func(row breakRow) string {
		return cmp.Or(v.unbound(row.point), pointRules(row.point), row.exception.Condition)
	})
	fill := func() { list.SetItems(breakRows(debugger.Breakpoints.Exceptions.Get(), debugger.Breakpoints.Get())) }
	ui.Watch(v.Surface, debugger.Breakpoints.Topic, func([]debug.Breakpoint) { fill() })
	ui.Watch(v.Surface, debugger.Breakpoints.Exceptions, func([]dap.ExceptionFilter) { fill() })
	ui.Watch(v.Surface, debugger.Bindings, func(map[string]dap.Binding) { list.Refresh() })
	ui.WatchSlowly(v.Surface, debugger.Trace.Revision, traceRedraw, func(int) { list.Refresh() })
	ui.Watch(v.Surface, debugger.Topic, func(debug.State) { list.Refresh() })
	return debugPage{"Breakpoints", list.Content, list.List}
}

func (v *view) exceptionActions(row breakRow) []ui.Action {
	askTypes := func() {
		const question = "Exception types, with commas between; ! before one leaves it out"
		v.Ask(question, row.exception.Condition, func(text string) {
			v.setException(dap.ExceptionFilter{ID: row.exception.ID, Condition: strings.TrimSpace(text)}, true)
		})
	}
	return []ui.Action{
		{Label: switchLabel(row.on), Key: fyne.KeySpace, Run: func() { v.setException(row.exception, !row.on) }},
		{Label: "Only These Types…", Key: fyne.KeyF2, Run: askTypes},
	}
}

func breakRows(filters []dap.ExceptionFilter, points []debug.Breakpoint) (rows []breakRow) {
	for _, id := range []string{debug.ExceptionsAll, debug.ExceptionsUserUnhandled} {
		row := breakRow{exception: dap.ExceptionFilter{ID: id}}
		if i := slices.IndexFunc(filters, func(f dap.ExceptionFilter) bool { return f.ID == id }); i >= 0 {
			row.exception, row.on = filters[i], true
		}
		rows = append(rows, row)
	}
	for _, point := range points {
		rows = append(rows, breakRow{point: point, on: !point.Disabled})
	}
	return rows
}

func (v *view) breakCells(row breakRow) []ui.Cell {
	mark, name := ui.Cell{Text: "○", Tone: ui.Muted, Mono: true, Width: 10}, ui.Cell{Tone: ui.Muted}
	if row.on {
		mark.Text, mark.Tone, name.Tone = "●", ui.Red, ui.Ink
	}
	detail, hits := ui.Cell{Tone: ui.Muted, Grow: true}, ui.Cell{Tone: ui.Muted}
	if row.exception.ID != "" {
		name.Text, detail.Text = exceptionTitles[row.exception.ID], row.exception.Condition
		return []ui.Cell{mark, name, detail}
	}
	point := row.point
	name.Text, detail.Text = point.Function, pointRules(point)
	if point.File != "" {
		name.Text = fmt.Sprintf("%s:%d", filepath.Base(point.File), point.Line)
	}
	if row.on && (point.Trace != "" || point.LogMessage != "") {
		mark.Text = "◆"
	}
	if why := v.unbound(point); why != "" {
		mark.Text, mark.Tone, detail.Text, detail.Tone = "○", ui.Amber, why, ui.Amber
	}
	if count := v.debugger.Hits.Get()[point.ID]; count > 0 {
		hits.Text = fmt.Sprint("×", count)
	}
	return []ui.Cell{mark, name, detail, hits}
}

// unbound says why the running program cannot stop at a breakpoint. It returns "" if the program can.
func (v *view) unbound(point debug.Breakpoint) string {
	binding, seen := v.debugger.Bindings.Get()[point.ID]
	if phase := v.debugger.Get().Phase; !seen || binding.Verified || point.Disabled ||
		phase != dap.Running && phase != dap.Stopped {
		return ""
	}
	return strings.TrimSpace("Not bound. " + binding.Message)
}

func pointRules(point debug.Breakpoint) string {
	var rules []string
	for _, rule := range [][2]string{{"when ", point.Condition}, {"hit ", point.HitCondition},
		{"log ", point.LogMessage}, {"trace ", point.Trace}} {
		if rule[1] != "" {
			rules = append(rules, rule[0]+rule[1])
		}
	}
	return strings.Join(rules, ", ")
}

func switchLabel(on bool) string {
	if on {
		return "Disable"
	}
	return "Enable"
}

func (v *view) setException(filter dap.ExceptionFilter, on bool) {
	v.debugger.Breakpoints.ChangeExceptions(func(old []dap.ExceptionFilter) []dap.ExceptionFilter {
		filters := slices.DeleteFunc(slices.Clone(old), func(f dap.ExceptionFilter) bool { return f.ID == filter.ID })
		if on {
			filters = append(filters, filter)
		}
		return filters
	})
}

// askRule makes an action that asks for a new value of one field of a breakpoint, and then stores the breakpoint.
func (v *view) askRule(
	label string, key fyne.KeyName, question string, point debug.Breakpoint, field func(*debug.Breakpoint) *string,
) ui.Action {
	return ui.Action{Label: label, Key: key, Run: func() {
		v.Ask(question, *field(&point), func(text string) {
			if strings.TrimSpace(text) != "" || *field(&point) != "" {
				*field(&point) = text
				_, err := v.debugger.Breakpoints.Put(point)
				v.Host.Alerts.Notify(err)
			}
		})
	}}
}

func (v *view) askTrace(label string, key fyne.KeyName, point debug.Breakpoint) ui.Action {
	return v.askRule(label, key, "Expression to record each time, without stopping", point,
		func(b *debug.Breakpoint) *string { return &b.Trace })
}

// pointActions lists what can be done with a breakpoint. A breakpoint without an ID is one that is not set yet.
func (v *view) pointActions(point debug.Breakpoint) []ui.Action {
	breakpoints, noun := v.debugger.Breakpoints, " Breakpoint"
	condition := func(b *debug.Breakpoint) *string { return &b.Condition }
	hitCount := func(b *debug.Breakpoint) *string { return &b.HitCondition }
	logMessage := func(b *debug.Breakpoint) *string { return &b.LogMessage }
	actions := []ui.Action{
		v.askRule("Condition…", fyne.KeyF2, "Stop only when this expression is true", point, condition),
		v.askRule("Hit Count…", "", "Stop at which hits: 3, >=3 or %3", point, hitCount),
		v.askRule("Log Message…", "", "Print this and go on; {expression} is evaluated", point, logMessage),
	}
	if point.Trace != "" {
		noun = " Tracepoint " + debug.Shorten(point.Trace, menuRunes)
		actions = []ui.Action{v.askTrace("Edit"+noun, fyne.KeyF2, point)}
	}
	if point.ID == "" {
		return append([]ui.Action{
			{Label: "Add Breakpoint", Run: func() { breakpoints.Toggle(point.File, point.Line) }},
		}, actions...)
	}
	this := func(b debug.Breakpoint) bool { return b.ID == point.ID }
	toggle := func() { breakpoints.Enable(point.Disabled, this) }
	return append(actions,
		ui.Action{Label: switchLabel(!point.Disabled) + noun, Key: fyne.KeySpace, Run: toggle},
		ui.Action{Label: "Remove" + noun, Key: fyne.KeyDelete, Run: func() { breakpoints.Remove(this) }})
}

// menuRunes keeps an expression from widening a menu.
const menuRunes = 24

func (v *view) lineActions(file string, line int) []ui.Action {
	breakpoints := v.debugger.Breakpoints
	here := debug.Line{File: file, Line: line}
	point, _ := breakpoints.Find(file, line)
	actions := append(v.pointActions(point), v.askTrace("Add Tracepoint…", "", debug.Breakpoint{File: file, Line: line}))
	for _, other := range breakpoints.Get() {
		if other.File == file && other.Line == line && other.Trace != "" {
			actions = append(actions, v.pointActions(other)...)
		}
	}
	actions = append(actions, ui.Action{Label: "Run to Here", Run: func() { v.Invoke("debug.runToCursor", here) }})
	if v.Commands.Enabled("debug.setNextStatement") {
		actions = append(actions, ui.Action{
			Label: "Set Next Statement", Run: func() { v.Invoke("debug.setNextStatement", here) },
		})
	}
	return actions
}

func (v *view) pickLineAction(file string, line int) {
	var items []ui.Item
	for _, a := range v.lineActions(file, line) {
		items = append(items, ui.Item{Label: a.Label, Run: a.Run})
	}
	v.Pick(ui.Picker{Placeholder: fmt.Sprintf("%s:%d", filepath.Base(file), line), Items: items})
}

func (v *view) askFunctionBreakpoint() {
	v.askRule("", "", "Stop on entering a function, such as Pricing.Total", debug.Breakpoint{},
		func(b *debug.Breakpoint) *string { return &b.Function }).Run()
}
