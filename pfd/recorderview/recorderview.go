// Package recorderview shows the flight recorder in the PFD: its switch and its steps on the toolbar, a mark on the line
// of a past moment, and the History panel with the passes of a line and the origin of a value.
package recorderview

import (
	"errors"
	"regexp"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/recorder"
	"flightdeck/pfd/documentsview"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

var (
	iconBack = ui.NewIcon("step-back",
		"M23 14C21 3 9 1.5 3.5 10.5V6h-2v8.5H10v-2H4.8C9 4 19 5 21 14.4ZM12 15.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 1 0 0-5Z")
	iconReverse = ui.NewIcon("run-backwards", "M19 3 3 12l16 9Z")
)

const historyCommand = "recorder.history"

// Add adds the recorder's views to the PFD.
func Add(w *documentsview.Editors, model *recorder.Recorder, debugger *debug.Debugger, docs *documents.Documents) {
	p := newPanel(w.Window, model, debugger)
	addToolbar(w, model, debugger)
	w.Add(ui.Command{
		ID: historyCommand, Title: "Recorder: History of This Line", Keys: []string{"Shift+Alt+Y"},
		Enabled: func() bool { return w.Commands.Enabled(recorder.BackCommand) },
		Run: func() {
			if cursor := docs.Cursor.Get(); cursor.File != "" {
				p.showLine(cursor.File, cursor.Line)
			} else {
				w.Host.Alerts.Notify(errors.New("open a file and put the cursor on a line first"))
			}
		},
	})
	w.Prompt(recorder.OriginCommand, func() {
		ask := func(expression string) {
			w.Invoke(recorder.OriginCommand, recorder.OriginArguments{Expression: expression})
		}
		cursor := docs.Cursor.Get()
		for _, document := range docs.Get() {
			if document.File == cursor.File && cursor.Line <= document.Text.Lines() && w.Typing() {
				if expression := nameAt(document.Text.Line(cursor.Line), cursor.Column); expression != "" {
					ask(expression)
					return
				}
			}
		}
		w.Ask("Where did this come from? A variable, a field, an item or $exception", "", ask)
	})
	w.Prompt(recorder.SaveCommand, func() {
		w.Ask("Save the recording as (relative to the workspace; it may hold secrets)", docs.UnusedName("run.fdrec"), func(file string) {
			w.Invoke(recorder.SaveCommand, recorder.FileArguments{File: file})
		})
	})
	w.Prompt(recorder.OpenCommand, func() {
		w.Ask("Open a saved recording", "", func(file string) { w.Invoke(recorder.OpenCommand, recorder.FileArguments{File: file}) })
	})
	w.AddMenuGroup(recorder.OriginCommand, historyCommand)
}

var dottedName = regexp.MustCompile(`[\pL_][\pL\pN_]*(?:\??\.[\pL_][\pL\pN_]*|\[[\pL\pN_]+\])*`)

// nameAt gives the name at a column, with the names before it that lead there, as order.Id.
func nameAt(line string, column int) string {
	at := len(string([]rune(line)[:min(max(column-1, 0), len([]rune(line)))]))
	for _, span := range dottedName.FindAllStringIndex(line, -1) {
		if span[0] <= at && at <= span[1] {
			end := at
			for end < span[1] && line[end] != '.' && line[end] != '?' {
				end++
			}
			return line[span[0]:end]
		}
	}
	return ""
}

func addToolbar(w *documentsview.Editors, model *recorder.Recorder, debugger *debug.Debugger) {
	record, present := w.CommandButton("", recorder.SwitchCommand), w.CommandButton("Present", recorder.PresentCommand)
	steps := ui.Row(0, w.CommandIcon(recorder.ReverseCommand, iconReverse, ui.Amber), w.CommandIcon(recorder.BackCommand, iconBack, ui.Amber))
	present.Tone = ui.Amber
	w.AddToolbarItem(ui.Row(ui.Gap/2, ui.Middle(steps), ui.Middle(present), ui.Middle(record)))
	draw := func() {
		record.Text, record.Tone = "REC", ui.Muted
		if model.Get().On {
			record.Text, record.Tone = "• REC", ui.Red
		}
		record.Refresh()
		ui.SetVisible(steps, model.Get().Chosen != nil)
		ui.SetVisible(present, debugger.Get().Moment() != "")
		w.RefreshToolbar()
	}
	ui.Watch(w.Surface, model.Topic, func(recorder.State) { draw() })
	wasPast := false
	ui.Watch(w.Surface, debugger.Topic, func(state debug.State) {
		isPast := state.Moment() != ""
		if !isPast && !wasPast {
			return
		}
		marks := map[string][]editor.Decoration{}
		if isPast && state.Frame.File != "" {
			marks[state.Frame.File] = []editor.Decoration{{Line: state.Frame.Line, Color: ui.Amber, Note: "◀ past"}}
		}
		w.Editors.Decorations.Set("past", marks)
		wasPast = isPast
		draw()
	})
}
