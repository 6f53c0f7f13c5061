package roslyn_test

import (
	"fmt"
	"strings"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

func places(symbols []roslyn.Symbol) []string {
	return each(symbols, func(s roslyn.Symbol) string { return fmt.Sprintf("%s %s:%d", s.Symbol, s.File, s.Line) })
}

func holders(references []roslyn.Reference) []string {
	return each(references, func(r roslyn.Reference) string { return r.From })
}

func TestDefinition(t *testing.T) {
	w := solution(t)
	for _, marked := range []string{"pricing.‸Total", "pricing.Total‸("} {
		same(t, places(must(w.Definition(t.Context(), w.at(program, marked)))), "Shop.Core.Pricing.Total Core/Pricing.cs:35")
	}
	same(t, places(must(w.Definition(t.Context(), w.at(pricing, "\n‸\n")))))
}

func TestDefinitionWithoutSource(t *testing.T) {
	w := solution(t)
	for marked, want := range map[string][]string{
		"File.‸WriteAllText": {"public static class File", "/// Creates a new file"},
		"‸decimal Rate":      {"public struct Decimal"},
	} {
		found := must(w.Definition(t.Context(), w.at(stores, marked)))
		if len(found) != 1 || !found[0].External {
			t.Fatalf("%s leads to %v", marked, found)
		}
		listing := rig.Read(t, found[0].File)
		holds(t, listing, want...)
		same(t, []string{strings.Split(listing, "\n")[found[0].Line-1][found[0].Column-1 : found[0].EndColumn-1]}, found[0].Name)
	}
	same(t, places(must(w.Definition(t.Context(), w.at(program, "Web.‸Home")))), "Web.Home Web/Home.razor:1")
}

func TestImplementations(t *testing.T) {
	w := solution(t)
	same(t, places(must(w.Implementations(t.Context(), w.at(pricing, "store.‸Save")))),
		"Shop.Data.CachedStore.Save Data/Stores.cs:12", "Shop.Data.FileStore.Save Data/Stores.cs:7",
		"Shop.Data.NullStore.Save Data/Stores.cs:17")
	same(t, places(must(w.Implementations(t.Context(), w.at(pricing, "class ‸Tax")))), "Shop.Data.FlatTax Data/Stores.cs:20")
}

func TestReferencesAndCallers(t *testing.T) {
	w := solution(t)
	count := w.at(pricing, "int ‸Count")
	references := must(w.References(t.Context(), count))
	same(t, holders(references), "Shop.Core.Stock.Count", "Shop.Data.Report.Left", "Program.POST /orders/{id}")
	if !references[0].Declaration || references[1].Declaration {
		t.Errorf("only the first is a declaration: %v", references)
	}
	same(t, holders(must(w.Callers(t.Context(), count))), "Shop.Data.Report.Left", "Program.POST /orders/{id}")
	same(t, holders(must(w.Callers(t.Context(), w.at(pricing, "return ‸price")))), "Shop.Core.Pricing.Total",
		"Shop.Core.Pricing.Discount")
}

func TestCallersAreFoundHoweverTheyCall(t *testing.T) {
	const file = "Core/Calling.cs"
	w := solution(t)
	w.set(file, `namespace Calling;
interface IBell { void Ring(); }
partial class Bell : IBell, System.IDisposable {
    public void Ring() { }
    public void Ring(int times) { }
    public void Ringing() { }
    private int Pitch => 1;
    public T Echo<T>(T sound) => sound;
    public void Dispose() { }
    public int this[int at] => at;
}
partial class Bell { int Tune() => this.Pitch; }
static class Ropes { public static void Pull(this Bell bell) { } }
class Tower(Bell bell) {
    void Plain() => bell.Ring();
    void Maybe() => bell?.@Ring();
    void Through() => ((IBell)bell).Ring();
    System.Action Group() => bell.Ring;
    void Overload() => bell.Ring(2);
    void Longer() => bell.Ringing();
    /// <summary><see cref="Bell.Ring()"/></summary>
    string Words() => "Ring()" + nameof(bell.Ring); // bell.Ring()
    int Inferred() => bell.Echo(1);
    int Given() => bell.Echo<int>(1);
    void Reduced() => bell.Pull();
    void Static() => Ropes.Pull(bell);
    void Using() { using var spare = new Bell(); }
    int Indexed() => bell[0];
    void IBell.() { Plain(); }
}`)
	for member, want := range map[string]string{
		"public void ‸Ring()": "Plain Maybe Through Group", "void ‸Ring(int": "Overload", "int ‸Pitch": "Tune",
		"T ‸Echo":    "Inferred Given",
		"void ‸Pull": "Reduced Static", "void ‸Dispose": "Using", "int ‸this": "Indexed", "void ‸Longer": "", "{ ‸Plain()": "",
	} {
		m := w.flow(w.at(file, member), roslyn.Limits{Callers: true, EntryOnly: true})
		got := strings.NewReplacer("Tower.", "", "Bell.", "").Replace(strings.Join(labels(m, graph.ConstructCaller), " "))
		if got != want || len(m.Nodes) != len(strings.Fields(want))+1 {
			t.Errorf("%s is called by %q in %d nodes, want %q and the entry", member, got, len(m.Nodes), want)
		}
	}
}

func TestOutline(t *testing.T) {
	outline := must(solution(t).Outline(t.Context(), "Web/Accounts.cs"))
	same(t, each(outline, func(i roslyn.OutlineItem) string {
		return fmt.Sprintf("%d %s %s %d:%d %d-%d", i.Depth, i.Kind, i.Name, i.Line, i.Column, i.FirstLine, i.LastLine)
	}), "0 namespace Shop.Web 3:16 3-10", "1 class AccountsController 6:14 5-10", "2 method Find 9:26 8-9")
}

func TestSymbols(t *testing.T) {
	w := solution(t)
	for query, want := range map[string][]string{
		"Store":          {"Shop.Core.IStore", "Shop.Data.FileStore", "Shop.Data.NullStore", "Shop.Data.CachedStore"},
		"TCF":            {"Shop.Flows.Flows.TryCatchFinally"},
		"filestore.save": {"Shop.Data.FileStore.Save"},
		"nothing here":   nil,
	} {
		same(t, each(must(w.Symbols(t.Context(), query, 10)), func(s roslyn.Symbol) string { return s.Symbol }), want...)
	}
}
