package graph

import (
	"fmt"
	"strings"
	"testing"
)

func TestARunLightsOnlyTheWayThatItsCountsProve(t *testing.T) {
	m := Map{Edges: []Edge{
		{From: "entry", To: "price"}, {From: "price", To: "price", Kind: Loop}, {From: "price", To: "if"},
		{From: "if", To: "discount"}, {From: "if", To: "merge"}, {From: "discount", To: "merge"},
		{From: "merge", To: "tax"}, {From: "tax", To: "exit"},
	}}
	// "if (member) Discount();" is two statements on one line.
	for _, node := range []Node{
		{ID: "entry", Kind: Entry, Line: 1, EndLine: 6}, {ID: "price", Kind: Call, Line: 2, Column: 5},
		{ID: "if", Kind: Branch, Line: 3, Column: 5},
		{ID: "discount", Kind: Call, Line: 3, Column: 13}, {ID: "merge", Kind: Merge},
		{ID: "tax", Kind: Call, Line: 4, Column: 5}, {ID: "exit", Kind: Exit, Line: 6},
	} {
		node.File = "a.cs"
		m.Nodes = append(m.Nodes, node)
	}
	for want, times := range map[string][4]int{
		"entry>price price>price price>if if>merge merge>tax tax>exit ×3":                            {3, 1, 0, 1},
		"entry>price price>price price>if if>discount discount>merge merge>tax tax>exit ×1":          {1, 1, 1, 1},
		"entry>price price>price price>if if>discount if>merge discount>merge merge>tax tax>exit ×2": {2, 2, 1, 2},
		"entry>price price>price ×2": {2, 0, 0, 0}, // it threw
		"×0":                         {},
	} {
		trace := TraceOfRun(m, []Ran{
			{Stop{"a.cs", 2, 1, 2, 20, false}, times[0]}, {Stop{"a.cs", 3, 1, 3, 12, false}, times[1]},
			{Stop{"a.cs", 3, 13, 3, 24, false}, times[2]}, {Stop{"a.cs", 4, 1, 4, 20, false}, times[3]},
		})
		var lit []string
		for _, edge := range m.Edges {
			if trace.Edges[edge] && trace.Nodes[edge.To] {
				lit = append(lit, edge.From+">"+edge.To)
			}
		}
		if got := strings.Join(append(lit, fmt.Sprint("×", trace.Turns["price"])), " "); got != want ||
			trace.Nodes["discount"] != (times[2] > 0) {
			t.Errorf("for %v: %s", times, got)
		}
	}
}
