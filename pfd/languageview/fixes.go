package languageview

import (
	"context"
	"errors"
	"slices"
	"strings"

	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// quickFix opens its list at once, so that keys typed ahead go to the list and not into the code.
func (v *assistant) quickFix(view *editor.View) {
	span, revision := selectionOf(view), view.Revision()
	corner, height := v.inWindow(view.State().Primary().Caret)
	// This keeps the list between searches, because the ids of the fixes expire when Roslyn is asked again.
	fixes := make(chan []ui.Item, 1)
	fixes <- nil
	v.Pick(ui.Picker{Placeholder: "Quick fixes and refactorings", Empty: "Nothing to fix here", At: new(corner.AddXY(0, height)),
		Search: func(ctx context.Context, query string) (_ []ui.Item, err error) {
			items := <-fixes
			defer func() { fixes <- items }()
			if items == nil {
				var found []roslyn.Fix
				found, err = v.analysis.Fixes(ctx, span)
				for _, fix := range found {
					items = append(items, ui.Item{Label: fix.Title, Hint: fix.Diagnostic, Run: func() { v.fix(view, revision, fix) }})
				}
			}
			return ui.Filter(items, query), err
		}})
}

// naming carries the name that the person types for what a refactoring makes. Either may be ready first.
type naming struct {
	box   *ui.NameBox
	typed string
	at    *roslyn.Position
	given string // the name that the refactoring chose
}

func (v *assistant) fix(view *editor.View, listed *text.Revision, fix roslyn.Fix) {
	if view.Buffer().Current() != listed {
		v.Host.Alerts.Notify(errors.New("the file has changed since the fixes were listed; ask again"))
		return
	}
	name := &naming{}
	// These end by asking for a name, and the box must have the keyboard before the person starts to type it.
	if strings.HasPrefix(fix.Title, "Extract ") || strings.HasPrefix(fix.Title, "Introduce ") {
		v.askName(view, name)
	}
	done := v.docs.ExpectEdit()
	ui.Load(v.Surface, &ui.Request{}, func(ctx context.Context) (roslyn.FixResult, error) {
		return v.analysis.FixEdits(ctx, fix.ID)
	}, func(result roslyn.FixResult, err error) {
		carryOut := func() { v.applyFix(view, fix, result, name, done) }
		elsewhere := slices.ContainsFunc(result.Edits, func(edit roslyn.Edit) bool { return v.Host.Abs(edit.File) != view.File() })
		if err == nil && !elsewhere {
			carryOut()
			return
		}
		done()
		name.close()
		v.Host.Alerts.Notify(err)
		if err == nil {
			v.preview(fix.Title, result.Edits, carryOut)
		}
	})
}

func (v *assistant) applyFix(view *editor.View, fix roslyn.Fix, result roslyn.FixResult, name *naming, done func()) {
	ui.Load(v.Surface, &ui.Request{}, func(ctx context.Context) (*roslyn.Position, error) {
		return result.Name, v.apply(ctx, "The fix changes nothing.", known(result.Edits, func(ctx context.Context) ([]roslyn.Edit, error) {
			again, err := v.analysis.FixEdits(ctx, fix.ID)
			return again.Edits, err
		}))
	}, func(at *roslyn.Position, err error) {
		defer done()
		v.Host.Alerts.Notify(err)
		if err != nil || at == nil || name.box == nil || v.Host.Abs(at.File) != view.File() || v.editors.Active().View() != view {
			name.close()
			return
		}
		v.editors.Active().Editor.Jump(text.Caret(view.Revision().Text.Offset(text.Position{Line: at.Line, Column: at.Column})))
		name.at, name.given = at, wordAtCaret(view)
		if name.typed == "" {
			v.coverWord(*name.box, view)
		}
		v.finishNaming(name)
	})
}

func (v *assistant) askName(view *editor.View, name *naming) {
	name.box = new(v.AskName("", func(typed string) {
		name.typed = typed
		v.finishNaming(name)
	}))
	corner, height := v.inWindow(view.State().Primary().Start())
	name.box.Cover("", corner, height)
}

func (v *assistant) finishNaming(name *naming) {
	if name.at != nil && name.typed != "" && name.typed != name.given {
		v.renameTo(*name.at, name.typed)
	}
}

func (n *naming) close() {
	if n.box != nil {
		n.box.Close()
	}
	n.box = nil
}

// preview lists the lines that a fix would change, and lets the person go on.
func (v *assistant) preview(title string, edits []roslyn.Edit, accept func()) {
	v.Pick(ui.Picker{Placeholder: title, Search: func(_ context.Context, query string) ([]ui.Item, error) {
		items, files := []ui.Item{{Run: accept}, {Label: "Cancel"}}, map[string]bool{}
		for _, line := range v.analysis.Preview(edits) {
			item := ui.Item{Label: "- " + strings.TrimSpace(line.Text), Code: ui.Red, Hint: ui.ShortPlace(line.File, line.Line)}
			if line.Added {
				item.Label, item.Code = "+"+item.Label[1:], ui.Green
			}
			items, files[line.File] = append(items, item), true
		}
		items[0].Label = "Apply to " + ui.Count(len(files), "file", "files")
		return ui.Filter(items, query), nil
	}})
}
