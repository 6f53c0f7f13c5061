package pfd_test

import (
	"fmt"
	"testing"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestTheAlertLineShowsTheMostUrgentAlertAndRunsItsChoice(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, nil))
	var opened string
	s := viewtest.PFD(t, c, func(w *pfd.Window) {
		w.Editors.AddOpener(func(file string, line, _ int) bool {
			opened = fmt.Sprint(file, ":", line)
			return true
		})
	})
	c.Alerts.Raise(host.Alert{Key: "disk", Level: host.LevelFailure, Text: "the disk is full", File: "a.cs", Line: 7})
	s.AwaitText("FAILURE | The disk is full")
	s.Click("The disk is full")
	if opened != "a.cs:7" {
		t.Errorf("the click opened %q", opened)
	}
	s.Press("Ctrl+Shift+A")
	s.Answer("Trust folder")
	s.Await("the folder to be trusted", c.Trust.Get)
}
