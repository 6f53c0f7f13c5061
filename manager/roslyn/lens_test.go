package roslyn_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/manager/roslyn"
)

const lensFile = "Web/Lens.cs"

// lens gives the map that the default profile shows at the ‸ of a method's body.
func (w *workbench) lens(body string) (graph.Map, graph.Place) {
	at := w.set(lensFile, "class Lens(List<int> items)\n{\nint count;\nbool Ok(int n) => n > 0;\nint Run(int n)\n{\n"+body+"\n}\n}\n")
	focus := graph.Place{File: at.File, Line: at.Line, Column: at.Column}
	return graph.Fold(graph.Declutter(w.flow(at, roslyn.Limits{Statement: true}), graph.DeclutterNormal), 40, focus), focus
}

func said(m graph.Map) string {
	texts := slices.DeleteFunc(each(m.Nodes[1:], func(n graph.Node) string { return n.Label }), func(s string) bool { return s == "" })
	return strings.Join(texts, " | ")
}

func TestTheFlowMapIsALensOnTheCursor(t *testing.T) {
	w := solution(t)
	for _, c := range [][2]string{
		{"Ok(1);\n‸count++;\nn--;\nreturn n;", "Ok | count++"},
		{"‸Ok(1);\ncount++;\nreturn n;", "Ok"},
		{"count++;\n// a rem‸ark\nreturn n;", "count++"},
		{"if (n > 0)\n‸Console.WriteLine(n);\nreturn n;", "n > 0 | Console.WriteLine(n)"},
		{"‸if (n > 0) Console.WriteLine(n);\nreturn n;", "if (n > 0) Console.WriteLine(n)"},
		{"if (n > 0 // why\n&& n < 9) Console.WriteLine(n); else ‸Ok(n);\nreturn n;", "n > 0 && n < 9 | Console.WriteLine | Ok"},
		{"if (n > 0) { Console.WriteLine(n); count = n; }\n‸return n;", "n > 0 | count = n | return"},
		{"switch (n) { case 1: count = 2; break; case 2: break; default: ‸Ok(n); break; }\nreturn n;", "n | count = 2 | break | Ok"},
		{"var a = n > 1 ? 1 : 2;\n‸return n > 0 ? Run(a) : -1;", "n > 0 | Run | -1"},
		{"if (n > 1) if (n > 2) Console.WriteLine(n); else Console.Write(n);\n‸items.Add(n);\nreturn n;", "List.Add"},
	} {
		if m, _ := w.lens(c[0]); said(m) != c[1] || malformed(m) != "" {
			t.Errorf("%q is drawn as\n%s", c[0], sketch(m))
		}
	}

	t.Run("a long chain keeps the cursor's arm, not the ends of the others", func(t *testing.T) {
		var chain strings.Builder
		for i := range 500 {
			fmt.Fprintf(&chain, "if (n == %d)\n{\nOk(%d);\n%sitems.Add(n);\n}\nelse ", i, i, map[bool]string{true: "‸"}[i == 400])
		}
		m, focus := w.lens(chain.String() + "{ }\nreturn n;")
		holds(t, said(m), "n == 399 | ", "n == 400 | Ok | List.Add | n == 401")
		way := m.WayTo(m.NodeAt(focus.File, focus.Line, focus.Column))
		if !slices.ContainsFunc(m.Edges, func(e graph.Edge) bool { return way[e] && e.Label == "n == 400" }) {
			t.Errorf("the way to the cursor is %v", way)
		}
	})

	t.Run("thirty levels fit the pane, and each says what it asks", func(t *testing.T) {
		const room, levels = 474, 30
		var nest strings.Builder
		for i := range levels {
			fmt.Fprintf(&nest, []string{"if (n > %d) {\n", "while (n < %d) {\n"}[i%2], i)
		}
		m, focus := w.lens(nest.String() + "‸items.Add(n);\n" + strings.Repeat("Ok(n); }\n", levels) + "return n;")
		font := draw.PlainFont()
		d := layout.FlowWithin(room, graph.Narrow(m, focus, layout.Fits(room, font)), font, layout.Marks{})
		written := strings.Join(each(d.Texts, func(text draw.Text) string { return text.Text + ";" }), "")
		for i := range levels {
			holds(t, written, fmt.Sprintf([]string{"n > %d;", "n < %d;"}[i%2], i), "List.Add")
		}
		if d.Bounds.W() > room {
			t.Errorf("the map is %.0f wide", d.Bounds.W())
		}
	})
}

