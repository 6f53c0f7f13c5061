package pfd

import (
	"context"
	"errors"
	"fmt"

	"flightdeck/internal/text"
	"flightdeck/internal/text/search"
	"flightdeck/internal/text/syntax"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

var errOnlyCSharp = errors.New("this works in C# files only")

func isCSharp(file string) bool { return syntax.For(file) == syntax.CSharp }

func (a *editorArea) codeCommands() []ui.Command {
	return []ui.Command{
		{ID: "go.definition", Title: "Go: Definition", Keys: []string{"F12"}, Run: a.goToDefinition},
		{ID: "go.implementation", Title: "Go: Implementation", Keys: []string{"Ctrl+F12"},
			Run: a.onCode(func(view *editor.View) { a.goTo(view, "implementation", a.Cockpit.Analysis.Implementations) })},
		{ID: "go.references", Title: "Go: References", Keys: []string{"Shift+F12", "Shift+Alt+F12"}, Run: a.onCode(a.findReferences)},
		{ID: "code.rename", Title: "Code: Rename Symbol", Keys: []string{"F2"}, When: a.typing, Run: a.onCode(a.rename)},
		{ID: "code.quickFix", Title: "Code: Quick Fix", Keys: []string{"Ctrl+.", "Alt+Enter"}, When: a.typing, Run: a.onCode(a.quickFix)},
		{ID: "code.format", Title: "Code: Format File", Keys: []string{"Shift+Alt+F", "Ctrl+Shift+I"},
			Run: a.onCode(func(view *editor.View) { a.formatCode(roslyn.Span{File: view.File()}) })},
		{ID: "code.formatSelection", Title: "Code: Format Selection", Keys: []string{"Ctrl+K Ctrl+F"},
			Run: a.onCode(func(view *editor.View) { a.formatCode(selectedLines(view)) })},
	}
}

// onCode is onView for what needs Roslyn.
func (a *editorArea) onCode(run func(*editor.View)) func() {
	return a.onView(func(view *editor.View) {
		if !isCSharp(view.File()) {
			a.Cockpit.Alerts.Notify(errOnlyCSharp)
			return
		}
		a.dismissCards()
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

func (a *editorArea) goToDefinition() {
	a.onCode(func(view *editor.View) { a.goTo(view, "definition", a.Cockpit.Analysis.Definition) })()
}

func (a *editorArea) goTo(view *editor.View, what string, find func(context.Context, roslyn.Position) ([]roslyn.Symbol, error)) {
	at, revision := caretOf(view), view.Revision()
	ui.Load(a.Deck, &a.refactor, func(ctx context.Context) ([]roslyn.Symbol, error) { return find(ctx, at) }, func(found []roslyn.Symbol, err error) {
		switch items := a.symbolItems(found); {
		case a.active.view() != view || view.Revision() != revision: // the person has gone on to something else
		case err != nil:
			a.Cockpit.Alerts.Notify(err)
		case len(items) == 0:
			a.Cockpit.Alerts.Inform("No " + what + " was found.")
		case len(items) == 1:
			items[0].Run()
		default:
			a.Pick(ui.Picker{Placeholder: fmt.Sprintf("%d %ss", len(items), what), Items: items})
		}
	})
}

func (a *editorArea) findReferences(view *editor.View) {
	at := caretOf(view)
	a.results.showReferences(wordAtCaret(view), func(ctx context.Context) (hits []search.Hit, err error) {
		references, err := a.Cockpit.Analysis.References(ctx, at)
		texts := map[string]text.Snapshot{}
		for _, r := range references {
			file := a.Cockpit.Abs(r.File)
			if _, read := texts[file]; !read {
				document, _ := a.documents.Read(file) // opening the hit says what is wrong with the file
				texts[file] = document.Text
			}
			in := texts[file]
			hits = append(hits, search.NewHit(file, in, text.Selection{
				Anchor: in.Offset(text.Position{Line: r.Line, Column: r.Column}), Caret: in.Offset(text.Position{Line: r.EndLine, Column: r.EndColumn}),
			}))
		}
		return hits, err
	})
}

// change applies a refactoring in the background. If it reaches several files, it says so.
func (a *editorArea) change(nothing string, ask func(context.Context) ([]roslyn.Edit, error)) {
	a.Cockpit.Go(func(ctx context.Context) error {
		files, err := a.documents.Refactor(ctx, ask)
		if err == nil && files == 0 {
			a.Cockpit.Alerts.Inform(nothing)
		} else if files > 1 {
			a.Cockpit.Alerts.Inform(fmt.Sprintf("Changed %d files, which are open and not saved yet.", files))
		}
		return err
	})
}

func (a *editorArea) rename(view *editor.View) {
	at, old := caretOf(view), wordAtCaret(view)
	if old == "" {
		a.Cockpit.Alerts.Inform("Put the cursor on the name to rename.")
		return
	}
	a.Ask("Rename "+old+" throughout the solution to", old, func(name string) {
		a.change("Nothing was renamed.", func(ctx context.Context) ([]roslyn.Edit, error) { return a.Cockpit.Analysis.Rename(ctx, at, name) })
	})
}

func (a *editorArea) formatCode(span roslyn.Span) {
	a.change("The code is formatted already.", func(ctx context.Context) ([]roslyn.Edit, error) { return a.Cockpit.Analysis.Format(ctx, span) })
}

// quickFix opens its list at once, so that keys typed ahead go to the list and not into the code.
func (a *editorArea) quickFix(view *editor.View) {
	span, revision := selectionOf(view), view.Revision()
	fixes := make(chan []ui.Item, 1) // holds the list between searches, since its ids last only until the next is asked for
	fixes <- nil
	a.Pick(ui.Picker{Placeholder: "Quick fixes and refactorings", Empty: "Nothing to fix here",
		Search: func(ctx context.Context, query string) (_ []ui.Item, err error) {
			items := <-fixes
			defer func() { fixes <- items }()
			if items == nil {
				items, err = a.fixItems(ctx, span, view.Buffer(), revision)
			}
			return ui.Filter(items, query), err
		}})
}

func (a *editorArea) fixItems(ctx context.Context, span roslyn.Span, buffer *text.Buffer, revision *text.Revision) (items []ui.Item, err error) {
	fixes, err := a.Cockpit.Analysis.Fixes(ctx, span)
	for _, fix := range fixes {
		items = append(items, ui.Item{Label: fix.Title, Hint: fix.Diagnostic, Run: func() {
			a.change("The fix changes nothing.", func(ctx context.Context) ([]roslyn.Edit, error) {
				if buffer.Current() != revision {
					return nil, errors.New("the file has changed since the fixes were listed; ask again")
				}
				return a.Cockpit.Analysis.FixEdits(ctx, fix.ID)
			})
		}})
	}
	return items, err
}
