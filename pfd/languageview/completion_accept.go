package languageview

import (
	"context"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
	"flightdeck/internal/text/search"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// commitCharacters can follow a name, and accept the selected item when they are typed.
const commitCharacters = ".(;,)[]<?"

// lateCommit is a word that was followed by a commit character before its list had arrived.
type lateCommit struct {
	view *editor.View
	base *text.Revision
	word string
	end  int // in base
	done func()
}

// acceptOnTab also expands a snippet whose list has not arrived yet, and moves on within a snippet.
func (c *completion) acceptOnTab() {
	pane := c.owner.editors.Active()
	if item, isTyped := c.typedSnippet(); isTyped {
		c.expand(item)
		return
	}
	isFilling := pane.View().InSnippet()
	c.accept()
	if isFilling {
		pane.Editor.StepStop(1)
	}
}

// typedSnippet finds the snippet whose whole prefix has been typed, unless the person has chosen something else.
func (c *completion) typedSnippet() (item roslyn.Completion, found bool) {
	view := c.owner.editors.Active().View()
	start, word := c.word()
	if word == "" || c.stepped || view.InSnippet() {
		return item, false
	}
	snippets := c.owner.snippetsAt(view, start)
	i := slices.IndexFunc(snippets, func(each roslyn.Completion) bool { return each.Filter == word })
	if i < 0 {
		return item, false
	}
	return snippets[i], true
}

func (c *completion) expand(item roslyn.Completion) {
	start, _ := c.word()
	c.dismiss()
	c.owner.editors.Active().Editor.Expand(start, item.ID)
}

// typing accepts the selected item before a commit character, except where a new name may be meant.
func (c *completion) typing(r rune) {
	view := c.owner.editors.Active().View()
	_, word := c.word()
	switch {
	case !c.active || !strings.ContainsRune(commitCharacters, r):
	case c.object != nil && c.stepped:
		c.accept()
	case word == "" || !c.owner.assisted(view) || len(view.State().Selections) > 1:
	case !c.answered || c.asked != word && (c.all.Incomplete || !strings.HasPrefix(word, c.asked)):
		c.late = append(c.late, lateCommit{view, view.Revision(), word, view.State().Primary().Caret, c.owner.docs.ExpectEdit()})
		if len(c.late) == 1 {
			c.commitLate()
		}
	case len(c.shown) > 0 && !c.all.Suggestion && commits(c.shown[0], word):
		c.accept()
	}
}

// commits reports whether an item that nobody has chosen is taken for a word. A word that only resembles the item may be
// the name of something that is yet to be written.
func commits(item roslyn.Completion, word string) bool {
	return item.Kind != snippetKind && isName(item.Filter) && (item.Filter != word || item.Detail != "") &&
		strings.HasPrefix(strings.ToLower(item.Filter), strings.ToLower(word))
}

func isName(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !text.IsWord(r) })
}

// place finds the word in the text as it is now. It has gone if the person has changed it, or its commit character.
func (l lateCommit) place() (edit text.Edit, found bool) {
	now, edits := l.base.Rebase(text.Edits{{Start: l.end - len(l.word), End: l.end}})
	edit = edits[0]
	return edit, now.Text.Word(edit.End) == text.Selection{Anchor: edit.Start, Caret: edit.End} &&
		now.Text.Slice(edit.Start, edit.End) == l.word
}

// commitLate completes the words one after the other, since each may be a member of the one before.
func (c *completion) commitLate() {
	if len(c.late) == 0 {
		return
	}
	v, late := c.owner, c.late[0]
	edit, _ := late.place()
	at := positionIn(late.view, edit.End)
	next := func() {
		late.done()
		if len(c.late) > 0 && c.late[0].base == late.base {
			c.late = c.late[1:]
			c.commitLate()
		}
	}
	ui.Load(v.Surface, &ui.Request{}, func(ctx context.Context) (roslyn.Completions, error) {
		return v.analysis.Complete(ctx, at)
	}, func(all roslyn.Completions, _ error) {
		best := search.Rank(all.Items, late.word, filterOf)
		edit, found := late.place()
		switch {
		case found && len(c.late) > 0 && positionIn(late.view, edit.End) != at: // a using directive has moved the word
			c.commitLate()
		case !found || len(c.late) == 0 || len(best) == 0 || all.Suggestion || !commits(best[0], late.word):
			next()
		default:
			c.replaceLate(late.view, edit, best[0], next)
		}
	})
}

func (c *completion) dropLate() {
	for _, late := range c.late {
		late.done()
	}
	c.late = nil
}

func (c *completion) replaceLate(view *editor.View, edit text.Edit, item roslyn.Completion, then func()) {
	edit.Text = item.Filter
	wasActive := c.active
	c.owner.amend(view, func(s editing.State) editing.Result { return s.Carry(text.Edits{edit}) })
	if wasActive && c.owner.editors.Active().View() == view { // the list that was open was of the unfinished word's members
		c.dismiss()
		c.ask(false)
	}
	if item.Detail == "" {
		then()
		return
	}
	c.finish(view, positionIn(view, edit.Start+len(edit.Text)), item, then)
}

// accept inserts the name at once, so that typing can go on. Roslyn's other edits, such as a using directive, are applied
// when they arrive.
func (c *completion) accept() {
	if c.object == nil {
		return
	}
	pane, item := c.owner.editors.Active(), c.shown[max(c.list.Selected(), 0)]
	if item.Kind == snippetKind {
		c.expand(item)
		return
	}
	c.dismiss()
	if isName(item.Label) || isName(item.Filter) && !strings.HasPrefix(item.Label, "@") {
		pane.Editor.Do(func(s editing.State) editing.Result {
			result := s.Complete(item.Filter)
			result.Group = completionGroup
			return result
		})
	}
	c.finish(pane.View(), caretOf(pane.View()), item, c.owner.docs.ExpectEdit())
}

func (c *completion) finish(view *editor.View, at roslyn.Position, item roslyn.Completion, then func()) {
	v, base := c.owner, view.Revision()
	ui.Load(v.Surface, &ui.Request{}, func(ctx context.Context) (roslyn.Acceptance, error) {
		return v.analysis.Accept(ctx, at, item.ID)
	}, func(accepted roslyn.Acceptance, err error) {
		defer then()
		v.Host.Alerts.Notify(err)
		if err == nil && len(accepted.Edits) > 0 {
			v.amend(view, func(s editing.State) editing.Result { return finishCompletion(s, base, at, accepted) })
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
	isUntouched := now == base && len(s.Selections) == 1 && s.Primary() == text.Caret(caret)
	if !isUntouched { // typing has gone on, so only the edits before the name still apply
		rebased = slices.DeleteFunc(rebased, func(e text.Edit) bool {
			return e.End >= base.Text.SkipBack(caret, text.IsWord)
		})
	}
	result := s.Carry(rebased)
	if isUntouched {
		result.Selections = []text.Selection{
			text.Caret(s.Text.Apply(edits).Offset(text.Position{
				Line: accepted.Cursor.Line, Column: accepted.Cursor.Column,
			})),
		}
	}
	result.Group = completionGroup
	return result
}
