// Package agentstatus says on the alert line how many agents are connected.
package agentstatus

import (
	"fmt"

	"flightdeck/internal/cockpit/agents"
	"flightdeck/pfd"
	"flightdeck/ui"
)

// Add adds the count of connected agents to the PFD.
func Add(w *pfd.Window, model *agents.Agents) {
	show := w.AddStatusText(ui.Muted)
	ui.Watch(w.Surface, model.Topic, func(state agents.State) { show(agentsText(state.Connected)) })
}

func agentsText(connected int) string {
	switch connected {
	case 0:
		return ""
	case 1:
		return "Agent connected"
	}
	return fmt.Sprintf("%d agents connected", connected)
}
