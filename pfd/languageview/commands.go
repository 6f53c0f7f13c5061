package languageview

import (
	"context"
	"errors"
	"fmt"

	"flightdeck/internal/text"
	"flightdeck/internal/text/syntax"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

var errOnlyCSharp = errors.New("this works in C# files only")

func isCSharp(file string) bool { return syntax.For(file) == syntax.CSharp }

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
		if !isCSharp(view.File()) {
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

// change applies a refactoring in the background. It tells the person if several files changed. If none did, it shows the
// message in the argument nothing.
func (v *assistant) change(nothing string, ask func(context.Context) ([]roslyn.Edit, error)) {
	v.Host.Go(func(ctx context.Context) error {
		files, err := v.docs.Refactor(ctx, ask)
		if err == nil && files == 0 {
			v.Host.Alerts.Inform(nothing)
		} else if files > 1 {
			v.Host.Alerts.Inform(fmt.Sprintf("Changed %d files, which are open and not saved yet.", files))
		}
		return err
	})
}

func (v *assistant) rename(view *editor.View) {
	at, old := caretOf(view), wordAtCaret(view)
	if old == "" {
		v.Host.Alerts.Inform("Put the cursor on the name to rename.")
		return
	}
	v.Ask("Rename "+old+" throughout the solution to", old, func(name string) {
		v.change("Nothing was renamed.", func(ctx context.Context) ([]roslyn.Edit, error) {
			return v.analysis.Rename(ctx, at, name)
		})
	})
}

func (v *assistant) formatCode(span roslyn.Span) {
	v.change("The code is formatted already.", func(ctx context.Context) ([]roslyn.Edit, error) {
		return v.analysis.Format(ctx, span)
	})
}

// quickFix opens its list at once, so that keys typed ahead go to the list and not into the code.
func (v *assistant) quickFix(view *editor.View) {
	span, revision := selectionOf(view), view.Revision()
	// This keeps the list between searches, because the ids of the fixes expire when Roslyn is asked again.
	fixes := make(chan []ui.Item, 1)
	fixes <- nil
	v.Pick(ui.Picker{Placeholder: "Quick fixes and refactorings", Empty: "Nothing to fix here",
		Search: func(ctx context.Context, query string) (_ []ui.Item, err error) {
			items := <-fixes
			defer func() { fixes <- items }()
			if items == nil {
				items, err = v.fixItems(ctx, span, view.Buffer(), revision)
			}
			return ui.Filter(items, query), err
		}})
}

func (v *assistant) fixItems(
	ctx context.Context, span roslyn.Span, buffer *text.Buffer, revision *text.Revision,
) (items []ui.Item, err error) {
	fixes, err := v.analysis.Fixes(ctx, span)
	for _, fix := range fixes {
		items = append(items, ui.Item{Label: fix.Title, Hint: fix.Diagnostic, Run: func() {
			v.change("The fix changes nothing.", func(ctx context.Context) ([]roslyn.Edit, error) {
				if buffer.Current() != revision {
					return nil, errors.New("the file has changed since the fixes were listed; ask again")
				}
				return v.analysis.FixEdits(ctx, fix.ID)
			})
		}})
	}
	return items, err
}
