package timelineview_test

import (
	"testing"

	"fyne.io/fyne/v2"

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

	t.Log("A drag scrubs, and ends at the moment under the pointer.")
	start, throw := s.PositionOf("Program.Main"), s.PositionOf("✕")
	at := func(marker string) func() bool {
		line := rig.LineOf(t, c.Abs("Program.cs"), "// "+marker+"\n")
		return func() bool { return c.Debug.Get().Frame.Line == line }
	}
	chart := viewtest.All[fyne.Draggable](s)[0]
	corner := fyne.CurrentApp().Driver().AbsolutePositionForObject(chart.(fyne.CanvasObject))
	for x := throw.X; x > corner.X; x -= 40 {
		chart.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{Position: fyne.NewPos(x, start.Y).Subtract(corner)}})
	}
	chart.DragEnd()
	s.Await("the first statement", func() bool { return c.Debug.Get().Frame.Line == rig.LineOf(t, c.Abs("Program.cs"), "// start\n")-1 })

	t.Log("The wheel zooms about the pointer, and a click on an exception goes to its throw.")
	chart.(fyne.Scrollable).Scrolled(&fyne.ScrollEvent{PointEvent: fyne.PointEvent{Position: start.Subtract(corner)}, Scrolled: fyne.Delta{DY: 1}})
	s.Await("the zoom", func() bool { return !s.Shows("✕") || s.PositionOf("✕").X > throw.X })
	s.Click("Whole run")
	s.Await("the whole run", func() bool { return s.Shows("✕") && s.PositionOf("✕") == throw })
	s.Click("✕")
	s.Await("the throw", at("throw"))
}
