package agentview_test

import (
	"testing"

	"flightdeck/internal/cockpit/agents"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/agentview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestCallsAreListedAndAgentsCanBeMadeReadOnly(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, nil))
	s := viewtest.MFD(t, c, func(w *mfd.Window) { agentview.Add(w, c.Agents, c.AppUI) })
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
