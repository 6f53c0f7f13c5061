package graph_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/testkit/graphtest"
)

// unsound says what is wrong with a flow map, such as a loose edge, a backward edge or an unreachable node.
func unsound(m graph.Map) string {
	index, reached := m.Index(), map[string]bool{m.Nodes[0].ID: true}
	for _, edge := range m.Edges {
		from, known := index[edge.From]
		to, alsoKnown := index[edge.To]
		if !known || !alsoKnown || to <= from && edge.Kind != graph.Loop {
			return "the edge " + edge.From + "-" + edge.To + " is loose or runs backwards"
		}
		reached[edge.To] = true
	}
	if len(reached) != len(m.Nodes) {
		return "a node cannot be reached"
	}
	return ""
}

func TestDeclutterAndFoldingKeepAMapWhole(t *testing.T) {
	for seed := range uint64(300) {
		m := graphtest.Flow(seed, true)
		normal, quiet := graph.Declutter(m, graph.DeclutterNormal), graph.Declutter(m, graph.DeclutterQuiet)
		limit := 1 + int(seed%45)
		folded := graph.Fold(normal, limit, graph.Place{})
		for _, result := range []graph.Map{normal, quiet, folded} {
			if fault := unsound(result); fault != "" {
				t.Fatalf("seed %d: %s", seed, fault)
			}
		}
		if len(quiet.Nodes) > len(normal.Nodes) || len(folded.Nodes) > limit ||
			folded.Truncated != (len(normal.Nodes) > limit) {
			t.Fatalf("seed %d: %d normal, %d quiet, %d within %d", seed, len(normal.Nodes), len(quiet.Nodes),
				len(folded.Nodes), limit)
		}
		if !reflect.DeepEqual(m, graphtest.Flow(seed, true)) {
			t.Fatalf("seed %d: the map that was given has changed", seed)
		}
	}
}

func TestFoldsCountWhatTheyHide(t *testing.T) {
	for seed := range uint64(100) {
		m, count := graphtest.Flow(seed, false), 0
		for _, node := range graph.Fold(m, 10, graph.Place{}).Nodes {
			count += max(node.Folded, 1)
		}
		if count != len(m.Nodes) {
			t.Errorf("seed %d: %d nodes are accounted for, of %d", seed, count, len(m.Nodes))
		}
	}
}

// total is a method with a guard, a loop and a conditional call, one node to a line.
func total() graph.Map {
	m := graph.Map{Callers: []graph.Node{{ID: "caller", File: "Api.cs", Line: 7}}}
	for i, node := range strings.Fields("entry:entry guard:branch throw:throw loop:merge price:call member:branch " +
		"discount:call join:merge log:call tax:call exit:exit") {
		id, kind, _ := strings.Cut(node, ":")
		m.Nodes = append(m.Nodes, graph.Node{ID: id, Kind: kind, File: "P.cs", Line: 10 * (i + 1)})
	}
	m.Nodes[0].EndLine, m.Nodes[3].Construct, m.Nodes[8].Noise = 110, graph.ConstructLoop, "logging"
	for pair := range strings.FieldsSeq("entry-guard guard-loop guard-throw loop-price price-member member-join " +
		"member-discount discount-join join-log log-tax tax-exit") {
		from, to, _ := strings.Cut(pair, "-")
		m.Edges = append(m.Edges, graph.Edge{From: from, To: to, Kind: graph.Call})
	}
	m.Edges = append(m.Edges, graph.Edge{From: "price", To: "loop", Kind: graph.Loop})
	return m
}

func TestNoiseIsHiddenUnlessItIsAtFault(t *testing.T) {
	m := total()
	if calm := graph.Declutter(m, graph.DeclutterNormal); calm.Hidden != 1 ||
		!slices.Contains(calm.Edges, graph.Edge{From: "join", To: "tax", Kind: graph.Call}) {
		t.Errorf("%+v", calm)
	}
	m.Nodes, m.Edges = append(m.Nodes, graph.Node{ID: "why", Kind: graph.Cause}),
		append(m.Edges, graph.Edge{From: "log", To: "why", Kind: graph.Cause})
	if _, kept := graph.Declutter(m, graph.DeclutterQuiet).Find("log"); !kept {
		t.Error("the call with the error is hidden")
	}
}

