package editor

import (
	"log/slog"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"flightdeck/internal/text"
	"flightdeck/internal/text/editing"
)

const (
	// DefaultFontSize is in Fyne's units.
	DefaultFontSize = 13
	// Lines and cells that are kept in view around the caret.
	marginRows, marginCells = 2, 4
)

// Hooks tell an Editor's owner what happens in the Editor. Any of them may be nil.
type Hooks struct {
	// Moved is called when the person has moved the caret, by typing or otherwise.
	Moved func(typing bool)
	// Typing is called before a character is typed, and Typed after.
	Typing, Typed func(r rune)
	// Undone is called after an undo or a redo, with the buffer's states before and after it.
	Undone func(from, to int)
	// ViewMoved is called when other lines have come into view.
	ViewMoved func()
	Focus     func(gained bool)
	// Refused is called for an edit of a read-only View.
	Refused func()
	// Pointed is called with the character under the pointer, with -1 if there is none, or with Outside.
	Pointed func(offset int)
	// Tip is called with the tip of the gutter mark under the pointer, or with "".
	Tip func(tip string, corner fyne.Position, height float32)
	// Follow is called after a click with Ctrl has put the caret on a name.
	Follow func()
	// Bulb is called for a click on a MarkBulb.
	Bulb func()
	Menu func(at fyne.Position)
}

// Editor is the widget. Its keys are commands; see Commands.
type Editor struct {
	widget.BaseWidget
	Hooks

	view     *View
	fontSize float32
	focused  bool
	wrap     bool
	pinned   []int // the lines that are drawn over the first rows
	grid     grid
	pointer  pointer
	// pending scrolls the caret into view, and is called after the first layout.
	pending func()
	twin    *Editor // the other side of a comparison

	echo       Echo
	caretRow   caretRow
	caretStrip *strip // nil while the caret is out of view
}

// New makes an Editor that shows nothing yet.
func New() *Editor {
	e := &Editor{fontSize: DefaultFontSize}
	e.ExtendBaseWidget(e)
	return e
}

// View is what is being shown, or nil.
func (e *Editor) View() *View { return e.view }

// SetView shows a View, or nothing.
func (e *Editor) SetView(view *View) {
	if e.view != nil {
		e.view.editor = nil
	}
	e.view, e.pending = view, nil
	if view != nil {
		view.editor = e
	}
	e.Refresh()
}

// SetFontSize sets the size of the text.
func (e *Editor) SetFontSize(size float32) {
	e.fontSize = size
	e.Refresh()
}

// SetWrap says whether long lines go on in the next row.
func (e *Editor) SetWrap(wrap bool) {
	if wrap == e.wrap {
		return
	}
	e.wrap = wrap
	if e.view != nil {
		e.whenLaidOut(e.reveal)
	}
	e.Refresh()
}

// Do makes the edit that action returns, and counts it as a keystroke.
func (e *Editor) Do(action func(editing.State) editing.Result) { e.edit(action, true) }

// Amend is Do for an edit that is not a keystroke, such as the using directive that a completion adds.
func (e *Editor) Amend(action func(editing.State) editing.Result) { e.edit(action, false) }

func (e *Editor) edit(action func(editing.State) editing.Result, typed bool) {
	v := e.view
	if v.ReadOnly {
		call(e.Refused)
		return
	}
	for { // try again if another goroutine has edited the buffer meanwhile
		state := v.State()
		base, result := v.revision, action(state)
		now := v.buffer.Apply(base, text.Transaction{
			Edits: result.Edits, Before: state.Selections, After: result.Selections, Group: result.Group, Typed: typed,
		})
		if now != nil {
			e.adoptSelections(now, result.Selections, result.Closers)
			return
		}
	}
}

// adoptSelections takes selections that refer to a revision which the View has not reached yet.
func (e *Editor) adoptSelections(now *text.Revision, selections []text.Selection, closers []int) {
	if v := e.view; v.Revision() == now && selections != nil {
		v.selections, v.closers = selections, append(v.closers, closers...)
	}
	e.moved(true)
}

