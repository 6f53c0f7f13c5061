package gitview

import (
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/sourcecontrol"
	"flightdeck/internal/text"
	"flightdeck/internal/text/conflict"
	"flightdeck/internal/text/editing"
	"flightdeck/ui"
	"flightdeck/ui/editor"
	"flightdeck/ui/shell"
)

const (
	conflictLayer  = "conflicts"
	conflictAction = "git.resolve"
	// conflictPause is short, because the marks of a resolved conflict stay until it has passed.
	conflictPause = 100 * time.Millisecond
)

// conflicts marks the conflicts in the editors, and resolves them there.
type conflicts struct {
	*view
	// marked holds the views that have marks.
	marked  map[*editor.View]bool
	finding [2]ui.Request
}

func newConflicts(v *view) *conflicts {
	c := &conflicts{view: v, marked: map[*editor.View]bool{}}
	ui.Watch(v.Surface, v.model.Topic, func(*sourcecontrol.State) { c.mark() })
	ui.OnEvent(v.Surface, v.docs.Changed, func(documents.Change) { c.mark() })
	v.area.OnShow(func(*shell.Pane) { c.mark() })
	others := v.area.Decorations.OnAction
	v.area.Decorations.OnAction = func(click editor.GutterClick) {
		if click.Action == conflictAction {
			c.offer(click.Line, &click.At)
		} else if others != nil {
			others(click)
		}
	}
	return c
}

func (c *conflicts) mark() {
	for i, pane := range c.Panes() {
		shown := pane.View()
		if shown == nil {
			continue
		}
		revision := shown.Revision()
		if c.model.Get().Marks[shown.File()] != sourcecontrol.Conflicted {
			c.finding[i].Cancel()
			if c.marked[shown] {
				delete(c.marked, shown)
				shown.Decorate(conflictLayer, revision, nil)
			}
			continue
		}
		hint := "Resolve: click the mark, or press " + c.Commands.Key(conflictAction)
		ui.LoadAfter(c.Surface, &c.finding[i], conflictPause, func(context.Context) ([]editor.Decoration, error) {
			return conflictMarks(conflict.Find(revision.Text), hint), nil
		}, func(marks []editor.Decoration, _ error) {
			c.marked[shown] = true
			shown.Decorate(conflictLayer, revision, marks)
		})
	}
}

func conflictMarks(found []conflict.Conflict, hint string) (marks []editor.Decoration) {
	band := func(first, last int, tone ui.Tone) {
		for line := first; line <= last; line++ {
			marks = append(marks, editor.Decoration{Line: line, Band: true, Color: tone})
		}
	}
	for _, c := range found {
		marks = append(marks, editor.Decoration{
			Line: c.Start, EndLine: c.End, Mark: editor.MarkDiamond, Color: ui.Amber, Action: conflictAction,
			Lane: editor.LaneChanges, Note: "current. " + hint,
		}, editor.Decoration{Line: c.End, Color: ui.Amber, Note: "incoming"})
		band(c.Start, c.Base-1, addedTone)
		band(c.Base, c.Middle, ui.Faint)
		band(c.Middle+1, c.End, ui.CodeKeyword)
	}
	return marks
}

// open shows a conflicted file at its first conflict. For a file that is binary or gone, it offers the two sides.
func (c *conflicts) open(path string) {
	file := c.model.Get().Abs(path)
	ui.Load(c.Surface, &c.asking, func(context.Context) ([]conflict.Conflict, error) {
		document, err := c.docs.Read(file)
		return conflict.Find(document.Text), err
	}, func(found []conflict.Conflict, err error) {
		switch {
		case err != nil:
			c.pickSide(path)
		case len(found) == 0:
			c.area.Open(file, 0, 0)
			c.Host.Alerts.Inform(path + " has no conflict markers. Stage it to keep it as it is, or take one side in its menu.")
		default:
			c.area.Open(file, found[0].Start, 1)
		}
	})
}

// resolveNext offers to resolve the conflict at the cursor or the next one, or else opens a conflicted file.
func (c *conflicts) resolveNext() {
	state := c.model.Get()
	if shown := c.Active().View(); shown != nil && c.offer(shown.Caret().Line, nil) {
		return
	}
	if len(state.Conflicts) == 0 {
		c.Host.Alerts.Inform("There is no conflict.")
		return
	}
	c.open(state.Conflicts[0].Path)
}

// offer shows the ways to resolve the first conflict that reaches a line, and reports whether the file has one.
func (c *conflicts) offer(line int, at *fyne.Position) bool {
	pane := c.Active()
	shown := pane.View()
	base := shown.Revision()
	found := conflict.Find(base.Text)
	if len(found) == 0 {
		return false
	}
	chosen := found[max(slices.IndexFunc(found, func(o conflict.Conflict) bool { return o.End >= line }), 0)]
	pane.Editor.Jump(text.Caret(base.Text.LineStart(chosen.Start)))
	accept := func(label string, current, incoming bool) ui.Item {
		return ui.Item{Label: label, Run: func() {
			if pane.View() != shown || shown.Revision() != base {
				c.Host.Alerts.Inform("The file has changed meanwhile; choose again.")
				return
			}
			edit := chosen.Resolve(base.Text, current, incoming)
			pane.Editor.Amend(func(editing.State) editing.Result {
				return editing.Result{Edits: text.Edits{edit}, Selections: []text.Selection{text.Caret(edit.Start)}}
			})
			if len(found) == 1 {
				c.offerStaging(shown.File())
			}
		}}
	}
	c.Pick(ui.Picker{Placeholder: "Resolve the conflict at " + ui.ShortPlace(shown.File(), chosen.Start), At: at, Items: []ui.Item{
		accept("Accept current", true, false), accept("Accept incoming", false, true), accept("Accept both", true, true),
	}})
	return true
}

func (c *conflicts) offerStaging(file string) {
	state := c.model.Get()
	path, _ := state.PathOf(file)
	change, conflicted := changeOf(state.Conflicts, path)
	if !conflicted {
		return
	}
	stage := func() error {
		c.Host.Alerts.Clear(conflictLayer)
		return c.Host.Commands.Run(c.Host.Context(), "git.stage", sourcecontrol.Files{Changes: []sourcecontrol.Change{change}})
	}
	c.Host.Alerts.Flash(host.Alert{
		Key: conflictLayer, Level: host.LevelCaution, Text: path + " is resolved, but not staged yet.",
		Choices: []host.Choice{{Label: "Save and stage", Run: stage}},
	})
}
