package layout_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/testkit/graphtest"
)

const seeds = 300

func nothingHolds(_, _ string) bool { return false }

func TestFlowMapsAreLegible(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds) {
		m := graphtest.Flow(seed, true)
		m.Callers = []graph.Node{{ID: "a", Label: "Orders.Place"}, {ID: "b", Label: "POST /orders"},
			{ID: "c", Label: "Main"}}[:seed%4]
		variant := []graph.Map{
			m, graph.Declutter(m, graph.DeclutterNormal), graph.Declutter(m, graph.DeclutterQuiet), graph.Fold(m, 12, graph.Place{}),
			graph.OnlyKinds(m, []string{graph.Call, graph.Branch}, nil),
			graph.OnlyKinds(m, nil, []string{graph.Call, graph.Loop}),
		}[seed%6]
		d := layout.FlowWithin(float64(seed/6%2*10000), variant, font, layout.Marks{}) // indented, or centred
		if err := illegible(d, nothingHolds); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		for _, node := range variant.Nodes {
			area, drawn := d.Place(node.ID)
			labelled := node.Kind != graph.Branch && node.Kind != graph.Merge
			if !drawn || labelled && !strings.HasPrefix(written(d, area), node.Label) {
				t.Errorf("seed %d: %s shows %q, want %q", seed, node.ID, written(d, area), node.Label)
			}
		}
	}
}

func TestAMapFitsANarrowPaneAndKeepsItsFocus(t *testing.T) {
	t.Parallel()
	const room = 474
	for seed := range uint64(seeds / 3) {
		m := graphtest.Flow(seed, true)
		m = graph.OnlyKinds(m, slices.DeleteFunc(graph.NodeKinds(), func(kind string) bool { return kind == graph.Cause }), nil)
		focus := m.Nodes[int(seed)%len(m.Nodes)]
		narrow := graph.Narrow(m, graph.Place{File: focus.File, Line: focus.Line}, layout.Fits(room, font))
		d := layout.FlowWithin(room, narrow, font, layout.Marks{})
		if _, shown := d.Place(focus.ID); d.Bounds.W() > room || !shown && focus.Kind == graph.Call && focus.Parent == "" {
			t.Errorf("seed %d: the map is %.0f wide, and shows %s: %v", seed, d.Bounds.W(), focus.ID, shown)
		}
		if err := illegible(d, nothingHolds); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestEveryBranchSaysWhatItAsks(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds / 3) {
		m := graphtest.Flow(seed, true)
		asks := map[string]string{}
		for i, node := range m.Nodes {
			if node.Kind == graph.Branch && node.Construct != graph.ConstructTry {
				asks[node.ID], m.Nodes[i].Label = "<"+node.ID+">", "<"+node.ID+">"
			}
		}
		for i, edge := range m.Edges {
			if edge.Kind == graph.ConditionalCall && edge.Label != "else" {
				m.Edges[i].Label = asks[edge.From]
			}
		}
		m = graph.Fold(m, 8+int(seed%20), graph.Place{File: graphtest.File, Line: int(seed) % len(m.Nodes)})
		d := layout.Flow(m, font, layout.Marks{})
		for _, node := range m.Nodes {
			if !strings.Contains(written(d, d.Bounds), asks[node.ID]) {
				t.Errorf("seed %d: %s is blank", seed, node.ID)
			}
		}
	}
}

func TestLinesOfCodeWithoutJumpsDoNotCross(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds) {
		wires := layout.Flow(graphtest.Flow(seed, false), font, layout.Marks{}).Wires
		for _, a := range wires {
			if i := slices.IndexFunc(wires, func(b draw.Wire) bool {
				return a.To != b.To && a.From != b.From && a.To != b.From && a.From != b.To && crosses(a, b)
			}); i >= 0 {
				t.Errorf("seed %d: %s-%s crosses %s-%s", seed, a.From, a.To, wires[i].From, wires[i].To)
				break
			}
		}
	}
}

// crosses reports whether wire a runs sideways right through a vertical part of wire b.
func crosses(a, b draw.Wire) bool {
	for i := 1; i < len(a.Points); i++ {
		across := draw.Around(a.Points[i-1], a.Points[i])
		for j := 1; j < len(b.Points) && across.H() == 0; j++ {
			if down := draw.Around(b.Points[j-1], b.Points[j]); down.W() == 0 && down.Overlaps(across) {
				return true
			}
		}
	}
	return false
}

