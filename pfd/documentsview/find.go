package documentsview

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
	"flightdeck/internal/text/search"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

const (
	// instantSize is the largest text that is searched between two keys; a larger one is searched in the background.
	instantSize  = 256 << 10
	recountDelay = 150 * time.Millisecond
	countWidth   = 96
)

// findBar finds and replaces in the file of its pane.
type findBar struct {
	*queryBox
	pane       *Pane
	count      *ui.Label
	replaceRow fyne.CanvasObject
	content    fyne.CanvasObject
	recount    ui.Request
	action     ui.Request
}

func newFindBar(p *Pane) *findBar {
	a := p.area
	f := &findBar{pane: p, count: ui.NewLabel("", ui.Muted).Small().Stretch()}
	f.queryBox = newQueryBox(a, func() { f.seek(0) })
	button := func(label, id string) fyne.CanvasObject {
		b := ui.NewButton(a.Surface, label, func() {
			p.activate()
			a.Commands.Run(id)
		})
		b.Outlined, b.Tip = false, func() string { return a.Commands.Hint(id) }
		return b
	}
	f.replaceRow = ui.Row(4, ui.Grow(f.replace), button("Replace", "find.replaceOne"), button("All", "find.replaceAll"))
	findRow := ui.Row(4, ui.Grow(f.pattern), f.switches, ui.Sized(countWidth, 0, f.count), button("×", "find.close"))
	f.content = ui.On(ui.Panel, ui.Column(0, ui.Inset(6, 4, ui.Column(4, findRow, f.replaceRow)), ui.NewFill(ui.Border)))
	f.content.Hide()
	return f
}

// currentFindBar returns the find bar that has the keyboard, or else the find bar of the active pane.
func (a *Editors) currentFindBar() *findBar {
	if other := a.other(); other.find.focused() {
		other.activate()
	}
	return a.Active().find
}

func (a *Editors) findCommands() []ui.Command {
	on := func(run func(*findBar)) func() { return a.OnView(func(*editor.View) { run(a.currentFindBar()) }) }
	inPattern := func() bool { return a.HasFocus(a.currentFindBar().pattern) }
	inBar := func() bool { return a.currentFindBar().focused() }
	next, previous := on(func(f *findBar) { f.seek(1) }), on(func(f *findBar) { f.seek(-1) })
	return append(a.queryCommands(), []ui.Command{
		{
			ID: "find.open", Title: "Edit: Find", Keys: []string{"Ctrl+F"}, When: a.InFront,
			Run: on(func(f *findBar) { f.open(false) }),
		},
		{
			ID: "find.replace", Title: "Edit: Replace", Keys: []string{"Ctrl+H"}, When: a.InFront,
			Run: on(func(f *findBar) { f.open(true) }),
		},
		{ID: "find.next", Title: "Edit: Find Next", Keys: []string{"F3"}, Run: next},
		{ID: "find.previous", Title: "Edit: Find Previous", Keys: []string{"Shift+F3"}, Run: previous},
		{ID: "find.nextFromBar", Title: "Find: Next", Keys: []string{"Enter"}, Hidden: true, When: inPattern, Run: next},
		{
			ID: "find.previousFromBar", Title: "Find: Previous", Keys: []string{"Shift+Enter"}, Hidden: true,
			When: inBar, Run: previous,
		},
		{ID: "find.replaceOne", Title: "Find: Replace This Match", Keys: []string{"Enter"}, Hidden: true,
			When: func() bool { return a.HasFocus(a.currentFindBar().replace) }, Run: on((*findBar).replaceOne)},
		{
			ID: "find.replaceAll", Title: "Find: Replace All", Keys: []string{"Ctrl+Alt+Enter"}, Hidden: true,
			When: inBar, Run: on((*findBar).replaceAll),
		},
		{
			ID: "find.selectAll", Title: "Find: Select All Matches", Keys: []string{"Alt+Enter"}, Hidden: true,
			When: inBar, Run: on((*findBar).selectAll),
		},
		{ID: "find.close", Title: "Find: Close", Keys: []string{"Escape"}, Hidden: true,
			When: func() bool {
				return inBar() || a.Typing() && a.Active().find.content.Visible()
			}, Run: on((*findBar).close)},
	}...)
}

func (f *findBar) open(replacing bool) {
	ui.SetVisible(f.replaceRow, replacing)
	ui.SetVisible(f.replace, replacing)
	ui.SetVisible(f.content, true)
	f.pane.content.Refresh()
	f.seed(f.pane.View())
	f.search()
}

