package mfd_test

import (
	"errors"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/ui"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestEachPageGetsACommandAndADockedMFDRepeatsTheAlert(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, nil))
	s := viewtest.MFD(t, c, func(w *mfd.Window) {
		w.AddPage(ui.Tab{Title: "First", Content: ui.NewLabel("page one", ui.Ink)}, nil)
		w.AddPage(ui.Tab{Title: "Second", Content: ui.NewLabel("page two", ui.Ink)}, ui.NewLabel("its status", ui.Ink))
	})
	s.Press("F6")
	s.AwaitNoText("page one")
	s.Run("view.second")
	c.Alerts.Report("disk", errors.New("the disk is full"))
	s.AwaitText("page two | its status | FAILURE | The disk is full")
}
