// Package gitview shows the git repository: the Git panel with the changed files, the branch on the alert line,
// comparisons side by side, and blame and conflicts in the editors.
package gitview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/preferences"
	"flightdeck/internal/cockpit/sourcecontrol"
	"flightdeck/pfd/documentsview"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

// view is what the parts of this package share.
type view struct {
	*documentsview.Editors
	area  *shell.EditorArea
	model *sourcecontrol.SourceControl
	docs  *documents.Documents
	prefs *preferences.Preferences

	panel     *panel
	blame     *blame
	conflicts *conflicts
	// rightReturns opens the right dock again. It is nil while no comparison is in view.
	rightReturns func()
	asking       ui.Request
}

// Add adds git to the PFD. It must come after the views that handle clicks on the editors' marks.
func Add(
	editors *documentsview.Editors, model *sourcecontrol.SourceControl, docs *documents.Documents,
	prefs *preferences.Preferences,
) {
	v := &view{Editors: editors, area: editors.Editors, model: model, docs: docs, prefs: prefs}
	v.panel, v.blame, v.conflicts = newPanel(v), newBlame(v), newConflicts(v)
	v.addCommands()
	v.addBranch()
	v.followComparisons()
	fyne.CurrentApp().Lifecycle().SetOnEnteredForeground(model.Refresh) // the person may have edited in another program
	ui.Watch(v.Surface, model.Topic, func(state *sourcecontrol.State) {
		v.FileMarks.Set(func(path string) ui.Cell { return kindCell(state.Marks[path]) })
	})
}

// The tones of what is added and what is removed. They are those of the marks in the editors' gutter.
const addedTone, removedTone = ui.CodeType, ui.CodeString

func kindCell(kind sourcecontrol.Kind) ui.Cell {
	const width = 11
	cell := ui.Cell{Text: string(rune(kind)), Tone: ui.CodeKeyword, Width: width, Mono: true}
	switch kind {
	case 0:
		return ui.Cell{}
	case sourcecontrol.Inside:
		cell.Text, cell.Tone = "•", ui.Faint
	case sourcecontrol.Added, sourcecontrol.Untracked:
		cell.Tone = addedTone
	case sourcecontrol.Deleted:
		cell.Tone = removedTone
	case sourcecontrol.Conflicted:
		cell.Tone = ui.Amber
	}
	return cell
}

func (v *view) addBranch() {
	label := ui.NewLabel("", ui.Muted).Small()
	item := ui.NewTappable(label, v.pickBranch)
	item.Surface, item.Tip = v.Surface, func() string { return v.Commands.Hint("git.switch") }
	v.AddStatusItem(item)
	ui.Watch(v.Surface, v.model.Topic, func(state *sourcecontrol.State) {
		if text := branchText(state); text != label.Text || text == "" {
			label.Set(text, ui.Muted)
			ui.SetVisible(item, text != "")
			v.RefreshStatus()
		}
	})
}

func branchText(state *sourcecontrol.State) string {
	const longest = 32
	name := []rune(cmp.Or(state.Branch, sourcecontrol.Short(state.Commit)))
	if len(name) > longest {
		name = append(name[:longest-1], '…')
	}
	text := string(name)
	if state.Behind > 0 {
		text += fmt.Sprintf(" ↓%d", state.Behind)
	}
	if state.Ahead > 0 {
		text += fmt.Sprintf(" ↑%d", state.Ahead)
	}
	if state.Operation != "" {
		text += fmt.Sprintf(" (%s)", state.Operation)
	}
	return text
}

func (v *view) pickBranch() {
	current := v.model.Get().Branch
	v.PickFrom(ui.Picker{Placeholder: "Switch to a branch"}, func(ctx context.Context) ([]ui.Item, error) {
		branches, err := v.model.Branches(ctx)
		if err != nil {
			return nil, err
		}
		var items []ui.Item
		for _, branch := range branches {
			item := ui.Item{Label: branch.Name, Detail: branch.Subject, Run: func() { v.Invoke("git.switch", branch) }}
			if branch.Remote {
				item.Hint = "remote"
			} else if branch.Name == current {
				item.Hint = "current"
			}
			items = append(items, item)
		}
		return append(items, ui.Item{Label: "Create a branch…", Run: v.askBranch}), nil
	})
}

func (v *view) askBranch() {
	v.Ask("Name of the new branch", "", func(name string) { v.Invoke("git.branch", sourcecontrol.NewBranch{Name: name}) })
}

func (v *view) pickHistory(path string) {
	picker := ui.Picker{Placeholder: "History of " + path, Empty: "No such commit has changed this file"}
	v.PickFrom(picker, func(ctx context.Context) (items []ui.Item, err error) {
		commits, err := v.model.History(ctx, path)
		for _, commit := range commits {
			items = append(items, ui.Item{
				Label: commit.Subject, Detail: commit.Author + "  " + sourcecontrol.Short(commit.Hash), Hint: day(commit.Time),
				Run: func() { v.showCommit(commit) },
			})
		}
		return items, err
	})
}

func day(at time.Time) string { return at.Local().Format(time.DateOnly) }

func (v *view) pickDiscarded() {
	picker := ui.Picker{Placeholder: "Restore files to what they were before a discard", Empty: "Nothing of the kind was discarded"}
	v.PickFrom(picker, func(ctx context.Context) (items []ui.Item, err error) {
		copies, err := v.model.Discarded(ctx)
		for _, kept := range copies {
			item := ui.Item{
				Label: kept.Describe(), Hint: kept.Time.Local().Format(time.DateTime), Run: func() { v.Invoke("git.restore", kept) },
			}
			if len(kept.Paths) > 1 {
				item.Detail = kept.Paths[0] + ", …"
			}
			items = append(items, item)
		}
		return items, err
	})
}

// confirm asks before work is discarded. Enter alone keeps the work.
func (v *view) confirm(question, action string, run func()) {
	v.Pick(ui.Picker{Placeholder: question, Items: []ui.Item{
		{Label: "Cancel"}, {Label: action, Detail: "Git: Restore Discarded Changes brings the files back.", Run: run},
	}})
}

func changeOf(changes []sourcecontrol.Change, path string) (sourcecontrol.Change, bool) {
	if i := slices.IndexFunc(changes, func(change sourcecontrol.Change) bool { return change.Path == path }); i >= 0 {
		return changes[i], true
	}
	return sourcecontrol.Change{Path: path}, false
}