func TestANodeIsLitOnlyIfItRan(t *testing.T) {
	w := solution(t)
	// Each line of a body is one statement, which starts with its count. Ok is on line 4, and the closing brace follows the body.
	for _, c := range []struct {
		body          string
		ok, completed int
		want          string
	}{
		{"1 items.Add(int.Parse(\"x\"));\n0 return 0;", 0, 0, ""},
		{"1 items.Add(int.Parse(\"1\"));\n1 return 0;", 0, 1, "List.Add"},
		{"1 items.Add(Ok(n) ? int.Parse(\"x\") : 0);\n0 items.Clear();", 1, 0, "Ok"},
		{"1 items.Clear();\n1 items.Add(int.Parse(\"x\"));\n0 items.Sort();", 0, 0, "List.Clear"},
		{"1 var a = n > 0 && items.Remove(n);\n1 items.Sort();", 0, 1, "List.Sort"},
		{"1 var a = n > 0 && Ok(n);\n1 items.Sort();", 0, 1, "List.Sort"},
		{"1 var a = n > 0 && Ok(n);\n1 items.Sort();", 1, 1, "Ok List.Sort"},
	} {
		statement := func(line, from, to, times int) graph.Ran {
			return graph.Ran{Stop: graph.Stop{File: lensFile, Line: line, Column: from, EndLine: line, EndColumn: to}, Times: times}
		}
		ran, code := []graph.Ran{statement(4, 19, 24, c.ok), statement(6, 1, 2, 1)}, strings.Split(c.body, "\n")
		for i, line := range code {
			code[i], ran = line[2:], append(ran, statement(7+i, 1, len(line)-1, int(line[0]-'0')))
		}
		m, _ := w.lens("‸" + strings.Join(code, "\n"))
		trace := graph.TraceOfRun(m, append(ran, statement(7+len(code), 1, 2, c.completed)))
		lit := slices.DeleteFunc(slices.Clone(m.Nodes), func(n graph.Node) bool { return n.Kind != graph.Call || !trace.Nodes[n.ID] })
		if got := strings.Join(each(lit, func(n graph.Node) string { return n.Label }), " "); got != c.want {
			t.Errorf("%q lights %q, want %q", c.body, got, c.want)
		}
	}

	m, _ := w.lens("‸items.Add(int.Parse(\"x\"));\nif (n > 0 && items.Remove(n)) { }\nRun(Ok(n) ? 1 : 0);\nreturn 0;")
	stop := func(line int) graph.Stop { return graph.Stop{File: lensFile, Line: line} }
	lit := func(trace graph.Trace, label string) bool {
		return slices.ContainsFunc(m.Nodes, func(n graph.Node) bool { return n.Label == label && trace.Nodes[n.ID] })
	}
	if thrown := graph.TraceOf(m, nil, []graph.Stop{stop(7)}).AtException(m); lit(thrown, "List.Add") || thrown.Next == "" {
		t.Errorf("at an exception in its argument, the call is lit or has no execution point before it: %+v", thrown)
	}
	waiting := graph.TraceOf(m, nil, []graph.Stop{stop(9)})
	if lit(waiting, "List.Remove") || lit(waiting, "Run") || !lit(waiting, "List.Add") {
		t.Errorf("a skipped operand or a later call is lit: %+v", waiting)
	}
}
