package gitview

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/sourcecontrol"
	"flightdeck/internal/text"
	"flightdeck/internal/text/comparison"
	"flightdeck/ui"
	"flightdeck/ui/editor"
	"flightdeck/ui/shell"
)

// typingPause lets a burst of keys end before git is asked about the file.
const typingPause = 400 * time.Millisecond

// comparisonTab is the shell.Tab that shows two versions of a file side by side.
type comparisonTab struct {
	*view
	subject sourcecontrol.Subject
	// about describes the commit, if the subject has one.
	about string

	content     fyne.CanvasObject
	caption     *ui.Label
	left, right *editor.Editor
	// active is the side that had the keyboard last.
	active      *editor.Editor
	decorations editor.Decorations
	fontSize    float32

	compared *sourcecontrol.Comparison // nil until git has answered
	layout   comparison.Layout
	loading  ui.Request
	busy     bool // a load is under way
	stale    bool // something may have changed since that load began
}

func (v *view) compare(subject sourcecontrol.Subject) {
	if _, conflicted := changeOf(v.model.Get().Conflicts, subject.Path); conflicted {
		v.conflicts.open(subject.Path)
		return
	}
	v.area.OpenTab(v.newComparison(subject, ""))
}

func (v *view) showCommit(commit sourcecontrol.Commit) {
	subject := sourcecontrol.Subject{Path: commit.Path, From: commit.From, Commit: commit.Hash}
	v.area.OpenTab(v.newComparison(subject, describe(commit)))
}

func describe(commit sourcecontrol.Commit) string {
	return fmt.Sprintf("%s, %s: %s", commit.Author, day(commit.Time), commit.Subject)
}

func (v *view) frontComparison() *comparisonTab {
	tab, _ := v.area.Active().Current().(*comparisonTab)
	return tab
}

func (v *view) shownComparisons() (tabs []*comparisonTab) {
	for _, pane := range v.area.Panes() {
		if tab, is := pane.Current().(*comparisonTab); is {
			tabs = append(tabs, tab)
		}
	}
	return tabs
}

// followComparisons keeps the comparisons in view up to date, and gives them the room of the right dock.
func (v *view) followComparisons() {
	reload := func() {
		for _, tab := range v.shownComparisons() {
			tab.load()
		}
	}
	v.area.OnShow(func(*shell.Pane) {
		reload()
		if shown := len(v.shownComparisons()) > 0; shown && v.rightReturns == nil {
			v.rightReturns = v.Right.StepAside()
		} else if !shown && v.rightReturns != nil {
			v.rightReturns()
			v.rightReturns = nil
		}
	})
	ui.Watch(v.Surface, v.model.Readings, func(int) { reload() })
	ui.Watch(v.Surface, v.prefs.FontSize, func(float32) { reload() })
	var typing ui.Request
	ui.OnEvent(v.Surface, v.docs.Changed, func(documents.Change) {
		if len(v.shownComparisons()) > 0 {
			ui.LoadAfter(v.Surface, &typing, typingPause, func(context.Context) (bool, error) { return true, nil },
				func(bool, error) { reload() })
		}
	})
}

func (v *view) newComparison(subject sourcecontrol.Subject, about string) *comparisonTab {
	const gap = 6
	t := &comparisonTab{view: v, subject: subject, about: about, caption: ui.NewLabel("", ui.Muted).Small().Stretch()}
	t.left, t.right = editor.NewTwins()
	t.active = t.right
	for _, side := range []*editor.Editor{t.left, t.right} {
		side.Hooks = editor.Hooks{
			Moved: func(bool) { t.drawCaption() }, Menu: t.menu, Follow: t.openFile,
			Refused: func() { v.Host.Alerts.Inform("A comparison cannot be edited. Open File goes to this line.") },
			Focus: func(gained bool) {
				if gained {
					t.focused(side)
				}
			},
		}
	}
	t.decorations.OnAction = func(click editor.GutterClick) {
		t.active.Select(text.Caret(t.active.View().Revision().Text.LineStart(click.Line)))
		t.menu(click.At)
	}
	bar := []fyne.CanvasObject{ui.Grow(t.caption)}
	for _, action := range t.actions() {
		bar = append(bar, ui.Middle(t.button(action)))
	}
	bar = append(bar, ui.Middle(t.button(hunkAction{"Previous", "git.previousChange"})),
		ui.Middle(t.button(hunkAction{"Next", "git.nextChange"})), ui.Middle(ui.NewButton(v.Surface, "Open File", t.openFile)))
	sides := container.NewGridWithColumns(2, t.left, ui.Row(0, ui.NewFill(ui.Border), ui.Grow(t.right)))
	t.content = ui.Column(0, ui.Sized(0, ui.TabHeight+gap, ui.Inset(ui.Gap, 0, ui.Row(gap, bar...))), ui.NewFill(ui.Border), ui.Grow(sides))
	return t
}

