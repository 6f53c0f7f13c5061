package graph_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"flightdeck/internal/graph"
)

func shop() *graph.Solution {
	var m graph.Map
	for path := range strings.FieldsSeq("Api Api/Web Api/Web/Orders Core Core/Sales Core/Sales/Order Core/Sales/Cart " +
		"Core/Store Core/Store/Stock Core/Store/Unit") {
		parts := append([]string{""}, strings.Split(path, "/")...)
		id := parts[len(parts)-1]
		m.Nodes = append(m.Nodes, graph.Node{ID: id, Label: id, Kind: graph.Levels()[len(parts)-2],
			Parent: parts[len(parts)-2]})
	}
	m.Edges = []graph.Edge{
		{From: "Orders", To: "Cart", Kind: graph.Uses, Weight: 2}, {From: "Orders", To: "Order", Kind: graph.Uses, Weight: 3},
		{From: "Api", To: "Core", Kind: graph.References, Weight: 5},
		{From: "Order", To: "Stock", Kind: graph.Uses, Weight: 1}, {From: "Stock", To: "Order", Kind: graph.Uses, Weight: 4},
		{From: "Stock", To: "Unit", Kind: graph.Inherits, Weight: 1},
	}
	return graph.NewSolution(m)
}

func TestDependenciesAreSummedUpToEachLevel(t *testing.T) {
	for level, want := range map[string]string{
		graph.Project:   "Api references Core 5 false;",
		graph.Namespace: "Web uses Sales 5 false;Sales uses Store 1 true;Store uses Sales 4 true;",
		graph.Type: "Orders uses Cart 2 false;Orders uses Order 3 false;Order uses Stock 1 true;Stock uses Order " +
			"4 true;Stock inherits Unit 1 false;",
	} {
		var got strings.Builder
		for _, e := range shop().At(level).Edges {
			fmt.Fprintf(&got, "%s %s %s %d %v;", e.From, e.Kind, e.To, e.Weight, e.Cycle)
		}
		if got.String() != want {
			t.Errorf("%s: %s", level, got.String())
		}
	}
}

func TestASolutionAnswersTheEFBsQuestions(t *testing.T) {
	s := shop()
	if got, want := s.Dependents("Unit"),
		[]graph.Dependent{
			{ID: "Stock", Distance: 1, Through: "Unit", Weight: 1}, {ID: "Order", Distance: 2, Through: "Stock", Weight: 1},
			{ID: "Orders", Distance: 3, Through: "Order", Weight: 3},
		}; !reflect.DeepEqual(got, want) {
		t.Errorf("dependents: %v", got)
	}
	if s.Children("Api")[0].ID != "Orders" || s.Children("Core")[0].ID != "Sales" || s.Types("Core") != 4 {
		t.Error("a project opens into namespaces only if it has several")
	}
	if found := s.Search("order"); len(found) != 2 || found[0].ID != "Order" {
		t.Errorf("search: %v", found)
	}
	if got := s.Dependents("Order"); got[0].ID != "Stock" || got[1].ID != "Orders" {
		t.Errorf("the heaviest dependent is not the first: %v", got)
	}
	if len(s.Around("Unit", 2).Nodes) != 3 {
		t.Errorf("around: %v", s.Around("Unit", 2).Nodes)
	}
}
