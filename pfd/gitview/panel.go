package gitview

import (
	"context"
	"path"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/sourcecontrol"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

const (
	panelTitle  = "Git"
	messageRows = 3
	// signWidth is the column at the right of the list, in which a click stages or unstages.
	signWidth = 12
)

// group is one of the list's three parts.
type group int

const (
	conflicted group = iota
	staged
	unstaged
)

var groupTitles = [...]string{"Conflicts", "Staged", "Changes"}

// row is a changed file, or with no change the heading of its group.
type row struct {
	group  group
	change *sourcecontrol.Change
}

// panel is the commit message above the changed files.
type panel struct {
	*view
	state *sourcecontrol.State

	message       *ui.LinesEntry
	commitButton  *ui.Button
	list          *ui.List
	working, none *fyne.Container
	notice        *fyne.Container
	initButton    *ui.Button
	clean         fyne.CanvasObject
	committing    bool
}

func newPanel(v *view) *panel {
	const gap = 6
	p := &panel{view: v, state: &sourcecontrol.State{}, message: ui.NewLinesEntry("Commit message", messageRows)}
	p.message.Wrapping = fyne.TextWrapWord
	p.list = ui.NewList(p.length, func(i int) []ui.Cell { return p.cells(p.row(i)) })
	p.list.OnActivate, p.list.OnKey, p.list.OnMenu = p.activate, p.key, p.menu
	p.list.Surface, p.list.Tip = v.Surface, p.tip
	p.commitButton, p.initButton = v.CommandButton("Commit", "git.commit"), v.CommandButton("Initialize Repository", "git.init")
	buttons := ui.Row(gap, ui.Grow(p.commitButton), v.CommandButton("Pull", "git.pull"), v.CommandButton("Push", "git.push"))
	_, p.clean = ui.Notice("No changes")
	signs := ui.Row(0, ui.Grow(), ui.Sized(signWidth+ui.Gap+gap, 0, newTapStrip(p.tapSign)))
	p.working = ui.Column(0, ui.Inset(gap, gap, ui.Column(gap, p.message, buttons)), ui.Grow(p.clean, p.list, signs))
	p.notice = ui.Column(gap)
	p.none = ui.Inset(ui.Gap, ui.Gap, ui.Column(ui.Gap, p.notice, p.initButton))
	v.Left.Add(shell.Panel{
		Tab:     ui.Tab{Title: panelTitle, Content: container.NewStack(p.working, p.none), Focus: p.focus, OnSelect: v.model.Refresh},
		Command: ui.Command{ID: "view.git", Title: "View: Git", Keys: []string{"Ctrl+Shift+G"}},
	})
	ui.Watch(v.Surface, v.model.Topic, p.show)
	return p
}

// focus gives the keyboard to the message, and from there to the list.
func (p *panel) focus() {
	switch {
	case !p.working.Visible():
	case p.HasFocus(p.message):
		p.list.Select(max(p.list.Selected(), 1))
		p.Focus(p.list)
	default:
		p.Focus(p.message)
	}
}

func (p *panel) focused() bool { return p.HasFocus(p.message) || p.HasFocus(p.list) }

func (p *panel) show(state *sourcecontrol.State) {
	before := p.state
	selected, had := p.selected()
	p.state = state
	if had && selected.change != nil {
		p.keepSelected(selected)
	}
	if state.Message != before.Message && p.message.Text == before.Message {
		p.message.SetText(state.Message)
	}
	label := "Commit"
	if state.Operation != "" && state.Operation != sourcecontrol.Merge {
		label = "Continue"
	}
	if label != p.commitButton.Text {
		p.commitButton.Text = label
		p.commitButton.Refresh()
	}
	usable := state.Top != "" && state.Problem == ""
	if !usable {
		p.explain(state)
	}
	ui.SetVisible(p.working, usable)
	ui.SetVisible(p.none, !usable && state.Known)
	ui.SetVisible(p.clean, p.length() == 0)
	badge, tone := "", ui.Muted
	if count := len(state.Conflicts) + len(state.Staged) + len(state.Unstaged); count > 0 {
		badge = strconv.Itoa(count)
	}
	if len(state.Conflicts) > 0 {
		tone = ui.Amber
	}
	p.Left.SetBadge(panelTitle, badge, tone)
	p.list.Refresh()
}

func (p *panel) explain(state *sourcecontrol.State) {
	const width = 180
	message, tone := "This folder is in no git repository.", ui.Muted
	if state.Problem != "" {
		message, tone = ui.Sentence(state.Problem), ui.Amber
	}
	p.notice.Objects = nil
	for _, line := range ui.Wrap(message, width, ui.TextSize, fyne.TextStyle{}) {
		p.notice.Add(ui.NewLabel(line, tone).Stretch())
	}
	ui.SetVisible(p.initButton, state.Problem == "")
	p.none.Refresh()
}

// keepSelected leaves the selection on its file while that stays in its group.
func (p *panel) keepSelected(selected row) {
	first := 0
	for g := range unstaged + 1 {
		changes := p.changes(g)
		for i := 0; g == selected.group && i < len(changes); i++ {
			if changes[i].Path == selected.change.Path {
				p.list.Mark(first + 1 + i)
				return
			}
		}
		first += rowsOf(changes)
	}
}

func (p *panel) changes(g group) []sourcecontrol.Change {
	return [...][]sourcecontrol.Change{p.state.Conflicts, p.state.Staged, p.state.Unstaged}[g]
}

// rowsOf counts a group's rows. An empty group has no heading.
func rowsOf(changes []sourcecontrol.Change) int { return len(changes) + min(len(changes), 1) }

func (p *panel) length() int {
	return rowsOf(p.state.Conflicts) + rowsOf(p.state.Staged) + rowsOf(p.state.Unstaged)
}

// row is worked out on demand, so that a status of any size costs the UI thread the same.
func (p *panel) row(index int) row {
	g := conflicted
	for index >= rowsOf(p.changes(g)) {
		index -= rowsOf(p.changes(g))
		g++
	}
	if index == 0 {
		return row{group: g}
	}
	return row{g, &p.changes(g)[index-1]}
}

func (p *panel) selected() (row, bool) {
	if i := p.list.Selected(); i >= 0 && i < p.length() {
		return p.row(i), true
	}
	return row{}, false
}

// subjects are the row's file, or for a heading all of its group's.
func (p *panel) subjects(r row) []sourcecontrol.Change {
	if r.change == nil {
		return p.changes(r.group)
	}
	return []sourcecontrol.Change{*r.change}
}

func (p *panel) cells(r row) []ui.Cell {
	sign := ui.Cell{Text: "+", Tone: ui.Muted, Width: signWidth}
	if r.group == staged {
		sign.Text = "−"
	}
	if r.change == nil {
		return []ui.Cell{{Text: groupTitles[r.group], Heading: true, Grow: true}, sign}
	}
	dir, name := path.Split(strings.ReplaceAll(r.change.Path, "\n", "␊"))
	return []ui.Cell{kindCell(r.change.Kind), {Text: name}, {Text: strings.TrimSuffix(dir, "/"), Tone: ui.Faint, Grow: true}, sign}
}

func (p *panel) tip(index int) string {
	switch change := p.row(index).change; {
	case change == nil:
		return ""
	case change.From != "":
		return change.From + " → " + change.Path
	default:
		return change.Path
	}
}

func (p *panel) activate(index int) {
	switch r := p.row(index); {
	case r.change == nil:
	case r.group == conflicted:
		p.conflicts.open(r.change.Path)
	default:
		p.compare(sourcecontrol.Subject{Path: r.change.Path, From: r.change.From, Staged: r.group == staged})
	}
}

func (p *panel) toggle(r row) {
	if r.group == staged {
		p.unstage(p.subjects(r))
	} else {
		p.stage(p.subjects(r))
	}
}

func (p *panel) tapSign(at fyne.Position) {
	if index := p.list.IndexAt(at.Y); index < p.length() {
		p.toggle(p.row(index))
	}
}

func (p *panel) actions(r row) []ui.Action {
	all := ""
	if r.change == nil {
		all = " All"
	}
	move := ui.Action{Label: "Stage" + all, Key: fyne.KeySpace, Run: func() { p.toggle(r) }}
	if r.group == staged {
		move.Label = "Unstage" + all
	}
	actions := []ui.Action{move}
	if r.group == unstaged {
		changes := p.subjects(r)
		actions = append(actions, ui.Action{Label: "Discard" + all + "…", Key: fyne.KeyDelete, Run: func() { p.discard(changes) }})
	}
	if r.group == conflicted && r.change == nil {
		actions = append(actions, ui.Action{Label: "Abort…", Run: p.abort})
	}
	if r.change == nil {
		return actions
	}
	path, file := r.change.Path, p.state.Abs(r.change.Path)
	if r.group == conflicted {
		actions = append(actions, ui.Action{Label: "Take One Side…", Run: func() { p.pickSide(path) }})
	}
	return append(actions, ui.Action{Label: "Open File", Run: func() { p.area.Open(file, 0, 0) }},
		ui.Action{Label: "History", Run: func() { p.pickHistory(path) }}, ui.CopyAction("Copy Path", file))
}

func (p *panel) menu(index int, at fyne.Position) {
	if index >= 0 {
		p.ShowActions(p.actions(p.row(index)), at)
	}
}

func (p *panel) key(key fyne.KeyName) bool {
	if key == fyne.KeyEscape {
		p.area.Focus()
		return true
	}
	if r, found := p.selected(); found {
		for _, action := range p.actions(r) {
			if action.Key == key && key != "" {
				action.Run()
				return true
			}
		}
	}
	return false
}

func (p *panel) commit() {
	state, message := p.model.Get(), p.message.Text
	continues := state.Operation != "" && state.Operation != sourcecontrol.Merge
	switch {
	case p.committing:
	case strings.TrimSpace(message) == "" && !continues:
		p.Left.Select(panelTitle)
		p.Focus(p.message)
		p.Host.Alerts.Inform("Write a commit message first.")
	case len(state.Staged) > 0 || state.Operation != "" || len(state.Conflicts) > 0:
		p.send(sourcecontrol.CommitArguments{Message: message})
	case len(state.Unstaged) == 0:
		p.Host.Alerts.Inform("There are no saved changes to commit.")
	default:
		p.Pick(ui.Picker{Placeholder: "Nothing is staged", Items: []ui.Item{
			{Label: "Stage " + ui.Count(len(state.Unstaged), "file", "files") + " and commit", Run: func() {
				p.send(sourcecontrol.CommitArguments{Message: message, StageFirst: state.Unstaged})
			}},
			{Label: "Cancel"},
		}})
	}
}

// send commits. The message stays in its box until it is committed, since a hook may refuse.
func (p *panel) send(in sourcecontrol.CommitArguments) {
	p.committing = true
	p.Host.Go(func(ctx context.Context) error {
		err := p.Host.Commands.Run(ctx, "git.commit", in)
		p.Post(func() {
			p.committing = false
			if err == nil && p.message.Text == in.Message {
				p.message.SetText("")
			}
		})
		return err
	})
}
