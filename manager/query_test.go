package manager_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/testkit/graphtest"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

// server answers with random maps, and notes what it was asked.
type server struct {
	asked roslyn.Limits
	hangs bool
}

func (s *server) source() manager.Source {
	return manager.Source{
		Flow: func(ctx context.Context, limits roslyn.Limits) (graph.Map, error) {
			s.asked = limits
			if s.hangs {
				<-ctx.Done()
			}
			return graphtest.Flow(18, true), ctx.Err()
		},
		Structure: func(context.Context) (graph.Map, error) { return graphtest.Solution(1, 5, 50), nil },
	}
}

func custom(t *testing.T, keys string) manager.Profile {
	t.Helper()
	return profile(t, load(t, "[agent.roslyn_mcp]\nmax_nodes_per_query = 500\n[[agent.roslyn_mcp.profiles]]\nid = 'X'\n"+keys), "X")
}

func TestEachKeyChangesTheRequestOrItsAnswer(t *testing.T) {
	hasNode := func(m graph.Map, match func(graph.Node) bool) bool { return slices.ContainsFunc(m.Nodes, match) }
	for keys, holds := range map[string]func(graph.Map, roslyn.Limits) bool{
		"max_nodes_per_query = 12": func(m graph.Map, l roslyn.Limits) bool {
			return l.MaxNodes == 12 && len(m.Nodes) <= 12 && m.Truncated
		},
		"max_recursion_depth = 3": func(_ graph.Map, l roslyn.Limits) bool { return l.Depth == 3 },
		"preset = 'cause'":        func(_ graph.Map, l roslyn.Limits) bool { return l.Cause },
		"preset = 'structure'":    func(m graph.Map, _ roslyn.Limits) bool { return m.IsSolution() },
		"declutter = 'off'":       func(m graph.Map, _ roslyn.Limits) bool { return m.Hidden == 0 },
		"included_kinds = ['entry', 'call']": func(m graph.Map, _ roslyn.Limits) bool {
			return len(m.Edges) > 0 && !hasNode(m, func(n graph.Node) bool {
				return n.Kind != graph.Entry && n.Kind != graph.Call
			})
		},
		"edge_kinds = ['loop']": func(m graph.Map, _ roslyn.Limits) bool {
			return len(m.Edges) > 0 && !slices.ContainsFunc(m.Edges, func(e graph.Edge) bool { return e.Kind != graph.Loop })
		},
	} {
		for with, want := range map[string]bool{keys: true, "": false} {
			var s server
			m, err := custom(t, with).MapAt(t.Context(), s.source(), false)
			if err != nil || m.Profile != "X" || holds(m, s.asked) != want {
				t.Errorf("the effect of %s, with %q: want %v (%v)", keys, with, want, err)
			}
		}
	}
}

func TestATimeOutEndsTheQuery(t *testing.T) {
	s := server{hangs: true}
	if _, err := custom(t, "timeout_ms = 1").MapAt(t.Context(), s.source(), false); !errors.Is(err,
		context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAProfileShapesTheSolutionMap(t *testing.T) {
	all := graphtest.Solution(1, 5, 50)
	all.Nodes[0].Construct = "test"
	at := func(keys, level string) graph.Map {
		p := custom(t, keys)
		m, err := p.SolutionMap(p.Solution(all), level)
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	if m := at("max_nodes_per_query = 7\nmax_recursion_depth = 1", graph.Type); len(m.Nodes) != 7 || !m.Truncated ||
		m.Nodes[0].Kind != graph.Type {
		t.Errorf("the level beats the depth, and the limit holds: %+v", m)
	}
	if _, found := at("declutter = 'quiet'", "").Find("p0"); found || len(at("", "").Nodes) != 5 {
		t.Error("only a quiet profile leaves test projects out")
	}
	if m := at("edge_kinds = ['references']", graph.Type); len(m.Edges) > 0 || len(at("", graph.Type).Edges) == 0 {
		t.Error("edge_kinds has no effect")
	}
	for keys, want := range map[string][]string{
		"max_recursion_depth = 2":   {graph.Project, graph.Namespace},
		"included_kinds = ['type']": {graph.Type},
	} {
		if got := custom(t, keys).Levels(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s shows %v", keys, got)
		}
	}
}
