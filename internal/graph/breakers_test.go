package graph_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/graph"
)

// tangle makes types from dependencies that are written as "From>To:weight".
func tangle(dependencies string) (m graph.Map) {
	for text := range strings.FieldsSeq(dependencies) {
		parts := strings.FieldsFunc(text, func(r rune) bool { return r == '>' || r == ':' })
		weight, _ := strconv.Atoi(parts[2])
		m.Edges = append(m.Edges, graph.Edge{From: parts[0], To: parts[1], Kind: graph.Uses, Weight: weight})
		for _, id := range parts[:2] {
			if _, found := m.Find(id); !found {
				m.Nodes = append(m.Nodes, graph.Node{ID: id, Kind: graph.Type})
			}
		}
	}
	return m
}

func TestOnlyDependenciesWhoseRemovalBreaksACycleAreMarked(t *testing.T) {
	for dependencies, want := range map[string]string{
		"A>B:9 B>C:9":                         "",
		"A>B:90 B>A:2":                        "B>A",
		"A>B:5 B>C:1 C>A:7":                   "B>C",
		"A>B:9 B>A:1 C>D:2 D>C:9 A>C:1":       "B>A C>D",
		"A>B:9 B>A:1 B>C:9 C>B:1 A>C:9 C>A:1": "",
		// Removing Bson>Core would break the cycles too, but that is the way that the code is meant to lean.
		"Bson>Core:200 Core>Bson:1 Core>Text:50 Text>Bson:1": "Text>Bson",
	} {
		var got []string
		for _, edge := range graph.Breakers(tangle(dependencies)) {
			got = append(got, edge.From+">"+edge.To)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: marked %q, want %q", dependencies, got, want)
		}
	}
}

func TestSeededBreakersAreFewAndEachBreaksItsCycle(t *testing.T) {
	marked := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 2))
		size, pairs := 3+random.IntN(20), map[[2]int]bool{}
		var text strings.Builder
		for range 2 * size {
			if pair := [2]int{random.IntN(size), random.IntN(size)}; pair[0] != pair[1] && !pairs[pair] {
				pairs[pair] = true
				fmt.Fprintf(&text, "t%d>t%d:%d ", pair[0], pair[1], 1+random.IntN(50))
			}
		}
		m := tangle(text.String())
		breakers := graph.Breakers(m)
		marked += len(breakers)
		reaches := func(m graph.Map, from, to string) bool {
			return slices.ContainsFunc(graph.NewSolution(m).Dependents(to), func(d graph.Dependent) bool { return d.ID == from })
		}
		for _, edge := range breakers {
			without := m
			without.Edges = slices.DeleteFunc(slices.Clone(m.Edges), func(e graph.Edge) bool { return e == edge })
			if len(breakers) > 3 || !reaches(m, edge.To, edge.From) || reaches(without, edge.From, edge.To) {
				t.Errorf("seed %d: %v is marked, among %d", seed, edge, len(breakers))
			}
		}
	}
	if marked < 100 {
		t.Errorf("only %d dependencies were marked", marked)
	}
}

func TestAChangeIsMarkedAtEveryLevel(t *testing.T) {
	with := func(from, to string) graph.ChangeMarks {
		m := shop().Map
		m.Edges = slices.DeleteFunc(slices.Clone(m.Edges), func(e graph.Edge) bool { return e.From == "Order" })
		m.Edges = append(m.Edges, graph.Edge{From: from, To: to, Kind: graph.Uses, Weight: 1})
		return graph.NewSolution(m).Mark([]string{from, from, "Gone"}, []graph.Link{{From: from, To: to}, {From: from, To: "Gone"}})
	}
	for change, want := range map[string]string{
		"Cart Order":  "map[{Cart Order}:2] map[Core:2 Sales:2] []",
		"Orders Unit": "map[{Api Core}:1] map[] []",
		"Unit Cart":   "map[{Store Sales}:1] map[Core:1] []",
		"Unit Stock":  "map[{Stock Unit}:3 {Unit Stock}:4] map[Core:4 Store:4] [[Unit Stock]]",
		"Cart Unit":   "map[{Sales Store}:4 {Store Sales}:3] map[Core:4] [[Sales Store]]",
		"Order Stock": "map[{Sales Store}:4 {Store Sales}:3] map[Core:4] [[Sales Store] [Order Stock]]",
	} {
		from, to, _ := strings.Cut(change, " ")
		if marks := with(from, to); fmt.Sprint(marks.Lines, marks.Within, marks.Cycles) != want {
			t.Errorf("%s: got %v %v %v, want %s", change, marks.Lines, marks.Within, marks.Cycles, want)
		}
	}
	if got := with("Cart", "Order").Types; !reflect.DeepEqual(got, map[string]int{"Cart": 1, "Sales": 1, "Core": 1}) {
		t.Errorf("changed types: %v", got)
	}
}
