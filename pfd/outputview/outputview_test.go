package outputview_test

import (
	"testing"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/outputview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestOutputIsShownFollowedCopiedAndCleared(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, map[string]string{"a.cs": "one\ntwo\nthree\n"}))
	s := viewtest.PFD(t, c, func(w *pfd.Window) {
		documentsview.Add(w, c.Documents, c.Preferences)
		outputview.Add(w)
	})
	if s.Shows("Builds and programs print here") {
		t.Error("the empty panel starts open")
	}
	s.Click("Output")
	frame := "   at Main() in " + c.Abs("a.cs") + ":line 3"
	c.Output.Append(host.CategoryStderr, frame+"\n")
	s.Click(frame)
	s.AwaitText("Ln 3, Col 1")
	s.Click("Copy")
	if copied := fyne.CurrentApp().Clipboard().Content(); copied != frame+"\n" {
		t.Errorf("the clipboard holds %q", copied)
	}
	s.Click("Clear")
	s.AwaitText("Builds and programs print here")
}
