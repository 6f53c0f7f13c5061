package debugview_test

import (
	"fmt"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/debugview"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/outputview"
	"flightdeck/ui"
)

func TestMain(m *testing.M) { rig.Main(m) }

func open(t *testing.T, c *cockpit.Cockpit) *viewtest.Screen {
	return viewtest.PFD(t, c, func(w *pfd.Window) {
		documentsview.Add(w, c.Documents, c.Preferences)
		debugview.Add(w, outputview.Add(w), c.Debug, c.Documents, c.Run)
	})
}

func TestBreakpointsAreSetAndEditedAtTheCursor(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, map[string]string{"a.cs": "one();\ntwo();\nthree();\n"}))
	s := open(t, c)
	s.Press("F9")
	s.AwaitText("Open a file and put the cursor on a line first")
	if s.Commands.Enabled("debug.removeBreakpoints") || s.Button("debug.stop").Enabled() ||
		!s.Button("debug.start").Enabled() {
		t.Error("commands with nothing to act on are enabled, or Start is not")
	}

	rig.Must(t, c.Documents.Open("a.cs", 1, 1))
	s.AwaitText("Ln 1, Col 1")
	s.Press("F9", "Down", "F9", "Alt+F9") // each F9 acts before the next key moves the cursor
	s.Answer("Condition")
	s.Answer("n > 3")
	s.Run("debug.showBreakpoints")
	s.AwaitText("● | a.cs:1 | ● | a.cs:2 | when n > 3")
	s.Run("debug.disableBreakpoints")
	s.AwaitText("○ | a.cs:1 | ○ | a.cs:2")
	s.Run("debug.removeBreakpoints")
	s.AwaitNoText("a.cs:1")
}

func TestAProgramIsSteppedInspectedStoppedAndRestarted(t *testing.T) {
	sample := daptest.BuildSample(t)
	c := viewtest.TrustedCockpit(t, sample.Dir)
	s := open(t, c)
	line := sample.Line("values")
	c.Debug.Breakpoints.Toggle(sample.Source, line)
	_, err := c.Run.Launch(t.Context(), run.Request{
		Program: &run.BuiltProgram{File: sample.Assembly, Args: []string{"values"}},
	})
	rig.Must(t, err)
	paused := "Paused at breakpoint | " + ui.ShortPlace(sample.Source, line)
	s.AwaitText(paused)
	s.AwaitText(fmt.Sprintf("Ln %d,", line))
	s.AwaitText("count | 1")
	s.Await("Step Over to be switched on", s.Button("debug.stepOver").Enabled)

	s.Run("debug.showConsole")
	s.Type("count + 41")
	s.Press("Enter")
	s.AwaitText("count + 41 | 42")
	s.Press("F10")
	s.AwaitText("Paused | " + ui.ShortPlace(sample.Source, line+1))

	s.Press("Shift+F5")
	s.AwaitNoText("Paused |")
	s.Await("Stop to be switched off", func() bool { return !s.Button("debug.stop").Enabled() })
	s.Press("Ctrl+Shift+F5") // the last launch, and not the active profile, has the argument that leads to the breakpoint
	s.AwaitText(paused)
}
