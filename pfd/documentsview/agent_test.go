package documentsview_test

import (
	"testing"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
)

func TestAnAgentNeverTakesTheUsersKeys(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, map[string]string{"Mine.cs": "first\n\n", "Other.cs": "other\n"}))
	var editors *documentsview.Editors
	s := viewtest.PFD(t, c, func(w *pfd.Window) { editors = documentsview.Add(w, c.Documents, c.Preferences) })
	agent := agenttest.Join(t, agenttest.NewServer(c))
	edit := func(file, text string) {
		agent.Call("apply_edit", agenttest.Args{"file": file, "line": 1, "column": 1, "text": text})
	}
	shows := func(file string) func() bool {
		return func() bool { return editors.Typing() && editors.Active().View().File() == c.Abs(file) }
	}
	edit("Other.cs", "1")
	s.Await("the last session to be restored", func() bool { return !editors.Editors.Restoring })
	if editors.Active().View() != nil {
		t.Fatal("the agent's file took the place of the welcome page")
	}

	rig.Must(t, c.Documents.Open("Mine.cs", 2, 1))
	s.Await("Mine.cs", shows("Mine.cs"))
	s.AwaitText("Other.cs")
	s.Type("ab")
	edit("Other.cs", "2")
	s.Type("cd")
	edit("Mine.cs", "above\n")
	s.Type("ef")
	opened := agent.Call("open_file", agenttest.Args{"file": "Other.cs", "line": 1})
	if c.Keyboard.Typing() { // unless this machine has stalled for two seconds
		opened.Expect(t, "data.deferred", "true")
	}
	s.Await("Other.cs, after the pause", shows("Other.cs"))
	for file, want := range map[string]string{"Mine.cs": "above\nfirst\nabcdef\n", "Other.cs": "21other\n"} {
		if document, _ := c.Documents.Lookup(file); document.Text.String() != want {
			t.Errorf("%s holds %q, want %q", file, document.Text.String(), want)
		}
	}
	if marks := c.Documents.AgentEdits.Get(); len(marks) != 3 || marks[2].Line != 1 || marks[2].EndLine != 1 {
		t.Errorf("the marks are %+v", marks)
	}
}
