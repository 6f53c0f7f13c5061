package roslyn_test

import (
	"fmt"
	"strings"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

// The solution compiles only with both generators' output and the reference that Web has by way of Data.
func TestSolutionLoadsWithoutErrors(t *testing.T) {
	w := solution(t)
	same(t, w.errors(""))
	w.await(roslyn.Ready)
}

func TestDiagnosticsFollowBuffersAcrossProjects(t *testing.T) {
	w := solution(t)
	w.edit(pricing, "int Count(Order order", "int Count(Order order, int shelf")
	broken := []string{"Data/Stores.cs:40 CS7036", "Web/Program.cs:8 CS7036"}
	rig.Must(t, w.Sync(t.Context()))
	rig.Await(t, "background compilation to find both errors", func() ([]roslyn.Diagnostic, bool) {
		known := must(w.KnownDiagnostics(t.Context()))
		return known, len(known) == 2 && known[0].ID == "CS7036"
	})
	same(t, w.errors(""), broken...)
	same(t, w.errors(program), broken[1])
	same(t, solution(t).errors(""))
}

func TestDiagnosticsFollowWhatCodeUsesWithoutNamingIt(t *testing.T) {
	w := solution(t)
	w.set("Core/Bag.cs", "public class Bag { public IEnumerator<int> GetEnumerator() => null!; }")
	w.set("Core/Shelf.cs", "public static class Shelf { public static Bag One() => new(); }")
	w.set("Data/Use.cs", "class Use { void Run() { foreach (var item in Shelf.One()) { } } }")
	same(t, w.errors(""))
	w.edit("Core/Bag.cs", "GetEnumerator", "Items")
	same(t, w.errors(""), "Data/Use.cs:1 CS1579")
}

func TestGeneratorRunsOnceItHasWork(t *testing.T) {
	w := solution(t)
	w.set("Data/Json.cs", `using System.Text.Json.Serialization;
		[JsonSerializable(typeof(int))] partial class Json : JsonSerializerContext { object Use() => Default.Int32; }`)
	same(t, w.errors("Data/Json.cs"))
}

func TestPlacesAreThoseOfAnEditor(t *testing.T) {
	w := solution(t)
	want := w.edit(stores, "1.2m", "/* \u2028 \u0085 */\r\n\r/* 😀\t */ ‸rate")
	if got := must(w.QuickDiagnostics(t.Context(), stores)); len(got) != 1 || got[0].Start() != want ||
		got[0].EndColumn != want.Column+len("rate") {
		t.Errorf("got %v, want one at %v", got, want)
	}
}

func TestErrorsThatCount(t *testing.T) {
	for name, c := range map[string]struct {
		typed string
		want  []string
	}{
		"none":                              {"store.Save(order);‸", nil},
		"a warning":                         {"int unused;‸", nil},
		"a finished statement":              {"store.Sav(order);‸", []string{"CS1061"}},
		"half a call":                       {"store.Sav(‸", nil},
		"half a word":                       {"sto‸", nil},
		"half a declaration":                {"var sum = ‸", nil},
		"a dot before the next line":        {"order.‸", nil},
		"half a condition":                  {"if (order.Pr‸", nil},
		"a brace that is still open":        {"if (member) {‸", nil},
		"a stray token":                     {"store.Save(order);)‸", nil},
		"a call over two lines":             {"store.Sav(order,\n‸", nil},
		"half a statement, beside an error": {"missing();\nint a = 1‸", []string{"CS0103"}},
		"half a statement, left behind":     {"_ = 1\n;_ = 2\n_ = 3;\n_ = 4;‸", []string{"CS1002"}},
		"the same, within one block":        {"if (member) {\n_ = 2\n_ = 3;\n_ = 4;‸\n}", []string{"CS1002"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := solution(t)
			member := must(w.Member(t.Context(), w.edit(pricing, "store.Save(order);", c.typed)))
			holds(t, member.Symbol, "Shop.Core.Pricing.Total")
			same(t, each(member.Errors, func(d roslyn.Diagnostic) string { return d.ID }), c.want...)
		})
	}
	t.Run("an error in another member", func(t *testing.T) {
		w := solution(t)
		w.edit(pricing, "return price;", "return cost;")
		if member := must(w.Member(t.Context(), w.at(pricing, "store.Save"))); len(member.Errors) > 0 {
			t.Error(member.Errors)
		}
	})
}

func TestStructure(t *testing.T) {
	m := must(solution(t).Structure(t.Context()))
	lines := append(
		each(m.Nodes, func(n graph.Node) string {
			return fmt.Sprintf("%s %s %s:%d in %q", n.ID, n.Construct, n.File, n.Line, n.Parent)
		}),
		each(m.Edges, func(e graph.Edge) string { return fmt.Sprintf("%s %s %s ×%d", e.From, e.Kind, e.To, e.Weight) })...)
	golden(t, "structure.golden", strings.Join(lines, "\n")+"\n")
}

func TestShapeChangesOnlyWithTheStructure(t *testing.T) {
	w := solution(t)
	shape := func() string { return must(w.Structure(t.Context())).Shape }
	first := shape()
	w.edit(stores, "namespace Shop.Data;", "\n\nnamespace Shop.Data;")
	w.edit(stores, "stock.Count(order)", "stock.Count(order) + stock.Count(order, 1)")
	if shape() != first {
		t.Error("moved lines and a heavier edge changed the shape")
	}
	w.edit(stores, "1.2m", "new Ledger().Rate")
	if shape() != first {
		t.Error("a name that does not resolve changed the shape")
	}
	w.set("Core/Ledger.cs", "namespace Shop.Core; public class Ledger { public decimal Rate; }")
	uses := must(w.EdgeReferences(t.Context(), "p:Data/Data.csproj", "t:Core/Core.csproj:Shop.Core.Ledger", 0))
	same(t, each(uses, func(r roslyn.Reference) string { return r.From + " " + r.Text }),
		"Shop.Data.FlatTax public override decimal Rate() => new Ledger().Rate;",
		"Shop.Data.FlatTax public override decimal Rate() => new Ledger().Rate;")
	if shape() == first {
		t.Error("a new type left the shape as it was")
	}
	solution(t)
	if shape() != first {
		t.Error("closing the buffers did not bring the shape back")
	}
}

func TestEdgeWeightsCountTheirReferences(t *testing.T) {
	w := solution(t)
	for _, edge := range must(w.Structure(t.Context())).Edges {
		if got := must(w.EdgeReferences(t.Context(), edge.From, edge.To, 0)); len(got) != edge.Weight {
			t.Errorf("%v has %d references", edge, len(got))
		}
	}
}
