// Package coverageview shows the coverage in the editors' gutters, and lists the tests of a line.
package coverageview

import (
	"context"
	"fmt"
	"time"

	"flightdeck/internal/cockpit/coverage"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// typingPause is how long the marks only follow their text, before they are worked out again.
const typingPause = 150 * time.Millisecond

type view struct {
	*pfd.Window
	coverage  *coverage.Coverage
	tests     *tests.Tests
	documents *documents.Documents

	marking, listing ui.Request
}

// Tone gives the colour of a standing, here and on the flow map.
func Tone(standing coverage.Standing) ui.Tone {
	return map[coverage.Standing]ui.Tone{
		coverage.Uncovered: ui.Amber, coverage.Outdated: ui.Faint, coverage.Passing: ui.Green, coverage.Failing: ui.Red,
	}[standing]
}

// Add adds the gutter's marks and the commands.
func Add(w *pfd.Window, model *coverage.Coverage, tests *tests.Tests, docs *documents.Documents) {
	v := &view{Window: w, coverage: model, tests: tests, documents: docs}
	ui.Watch(w.Surface, model.Revision, func(int) { v.mark() })
	ui.Watch(w.Surface, model.Switches, func(coverage.Switches) { v.mark() })
	ui.Watch(w.Surface, docs.Topic, func([]documents.Document) { v.mark() })
	w.Add(ui.Command{ID: "coverage.lineTests", Title: "Test: Show the Tests of This Line", Keys: []string{"Ctrl+; V"}, Run: v.listTests})
	w.Prompt("coverage.export", func() {
		w.Ask("Export to (relative to the workspace)", docs.UnusedName("coverage.cobertura.xml"), func(file string) {
			w.Invoke("coverage.export", coverage.ExportArguments{File: file})
		})
	})
}

func (v *view) mark() {
	ui.LoadAfter(v.Surface, &v.marking, typingPause, func(ctx context.Context) (map[string][]coverage.Line, error) {
		if v.coverage.Switches.Get().Hidden {
			return nil, nil
		}
		return v.coverage.OpenLines(ctx)
	}, func(files map[string][]coverage.Line, _ error) {
		marks := map[string][]editor.Decoration{}
		for file, lines := range files {
			for _, line := range lines {
				marks[file] = append(marks[file],
					editor.Decoration{Line: line.Number, Mark: editor.MarkStrip, Color: Tone(line.Standing), Tip: line.Summary})
				if line.Partly {
					marks[file] = append(marks[file],
						editor.Decoration{Line: line.Number, Mark: editor.MarkHalfStrip, Color: Tone(coverage.Uncovered)})
				}
			}
		}
		v.Editors.Decorations.Set("coverage", marks)
	})
}

// listTests offers the tests of the cursor's line. Choosing one lights its path on the flow map.
func (v *view) listTests() {
	type answer struct {
		tests   []coverage.Test
		summary string
	}
	cursor := v.documents.Cursor.Get()
	ui.Load(v.Surface, &v.listing, func(context.Context) (found answer, _ error) {
		found.tests, found.summary = v.coverage.TestsAt(cursor.File, cursor.Line)
		return found, nil
	}, func(found answer, _ error) {
		if len(found.tests) == 0 {
			v.Host.Alerts.Inform(found.summary + ".")
			return
		}
		var items []ui.Item
		var ids []string
		for _, test := range found.tests {
			ids = append(ids, test.ID)
			items = append(items, ui.Item{Label: test.Name, Hint: test.Standing.String(), Run: func() { v.tests.Select(test.ID) }})
		}
		start := func(label, command string) ui.Item {
			return ui.Item{Label: label, Run: func() { v.Invoke(command, tests.Request{IDs: ids}) }}
		}
		v.Pick(ui.Picker{
			Placeholder: fmt.Sprintf("The tests that run line %d. Choose one to light its path", cursor.Line),
			Items:       append(items, start("Run These Tests", tests.RunCommand), start("Debug These Tests", tests.DebugCommand)),
		})
	})
}
