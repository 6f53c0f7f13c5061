package languageview

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
	"flightdeck/internal/text/search"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

const (
	completionWidth     = 340
	completionRows      = 9
	completionRowHeight = 21
	leastAsideWidth     = 160
	// completionDelay lets a key reach the screen before Roslyn starts on it.
	completionDelay = 40 * time.Millisecond
	describeDelay   = 150 * time.Millisecond
)

// completion offers the names that fit at the cursor. Roslyn is asked once for
// a word, and the list is narrowed here as the word grows.
type completion struct {
	card
	aside card // the documentation of the selected item
	list  *ui.List
	frame fyne.CanvasObject

	active    bool
	start     int    // the offset at which the word starts
	asked     string // the word for which Roslyn gave the list
	all       roslyn.Completions
	shown     []roslyn.Completion
	stepped   bool // the person has chosen an item with the arrow keys
	listing   ui.Request
	described ui.Request
}

func newCompletion(v *assistant) *completion {
	c := &completion{card: card{owner: v}, aside: card{owner: v}}
	c.list = ui.NewList(func() int { return len(c.shown) }, func(i int) []ui.Cell {
		item := c.shown[i]
		detail := item.Kind
		if item.Detail != "" {
			detail = "using " + item.Detail
		}
		return []ui.Cell{
			{Text: item.Label, Tone: semanticTone(item.Kind), Mono: true}, {Text: detail, Tone: ui.Muted, Grow: true},
		}
	})
	c.list.Height, c.list.Passive = completionRowHeight, true
	c.list.OnActivate = func(int) {
		c.accept()
		v.Editors.Focus()
	}
	c.frame = ui.Card(ui.Inset(1, 2, c.list))
	return c
}

func (c *completion) commands() []ui.Command {
	showing := func() bool { return c.object != nil && c.owner.editors.Typing() }
	step := func(id, key string, by int) ui.Command {
		return ui.Command{
			ID: "completion." + id, Title: "Completion: " + key, Keys: []string{key}, Hidden: true, When: showing,
			Run: func() { c.step(by) },
		}
	}
	return []ui.Command{
		{
			ID: "completion.show", Title: "Code: Complete", Keys: []string{"Ctrl+Space"},
			When: c.owner.editors.Typing, Run: c.owner.onCode(func(*editor.View) { c.ask(true) }),
		},
		{
			ID: "completion.accept", Title: "Completion: Accept", Keys: []string{"Tab"}, Hidden: true, When: showing,
			Run: c.accept,
		},
		{ID: "completion.acceptOnEnter", Title: "Completion: Accept If It Changes the Word", Keys: []string{"Enter"},
			Hidden: true,
			When:   func() bool { return showing() && c.enterAccepts() }, Run: c.accept},
		{ID: "completion.close", Title: "Completion: Close", Keys: []string{"Escape"}, Hidden: true,
			When: func() bool { return c.active && c.owner.editors.Typing() }, Run: c.dismiss},
		step("next", "Down", 1), step("previous", "Up", -1), step("nextPage", "PageDown", completionRows),
		step("previousPage", "PageUp", -completionRows),
	}
}

func (c *completion) dismiss() {
	c.listing.Cancel()
	c.active, c.all, c.stepped = false, roslyn.Completions{}, false
	c.hideCards()
}

func (c *completion) hideCards() {
	c.described.Cancel()
	c.hide()
	c.aside.hide()
}

// word is the part of a name that precedes the caret.
func (c *completion) word() (start int, word string) {
	state := c.owner.editors.Active().View().State()
	caret := state.Primary().Caret
	start = state.Text.SkipBack(caret, text.IsWord)
	return start, state.Text.Slice(start, caret)
}

// enterAccepts reports whether Enter should accept the selected item, and not start a new line.
func (c *completion) enterAccepts() bool {
	_, word := c.word()
	item := c.shown[max(c.list.Selected(), 0)]
	return c.stepped || !c.all.Suggestion && (item.Filter != word || item.Detail != "")
}

// typing accepts an item that was chosen with the arrow keys, when the person types a character that can follow a name.
func (c *completion) typing(r rune) {
	if c.object != nil && c.stepped && strings.ContainsRune(".(;,)[<", r) {
		c.accept()
	}
}

func (c *completion) typed(r rune) {
	view := c.owner.editors.Active().View()
	if c.active || !c.owner.assisted(view) {
		return
	}
	state := view.State()
	start, word := c.word()
	before := state.Text.Slice(state.Text.SkipBack(start-1, text.IsWord), start)
	startsName := word != "" && text.IsWord(r) && !unicode.IsDigit(rune(word[0]))
	if (startsName || r == '.' || before == "new " || before == "override ") && !state.InProse(state.Primary().Caret) {
		c.ask(false)
	}
}

