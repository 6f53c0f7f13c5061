package graph_test

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/graph"
)

// projects makes libraries that are written as "folder/Name".
func projects(paths string) (m graph.Map, folders map[string]string) {
	folders = map[string]string{}
	for each := range strings.FieldsSeq(paths) {
		folder, name := path.Split(each)
		m.Nodes = append(m.Nodes, graph.Node{ID: name, Label: name, Kind: graph.Project, Construct: "library"})
		folders[name] = strings.TrimSuffix(folder, "/")
	}
	return m, folders
}

func outline(s *graph.Solution, id string) string {
	var parts []string
	for _, node := range s.Children(id) {
		part := s.ShortName(node)
		if node.Kind == graph.Group {
			part += "(" + outline(s, node.ID) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestProjectsGroupByFolderOrElseByName(t *testing.T) {
	for paths, want := range map[string]string{
		"src/Web/Site src/Web/Admin src/Data/Sql src/Data/Redis src/Tool": "Tool Data(Sql Redis) Web(Site Admin)",
		"Co.Pay.Api Co.Pay.Core Co.Ship.Api Co.Ship.Core Co.Host":         "Co.Host Pay(Api Core) Ship(Api Core)",
		"One Two": "One Two",
		"App A.Tests B.Tests C.Tests D.Tests tests/Fakes": "App Tests(A.Tests B.Tests C.Tests D.Tests Fakes)",
	} {
		m, folders := projects(paths)
		if got := outline(graph.NewSolution(graph.Grouped(m, folders, graph.TestProjects(m, folders), true)), ""); got != want {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
}

func TestALibraryThatTheProductUsesIsNoTest(t *testing.T) {
	m, folders := projects("App Lab.BloodTests tests/Shared tests/Fakes App.Tests")
	m.Edges = []graph.Edge{{From: "Lab.BloodTests", To: "Shared"}, {From: "App", To: "Lab.BloodTests"}, {From: "App.Tests", To: "Fakes"}}
	if got := slices.Sorted(maps.Keys(graph.TestProjects(m, folders))); !slices.Equal(got, []string{"App.Tests", "Fakes"}) {
		t.Errorf("the tests are %v", got)
	}
}
