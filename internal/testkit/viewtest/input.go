package viewtest

import (
	"cmp"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"

	"flightdeck/ui"
)

// Run runs a command by its id, as the menu and the palette do.
func (s *Screen) Run(id string) {
	s.t.Helper()
	s.queue.drain()
	if !s.Commands.Run(id) {
		s.t.Fatalf("there is no command %q", id)
	}
}

// fyneKeys has Fyne's names of the keys that it spells differently.
var fyneKeys = map[string]fyne.KeyName{
	"Enter": fyne.KeyReturn, "Backspace": fyne.KeyBackspace, "PageUp": fyne.KeyPageUp, "PageDown": fyne.KeyPageDown,
}

// Press presses keys such as "Ctrl+S" in turn. A key that no command takes goes to the widget that has the keyboard.
func (s *Screen) Press(keys ...string) {
	s.t.Helper()
	for _, key := range keys {
		if !s.Front().Press(key) {
			s.focused().TypedKey(&fyne.KeyEvent{Name: cmp.Or(fyneKeys[key], fyne.KeyName(key))})
		}
	}
}

// Type types text into the widget that has the keyboard.
func (s *Screen) Type(text string) {
	s.t.Helper()
	for _, r := range text {
		s.queue.drain()
		s.focused().TypedRune(r)
	}
}

// Answer types text into the question or the picker that is open, and presses Enter.
func (s *Screen) Answer(text string) {
	s.t.Helper()
	s.Await("a question or a picker", func() bool { return s.Front().Canvas().Overlays().Top() != nil })
	s.Type(text)
	s.Press("Enter")
}

func (s *Screen) focused() fyne.Focusable {
	s.t.Helper()
	focused := s.Front().Canvas().Focused()
	if focused == nil {
		s.t.Fatalf("nothing has the keyboard; the screen shows %s", s)
	}
	return focused
}

// Click waits for a label or a button with exactly this text, and clicks on it.
func (s *Screen) Click(text string) {
	s.t.Helper()
	test.TapCanvas(s.Front().Canvas(), s.PositionOf(text))
}

// PositionOf waits for a label with exactly this text, and gives a place on it in the window.
func (s *Screen) PositionOf(text string) fyne.Position {
	s.t.Helper()
	var label *ui.Label
	s.Await(fmt.Sprintf("the label %q", text), func() bool {
		label = s.Label(text)
		return label != nil
	})
	return s.queue.AbsolutePositionForObject(label).AddXY(2, label.Size().Height/2)
}

// Choose right-clicks on the label with exactly this text, and clicks on an item of the menu that opens.
func (s *Screen) Choose(text, item string) {
	s.t.Helper()
	at := s.PositionOf(text)
	var target fyne.SecondaryTappable
	var corner fyne.Position
	s.visit(func(object fyne.CanvasObject) {
		origin := s.queue.AbsolutePositionForObject(object)
		inside, size := at.Subtract(origin), object.Size()
		if tappable, is := object.(fyne.SecondaryTappable); is && min(inside.X, inside.Y) >= 0 && inside.X < size.Width && inside.Y < size.Height {
			target, corner = tappable, origin
		}
	})
	if target == nil {
		s.t.Fatalf("%q has no menu", text)
	}
	target.TappedSecondary(&fyne.PointEvent{Position: at.Subtract(corner), AbsolutePosition: at})
	for _, shown := range All[*canvas.Text](s) { // pop-ups come first
		if shown.Text == item {
			test.TapCanvas(s.Front().Canvas(), s.queue.AbsolutePositionForObject(shown).AddXY(2, 2))
			return
		}
	}
	s.t.Fatalf("the menu of %q has no item %q", text, item)
}
