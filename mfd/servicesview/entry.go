package servicesview

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

// settingEntry is a text box that stores its text at Enter, and when it loses the keyboard.
type settingEntry struct {
	ui.Entry
	stored string
	store  func(text *string)
}

func newSettingEntry(store func(text *string)) *settingEntry {
	e := &settingEntry{store: store}
	e.Wrapping, e.Scroll, e.OnSubmitted = fyne.TextWrap(fyne.TextTruncateClip), fyne.ScrollHorizontalOnly,
		func(string) { e.commit() }
	e.ExtendBaseWidget(e)
	return e
}

// FocusLost implements fyne.Focusable.
func (e *settingEntry) FocusLost() {
	e.Entry.FocusLost()
	e.commit()
}

func (e *settingEntry) commit() {
	if e.Text != e.stored {
		e.stored = e.Text
		e.store(new(e.Text))
	}
}

// fill shows a stored text. It keeps what the person is typing, unless another service has been selected.
func (e *settingEntry) fill(text, placeholder string, another bool) {
	e.PlaceHolder = placeholder
	if another || e.Text == e.stored {
		e.stored = text
		e.Fill(text)
	}
}
