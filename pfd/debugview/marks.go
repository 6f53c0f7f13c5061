package debugview

import (
	"cmp"
	"regexp"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// inlineRunes keeps a value at a line's end from hiding the next one.
const inlineRunes = 40

// decorateDebugging draws breakpoints, the execution point and values in the editors.
func (v *view) decorateDebugging() {
	debugger, marks := v.debugger, v.Editors.Decorations
	marks.OnGutter = func(click editor.GutterClick) {
		if click.Secondary {
			v.ShowActions(v.lineActions(click.File, click.Line), click.At)
		} else {
			debugger.Breakpoints.Toggle(click.File, click.Line)
		}
	}
	markPoints := func() { marks.Set("breakpoints", v.breakpointMarks()) }
	ui.Watch(v.Surface, debugger.Breakpoints.Topic, func([]debug.Breakpoint) { markPoints() })
	ui.Watch(v.Surface, debugger.Bindings, func(map[string]dap.Binding) { markPoints() })
	var last debug.State
	ui.Watch(v.Surface, debugger.Topic, func(state debug.State) {
		if state.Phase != last.Phase {
			markPoints()
		}
		if state.Frame != last.Frame {
			marks.Set("execution", executionMarks(state))
		}
		last = state
	})
	ui.Watch(v.Surface, debugger.Inspector.Topic, func(seen debug.Inspection) { marks.Set("values", inlineMarks(seen)) })
}

func (v *view) breakpointMarks() map[string][]editor.Decoration {
	byFile, breakpoints := map[string][]editor.Decoration{}, v.debugger.Breakpoints
	for _, point := range breakpoints.Get() {
		mark := editor.Decoration{Line: point.Line, Mark: editor.MarkDot, Color: ui.Red, Tip: pointRules(point)}
		switch why := v.unbound(point); {
		case point.Disabled:
			mark.Mark, mark.Color, mark.Tip = editor.MarkRing, ui.Muted, "Disabled"
		case why != "":
			mark.Mark, mark.Color, mark.Tip = editor.MarkRing, ui.Amber, why
		case point.Trace != "" || point.LogMessage != "":
			mark.Mark = editor.MarkLozenge
		case mark.Tip != "":
			mark.Mark = editor.MarkBarred
		}
		if _, shared := breakpoints.Find(point.File, point.Line); point.Trace == "" || !shared {
			byFile[point.File] = append(byFile[point.File], mark)
		}
	}
	return byFile
}

func executionMarks(state debug.State) map[string][]editor.Decoration {
	byFile, top := map[string][]editor.Decoration{}, dap.FirstWithSource(state.Frames)
	if top.File != "" {
		byFile[top.File] = []editor.Decoration{{Line: top.Line, Mark: editor.MarkArrow, Band: true, Color: ui.Magenta}}
		if stop := state.Stop; stop.Reason == dap.ReasonException && stop.Thread == state.Thread {
			what, _, _ := strings.Cut(cmp.Or(stop.Text, stop.Description, "Exception"), "\n")
			byFile[top.File] = append(byFile[top.File], editor.Decoration{Line: top.Line, Color: ui.Red, Note: clip(what)})
		}
	}
	if caller := state.Frame; caller.File != "" && caller.ID != top.ID {
		byFile[caller.File] = append(byFile[caller.File], editor.Decoration{
			Line: caller.Line, Mark: editor.MarkArrow, Band: true, Color: ui.Cyan,
		})
	}
	return byFile
}

func inlineMarks(seen debug.Inspection) map[string][]editor.Decoration {
	var notes []editor.Decoration
	for _, value := range seen.Inline {
		note := editor.Decoration{
			Line: value.Line, Color: ui.Muted, Note: named(value.Name, debug.Shorten(value.Value, inlineRunes)),
		}
		if value.Changed {
			note.Color, note.Note = ui.Magenta, "• "+note.Note
		}
		notes = append(notes, note)
	}
	return map[string][]editor.Decoration{seen.Frame.File: notes}
}

func memberText(member dap.Variable) string {
	if member.Value == "" {
		return member.Name
	}
	return named(member.Name, member.Value)
}

// ownEquation matches a value that names a part of itself, as "Count = 0" does.
var ownEquation = regexp.MustCompile(`^\w+ = `)

func named(name, value string) string {
	if ownEquation.MatchString(value) {
		return name + " = {" + value + "}"
	}
	return name + " = " + value
}