func (f *findBar) close() {
	f.content.Hide()
	f.pane.content.Refresh()
	f.search()
	f.area.Editors.Focus()
}

// matcher compiles the query, and says what is wrong with it.
func (f *findBar) matcher() *search.Matcher {
	matcher, err := f.query.Compile()
	f.area.Host.Alerts.Clear("find")
	if err != nil && f.content.Visible() {
		f.count.Set("Invalid", ui.Amber)
		f.area.Host.Alerts.Report("find", fmt.Errorf("the regular expression is not valid: %w", err))
	} else if matcher == nil {
		f.count.Set("", ui.Muted)
	}
	return matcher
}

// search marks and counts the matches, after the text or the tab has changed.
func (f *findBar) search() {
	view := f.pane.View()
	f.recount.Cancel()
	if view == nil {
		return
	}
	if !f.content.Visible() {
		f.area.Host.Alerts.Clear("find")
		view.Highlight(nil)
		return
	}
	matcher, in := f.matcher(), view.Revision().Text
	view.Highlight(matcher)
	if matcher == nil {
		return
	}
	ui.LoadAfter(f.area.Surface, &f.recount, recountDelay, func(context.Context) ([]text.Selection, error) {
		return matcher.Find(in.String(), -1), nil
	}, func(matches []text.Selection, _ error) { f.showCount(matches) })
}

func (f *findBar) showCount(matches []text.Selection) {
	switch i := slices.Index(matches, f.pane.View().State().Primary()); {
	case len(matches) == 0:
		f.count.Set("No matches", ui.Amber)
	case i < 0:
		f.count.Set(ui.Count(len(matches), "match", "matches"), ui.Muted)
	default:
		f.count.Set(fmt.Sprintf("%d of %d", i+1, len(matches)), ui.Muted)
	}
}

// withMatches calls use with an edit for each match, unless the text changes first.
func (f *findBar) withMatches(use func(matches []text.Selection, edits text.Edits)) {
	view, matcher := f.pane.View(), f.matcher()
	f.action.Cancel()
	if view == nil {
		return
	}
	if f.content.Visible() {
		view.Highlight(matcher)
	}
	if matcher == nil {
		return
	}
	revision, replacement, eol := view.Revision(), f.replace.Text, view.State().WithEOL("\n")
	find := func(context.Context) (text.Edits, error) {
		return matcher.Replace(revision.Text.String(), replacement, eol), nil
	}
	found := func(edits text.Edits, _ error) {
		if f.pane.View() != view || view.Revision() != revision {
			return
		}
		matches := make([]text.Selection, len(edits))
		for i, edit := range edits {
			matches[i] = text.Selection{Anchor: edit.Start, Caret: edit.End}
		}
		use(matches, edits)
	}
	if revision.Text.Len() <= instantSize {
		found(find(context.Background()))
	} else {
		ui.Load(f.area.Surface, &f.action, find, found)
	}
}

// seek selects the next match if direction is 1, and the previous one if it is -1. With 0, it selects the first match
// at or after the selection.
func (f *findBar) seek(direction int) {
	f.withMatches(func(matches []text.Selection, _ text.Edits) {
		if here := f.pane.View().State().Primary(); len(matches) > 0 {
			i, exact := slices.BinarySearchFunc(matches, here.Start(), func(m text.Selection, start int) int {
				return m.Start() - start
			})
			if direction < 0 || exact && matches[i].End() == here.End() {
				i += direction
			}
			f.pane.Editor.Jump(matches[(i+len(matches))%len(matches)])
		}
		f.showCount(matches)
	})
}

func (f *findBar) replaceOne() {
	f.withMatches(func(matches []text.Selection, edits text.Edits) {
		if i := slices.Index(matches, f.pane.View().State().Primary()); i >= 0 {
			f.pane.Editor.Do(func(s editing.State) editing.Result { return s.Insert(edits[i].Text) })
		}
		f.seek(1)
	})
}

func (f *findBar) replaceAll() {
	f.withMatches(func(_ []text.Selection, edits text.Edits) {
		base := f.pane.View().Revision()
		f.pane.Editor.Amend(func(s editing.State) editing.Result {
			_, rebased := base.Rebase(edits)
			return s.Carry(rebased)
		})
		f.area.Host.Alerts.Inform("Replaced " + ui.Count(len(edits), "match.", "matches."))
	})
}

func (f *findBar) selectAll() {
	f.withMatches(func(matches []text.Selection, _ text.Edits) {
		f.pane.Editor.Select(matches[:min(len(matches), editing.MaxCursors)]...)
		f.close()
	})
}
