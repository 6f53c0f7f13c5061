package gitview

import (
	"context"
	"fmt"
	"slices"

	"flightdeck/internal/cockpit/sourcecontrol"
	"flightdeck/internal/text"
	"flightdeck/ui"
)

func (v *view) addCommands() {
	v.Prompt("git.commit", v.panel.commit)
	v.KeysWhen("git.commit", v.panel.focused)
	v.Prompt("git.stage", v.onFile(v.stageFile))
	v.Prompt("git.unstage", v.onFile(v.unstageFile))
	v.Prompt("git.discard", v.onFile(v.discardFile))
	v.Prompt("git.stageHunks", v.onHunks(false, func(in sourcecontrol.Hunks) { v.Invoke("git.stageHunks", in) }))
	v.Prompt("git.unstageHunks", v.onHunks(true, func(in sourcecontrol.Hunks) { v.Invoke("git.unstageHunks", in) }))
	v.Prompt("git.discardHunks", v.onHunks(false, v.discardHunks))
	v.Prompt("git.restore", v.pickDiscarded)
	v.Prompt("git.takeSide", v.onFile(v.pickSide))
	v.Prompt("git.abort", v.abort)
	v.Prompt("git.switch", v.pickBranch)
	v.Prompt("git.branch", v.askBranch)
	present := func() bool { return v.model.Get().Top != "" }
	command := func(id, title string, run func(), keys ...string) ui.Command {
		return ui.Command{ID: id, Title: title, Keys: keys, Enabled: present, Run: run}
	}
	v.Add(
		command("git.stageAll", "Git: Stage All", func() { v.stage(v.model.Get().Unstaged) }),
		command("git.unstageAll", "Git: Unstage All", func() { v.unstage(v.model.Get().Staged) }),
		command("git.discardAll", "Git: Discard All Changes…", func() { v.discard(v.model.Get().Unstaged) }),
		command("git.compare", "Git: Show the File's Changes", v.onFile(v.compareFile)),
		command("git.history", "Git: Show the File's History", v.onFile(v.pickHistory)),
		command("git.nextChange", "Git: Next Change", func() { v.step(1) }, "Alt+F5"),
		command("git.previousChange", "Git: Previous Change", func() { v.step(-1) }, "Shift+Alt+F5"),
		command("git.blame", "Git: Toggle Blame for the Cursor's Line", v.blame.toggle),
		command("git.lineCommit", "Git: Show the Commit of This Line", v.blame.showCommit),
		command("git.resolve", "Git: Resolve Conflict…", v.conflicts.resolveNext, "Ctrl+Alt+G"),
	)
	v.AddMenuGroup("git.compare", "git.lineCommit", "git.history")
}

// onFile makes a command that acts on the panel's selected file while the panel has the keyboard, and otherwise on the
// file of the tab at the front.
func (v *view) onFile(act func(path string)) func() {
	return func() {
		state := v.model.Get()
		if selected, found := v.panel.selected(); found && selected.change != nil && v.HasFocus(v.panel.list) {
			act(selected.change.Path)
		} else if tab := v.frontComparison(); tab != nil {
			act(tab.subject.Path)
		} else if shown := v.Active().View(); shown == nil {
			v.Host.Alerts.Inform("Open a file, or select one in the Git panel, first.")
		} else if path, inside := state.PathOf(shown.File()); inside {
			act(path)
		} else {
			v.Host.Alerts.Inform("This file is in no git repository that the workspace is in.")
		}
	}
}

func (v *view) stage(changes []sourcecontrol.Change) {
	v.Invoke("git.stage", sourcecontrol.Files{Changes: changes})
}

func (v *view) unstage(changes []sourcecontrol.Change) {
	v.Invoke("git.unstage", sourcecontrol.Files{Changes: changes})
}

func (v *view) discard(changes []sourcecontrol.Change) {
	if len(changes) == 0 {
		v.Host.Alerts.Inform("There are no unstaged changes to discard.")
		return
	}
	question, action := "Discard the changes to "+changes[0].Path+"?", "Discard the changes"
	untracked := 0
	for _, change := range changes {
		if change.Kind == sourcecontrol.Untracked {
			untracked++
		}
	}
	if len(changes) > 1 {
		question = fmt.Sprintf("Discard the changes to %d files?", len(changes))
	}
	if untracked > 0 {
		action = "Discard, and delete " + ui.Count(untracked, "new file", "new files")
	}
	v.confirm(question, action, func() { v.Invoke("git.discard", sourcecontrol.Files{Changes: changes}) })
}

func (v *view) stageFile(path string) {
	state := v.model.Get()
	change, changed := changeOf(slices.Concat(state.Conflicts, state.Unstaged), path)
	if document, _ := v.docs.Lookup(state.Abs(path)); !changed && !document.Dirty {
		v.Host.Alerts.Inform(path + " has no changes to stage.")
		return
	}
	v.stage([]sourcecontrol.Change{change})
}