func TestMarksAndLateCallersMoveNothing(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds / 10) {
		m := graphtest.Flow(seed, true)
		plain := layout.Flow(m, font, layout.Marks{})
		m.Callers = []graph.Node{{ID: "caller", Label: "Main"}}
		last := m.Nodes[len(m.Nodes)/2]
		stop := []graph.Stop{{File: last.File, Line: last.Line}}
		marked := layout.Flow(m, font, layout.Marks{Cursor: "n1", Breakpoints: map[string]bool{last.ID: true},
			Trace: graph.TraceOf(m, stop, stop)})
		if !reflect.DeepEqual(plain.Spots, marked.Spots[1:]) || plain.Bounds.Min.Y != marked.Bounds.Min.Y {
			t.Errorf("seed %d: nodes moved", seed)
		}
	}
}

func TestALongNamedCallerIsCountedAndDoesNotWidenTheMap(t *testing.T) {
	t.Parallel()
	m := graphtest.Flow(1, false)
	m.Callers = []graph.Node{{ID: "test", Label: "SorterTests." + strings.Repeat("Sort_ShouldSort", 9)},
		{ID: "own", Label: "Sorter.SortAll"}}
	d := layout.Flow(m, font, layout.Marks{})
	if d.Spots[0].ID != "own" || d.Spots[1].ID != layout.MoreCallers ||
		d.Bounds.W() != layout.Flow(graphtest.Flow(1, false), font, layout.Marks{}).Bounds.W() {
		t.Errorf("the callers are drawn as %v", d.Spots[:2])
	}
}

func TestANewCallMovesOnlyWhatComesAfterIt(t *testing.T) {
	t.Parallel()
	before := graph.Map{
		Nodes: []graph.Node{{ID: "entry", Kind: graph.Entry}, {ID: "if", Kind: graph.Branch},
			{ID: "a", Kind: graph.Call}, {ID: "b", Kind: graph.Call}},
		Edges: []graph.Edge{{From: "entry", To: "if"}, {From: "if", To: "b"}, {From: "if", To: "a"}, {From: "a", To: "b"}},
	}
	after := before
	after.Nodes = slices.Insert(slices.Clone(before.Nodes), 3, graph.Node{ID: "new", Kind: graph.Call})
	after.Edges = append(slices.Clone(before.Edges[:3]), graph.Edge{From: "a", To: "new"}, graph.Edge{From: "new", To: "b"})
	was, now := layout.Flow(before, font, layout.Marks{}), layout.Flow(after, font, layout.Marks{})
	for _, node := range before.Nodes {
		from, _ := was.Place(node.ID)
		to, _ := now.Place(node.ID)
		if moved := to.Min.Sub(from.Min); moved.X != 0 || (moved.Y > 0) != (node.ID == "b") {
			t.Errorf("%s moved by %v", node.ID, moved)
		}
	}
}

func TestAnExceptionKeepsItsWholeNameWhereThatFits(t *testing.T) {
	t.Parallel()
	for label, want := range map[string]string{"catch OrderException": "catch OrderException",
		"catch ObjectDisposedTwiceException": "catch ObjectDisposedTwice"} {
		d := layout.Flow(graph.Map{Nodes: []graph.Node{{ID: "catch", Kind: graph.Catch, Label: label}}}, font, layout.Marks{})
		if !slices.ContainsFunc(d.Texts, func(text draw.Text) bool { return text.Text == want }) {
			t.Errorf("%q is drawn as %v", label, d.Texts)
		}
	}
}

func TestALongConditionIsShortenedAndAnExitSaysWhatItReturns(t *testing.T) {
	const asked = "Serializer.Options.MetadataPropertyHandling == MetadataPropertyHandling.ReadAhead"
	m := graph.Map{Nodes: []graph.Node{
		{ID: "entry", Kind: graph.Entry}, {ID: "if", Kind: graph.Branch, Label: asked[:47] + "…", Detail: asked}, {ID: "exit", Kind: graph.Exit},
	}, Edges: []graph.Edge{
		{From: "entry", To: "if", Kind: graph.Call}, {From: "if", To: "exit", Kind: graph.Call, Returns: "total"},
		{From: "if", To: "exit", Kind: graph.ConditionalCall, Label: asked[:47] + "…", Returns: "null"},
	}}
	var written []string
	for _, text := range layout.Flow(m, font, layout.Marks{}).Texts {
		written = append(written, strings.TrimSpace(text.Text))
	}
	if got := strings.Join(written, " "); got != "MetadataPropertyHandling == ReadAhead total null" {
		t.Errorf("the map says %q", got)
	}
}
