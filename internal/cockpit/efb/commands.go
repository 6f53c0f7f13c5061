package efb

import (
	"context"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/graph"
)

func (e *EFB) declareCommands() {
	host.DeclareAction(e.host.Commands, "efb.refresh", "Map: Refresh the EFB", e.Refresh)
	host.Declare(e.host.Commands, host.Command[solutionMapArguments]{
		Tool: "get_solution_map", Access: host.Reads, Run: e.getSolutionMap,
		Enums: map[string][]string{"level": graph.Levels()},
		Description: "How the solution fits together: its projects, namespaces or types, and the dependencies between them, " +
			"each with its count of references and whether it is part of a cycle.",
	})
}

type solutionMapArguments struct {
	Level   string `json:"level,omitempty" jsonschema:"by default project"`
	Refresh bool   `json:"refresh,omitempty" jsonschema:"ask Roslyn now, and redraw the EFB, rather than give the map as it is drawn"`
	Profile string `json:"profile,omitempty" jsonschema:"a Roslyn profile for this call alone; by default the MFD's"`
}

func (e *EFB) getSolutionMap(ctx context.Context, _ host.Call, in solutionMapArguments) (host.Result, error) {
	m, err := e.Map(ctx, in.Level, in.Profile, in.Refresh)
	return language.MapResult(m, "The solution has nothing at that level."), err
}
