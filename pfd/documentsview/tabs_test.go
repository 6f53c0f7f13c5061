package documentsview_test

import (
	"testing"

	"fyne.io/fyne/v2"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/solutionview"
)

func TestATabsMenuActsOnThatTabAndKeepsUnsavedOnes(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, map[string]string{"in/a.txt": "", "in/b.txt": "", "in/c.txt": "", "in/d.txt": ""}))
	s := viewtest.PFD(t, c, func(w *pfd.Window) {
		solutionview.Add(w, c.Solution, c.Explorer, c.Documents, c.Build)
		documentsview.Add(w, c.Documents, c.Preferences)
	})
	s.Press("Ctrl+B") // so that only the tabs have the files' names
	for _, file := range []string{"a.txt", "b.txt", "c.txt", "d.txt"} {
		rig.Must(t, c.Documents.Open("in/"+file, 1, 1))
		s.AwaitText(file + " | ×")
		if file == "a.txt" {
			s.Type("edited")
			s.AwaitText("a.txt | •")
		}
	}
	s.Choose("b.txt", "Copy Relative Path")
	if copied := fyne.CurrentApp().Clipboard().Content(); copied != "in/b.txt" {
		t.Errorf("the copied path is %q", copied)
	}
	s.Choose("c.txt", "Close to the Right")
	s.AwaitNoText("d.txt")
	s.Choose("b.txt", "Close Others")
	s.AwaitText("a.txt | • | b.txt")
	s.AwaitNoText("c.txt")
	s.Choose("b.txt", "Reveal in the Explorer")
	s.AwaitText("d.txt")
}
