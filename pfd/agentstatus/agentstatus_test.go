package agentstatus_test

import (
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/agentstatus"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestTheAlertLineCountsTheAgents(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, nil))
	s := viewtest.PFD(t, c, func(w *pfd.Window) { agentstatus.Add(w, c.Agents) })
	first := c.Agents.Connect(1)
	s.AwaitText("Agent connected")
	second := c.Agents.Connect(2)
	s.AwaitText("2 agents connected")
	first()
	second()
	s.AwaitNoText("connected")
}