// hunkAction is a command on the selected changes.
type hunkAction struct{ label, id string }

func (t *comparisonTab) actions() []hunkAction {
	switch {
	case t.subject.Staged:
		return []hunkAction{{"Unstage Change", "git.unstageHunks"}}
	case t.subject.Unstaged():
		return []hunkAction{{"Stage Change", "git.stageHunks"}, {"Discard Change", "git.discardHunks"}}
	}
	return nil
}

// button runs a command on this tab, even while the other pane is the active one.
func (t *comparisonTab) button(action hunkAction) *ui.Button {
	button := ui.NewButton(t.Surface, action.label, func() {
		t.focused(t.active)
		t.view.Focus(t.active)
		t.Commands.Run(action.id)
	})
	button.Tip = func() string { return t.Commands.Hint(action.id) }
	return button
}

func (t *comparisonTab) menu(at fyne.Position) {
	var items []*fyne.MenuItem
	for _, action := range t.actions() {
		items = append(items, t.CommandItemNamed(action.label, action.id))
	}
	t.ShowMenu(at, append(items, fyne.NewMenuItem("Open File", t.openFile), t.CommandItem("editor.copy"))...)
}

func (t *comparisonTab) focused(side *editor.Editor) {
	t.active = side
	for _, pane := range t.area.Panes() {
		if pane.Current() == shell.Tab(t) && pane != t.area.Active() {
			t.area.Activate(pane)
		}
	}
}

func (t *comparisonTab) Key() any                              { return t.subject }
func (t *comparisonTab) Content(*shell.Pane) fyne.CanvasObject { return t.content }
func (t *comparisonTab) Beside(*shell.Pane) shell.Tab          { return t.newComparison(t.subject, t.about) }
func (t *comparisonTab) Focus(*shell.Pane)                     { t.view.Focus(t.active) }

func (t *comparisonTab) Title() string {
	version := "changes"
	if t.subject.Staged {
		version = "staged"
	} else if t.subject.Commit != "" {
		version = sourcecontrol.Short(t.subject.Commit)
	}
	return fmt.Sprintf("%s (%s)", path.Base(t.subject.Path), version)
}

// loaded is a comparison that is ready to be drawn.
type loaded struct {
	compared *sourcecontrol.Comparison
	layout   comparison.Layout
}

// load asks git again. It lets a load that is under way finish, or files that keep changing would never be shown.
func (t *comparisonTab) load() {
	if size := t.prefs.FontSize.Get(); size != t.fontSize {
		t.fontSize = size
		t.left.SetFontSize(size)
		t.right.SetFontSize(size)
	}
	t.stale = t.busy
	if t.busy || t.subject.Commit != "" && t.compared != nil {
		return
	}
	t.busy = true
	before := t.compared
	ui.Load(t.Surface, &t.loading, func(ctx context.Context) (*loaded, error) {
		now, err := t.model.Compare(ctx, t.subject)
		if err != nil || before != nil && now.Same(before) {
			return nil, err
		}
		return &loaded{now, comparison.Lay(now.Old, now.New, now.Hunks)}, nil
	}, func(result *loaded, err error) {
		t.busy = false
		if result != nil {
			t.show(result)
		}
		t.drawCaption()
		if err != nil {
			t.caption.Set(ui.Sentence(err.Error()), ui.Amber)
		}
		if t.stale {
			t.load()
		}
	})
}

