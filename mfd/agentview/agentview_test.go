package agentview_test

import (
	"testing"

	"flightdeck/internal/cockpit/agents"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/agentview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestCallsAreListedAndAgentsCanBeMadeReadOnly(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, nil))
	s := viewtest.MFD(t, c, func(w *mfd.Window) { agentview.Add(w, c.Agents, c.Documents, c.AppUI) })
	s.AwaitText("No agent is connected")
	agent := agents.Agent{Name: "tester"}
	finish := c.Agents.Record(agent, "step_over", `{"thread_id":1}`)
	s.AwaitText(`tester | step_over | {"thread_id":1} | running…`)
	finish("no program is paused", true)
	s.AwaitText("failed: no program is paused")

	s.Click("Read-only: off")
	s.AwaitText("Read-only: ON")
	if _, err := c.Agents.Admit(agent, true); err == nil {
		t.Error("an agent may still change things")
	}
}

func TestACallLinksToItsEditWhereverThatHasMoved(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, map[string]string{"a.txt": "one\ntwo\n"}))
	s := viewtest.MFD(t, c, func(w *mfd.Window) { agentview.Add(w, c.Agents, c.Documents, c.AppUI) })
	agent := agenttest.Join(t, agenttest.NewServer(c))
	agent.Call("apply_edit", agenttest.Args{"file": "a.txt", "line": 2, "column": 1, "text": "new "})
	rig.Must(t, c.Documents.ApplyEdit(documents.Edit{File: "a.txt", Line: 1, Column: 1, Text: "\n"}))
	s.AwaitText("Edited a.txt")
	s.Click("apply_edit")
	s.Click("a.txt:2")
	s.Await("the cursor to be on the edit", func() bool { return c.Documents.Cursor.Get().Line == 3 })
}
