package agent

import (
	"context"
	"fmt"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/graph"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

// shapeArguments beat the profile's keys of the same name.
type shapeArguments struct {
	Depth     *int      `json:"max_recursion_depth,omitempty" jsonschema:"1 maps the member alone, 2 opens its callees in place, and so on"`
	Kinds     *[]string `json:"included_kinds,omitempty" jsonschema:"the kinds of node to keep"`
	EdgeKinds *[]string `json:"edge_kinds,omitempty" jsonschema:"the kinds of edge to keep"`
	Declutter *string   `json:"declutter,omitempty" jsonschema:"quiet, normal or off"`
	profileArguments
}

func (in shapeArguments) keys() manager.Keys {
	return manager.Keys{Depth: in.Depth, Kinds: in.Kinds, EdgeKinds: in.EdgeKinds, Declutter: in.Declutter}
}

type flowQueryArguments struct {
	symbolArguments
	Preset *string `json:"preset,omitempty" jsonschema:"flow, cause (adds the declarations behind errors, and what else they break) or structure"`
	shapeArguments
}

type graphQueryArguments struct {
	Level string `json:"level,omitempty" jsonschema:"project by default"`
	shapeArguments
}

type dependencyArguments struct {
	From string `json:"from" jsonschema:"the id of a node of get_solution_map, at any level"`
	To   string `json:"to" jsonschema:"the id of a node that it depends on"`
	profileArguments
}

func (s *Server) addRoslynMaps() {
	host.Declare(s.tools, host.Command[flowQueryArguments]{
		Tool: "get_semantic_map", Access: host.Reads,
		Description: "Map what a member does: its calls, branches, loops, awaits and throws in order of execution, " +
			"with its callers and the implementations behind interface calls.",
		Run: s.flowUnderProfile,
	})
	host.Declare(s.tools, host.Command[graphQueryArguments]{
		Tool: "get_solution_map", Access: host.Reads,
		Description: "Map the solution's projects, namespaces or types, with weighted dependencies and their cycles.",
		Enums:       map[string][]string{"level": graph.Levels()},
		Run:         s.solutionUnderProfile,
	})
	host.Declare(s.tools, host.Command[dependencyArguments]{
		Tool: "find_dependency_references", Access: host.Reads,
		Description: "List the places in the source behind an edge of get_solution_map.",
		Run: func(ctx context.Context, _ host.Call, in dependencyArguments) (host.Result, error) {
			return listUnder(ctx, s, in.profileArguments, "references", func(ctx context.Context) ([]roslyn.Reference, error) {
				return s.c.Analysis.EdgeReferences(ctx, in.From, in.To, 0)
			})
		},
	})
}

func (s *Server) flowUnderProfile(ctx context.Context, _ host.Call, in flowQueryArguments) (host.Result, error) {
	keys := in.keys()
	keys.Preset = in.Preset
	profile, err := s.profileFor(in.profileArguments, s.autoFocusProfile(), keys)
	if err != nil {
		return s.analysed("", nil), err
	}
	at, err := s.positionOf(ctx, in.symbolArguments)
	if err != nil {
		return s.analysed("", nil), err
	}
	m, err := s.c.Analysis.FlowUnder(ctx, profile, at)
	if m.Scope == "" {
		return s.analysed("No member is there: name a method, or a line inside one.", m), err
	}
	return s.analysed(sizeOf(m), m), err
}

func (s *Server) solutionUnderProfile(ctx context.Context, _ host.Call, in graphQueryArguments) (host.Result, error) {
	profile, err := s.profileFor(in.profileArguments, s.c.Modes.Get().Config.MFD, in.keys())
	if err != nil {
		return s.analysed("", nil), err
	}
	m, err := s.c.Analysis.SolutionUnder(ctx, profile, in.Level)
	return s.analysed(sizeOf(m), m), err
}

func sizeOf(m graph.Map) string {
	size := fmt.Sprintf("Nodes: %d; edges: %d.", len(m.Nodes), len(m.Edges))
	if m.Truncated {
		size += " The map is truncated; raise max_nodes_per_query for more."
	}
	return size
}
