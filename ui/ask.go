package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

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
	popup := s.env.Front().dropDown(nil, Inset(8, 8, Column(6, NewLabel(question, Muted).Stretch(), entry)), entry)
	answerWith(entry, popup, initial, answered)
}

// NameBox is a text box that lies over a name in the code.
type NameBox struct {
	entry *Entry
	popup *widget.PopUp
}

// AskName opens a NameBox, which must then be placed. Escape or a click outside cancels.
func (s *Surface) AskName(initial string, answered func(name string)) NameBox {
	entry := NewEntry("")
	entry.TextStyle.Monospace = true
	box := NameBox{entry, s.dropDown(nil, entry, entry)}
	answerWith(entry, box.popup, initial, answered)
	return box
}

// Cover puts the box over a name that starts at a corner of the window, in a row of some height. The box shows that name,
// unless the person has begun to type another.
func (b NameBox) Cover(name string, corner fyne.Position, height float32) {
	const leastWidth, textInset = 220, 10
	if b.entry.Text == "" {
		b.entry.Fill(name)
		b.entry.TypedShortcut(&fyne.ShortcutSelectAll{})
	}
	size := fyne.NewSize(max(leastWidth, 2*NewLabel(name, Ink).Mono().MinSize().Width), b.popup.MinSize().Height)
	b.popup.Resize(size)
	b.popup.Move(corner.SubtractXY(textInset, (size.Height-height)/2))
}

// Close cancels the question.
func (b NameBox) Close() { b.popup.Hide() }

func answerWith(entry *Entry, popup *widget.PopUp, initial string, answered func(text string)) {
	entry.Fill(initial)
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
