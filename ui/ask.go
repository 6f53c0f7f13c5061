package ui

import (
	"fyne.io/fyne/v2"
)

// Ask asks for a line of text. Escape or a click outside cancels.
func (d *Deck) Ask(question, initial string, answered func(text string)) {
	d.ask(NewEntry(""), question, initial, answered)
}

// AskSecret is Ask for a text that is not shown as it is typed.
func (d *Deck) AskSecret(question, initial string, answered func(text string)) {
	entry := NewEntry("")
	entry.Password = true
	d.ask(entry, question, initial, answered)
}

func (d *Deck) ask(entry *Entry, question, initial string, answered func(text string)) {
	entry.Fill(initial)
	popup := d.front().dropDown(nil, Inset(8, 8, Column(6, NewLabel(question, Muted).Stretch(), entry)), entry)
	entry.TypedShortcut(&fyne.ShortcutSelectAll{})
	entry.OnSubmitted = func(text string) {
		popup.Hide()
		answered(text)
	}
	entry.OnKey = func(key fyne.KeyName) bool {
		if key == fyne.KeyEscape {
			popup.Hide()
		}
		return key == fyne.KeyEscape
	}
}
