package editor

import (
	"strings"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
	"flightdeck/ui"
)

type (
	state  = editing.State
	result = editing.Result
)

// action is a command of whichever Editor is active.
type action struct {
	id, title, keys string // keys are separated by ", "
	run             func(*Editor)
}

// Commands lists the editing commands, with VS Code's keys. They act on the Editor that active returns, if any, and their
// keys apply while focused returns true.
func Commands(active func() *Editor, focused func() bool) (commands []ui.Command) {
	add := func(hidden bool, actions []action) {
		for _, a := range actions {
			commands = append(commands, ui.Command{
				ID: "editor." + a.id, Title: a.title, Keys: strings.Split(a.keys, ", "), When: focused, Hidden: hidden,
				Run: func() {
					if e := active(); e != nil && e.view != nil {
						e.handle(func() { a.run(e) })
					}
				},
			})
		}
	}
	add(true, motions())
	add(true, keystrokes)
	add(false, edits)
	add(false, selections)
	return commands
}

func does(edit func(state) result) func(*Editor) { return func(e *Editor) { e.Do(edit) } }

func deletes(motion editing.Motion) func(*Editor) {
	return does(func(s state) result { return s.Delete(motion) })
}

func selects(choose func(state) []text.Selection) func(*Editor) {
	return func(e *Editor) { e.Select(choose(e.view.State())...) }
}

// motions gives each movement twice: alone, and with Shift to select.
func motions() (actions []action) {
	by := func(motion editing.Motion) func(*Editor, bool) {
		return func(e *Editor, extend bool) { e.move(motion, extend) }
	}
	for _, m := range []struct {
		name, key string
		move      func(e *Editor, extend bool)
	}{
		{"Left", "Left", func(e *Editor, extend bool) { e.step(editing.Left, false, extend) }},
		{"Right", "Right", func(e *Editor, extend bool) { e.step(editing.Right, true, extend) }},
		{"Up", "Up", func(e *Editor, extend bool) { e.moveByRows(-1, extend) }},
		{"Down", "Down", func(e *Editor, extend bool) { e.moveByRows(1, extend) }},
		{"Page Up", "PageUp", func(e *Editor, extend bool) { e.page(-1, extend) }},
		{"Page Down", "PageDown", func(e *Editor, extend bool) { e.page(1, extend) }},
		{"Word Left", "Ctrl+Left", by(editing.WordLeft)}, {"Word Right", "Ctrl+Right", by(editing.WordRight)},
		{"Line Start", "Home", by(editing.Home)}, {"Line End", "End", by(editing.End)},
		{"File Start", "Ctrl+Home", by(editing.Top)}, {"File End", "Ctrl+End", by(editing.Bottom)},
	} {
		id, cut := strings.ReplaceAll(m.name, " ", ""), strings.LastIndex(m.key, "+")+1
		actions = append(actions,
			action{"move" + id, "Cursor: " + m.name, m.key, func(e *Editor) { m.move(e, false) }},
			action{
				"select" + id, "Cursor: Select " + m.name, m.key[:cut] + "Shift+" + m.key[cut:],
				func(e *Editor) { m.move(e, true) },
			})
	}
	return actions
}

var keystrokes = []action{
	{"newline", "Edit: New Line", "Enter, Shift+Enter", does(state.Newline)},
	{"tab", "Edit: Tab", "Tab", tab(1, does(state.Tab))},
	{"backspace", "Edit: Delete Left", "Backspace, Shift+Backspace", does(state.Backspace)},
	{"delete", "Edit: Delete Right", "Delete", deletes(editing.Right)},
	{"deleteWordLeft", "Edit: Delete Word Left", "Ctrl+Backspace", deletes(editing.WordLeft)},
	{"deleteWordRight", "Edit: Delete Word Right", "Ctrl+Delete", deletes(editing.WordRight)},
	{"scrollUp", "Cursor: Scroll Up", "Ctrl+Up", func(e *Editor) { e.scrollBy(-1) }},
	{"scrollDown", "Cursor: Scroll Down", "Ctrl+Down", func(e *Editor) { e.scrollBy(1) }},
	{"singleCursor", "Cursor: Keep One Cursor", "Escape", (*Editor).keepOneCursor},
}

