package agent

import (
	"context"
	"fmt"

	"flightdeck/internal/cockpit/host"
)

func (s *Server) addStateTool() {
	host.Declare(s.tools, host.Command[host.NoArguments]{
		Tool: "get_cockpit_state", Access: host.Reads, Run: s.getCockpitState,
		Description: "What the person sees now: the open file and line, the mode and Roslyn profile, the active launch profile, " +
			"whether code analysis is ready, and the alerts, each with its fix. Call this first.",
	})
}

type alertData struct {
	Level host.Level `json:"level"`
	Text  string     `json:"text"`
}

func (s *Server) getCockpitState(context.Context, host.Call, host.NoArguments) (host.Result, error) {
	c := s.c
	_ = c.Analysis.Start() // agents poll this until analysis is ready; why it cannot start is among the alerts
	alerts, unsaved := []alertData{}, []string{}
	for _, alert := range c.Alerts.Get() {
		alerts = append(alerts, alertData{alert.Level, alert.Text})
	}
	for _, document := range c.Documents.Get() {
		if document.Dirty {
			unsaved = append(unsaved, c.Rel(document.File))
		}
	}
	modes, cursor, analysis := c.Modes.Get(), c.Documents.Cursor.Get(), c.Analysis.Status.Get().State
	return host.Result{Message: fmt.Sprintf("The mode is %s, and analysis is %s.", modes.Mode, analysis), Data: map[string]any{
		"mode": modes.Mode, "mode_reason": modes.Reason, "roslyn_profile": modes.Profile.ID,
		"launch_profile": c.Profiles.Get().Active,
		"file":           c.Rel(cursor.File), "line": cursor.Line, "column": cursor.Column, "unsaved": unsaved,
		"analysis":     analysis,
		"pfd_revision": c.Flow.Get().Revision, "mfd_revision": c.EFB.Get().Revision, "alerts": alerts,
		"gui": c.GUI, "workspace": c.Root, "trusted": c.Trust.Get(), "read_only": c.Agents.ReadOnly.Get(),
	}}, nil
}