func (t *comparisonTab) show(result *loaded) {
	first := t.compared == nil
	t.compared, t.layout = result.compared, result.layout
	caret, top := text.Position{Line: 1, Column: 1}, 1
	if !first {
		caret, top = t.active.View().Caret(), t.active.View().Top()
	}
	set := func(e *editor.Editor, side comparison.Side, marks []editor.Decoration) {
		if !first {
			e.View().Close()
		}
		shown := editor.NewView(t.model.Get().Abs(t.subject.Path), text.NewBuffer(text.New(side.Text), nil), &t.decorations)
		shown.ReadOnly = true
		shown.SetNumbers(append([]int{}, side.Lines...))
		shown.Restore(caret, top)
		shown.Decorate("changes", shown.Revision(), marks)
		e.SetView(shown)
	}
	set(t.left, t.layout.Old, t.marks(t.layout.Old, removedTone))
	set(t.right, t.layout.New, t.marks(t.layout.New, addedTone))
	if len(t.layout.Blocks) > 0 && len(t.selectedBlocks()) == 0 {
		t.step(1)
	}
}

func (t *comparisonTab) marks(side comparison.Side, tone ui.Tone) (marks []editor.Decoration) {
	for _, block := range t.layout.Blocks {
		head := editor.Decoration{Line: block.Row, EndLine: block.Row + block.Rows - 1, Color: tone}
		if side.Lines[block.Row-1] != 0 {
			head.Lane = editor.LaneChanges
		}
		if tone == addedTone && block.Unseen != "" {
			head.Note = "changed: " + block.Unseen
		}
		marks = append(marks, head)
		if tone == addedTone && t.subject.Commit == "" {
			marks = append(marks, editor.Decoration{Line: block.Row, Mark: editor.MarkDiamond, Color: ui.Muted, Action: "change"})
		}
		for row := block.Row; row < block.Row+block.Rows; row++ {
			band := editor.Decoration{Line: row, Band: true, Color: tone}
			if side.Lines[row-1] == 0 {
				band.Color = ui.Faint
			}
			marks = append(marks, band)
		}
	}
	for _, word := range side.Words {
		marks = append(marks, editor.Decoration{
			Line: word.Row, Column: word.Start, EndLine: word.Row, EndColumn: word.End, Fill: true, Color: tone,
		})
	}
	return marks
}

// selectedBlocks lists the indexes of the changes that the selection touches.
func (t *comparisonTab) selectedBlocks() (indexes []int) {
	if t.compared == nil {
		return nil
	}
	state := t.active.View().State()
	for i, block := range t.layout.Blocks {
		if touches(state.Text, state.Selections, block.Row, block.Rows) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (t *comparisonTab) selectedHunks() sourcecontrol.Hunks {
	in := sourcecontrol.Hunks{Comparison: t.compared}
	for _, i := range t.selectedBlocks() {
		in.Hunks = append(in.Hunks, t.layout.Blocks[i].Hunk)
	}
	return in
}

// step moves the caret to the next (1) or the previous (-1) change, and around at either end.
func (t *comparisonTab) step(by int) {
	blocks := t.layout.Blocks
	if len(blocks) == 0 {
		return
	}
	shown := t.active.View()
	row := shown.Caret().Line
	target := slices.IndexFunc(blocks, func(block comparison.Block) bool {
		return by > 0 && block.Row > row || by < 0 && block.Row+block.Rows > row
	})
	if target < 0 {
		target = len(blocks)
	}
	target = (target + min(by, 0) + len(blocks)) % len(blocks)
	t.active.Jump(text.Caret(shown.Revision().Text.LineStart(blocks[target].Row)))
}

func (t *comparisonTab) drawCaption() {
	if t.compared == nil {
		return
	}
	count := ui.Count(len(t.layout.Blocks), "change", "changes")
	if selected := t.selectedBlocks(); len(selected) == 1 {
		count = fmt.Sprintf("Change %d of %d", selected[0]+1, len(t.layout.Blocks))
	} else if len(t.layout.Blocks) == 0 {
		count = "No changed lines"
	}
	switch {
	case t.compared.Notice != "" && len(t.layout.Blocks) == 0:
		t.caption.Set(t.compared.Notice, ui.Ink)
	case t.compared.Notice != "":
		t.caption.Set(count+". "+t.compared.Notice, ui.Ink)
	case t.about != "":
		t.caption.Set(count+". "+t.about, ui.Muted)
	default:
		t.caption.Set(count+" in "+t.subject.Path, ui.Muted)
	}
}

// openFile opens the working file, at the caret's line if the right side shows that file.
func (t *comparisonTab) openFile() {
	line := 0
	if t.compared != nil && t.subject.Commit == "" {
		lines := t.layout.New.Lines
		line = slices.Max(append([]int{1}, lines[:min(t.active.View().Caret().Line, len(lines))]...))
	}
	t.area.Open(t.model.Get().Abs(t.subject.Path), line, 1)
}