func (e *Editor) undoOrRedo(step func(*text.Buffer) (*text.Revision, []text.Selection)) {
	from := e.view.Revision()
	e.view.stops = tabStops{}
	if now, selections := step(e.view.buffer); now != nil {
		e.adoptSelections(now, selections, nil)
		if e.Undone != nil {
			e.Undone(from.State, now.State)
		}
	}
}

// Select replaces the selections, and counts that as a move by the person.
func (e *Editor) Select(selections ...text.Selection) {
	if v := e.view; len(selections) > 0 {
		v.selections, v.goals = selections, nil
		e.moved(false)
	}
}

// Jump is Select for a distant place, which is centred if it is out of view.
func (e *Editor) Jump(selection text.Selection) {
	e.Place(selection)
	e.moved(false)
}

// Place is Jump without the call of Hooks.Moved, for a move that the owner asked for.
func (e *Editor) Place(selection text.Selection) {
	v := e.view
	in := v.Revision().Text
	v.selections, v.goals, v.closers, v.stops = []text.Selection{selection}, nil, nil, tabStops{}
	line := in.LineAt(selection.Caret)
	v.folds.Reveal(line)
	e.whenLaidOut(func() {
		at := e.rowOf(selection.Caret)
		if below := e.rowsBetween(e.topRow(), at); below < 0 || below >= e.rows() {
			e.scrollTo(e.rowAfter(at, -e.rows()/2))
		}
		e.reveal()
	})
	e.Refresh()
}

func (e *Editor) whenLaidOut(reveal func()) {
	if e.Size().Height > 0 && e.grid.face != nil {
		reveal()
	} else {
		e.pending = reveal
	}
}

func (e *Editor) moved(typing bool) {
	v := e.view
	state := v.State()
	for _, selection := range state.Selections {
		v.folds.Reveal(state.Text.LineAt(selection.Caret))
	}
	v.stops.leave(state.Primary().Caret)
	// A closing bracket that was added automatically can be typed over until the caret leaves its line or passes it.
	v.closers = slices.DeleteFunc(v.closers, func(closer int) bool {
		return !slices.ContainsFunc(state.Selections, func(o text.Selection) bool {
			return o.Caret <= closer && closer-o.Caret < text.LongLine &&
				state.Text.LineAt(o.Caret) == state.Text.LineAt(closer)
		})
	})
	if !e.pointer.selecting {
		e.whenLaidOut(e.reveal)
	}
	e.Refresh()
	if e.Moved != nil {
		e.Moved(typing)
	}
}

func call(hook func()) {
	if hook != nil {
		hook()
	}
}

// TypedRune implements fyne.Focusable.
func (e *Editor) TypedRune(r rune) {
	if e.view == nil {
		return
	}
	e.handle(func() { e.typeRune(r) })
}

func (e *Editor) typeRune(r rune) {
	if e.Typing != nil {
		e.Typing(r)
	}
	if e.view.State().StartsWord(r) {
		e.view.buffer.Seal()
	}
	e.Do(func(s editing.State) editing.Result { return s.Type(r) })
	if e.Typed != nil && !e.view.ReadOnly {
		e.Typed(r)
	}
}

// logKey lets a benchmark read how long the handlers of real keys take.
func logKey(start time.Time) { slog.Debug("key handled", "took", time.Since(start)) }

// TypedKey implements fyne.Focusable. Every key that does something is a command.
func (*Editor) TypedKey(*fyne.KeyEvent) {}

// AcceptsTab implements fyne.Tabbable.
func (*Editor) AcceptsTab() bool { return true }

// FocusGained implements fyne.Focusable.
func (e *Editor) FocusGained() { e.setFocused(true) }

// FocusLost implements fyne.Focusable.
func (e *Editor) FocusLost() { e.setFocused(false) }

func (e *Editor) setFocused(focused bool) {
	e.focused = focused
	e.Refresh()
	if e.Focus != nil {
		e.Focus(focused)
	}
}
