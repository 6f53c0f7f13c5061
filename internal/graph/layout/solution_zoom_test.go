package layout_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/testkit/graphtest"
)

// monitor is the room that the map has on a small monitor.
var monitor = draw.Pt(978, 798)

func checkReadable(t *testing.T, name string, s *graph.Solution, fitted layout.Fitted) {
	t.Helper()
	if !fitted.Whole || fitted.Bounds.W()*fitted.At > monitor.X+1 || fitted.Bounds.H()*fitted.At > monitor.Y+1 {
		t.Errorf("%s: %v does not fit at %.2f", name, fitted.Bounds, fitted.At)
	}
	for _, text := range fitted.Texts {
		if text.Size*fitted.At < layout.ReadingSize-0.01 {
			t.Errorf("%s: %q shows at size %.1f", name, text.Text, text.Size*fitted.At)
		}
	}
	for _, node := range fitted.Shown.Nodes {
		area, _ := fitted.Place(node.ID)
		if label := strings.ReplaceAll(s.ShortName(node), " ", ""); !strings.Contains(written(fitted.Drawing, area), label) {
			t.Errorf("%s: %s is not written in its box", name, label)
		}
	}
	if err := illegible(fitted.Drawing, func(outer, inner string) bool { return slices.Contains(s.Ancestors(inner), outer) }); err != nil {
		t.Errorf("%s: %v", name, err)
	}
}

func TestSeededSolutionsOfAnySizeAreReadableWhenFitted(t *testing.T) {
	t.Parallel()
	namings := map[string]func(i int) (name, folder string){
		"by name":    func(i int) (string, string) { return fmt.Sprintf("Contoso.Area%d.Service%d", i%17, i), "" },
		"by folder":  func(i int) (string, string) { return fmt.Sprint("Module", i), fmt.Sprint("src/Team", i%7) },
		"no pattern": func(i int) (string, string) { return fmt.Sprintf("Library%03d", i), "" },
	}
	for naming, named := range namings {
		for _, size := range []int{12, 30, 40, 400} {
			for _, reach := range []int{1, size} { // a chain, and a web
				random := rand.New(rand.NewPCG(uint64(size), 3))
				m, folders := graph.Map{}, map[string]string{}
				for i := range size {
					id := fmt.Sprint("p", i)
					label, folder := named(i)
					m.Nodes, folders[id] = append(m.Nodes, graph.Node{ID: id, Kind: graph.Project, Label: label, Construct: "library"}), folder
					for range min(i, 3) {
						m.Edges = append(m.Edges, graph.Edge{From: id, To: fmt.Sprint("p", i-1-random.IntN(min(reach, i))), Kind: graph.References})
					}
				}
				s := graph.NewSolution(graph.Grouped(m, folders, nil, size > graph.MostSideBySide))
				name := fmt.Sprintf("%d projects %s, reach %d", size, naming, reach)
				checkReadable(t, name, s, layout.FitSolution(s, font, layout.Options{Levels: graph.Levels()}, monitor, true))
				if s.Projects("") != size {
					t.Errorf("%s: %d projects are left", name, s.Projects(""))
				}
			}
		}
	}
}

func TestFittingClosesWhatCannotBeRead(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		m := graphtest.Solution(seed, 1+int(seed), 6+20*int(seed))
		s := graph.NewSolution(m)
		fitted := layout.FitSolution(s, font, opened(m, 1), monitor, true)
		checkReadable(t, fmt.Sprint("seed ", seed), s, fitted)
		if seed == 0 && len(fitted.Folded) > 0 || seed > 4 && len(fitted.Folded) == 0 {
			t.Errorf("seed %d: folded %v", seed, fitted.Folded)
		}
	}
}

func TestZoomingMovesNoBoxAndShrinksNoName(t *testing.T) {
	t.Parallel()
	m := graphtest.Solution(5, 6, 60)
	s, options := graph.NewSolution(m), opened(m, len(m.Nodes))
	natural := layout.Solution(s, font, options)
	for options.Zoom = natural.LeastZoom; options.Zoom < 1.1; options.Zoom += 0.03 {
		result := layout.Solution(s, font, options)
		if !slices.Equal(bodies(result.Drawing), bodies(natural.Drawing)) {
			t.Errorf("boxes move at zoom %.2f", options.Zoom)
		}
		if slices.ContainsFunc(result.Texts, func(text draw.Text) bool { return text.Size*options.Zoom < layout.ReadingSize-0.01 }) {
			t.Errorf("a text is too small at zoom %.2f", options.Zoom)
		}
		if err := illegible(result.Drawing, func(outer, inner string) bool { return slices.Contains(s.Ancestors(inner), outer) }); err != nil {
			t.Errorf("zoom %.2f: %v", options.Zoom, err)
		}
	}
}
