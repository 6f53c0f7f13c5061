package layout_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/testkit/graphtest"
)

// opened opens every nth project and namespace.
func opened(m graph.Map, nth int) layout.Options {
	options := layout.Options{Levels: graph.Levels(), Open: map[string]bool{}}
	for i, node := range m.Nodes {
		options.Open[node.ID] = i%nth == 0
	}
	return options
}

func TestSolutionMapsAreLegible(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds / 5) {
		m := graphtest.Solution(seed, 1+int(seed%9), 10+int(seed))
		s, options := graph.NewSolution(m), opened(m, 1+int(seed%3))
		options.Selected = m.Nodes[int(seed)%len(m.Nodes)].ID
		result := layout.Solution(s, font, options)
		if err := illegible(result.Drawing, func(outer, inner string) bool {
			return slices.Contains(s.Ancestors(inner), outer)
		}); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		for _, edge := range result.Shown.Edges {
			from, _ := result.Place(edge.From)
			if to, _ := result.Place(edge.To); !edge.Cycle && from.Max.Y >= to.Min.Y {
				t.Errorf("seed %d: %s is not above %s, which it depends on", seed, edge.From, edge.To)
			}
		}
		if again := layout.Solution(s, font, options); !reflect.DeepEqual(result, again) {
			t.Errorf("seed %d: laid out differently the second time", seed)
		}
	}
}

func TestFewDependenciesCross(t *testing.T) {
	t.Parallel()
	crossings, wires := 0, 0
	for seed := range uint64(40) {
		m := graphtest.Solution(seed, 4+int(seed%6), 40)
		d := layout.Solution(graph.NewSolution(m), font, opened(m, 1+int(seed%2)*len(m.Nodes))).Drawing
		for i, a := range d.Wires {
			for _, b := range d.Wires[:i] {
				if a.Arrow && b.Arrow {
					crossings += intersections(a.Points, b.Points)
				}
			}
		}
		wires += len(d.Wires)
	}
	if wires < 800 || crossings*8 > wires {
		t.Errorf("%d crossings among %d lines, where one in eight is allowed", crossings, wires)
	}
}

func intersections(a, b []draw.Point) (count int) {
	side := func(p, q, r draw.Point) float64 { return (q.X-p.X)*(r.Y-p.Y) - (q.Y-p.Y)*(r.X-p.X) }
	for i := 1; i < len(a); i++ {
		for j := 1; j < len(b); j++ {
			if side(a[i-1], a[i], b[j-1])*side(a[i-1], a[i], b[j]) < 0 &&
				side(b[j-1], b[j], a[i-1])*side(b[j-1], b[j], a[i]) < 0 {
				count++
			}
		}
	}
	return count
}

func TestANewTypeOrDependencyMovesNothing(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds / 5) {
		m := graphtest.Solution(seed, 1, 5+int(seed))
		options := opened(m, len(m.Nodes))
		first, last := m.Nodes[2], m.Nodes[len(m.Nodes)-1]
		options.Open[first.Parent] = true
		before := layout.Solution(graph.NewSolution(m), font, options)

		m.Nodes = append(m.Nodes, graph.Node{ID: "new", Kind: graph.Type, Label: "Coupon", Parent: first.Parent})
		m.Edges = append(m.Edges, graph.Edge{From: first.ID, To: "new", Kind: graph.Uses},
			graph.Edge{From: last.ID, To: first.ID, Kind: graph.Uses})
		options.Slots = before.Slots
		s := graph.NewSolution(m)
		after := layout.Solution(s, font, options)

		if _, drawn := after.Place("new"); !drawn {
			t.Errorf("seed %d: the new type is missing", seed)
		}
		for _, node := range before.Shown.Nodes {
			was, _ := before.Place(node.ID)
			if now, _ := after.Place(node.ID); node.Kind == graph.Type && now != was {
				t.Errorf("seed %d: %s moved from %v to %v", seed, node.ID, was, now)
			}
		}
		if err := illegible(after.Drawing, func(outer, inner string) bool {
			return slices.Contains(s.Ancestors(inner), outer)
		}); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestClosingAProjectPutsItsNeighboursBack(t *testing.T) {
	t.Parallel()
	m := graphtest.Solution(1, 8, 80)
	s, closed, open := graph.NewSolution(m), layout.Options{Levels: graph.Levels()}, opened(m, 1)
	before := layout.Solution(s, font, closed)
	open.Slots = before.Slots
	closed.Slots = layout.Solution(s, font, open).Slots
	if after := layout.Solution(s, font, closed); !reflect.DeepEqual(before.Spots, after.Spots) {
		t.Error("the projects are not where they were")
	}
}

func TestTheProfileLimitsWhatOpens(t *testing.T) {
	t.Parallel()
	m := graphtest.Solution(2, 3, 90)
	options := opened(m, 1)
	options.MaxNodes = 20
	if shown := layout.Solution(graph.NewSolution(m), font, options).Shown; len(shown.Nodes) != 20 || !shown.Truncated {
		t.Errorf("%d nodes, truncated %v; want 20, and truncated", len(shown.Nodes), shown.Truncated)
	}
	options.Levels = []string{graph.Project}
	if shown := layout.Solution(graph.NewSolution(m), font, options).Shown; len(shown.Nodes) != 3 {
		t.Errorf("%d nodes at depth 1, want the 3 projects", len(shown.Nodes))
	}
}

func TestExportsHoldTheMap(t *testing.T) {
	t.Parallel()
	const awkward = `Parse<T>("a&b\")`
	m := graph.Map{
		Nodes: []graph.Node{{ID: "entry", Kind: graph.Entry, Label: "Run()"},
			{ID: `call:"x"`, Kind: graph.Call, Label: awkward}},
		Edges: []graph.Edge{{From: "entry", To: `call:"x"`, Kind: graph.Call}},
	}
	export := func(format string, m graph.Map) *bytes.Buffer {
		var out bytes.Buffer
		if err := layout.Export(&out, format, m, layout.Any(m, font), draw.Painter{Font: font}); err != nil {
			t.Fatal(err)
		}
		return &out
	}
	if dot := export("dot", m).String(); !strings.Contains(dot, `"entry" -> "call:\"x\""`) ||
		!strings.Contains(dot, `label="Parse<T>(\"a&b\\\")"`) {
		t.Errorf("DOT:\n%s", dot)
	}
	if texts := textOf(t, export("svg", m)); !slices.Contains(texts, awkward) {
		t.Errorf("the SVG holds %q", texts)
	}
	textOf(t, export("svg", graph.Map{}))
	export("png", graph.Map{})
	picture, err := png.Decode(export("png", m))
	if err != nil {
		t.Fatal(err)
	}
	var bright int
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if red, _, _, _ := picture.At(x, y).RGBA(); red > 0xc000 {
				bright++
			}
		}
	}
	if bright < 200 {
		t.Errorf("the PNG has %d pixels of text", bright)
	}
	if err := layout.Export(io.Discard, "gif", m, nil, draw.Painter{}); err == nil {
		t.Error("a GIF was not refused")
	}
}

func textOf(t *testing.T, svg io.Reader) (texts []string) {
	t.Helper()
	for decoder := xml.NewDecoder(svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}