func (c *completion) moved(typing bool) {
	if !c.active {
		return
	}
	switch start, word := c.word(); {
	case !typing || start != c.start || word == "" && c.owner.editors.Active().View().Revision().Text.Byte(start-1) != '.':
		c.dismiss()
	case c.all.Incomplete || !strings.HasPrefix(word, c.asked):
		c.ask(false)
		fallthrough
	default:
		c.narrow()
	}
}

func (c *completion) ask(explicit bool) {
	v := c.owner
	at := caretOf(v.editors.Active().View())
	start, word := c.word()
	c.active, c.start = true, start
	delay := completionDelay
	if explicit {
		delay = 0
	}
	ui.LoadAfter(v.Surface, &c.listing, delay, func(ctx context.Context) (roslyn.Completions, error) {
		return v.analysis.Complete(ctx, at)
	}, func(all roslyn.Completions, err error) {
		if explicit {
			v.Host.Alerts.Notify(err)
		}
		c.all, c.asked = all, word
		if _, now := c.word(); now != word && (all.Incomplete || !strings.HasPrefix(now, word)) {
			c.ask(false)
		}
		c.narrow()
	})
}

func (c *completion) narrow() {
	_, word := c.word()
	chosen := ""
	if c.stepped && c.list.Selected() >= 0 {
		chosen = c.shown[c.list.Selected()].Label
	}
	c.shown = search.Rank(c.all.Items, word, func(item roslyn.Completion) string { return item.Filter })
	if len(c.shown) == 0 {
		c.hideCards()
		return
	}
	index := slices.IndexFunc(c.shown, func(item roslyn.Completion) bool { return item.Label == chosen })
	c.stepped = index >= 0
	c.layOut()
	c.list.Select(index)
	c.describe()
}

func (c *completion) step(by int) {
	if c.object == nil {
		return
	}
	index := c.list.Selected() + by
	if by == 1 || by == -1 {
		index = (index + len(c.shown)) % len(c.shown)
	}
	c.stepped = true
	c.list.Select(index)
	c.describe()
}

func (c *completion) describe() {
	id := c.shown[c.list.Selected()].ID
	c.aside.hide()
	ui.LoadAfter(c.owner.Surface, &c.described, describeDelay, func(ctx context.Context) (roslyn.Hover, error) {
		return c.owner.analysis.Describe(ctx, id)
	}, func(about roslyn.Hover, _ error) {
		if about.Signature+about.Documentation != "" {
			c.showAside(about)
		}
	})
}

// accept inserts the name at once, so that typing can go on. Roslyn's other edits, such as a using directive, are applied
// when they arrive.
func (c *completion) accept() {
	if c.object == nil {
		return
	}
	v, item := c.owner, c.shown[max(c.list.Selected(), 0)]
	pane, view := v.editors.Active(), v.editors.Active().View()
	c.dismiss()
	if !strings.ContainsFunc(item.Filter, func(r rune) bool { return !text.IsWord(r) }) {
		pane.Editor.Do(func(s editing.State) editing.Result {
			result := s.Complete(item.Filter)
			result.Group = completionGroup
			return result
		})
	}
	at, base := caretOf(view), view.Revision()
	ui.Load(v.Surface, &ui.Request{}, func(ctx context.Context) (roslyn.Acceptance, error) {
		return v.analysis.Accept(ctx, at, item.ID)
	},
		func(accepted roslyn.Acceptance, err error) {
			v.Host.Alerts.Notify(err)
			if err == nil && pane.View() == view {
				pane.Editor.Amend(func(s editing.State) editing.Result { return finishCompletion(s, base, at, accepted) })
			}
		})
}

// completionGroup makes a name and its using directive one undo step.
const completionGroup = "completion"

func finishCompletion(s editing.State, base *text.Revision, at roslyn.Position, accepted roslyn.Acceptance) editing.Result {
	seen := documents.RevisionSeen(base, accepted.Edits)
	if seen == nil {
		return s.Carry(nil)
	}
	edits := documents.OffsetEdits(seen.Text, accepted.Edits)
	caret := base.Text.Offset(text.Position{Line: at.Line, Column: at.Column})
	now, rebased := seen.Rebase(edits)
	if now != base { // typing has gone on, so only the edits before the name still apply
		rebased = slices.DeleteFunc(rebased, func(e text.Edit) bool {
			return e.End >= base.Text.SkipBack(caret, text.IsWord)
		})
	}
	result := s.Carry(rebased)
	if now == base && len(edits) > 0 && len(s.Selections) == 1 && s.Primary() == text.Caret(caret) {
		result.Selections = []text.Selection{
			text.Caret(s.Text.Apply(edits).Offset(text.Position{
				Line: accepted.Cursor.Line, Column: accepted.Cursor.Column,
			})),
		}
	}
	result.Group = completionGroup
	return result
}