var edits = []action{
	{"undo", "Edit: Undo", "Ctrl+Z", func(e *Editor) { e.undoOrRedo((*text.Buffer).Undo) }},
	{"redo", "Edit: Redo", "Ctrl+Y, Ctrl+Shift+Z", func(e *Editor) { e.undoOrRedo((*text.Buffer).Redo) }},
	{"cut", "Edit: Cut", "Ctrl+X, Shift+Delete", (*Editor).cut},
	{"copy", "Edit: Copy", "Ctrl+C, Ctrl+Insert", (*Editor).copy},
	{"paste", "Edit: Paste", "Ctrl+V, Shift+Insert", (*Editor).paste},
	{"toggleComment", "Edit: Toggle Comment", "Ctrl+/, Ctrl+K Ctrl+C", does(state.ToggleComment)},
	{"indent", "Edit: Indent Lines", "Ctrl+]", does(func(s state) result { return s.Indent(1) })},
	{"outdent", "Edit: Outdent Lines", "Ctrl+[, Shift+Tab", tab(-1, does(func(s state) result { return s.Indent(-1) }))},
	{"lineBelow", "Edit: Insert Line Below", "Ctrl+Enter", does(state.LineBelow)},
	{"lineAbove", "Edit: Insert Line Above", "Ctrl+Shift+Enter", does(state.LineAbove)},
	{"deleteLines", "Edit: Delete Lines", "Ctrl+Shift+K", does(state.DeleteLines)},
	{"moveLinesUp", "Edit: Move Lines Up", "Alt+Up", does(func(s state) result { return s.MoveLines(-1) })},
	{"moveLinesDown", "Edit: Move Lines Down", "Alt+Down", does(func(s state) result { return s.MoveLines(1) })},
	{
		"duplicateUp", "Edit: Duplicate Lines Up", "Shift+Alt+Up, Ctrl+Shift+Alt+Up", does(func(s state) result {
			return s.DuplicateLines(false)
		}),
	},
	{
		"duplicateDown", "Edit: Duplicate Lines Down", "Shift+Alt+Down, Ctrl+Shift+Alt+Down", does(func(s state) result {
			return s.DuplicateLines(true)
		}),
	},
}

var selections = []action{
	{"selectAll", "Selection: Select All", "Ctrl+A", func(e *Editor) {
		e.pointer.selecting = true // so that the view stays where it is
		e.Select(text.Selection{Caret: e.view.Revision().Text.Len()})
		e.pointer.selecting = false
	}},
	{"selectLines", "Selection: Select Line", "Ctrl+L", selects(state.SelectLines)},
	{"selectNext", "Selection: Add Next Occurrence", "Ctrl+D", selects(state.SelectNext)},
	{"selectOccurrences", "Selection: Select All Occurrences", "Ctrl+Shift+L, Ctrl+F2", selects(state.SelectOccurrences)},
	{"cursorAbove", "Selection: Add Cursor Above", "Ctrl+Alt+Up, Ctrl+Shift+Up", func(e *Editor) { e.addCursor(-1) }},
	{"cursorBelow", "Selection: Add Cursor Below", "Ctrl+Alt+Down, Ctrl+Shift+Down", func(e *Editor) { e.addCursor(1) }},
	{"cursorsAtLineEnds", "Selection: Add Cursors to Line Ends", "Shift+Alt+I", selects(state.LineEnds)},
	{
		"toBracket", "Go: Matching Bracket", `Ctrl+Shift+\`, selects(func(s state) []text.Selection {
			return s.Move(s.ToBracket, false)
		}),
	},
	{"fold", "Selection: Fold", "Ctrl+Shift+[", (*Editor).fold},
	{"unfold", "Selection: Unfold", "Ctrl+Shift+]", (*Editor).unfold},
	{"foldAll", "Selection: Fold All", "Ctrl+K Ctrl+0", (*Editor).foldAll},
	{"unfoldAll", "Selection: Unfold All", "Ctrl+K Ctrl+J", (*Editor).unfoldAll},
}
