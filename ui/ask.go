package ui

import "fyne.io/fyne/v2"

// Ask asks for a line of text. Escape or a click outside cancels.
func (s *Surface) Ask(question, initial string, answered func(text string)) {
	s.ask(NewEntry(""), question, initial, answered)
}

// AskSecret is Ask for a text that is not shown as it is typed.
func (s *Surface) AskSecret(question, initial string, answered func(text string)) {
	entry := NewEntry("")
	entry.Password = true
	s.ask(entry, question, initial, answered)
}

func (s *Surface) ask(entry *Entry, question, initial string, answered func(text string)) {
	entry.Fill(initial)
	popup := s.env.Front().dropDown(nil, Inset(8, 8, Column(6, NewLabel(question, Muted).Stretch(), entry)), entry)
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
