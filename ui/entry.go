package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// Entry is a one-line text box whose owner sees keys first.
type Entry struct {
	widget.Entry
	// OnKey reports whether it used the key.
	OnKey func(key fyne.KeyName) bool

	alone bool // the entry is alone in a pop-up, so Tab must not move the focus
}

// NewEntry makes an Entry.
func NewEntry(placeholder string) *Entry {
	e := &Entry{}
	e.PlaceHolder, e.Wrapping, e.Scroll = placeholder, fyne.TextWrap(fyne.TextTruncateClip), fyne.ScrollHorizontalOnly
	e.ExtendBaseWidget(e)
	return e
}

// TypedKey implements fyne.Focusable.
func (e *Entry) TypedKey(event *fyne.KeyEvent) {
	if event.Name == fyne.KeyTab {
		return
	}
	if e.OnKey == nil || !e.OnKey(event.Name) {
		e.Entry.TypedKey(event)
	}
}

// AcceptsTab implements fyne.Tabbable.
func (e *Entry) AcceptsTab() bool { return e.alone }

// Fill replaces the text and puts the caret after it.
func (e *Entry) Fill(text string) {
	e.SetText(text)
	e.CursorColumn = len([]rune(text))
	e.Refresh()
}

// LinesEntry is a text box of several lines. Tab leaves it, as it leaves an Entry.
type LinesEntry struct{ widget.Entry }

// NewLinesEntry makes a LinesEntry that shows at least so many rows.
func NewLinesEntry(placeholder string, rows int) *LinesEntry {
	e := &LinesEntry{}
	e.MultiLine, e.PlaceHolder, e.Wrapping = true, placeholder, fyne.TextWrap(fyne.TextTruncateClip)
	e.ExtendBaseWidget(e)
	e.SetMinRowsVisible(rows)
	return e
}

// AcceptsTab implements fyne.Tabbable.
func (*LinesEntry) AcceptsTab() bool { return false }
