package languageview

import (
	"errors"

	"flightdeck/internal/cockpit/language"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

var errOnlyCSharp = errors.New("this works in C# and Razor files only")

func (v *assistant) codeCommands() []ui.Command {
	return []ui.Command{
		{
			ID: "go.symbol", Title: "Go: Symbol in the Solution", Keys: []string{"Ctrl+T"}, Run: func() {
				v.editors.QuickOpen("#")
			},
		},
		{
			ID: "go.outline", Title: "Go: Outline of the File", Keys: []string{"Ctrl+Shift+O"}, Run: func() {
				v.editors.QuickOpen("@")
			},
		},
		{ID: "go.nextProblem", Title: "Go: Next Problem", Keys: []string{"F8"}, Run: func() { v.goToProblem(1) }},
		{
			ID: "go.previousProblem", Title: "Go: Previous Problem", Keys: []string{"Shift+F8"},
			Run: func() { v.goToProblem(-1) },
		},
		{ID: "go.definition", Title: "Go: Definition", Keys: []string{"F12"}, Run: v.goToDefinition},
		{ID: "go.implementation", Title: "Go: Implementation", Keys: []string{"Ctrl+F12"},
			Run: v.onCode(func(view *editor.View) { v.goTo(view, "implementation", v.analysis.Implementations) })},
		{
			ID: "go.references", Title: "Go: References", Keys: []string{"Shift+F12", "Shift+Alt+F12"},
			Run: v.onCode(v.findReferences),
		},
		{
			ID: "code.rename", Title: "Code: Rename Symbol", Keys: []string{"F2"}, When: v.editors.Typing,
			Run: v.onCode(v.rename),
		},
		{
			ID: "code.quickFix", Title: "Code: Quick Fix", Keys: []string{"Ctrl+.", "Alt+Enter"},
			When: v.editors.Typing, Run: v.onCode(v.quickFix),
		},
		{ID: "code.format", Title: "Code: Format File", Keys: []string{"Shift+Alt+F", "Ctrl+Shift+I"},
			Run: v.onCode(func(view *editor.View) { v.formatCode(roslyn.Span{File: view.File()}) })},
		{ID: "code.formatSelection", Title: "Code: Format Selection", Keys: []string{"Ctrl+K Ctrl+F"},
			Run: v.onCode(func(view *editor.View) { v.formatCode(selectedLines(view)) })},
	}
}

// onCode is OnView for a command that needs Roslyn.
func (v *assistant) onCode(run func(*editor.View)) func() {
	return v.editors.OnView(func(view *editor.View) {
		if !language.CanAnalyse(view.File()) {
			v.Host.Alerts.Notify(errOnlyCSharp)
			return
		}
		v.Interrupted()
		run(view)
	})
}

func positionIn(view *editor.View, offset int) roslyn.Position {
	at := view.Revision().Text.Position(offset)
	return roslyn.Position{File: view.File(), Line: at.Line, Column: at.Column}
}

func caretOf(view *editor.View) roslyn.Position {
	return positionIn(view, view.State().Primary().Caret)
}

func selectionOf(view *editor.View) roslyn.Span {
	selection := view.State().Primary()
	start, end := positionIn(view, selection.Start()), positionIn(view, selection.End())
	return roslyn.Span{File: view.File(), Line: start.Line, Column: start.Column, EndLine: end.Line, EndColumn: end.Column}
}

func selectedLines(view *editor.View) roslyn.Span {
	span := selectionOf(view)
	span.Column, span.EndColumn = 1, positionIn(view, view.Revision().Text.LineEnd(span.EndLine)).Column
	return span
}

func wordAtCaret(view *editor.View) string {
	state := view.State()
	word := state.Text.Word(state.Primary().Caret)
	return state.Text.Slice(word.Start(), word.End())
}