func TestTheTraceHoldsOnlyWhatMustHaveRun(t *testing.T) {
	hit := func(line int) graph.Stop { return graph.Stop{File: "P.cs", Line: line} }
	step := func(line int) graph.Stop { return graph.Stop{File: "P.cs", Line: line, Stepped: true} }
	for name, c := range map[string]struct {
		path             []graph.Stop
		nodes, at, unlit string
		turns            int
	}{
		"a breakpoint in an arm": {[]graph.Stop{hit(70)}, "caller discount entry guard loop member", "discount",
			"member-join", 0},
		"a breakpoint after it": {[]graph.Stop{hit(100)}, "caller entry guard join log loop member tax", "tax",
			"member-join member-discount", 0},
		"stepping past the arm": {[]graph.Stop{hit(60), step(90)}, "caller entry guard join log loop member", "log",
			"member-discount", 0},
		"three turns": {[]graph.Stop{hit(50), step(40), step(50), step(55), hit(50), step(60)},
			"caller entry guard loop member price", "member", "guard-throw", 3},
		"a line without a node": {[]graph.Stop{hit(95)}, "caller entry guard join log loop member", "before tax",
			"tax-exit", 0},
		"the next call": {[]graph.Stop{hit(70), hit(20)}, "caller entry guard", "guard",
			"member-discount guard-loop", 0},
	} {
		trace := graph.TraceOf(total(), c.path,
			[]graph.Stop{{File: "Callee.cs", Line: 1}, c.path[len(c.path)-1], {File: "Api.cs", Line: 7}})
		maps.DeleteFunc(trace.Nodes, func(_ string, lit bool) bool { return !lit })
		at := trace.Current
		if trace.Next != "" {
			at = "before " + trace.Next
		}
		if nodes := strings.Join(slices.Sorted(maps.Keys(trace.Nodes)), " "); nodes != c.nodes || at != c.at ||
			trace.Turns["loop"] != c.turns {
			t.Errorf("%s: %s; at %s; %d turns", name, nodes, at, trace.Turns["loop"])
		}
		for _, edge := range total().Edges {
			pair := edge.From + "-" + edge.To
			if trace.Edges[edge] && strings.Contains(c.unlit, pair) || pair == "entry-guard" && !trace.Edges[edge] {
				t.Errorf("%s: %s lit: %v", name, pair, trace.Edges[edge])
			}
		}
	}
}

func TestAnyStopsCanBeTracedOnAnyMap(t *testing.T) {
	for seed := range uint64(300) {
		whole, random := graphtest.Flow(seed, true), rand.New(rand.NewPCG(seed, 0))
		stops := []graph.Stop{{}} // a frame without source
		for range 8 {
			stops = append(stops, graph.Stop{File: graphtest.File, Line: random.IntN(len(whole.Nodes) + 2),
				Stepped: random.IntN(2) == 0})
		}
		for _, m := range []graph.Map{{}, whole, graph.Fold(whole, 1+int(seed%9), graph.Place{}),
			graph.OnlyKinds(whole, []string{graph.Call}, []string{graph.Loop})} {
			trace := graph.TraceOf(m, stops, stops[:seed%4])
			if _, found := m.Find(trace.Current); trace.Current != "" && (!found || !trace.Nodes[trace.Current]) {
				t.Fatalf("seed %d: the execution point %s is not lit", seed, trace.Current)
			}
		}
	}
}

func TestTheCursorFindsTheInnermostNode(t *testing.T) {
	call := func(id string, column, end int) graph.Node {
		return graph.Node{ID: id, Kind: graph.Call, File: "P.cs", Line: 3, EndLine: 3, Column: column, EndColumn: end}
	}
	m := graph.Map{Nodes: []graph.Node{{ID: "entry", Kind: graph.Entry, File: "P.cs", Line: 1, EndLine: 5},
		call("inner", 15, 20), call("outer", 9, 22),
		{ID: "lambda", Kind: graph.Call, File: "P.cs", Line: 2, Column: 5, EndLine: 4, EndColumn: 7}}}
	for at, want := range map[[2]int]string{{1, 4}: "entry", {5, 1}: "", {4, 1}: "lambda", {3, 1}: "inner", {3, 10}: "outer",
		{3, 16}: "inner"} {
		if got := m.NodeAt("P.cs", at[0], at[1]); got != want {
			t.Errorf("%v is at %q, want %q", at, got, want)
		}
	}
}

func TestJSONHasNoNullsAndAlwaysWeighsADependency(t *testing.T) {
	got, err := json.Marshal(graph.Map{Edges: []graph.Edge{{Kind: graph.References}, {Kind: graph.Call}}})
	const want = `{"scope":"","profile":"","truncated":false,"nodes":[],"edges":[` +
		`{"from":"","to":"","kind":"references","label":"","weight":0,"cycle":false},{"from":"","to":"","kind":"call","label":""}]}`
	if err != nil || string(got) != want {
		t.Errorf("%s, %v", got, err)
	}
}

func TestFoldingKeepsTheFocusAndTheBranchesAroundIt(t *testing.T) {
	for seed := range uint64(100) {
		m := graphtest.Flow(seed, false)
		for i := range m.Nodes {
			m.Nodes[i].File, m.Nodes[i].Line, m.Nodes[i].EndLine = "P.cs", i+1, i+1
		}
		for _, node := range m.Nodes {
			folded := graph.Fold(m, 12, graph.Place{File: "P.cs", Line: node.Line})
			if _, shown := folded.Find(node.ID); !shown && node.Kind == graph.Call {
				t.Fatalf("seed %d: %s is folded away", seed, node.ID)
			}
		}
	}
	m := total()
	m.Nodes[4].Label, m.Nodes[4].Symbol = "Price", "P.Price"
	folded := graph.Fold(m, 6, graph.Place{File: "P.cs", Line: 70})
	var shown []string
	for _, node := range folded.Nodes {
		shown = append(shown, node.ID+" "+node.Label)
	}
	if want := "entry ,fold:guard Price,member ,discount ,fold:join …,exit "; strings.Join(shown, ",") != want {
		t.Errorf("got %q, want %q", strings.Join(shown, ","), want)
	}
}
