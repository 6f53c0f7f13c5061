package languageview

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// apply makes a refactoring's edits. It tells the person if several files changed. If none did, it shows the message in
// the argument nothing.
func (v *assistant) apply(ctx context.Context, nothing string, ask func(context.Context) ([]roslyn.Edit, error)) error {
	files, err := v.docs.Refactor(ctx, ask)
	if err == nil && files == 0 && nothing != "" {
		v.Host.Alerts.Inform(nothing)
	} else if files > 1 {
		v.Host.Alerts.Inform(fmt.Sprintf("Changed %d files, which are open and not saved yet.", files))
	}
	return err
}

// known gives edits that have been worked out already, and works them out anew if it is called again.
func known(edits []roslyn.Edit, again func(context.Context) ([]roslyn.Edit, error)) func(context.Context) ([]roslyn.Edit, error) {
	asked := false
	return func(ctx context.Context) ([]roslyn.Edit, error) {
		if asked {
			return again(ctx)
		}
		asked = true
		return edits, nil
	}
}

func (v *assistant) formatCode(span roslyn.Span) {
	v.Host.Go(func(ctx context.Context) error {
		return v.apply(ctx, "The code is formatted already.", func(ctx context.Context) ([]roslyn.Edit, error) {
			return v.analysis.Format(ctx, span)
		})
	})
}

// inWindow gives the corner of the character at an offset of the active editor, and the height of its row.
func (v *assistant) inWindow(offset int) (corner fyne.Position, height float32) {
	active := v.editors.Active().Editor
	corner, height, _ = active.Locate(offset)
	return corner.Add(fyne.CurrentApp().Driver().AbsolutePositionForObject(active)), height
}

func (v *assistant) coverWord(box ui.NameBox, view *editor.View) {
	state := view.State()
	corner, height := v.inWindow(state.Text.Word(state.Primary().Caret).Start())
	box.Cover(wordAtCaret(view), corner, height)
}

func (v *assistant) rename(view *editor.View) {
	at, old := caretOf(view), wordAtCaret(view)
	if old == "" {
		v.Host.Alerts.Inform("Put the cursor on the name to rename.")
		return
	}
	v.coverWord(v.AskName(old, func(name string) {
		if name != old {
			v.renameTo(at, name)
		}
	}), view)
}

// renameTo asks first if the rename cannot reach every use, or if a file could be renamed with it.
func (v *assistant) renameTo(at roslyn.Position, name string) {
	done := v.docs.ExpectEdit()
	ui.Load(v.Surface, &ui.Request{}, func(ctx context.Context) (roslyn.Renamed, error) {
		return v.analysis.Rename(ctx, at, name)
	}, func(plan roslyn.Renamed, err error) {
		v.Host.Alerts.Notify(err)
		choices := v.renameChoices(at, name, plan, done)
		if err == nil && len(choices) == 1 {
			choices[0].Run()
			return
		}
		done()
		if err == nil {
			v.Pick(ui.Picker{Placeholder: "Rename to " + name, Items: choices})
		}
	})
}

func (v *assistant) renameChoices(at roslyn.Position, name string, plan roslyn.Renamed, done func()) []ui.Item {
	carryOut := func(withFiles bool) func() {
		return func() {
			v.Host.Go(func(ctx context.Context) error {
				defer done()
				err := v.apply(ctx, "", known(plan.Edits, func(ctx context.Context) ([]roslyn.Edit, error) {
					again, err := v.analysis.Rename(ctx, at, name)
					return again.Edits, err
				}))
				if err != nil {
					return err
				}
				return v.analysis.MoveFiles(plan.Moves, withFiles)
			})
		}
	}
	choices := []ui.Item{{Label: "Rename", Run: carryOut(false)}}
	if i := slices.IndexFunc(plan.Moves, func(move roslyn.Move) bool { return !move.Required }); i >= 0 {
		choices = []ui.Item{
			{Label: "Rename the type and its file", Detail: filepath.Base(plan.Moves[i].To), Run: carryOut(true)},
			{Label: "Rename only the type", Run: carryOut(false)},
		}
	}
	if len(plan.Unreached) == 0 {
		return choices
	}
	warning := ui.Count(len(plan.Unreached), "line", "lines") + " below may use the name, and would keep the old one"
	choices = slices.Insert(choices, 0, ui.Item{Label: "Cancel", Detail: warning})
	for _, place := range plan.Unreached {
		colon := strings.LastIndexByte(place, ':')
		line, _ := strconv.Atoi(place[colon+1:])
		choices = append(choices, ui.Item{Label: place, Code: ui.Amber, Run: func() { v.Editors.Open(place[:colon], line, 1) }})
	}
	return choices
}
