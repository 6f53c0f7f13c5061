package agent

import (
	"context"
	"fmt"

	"flightdeck/internal/graph"
	"flightdeck/manager"
)

func (s *Server) addMapTools() {
	add(s, tool[semanticMapArguments]{
		name: "get_semantic_map", access: reads, run: s.getSemanticMap,
		description: "The flow map of the method at a line: its meaningful calls, branches, loops, awaits and throws in execution order, " +
			"and its callers. Without arguments, the map that the person sees. Profile DeepScan opens callees and adds the causes of errors.",
	})
	add(s, tool[solutionMapArguments]{
		name: "get_solution_map", access: reads, run: s.getSolutionMap,
		enums: map[string][]string{"level": graph.Levels()},
		description: "How the solution fits together: its projects, namespaces or types, and the dependencies between them, " +
			"each with its count of references and whether it is part of a cycle.",
	})
	add(s, tool[modeArguments]{
		name: "set_mode", access: changes, idempotent: true, run: s.setMode,
		enums: map[string][]string{"mode": {string(manager.AutoFocus), string(manager.Echelon), string(manager.Combat), string(manager.Auto)}},
		description: "Pins the mode of the person's flow map: auto_focus follows the cursor, echelon holds still while typing, " +
			"combat shows the causes of errors. auto lifts the pin, and that of the PFD's profile.",
	})
	add(s, tool[roslynProfileArguments]{
		name: "set_roslyn_profile", access: changes, idempotent: true, run: s.setRoslynProfile,
		enums: map[string][]string{"surface": {string(manager.PFD), string(manager.MFD)}},
		description: "Pins the Roslyn profile of the flow map (pfd) or the solution map (mfd), which says how much it shows. " +
			"Built in: Flight, Cruise, DeepScan, Debug, GlobalMap; settings.toml may declare more. auto lifts the pin.",
	})
}

type semanticMapArguments struct {
	File    string `json:"file,omitempty" jsonschema:"relative to the workspace, or absolute; by default the cursor's"`
	Line    int    `json:"line,omitempty" jsonschema:"any line of the member, from 1"`
	Column  int    `json:"column,omitempty" jsonschema:"from 1; needed only where several members share the line"`
	Profile string `json:"profile,omitempty" jsonschema:"a Roslyn profile for this call alone; by default the PFD's"`
}

func (s *Server) getSemanticMap(ctx context.Context, _ *call, in semanticMapArguments) (reply, error) {
	if in == (semanticMapArguments{}) {
		view := s.c.Flow.Shown(ctx)
		answer := mapReply(view.Map, "The PFD shows no map yet: call open_file, or name a file and a line.")
		if view.Problem != "" {
			answer.message += " " + view.Problem
		}
		return answer, nil
	}
	file, err := s.optionalPath(in.File)
	if err != nil {
		return reply{}, err
	}
	m, err := s.c.Flow.At(ctx, file, in.Line, in.Column, in.Profile)
	return mapReply(m, "That line is in no method, property or handler."), err
}

type solutionMapArguments struct {
	Level   string `json:"level,omitempty" jsonschema:"by default project"`
	Refresh bool   `json:"refresh,omitempty" jsonschema:"ask Roslyn now, and redraw the EFB, rather than give the map as it is drawn"`
	Profile string `json:"profile,omitempty" jsonschema:"a Roslyn profile for this call alone; by default the MFD's"`
}

func (s *Server) getSolutionMap(ctx context.Context, _ *call, in solutionMapArguments) (reply, error) {
	m, err := s.c.EFB.Map(ctx, in.Level, in.Profile, in.Refresh)
	return mapReply(m, "The solution has nothing at that level."), err
}

func mapReply(m graph.Map, ifEmpty string) reply {
	message := fmt.Sprintf("%s: %d nodes and %d edges, under profile %s.", m.Scope, len(m.Nodes), len(m.Edges), m.Profile)
	switch {
	case m.Scope == "" && len(m.Nodes) == 0:
		message = ifEmpty
	case m.Stale:
		message += " It is stale: a newer one could not be had."
	case m.Truncated:
		message += " It is truncated: a profile with a higher max_nodes_per_query shows more."
	}
	return reply{message: message, data: m, next: []string{"open_file", "get_semantic_map", "get_solution_map", "get_diagnostics"}}
}

type modeArguments struct {
	Mode string `json:"mode"`
}

func (s *Server) setMode(_ context.Context, _ *call, in modeArguments) (reply, error) {
	err := s.c.Modes.Pin(in.Mode, "the agent")
	return s.modesReply(), err
}

type roslynProfileArguments struct {
	Profile string `json:"profile" jsonschema:"the id of a declared profile, or auto"`
	Surface string `json:"surface,omitempty" jsonschema:"by default pfd"`
}

func (s *Server) setRoslynProfile(_ context.Context, _ *call, in roslynProfileArguments) (reply, error) {
	err := s.c.Modes.PinProfile(in.Profile, in.Surface)
	return s.modesReply(), err
}

func (s *Server) modesReply() reply {
	status := s.c.Modes.Get()
	return reply{
		message: fmt.Sprintf("The mode is %s (%s). The PFD uses %s, and the MFD %s.", status.Mode, status.Reason, status.Profile.ID, status.MFD.ID),
		next:    []string{"get_semantic_map", "get_solution_map", "get_cockpit_state"},
		data: map[string]any{
			"mode": status.Mode, "pinned": status.Pinned, "roslyn_profile": status.Profile.ID, "mfd_profile": status.MFD.ID,
			"profiles": status.Config.IDs(),
		},
	}
}
