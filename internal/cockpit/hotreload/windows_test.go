package hotreload_test

import (
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/debugview"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/outputview"
	"flightdeck/pfd/reloadview"
)

func TestTheWindowMarksEditsAsTheyAreTyped(t *testing.T) {
	rig.Slow(t)
	c := viewtest.TrustedCockpit(t, unpack(t, "console.txtar", nil))
	d := &desk{Cockpit: c, t: t, agent: agenttest.Join(t, agenttest.NewServer(c))}
	screen := viewtest.PFD(t, c, func(w *pfd.Window) {
		documentsview.Add(w, c.Documents, c.Preferences)
		debugview.Add(w, outputview.Add(w), c.Debug, c.Documents, c.Run)
		reloadview.Add(w, c.HotReload)
	})
	d.breakAt(work, "// stop")
	d.launch(false)
	d.send("1")
	screen.AwaitText("Paused at breakpoint")
	screen.Await("the editor to show the stop", func() bool { return c.Documents.Shown.Get().Line == d.line(work, "// stop") })
	typeAt := func(file, line string, column int, text string) {
		rig.Must(t, c.Documents.Open(file, d.line(file, line), column))
		screen.AwaitText(strings.Split(file, "/")[1])
		screen.Type(text)
	}

	typeAt(calc, "public class Calc", len("public class Calc")+1, " : Exception")
	screen.AwaitText("Old code: restart to apply")
	if !slices.ContainsFunc(c.Problems.Get(), func(mark host.Diagnostic) bool {
		return mark.Line == d.line(calc, "public class Calc") && strings.Contains(mark.Message, "Ctrl+Shift+F5")
	}) {
		t.Errorf("the problems are %+v", c.Problems.Get())
	}
	rig.Must(t, c.Documents.Revert(calc))
	screen.AwaitNoText("Old code")

	typeAt(work, "// next", 9, "total += 1000; ")
	screen.AwaitText("Edits not applied")
	typed := c.Documents.Cursor.Get()
	screen.Press("Ctrl+S")
	screen.AwaitText("App runs the new code of Sample.Work.Run.")
	screen.AwaitNoText("Edits not applied")
	if now := c.Documents.Cursor.Get(); now != typed {
		t.Errorf("applying has moved the cursor from %+v to %+v", typed, now)
	}
	screen.Press("F5")
	d.expectAnswer("", "1105")
}
