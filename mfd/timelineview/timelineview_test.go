package timelineview_test

import (
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/timelineview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestThePageShowsCallsAndExceptions(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, map[string]string{"Program.cs": rig.Read(t, rig.Repo("internal/recording/testdata/Program.cs"))}))
	s := viewtest.MFD(t, c, func(w *mfd.Window) { timelineview.Add(w, c.Recorder, c.Debug) })
	s.AwaitText("Switch on REC")
	rig.Must(t, c.Recorder.Open(t.Context(), rig.Repo("internal/recording/testdata/version1.fdrec")))
	s.AwaitText("Program.Main")
	s.AwaitText("✕")
	last := c.Debug.Get().Moment()
	s.Run("view.recorder")
	s.Press("Left")
	s.Await("an earlier moment", func() bool { return c.Debug.Get().Moment() != "" && c.Debug.Get().Moment() != last })
}
