package documentsview

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/text/search"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// longestSeed is the longest selection that is copied into the search box.
const longestSeed = 200

// queryBox is what the find bar and the workspace search share: the text to
// find, its three switches, and the replacement.
type queryBox struct {
	area             *Editors
	query            search.Query
	pattern, replace *ui.Entry
	// more are the boxes that follow those two.
	more     []*ui.Entry
	switches *fyne.Container
	toggles  [3]func()
	changed  func()
}

func newQueryBox(a *Editors, changed func()) *queryBox {
	q := &queryBox{
		area: a, pattern: ui.NewEntry("Find"), replace: ui.NewEntry("Replace with"), switches: ui.Row(0), changed: changed,
	}
	q.pattern.OnChanged = func(pattern string) {
		q.query.Pattern = pattern
		changed()
	}
	for i, value := range []*bool{&q.query.MatchCase, &q.query.WholeWord, &q.query.Regexp} {
		button := ui.NewButton(a.Surface, querySwitches[i].label, nil)
		button.Outlined, button.Tone, button.Tip = false, ui.Muted, func() string {
			return a.Commands.Hint(querySwitches[i].id)
		}
		q.toggles[i] = func() {
			*value = !*value
			button.Outlined, button.Tone = *value, ui.Muted
			if *value {
				button.Tone = ui.Cyan
			}
			button.Refresh()
			a.Focus(q.pattern)
			changed()
		}
		button.OnTapped = q.toggles[i]
		q.switches.Add(button)
	}
	return q
}

var querySwitches = [3]struct{ id, title, key, label string }{
	{"find.matchCase", "Find: Match Case", "Alt+C", "Aa"},
	{"find.wholeWord", "Find: Whole Word", "Alt+W", "Word"},
	{"find.regexp", "Find: Regular Expression", "Alt+R", ".*"},
}

// fields lists the boxes that show, in the order in which Tab visits them.
func (q *queryBox) fields() []*ui.Entry {
	all := append([]*ui.Entry{q.pattern, q.replace}, q.more...)
	return slices.DeleteFunc(all, func(entry *ui.Entry) bool { return !entry.Visible() })
}

func (q *queryBox) focusedField() int {
	return slices.IndexFunc(q.fields(), func(entry *ui.Entry) bool { return q.area.HasFocus(entry) })
}

func (q *queryBox) focused() bool { return q.focusedField() >= 0 }

func (q *queryBox) stepField(by int) {
	fields := q.fields()
	q.enter(fields[(q.focusedField()+by+len(fields))%len(fields)])
}

// seed copies the selection, or the word at the caret, into the search box, and gives the box the keyboard.
func (q *queryBox) seed(view *editor.View) {
	if view != nil && !q.focused() {
		state := view.State()
		selection := state.Primary()
		if selection.Empty() {
			selection = state.Text.Word(selection.Caret)
		}
		if size := selection.End() - selection.Start(); size > 0 && size <= longestSeed {
			if seed := state.Text.Slice(selection.Start(), selection.End()); !strings.ContainsAny(seed, "\r\n") {
				q.pattern.Fill(q.query.Literal(seed))
			}
		}
	}
	q.enter(q.pattern)
}

func (q *queryBox) enter(entry *ui.Entry) {
	q.area.Focus(entry)
	entry.TypedShortcut(&fyne.ShortcutSelectAll{})
}

// focusedQuery is the box that has the keyboard, or nil.
func (a *Editors) focusedQuery() *queryBox {
	for _, q := range []*queryBox{a.panes[0].find.queryBox, a.panes[1].find.queryBox, a.results.queryBox} {
		if q.focused() {
			return q
		}
	}
	return nil
}

func (a *Editors) queryCommands() (commands []ui.Command) {
	add := func(id, title string, run func(*queryBox), keys ...string) {
		commands = append(commands, ui.Command{ID: id, Title: title, Keys: keys, Hidden: true,
			When: func() bool { return a.focusedQuery() != nil }, Run: func() {
				if q := a.focusedQuery(); q != nil {
					run(q)
				}
			}})
	}
	for i, s := range querySwitches {
		add(s.id, s.title, func(q *queryBox) { q.toggles[i]() }, s.key)
	}
	add("find.otherField", "Find: Go to the Next Field", func(q *queryBox) { q.stepField(1) }, "Tab")
	add("find.previousField", "Find: Go to the Previous Field", func(q *queryBox) { q.stepField(-1) }, "Shift+Tab")
	return commands
}
