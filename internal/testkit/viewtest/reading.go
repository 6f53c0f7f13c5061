package viewtest

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"flightdeck/ui"
)

// visit calls see for everything that is visible in the window in front, starting with its pop-ups.
func (s *Screen) visit(see func(fyne.CanvasObject)) {
	var walk func(objects []fyne.CanvasObject)
	walk = func(objects []fyne.CanvasObject) {
		for _, object := range objects {
			if !object.Visible() {
				continue
			}
			see(object)
			switch object := object.(type) {
			case *fyne.Container:
				if object.Layout != nil { // a real window lays itself out again before each frame
					object.Layout.Layout(object.Objects, object.Size())
				}
				walk(object.Objects)
			case fyne.Widget:
				walk(test.WidgetRenderer(object).Objects())
			}
		}
	}
	shown := s.Front().Canvas()
	walk(append(slices.Clone(shown.Overlays().List()), shown.Content()))
}

// All lists the visible objects of a type, such as *ui.Button, from the top left of the window in front.
func All[T any](s *Screen) (found []T) {
	s.visit(func(object fyne.CanvasObject) {
		if match, ok := object.(T); ok {
			found = append(found, match)
		}
	})
	return found
}

// Label returns the first visible label with exactly this text, or nil.
func (s *Screen) Label(text string) *ui.Label {
	for _, label := range All[*ui.Label](s) {
		if label.Text == text {
			return label
		}
	}
	return nil
}

// Button returns the visible button that runs a command, and fails if there is none.
func (s *Screen) Button(command string) *ui.Button {
	s.t.Helper()
	for _, button := range All[*ui.Button](s) {
		if button.Tip != nil && button.Tip() == s.Commands.Hint(command) {
			return button
		}
	}
	s.t.Fatalf("no button runs %s", command)
	return nil
}

// String joins the texts of the visible labels with " | ". The text in editors, text boxes and maps is not among them.
func (s *Screen) String() string {
	var texts []string
	for _, label := range All[*ui.Label](s) {
		if label.Text != "" {
			texts = append(texts, label.Text)
		}
	}
	return strings.Join(texts, " | ")
}

// Shows reports whether text is a part of what String returns.
func (s *Screen) Shows(text string) bool { return strings.Contains(s.String(), text) }

// AwaitText waits until the screen shows text.
func (s *Screen) AwaitText(text string) {
	s.t.Helper()
	s.Await(fmt.Sprintf("the screen to show %q", text), func() bool { return s.Shows(text) })
}

// AwaitNoText waits until the screen no longer shows text.
func (s *Screen) AwaitNoText(text string) {
	s.t.Helper()
	s.Await(fmt.Sprintf("the screen to stop showing %q", text), func() bool { return !s.Shows(text) })
}
