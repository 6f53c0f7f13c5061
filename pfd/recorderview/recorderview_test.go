package recorderview_test

import (
	"path/filepath"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/debugview"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/outputview"
	"flightdeck/pfd/recorderview"
	"flightdeck/ui"
)

func TestMain(m *testing.M) { rig.Main(m) }

// The workspace is not trusted, since a saved recording runs nothing.
func TestASavedRecordingIsQuestioned(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"Program.cs": rig.Read(t, rig.Repo("internal/recording/testdata/Program.cs"))})
	source := filepath.Join(dir, "Program.cs")
	c := viewtest.Cockpit(t, dir)
	s := viewtest.PFD(t, c, func(w *pfd.Window) {
		editors := documentsview.Add(w, c.Documents, c.Preferences)
		debugview.Add(w, outputview.Add(w), c.Debug, c.Documents, c.Run)
		recorderview.Add(editors, c.Recorder, c.Debug, c.Documents)
	})
	awaitLine := func(marker string) {
		t.Helper()
		line := rig.LineOf(t, source, "// "+marker+"\n")
		s.Await("the line "+marker, func() bool { return c.Debug.Get().Frame.Line == line && c.Documents.Shown.Get().Line == line })
	}
	s.Click("REC")
	s.AwaitText("• REC")
	s.Run("recorder.open")
	s.Answer(rig.Repo("internal/recording/testdata/version1.fdrec"))
	awaitLine("exit")

	rig.Must(t, c.Documents.Open(source, rig.LineOf(t, source, "// count\n"), 1))
	s.Press("Shift+Alt+Y")
	s.AwaitText("3 passes")
	filter := viewtest.All[*ui.Entry](s)[0]
	s.Front().Focus(filter)
	s.Type("j > 0")
	s.AwaitText("The condition j > 0: j is not among the recorded values")
	filter.SetText("")
	s.Type("counts[1] == 5")
	s.AwaitText("1 pass,")
	s.Press("Down", "Return")
	awaitLine("count")
	s.Await("the last pass's values", func() bool {
		inline := c.Debug.Inspector.Get().Inline
		return len(inline) > 1 && inline[1].Name == "i" && inline[1].Value == "2"
	})
	s.Press("Shift+Alt+F10")
	s.Await("the loop's brace", func() bool { return c.Debug.Get().Frame.Line == rig.LineOf(t, source, "i < 3")+1 })

	s.Press("Alt+End")
	s.Await("the replay to end", func() bool { return !c.Debug.Replay().Get().Active() })
	s.AwaitNoText("Present")
	s.Press("Shift+Alt+F10")
	awaitLine("exit")
	s.Run("view.history")
	s.Press("Shift+Alt+W")
	s.Answer("van.Load")
	s.AwaitText("weight = 15.00")

	s.Press("Ctrl+Shift+D")
	s.Choose("counts", "Where Did This Come From?")
	s.AwaitText("Where counts came from")

	s.Run("recorder.save")
	s.Answer("")
	s.AwaitText("The recording is saved as run.fdrec")
	rig.Must(t, c.Recorder.Open(t.Context(), filepath.Join(dir, "run.fdrec")))
}