func (v *view) unstageFile(path string) {
	if change, staged := changeOf(v.model.Get().Staged, path); staged {
		v.unstage([]sourcecontrol.Change{change})
	} else {
		v.Host.Alerts.Inform(path + " has no staged changes.")
	}
}

func (v *view) discardFile(path string) {
	if change, changed := changeOf(v.model.Get().Unstaged, path); changed {
		v.discard([]sourcecontrol.Change{change})
	} else {
		v.Host.Alerts.Inform(path + " has no saved changes to discard.")
	}
}

func (v *view) discardHunks(in sourcecontrol.Hunks) {
	what := ui.Count(len(in.Hunks), "change", "changes")
	if change, listed := changeOf(v.model.Get().Unstaged, in.Comparison.Path); in.Comparison.Whole && listed {
		v.discard([]sourcecontrol.Change{change})
		return
	}
	if in.Comparison.Whole {
		what = "every change"
	}
	v.confirm("Discard "+what+" to "+in.Comparison.Path+"?", "Discard "+what, func() { v.Invoke("git.discardHunks", in) })
}

func (v *view) compareFile(path string) {
	state := v.model.Get()
	unstaged, hasUnstaged := changeOf(state.Unstaged, path)
	staged, hasStaged := changeOf(state.Staged, path)
	if document, _ := v.docs.Lookup(state.Abs(path)); hasStaged && !hasUnstaged && !document.Dirty {
		v.compare(sourcecontrol.Subject{Path: path, From: staged.From, Staged: true})
	} else {
		v.compare(sourcecontrol.Subject{Path: path, From: unstaged.From})
	}
}

// onHunks makes a command that acts on the changes that the selection touches, in a comparison or in an editor.
func (v *view) onHunks(staged bool, act func(sourcecontrol.Hunks)) func() {
	offer := func(in sourcecontrol.Hunks) {
		if len(in.Hunks) == 0 && (in.Comparison == nil || !in.Comparison.Whole) {
			v.Host.Alerts.Inform("Put the cursor on a change first.")
		} else {
			act(in)
		}
	}
	return func() {
		tab, shown := v.frontComparison(), v.Active().View()
		switch {
		case tab != nil && tab.subject.Commit == "" && tab.subject.Staged == staged:
			offer(tab.selectedHunks())
			return
		case staged:
			v.Host.Alerts.Inform("Open a file under Staged in the Git panel first.")
			return
		case shown == nil:
			v.Host.Alerts.Inform("Open a file, or its unstaged changes, first.")
			return
		}
		path, inside := v.model.Get().PathOf(shown.File())
		if !inside {
			v.Host.Alerts.Inform("This file is in no git repository that the workspace is in.")
			return
		}
		state := shown.State()
		ui.Load(v.Surface, &v.asking, func(ctx context.Context) (*sourcecontrol.Comparison, error) {
			return v.model.Compare(ctx, sourcecontrol.Subject{Path: path})
		}, func(compared *sourcecontrol.Comparison, err error) {
			if err != nil || compared.New != state.Text.String() { // the person has typed on
				v.Host.Alerts.Notify(err)
				return
			}
			in := sourcecontrol.Hunks{Comparison: compared}
			for _, hunk := range compared.Hunks {
				if touches(state.Text, state.Selections, hunk.New, max(hunk.NewCount, 1)) {
					in.Hunks = append(in.Hunks, hunk)
				}
			}
			offer(in)
		})
	}
}

// touches reports whether a selection holds any of some lines. A selection that ends at a line's start does not hold it.
func touches(in text.Snapshot, selections []text.Selection, first, count int) bool {
	return slices.ContainsFunc(selections, func(s text.Selection) bool {
		return in.LineAt(s.Start()) < first+count && in.LineAt(max(s.End()-1, s.Start())) >= min(first, in.Lines())
	})
}

// step goes to the next change of the comparison at the front. In an editor it opens the file's comparison.
func (v *view) step(by int) {
	if tab := v.frontComparison(); tab != nil {
		tab.step(by)
	} else {
		v.onFile(v.compareFile)()
	}
}

func (v *view) pickSide(path string) {
	if _, conflicted := changeOf(v.model.Get().Conflicts, path); !conflicted {
		v.Host.Alerts.Inform(path + " has no conflict.")
		return
	}
	take := func(side string) func() {
		return func() { v.Invoke("git.takeSide", sourcecontrol.SideArguments{Path: path, Side: side}) }
	}
	const detail = "If that side deleted the file, it is deleted."
	v.Pick(ui.Picker{Placeholder: "Replace all of " + path + " with one side?", Items: []ui.Item{
		{Label: "Cancel"},
		{Label: "Take the current side", Detail: detail, Run: take(sourcecontrol.Ours)},
		{Label: "Take the incoming side", Detail: detail, Run: take(sourcecontrol.Theirs)},
	}})
}

func (v *view) abort() {
	operation := string(v.model.Get().Operation)
	if operation == "" {
		v.Host.Alerts.Inform("No merge or rebase is under way.")
		return
	}
	v.confirm("Abort the "+operation+", with what you have resolved?", "Abort the "+operation, func() { v.Invoke("git.abort", nil) })
}
