package debugview_test

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/debugview"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/languageview"
	"flightdeck/pfd/outputview"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

func TestValuesOpenInTipsInTheConsoleAndAsTables(t *testing.T) {
	sample := daptest.BuildSample(t)
	c := viewtest.TrustedCockpit(t, sample.Dir)
	s := viewtest.PFD(t, c, func(w *pfd.Window) {
		languageview.Add(documentsview.Add(w, c.Documents, c.Preferences), c.Analysis, c.Documents, c.Preferences)
		debugview.Add(w, outputview.Add(w), c.Debug, c.Documents, c.Run)
	})
	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("values"))
	_, err := c.Run.Launch(t.Context(), run.Request{Program: &run.BuiltProgram{File: sample.Assembly, Args: []string{"values"}}})
	rig.Must(t, err)
	s.AwaitText("count | 1")
	s.Run("debug.showConsole") // so that only the tip can show the variable

	rig.Must(t, c.Documents.Open(sample.Source, rig.LineOf(t, sample.Source, "ring.Next = "), 10))
	s.AwaitText("Col 10")
	s.Run("code.hover")
	s.AwaitText("▸ | ring")
	viewtest.All[*editor.Editor](s)[0].MouseOut() // as when the pointer moves onto the tip
	// Fyne's test driver takes the keyboard from the editor at any click, which a real window does not.
	for _, list := range viewtest.All[*ui.List](s) {
		if list.Passive {
			list.Tapped(&fyne.PointEvent{})
		}
	}
	s.AwaitText(`Name | "first" | ▸ | Next`)
	for _, button := range viewtest.All[*ui.Button](s) {
		if button.Tip != nil && button.Tip() == "Pin to the Editor" {
			button.Tapped(&fyne.PointEvent{})
		}
	}
	s.AwaitText("Unpin All | ▾ | ring")

	enter := func(expression string) {
		s.Run("debug.showConsole")
		s.Type(expression)
		s.Press("Enter")
	}
	enter(`ring.Name = "changed"`)
	s.AwaitText(`Name | "changed"`)
	s.Click("Unpin All")
	s.AwaitNoText("Unpin All")

	enter("numbers.Select(n => new { Number = n, Square = n * n })")
	s.AwaitText("Count = 250 [")
	var result string
	for _, label := range viewtest.All[*ui.Label](s) {
		if strings.HasPrefix(label.Text, "Count = 250 [") {
			result = label.Text
		}
	}
	s.Click(result)
	s.AwaitText("▾ | Count = 250 [")
	s.Press("Space")
	s.AwaitText("100 of 250 items")
	s.AwaitText("Number | Square | [0] | 1 | 1 | [1] | 2 | 4")
	s.Press("Space")
	s.AwaitText("200 of 250 items")
	s.Press("Escape", "F10")
	s.AwaitText("Paused | ")
	s.AwaitText("▾ | Count = 250 [") // a result stays as it was, after its stop
}
