package roslyn_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

const (
	flows   = "Core/Flows.cs"
	pricing = "Core/Pricing.cs"
	stores  = "Data/Stores.cs"
	program = "Web/Program.cs"
)

func (w *workbench) flow(at roslyn.Position, limits roslyn.Limits) graph.Map {
	w.t.Helper()
	m := must(w.Flow(w.t.Context(), at, limits))
	if fault := malformed(m); fault != "" {
		w.t.Fatalf("%v: %s\n%s\n%s", at, fault, sketch(m), w.read(at.File))
	}
	return m
}

// malformed checks what the layout relies on.
func malformed(m graph.Map) string {
	index := m.Index()
	if len(index) != len(m.Nodes) {
		return "two nodes have one id"
	}
	reached := map[string]bool{"entry": true}
	for _, edge := range m.Edges {
		from, hasFrom := index[edge.From]
		to, hasTo := index[edge.To]
		if !hasFrom || !hasTo {
			return fmt.Sprintf("%v has a loose end", edge)
		}
		if backward := edge.Kind == graph.Loop || edge.To == "entry"; from == to || backward != (to < from) {
			return fmt.Sprintf("%v runs the wrong way", edge)
		}
		reached[edge.To] = reached[edge.To] || to > from
	}
	for _, node := range m.Nodes {
		if !reached[node.ID] && node.Construct != graph.ConstructCaller {
			return node.ID + " cannot be reached"
		}
		if node.File == "" || node.Line < 1 {
			return node.ID + " has no place"
		}
	}
	return ""
}

// sketch writes a map with one node on a line. A plain edge to the next line is left out.
func sketch(m graph.Map) string {
	index := m.Index()
	lines := []string{m.Scope}
	for i, node := range m.Nodes {
		parts := []string{fmt.Sprint(i), strings.TrimSuffix(node.Kind+"/"+node.Construct, "/"), node.Label}
		if node.Noise != "" {
			parts = append(parts, "("+node.Noise+")")
		}
		for _, place := range node.Implementations {
			parts = append(parts, fmt.Sprintf("[%s:%d]", place.Label, place.Line))
		}
		edges := slices.DeleteFunc(slices.Clone(m.Edges), func(e graph.Edge) bool { return e.From != node.ID })
		if len(edges) == 0 {
			parts = append(parts, "⊣")
		}
		for _, edge := range edges {
			if len(edges) > 1 || edge.Kind != graph.Call || index[edge.To] != i+1 {
				parts = append(parts, fmt.Sprintf("→%d %s", index[edge.To], strings.TrimSuffix(edge.Kind+":"+edge.Label, ":")))
			}
		}
		depth := strings.Count(node.Parent, "#")
		lines = append(lines, strings.Repeat("  ", 1+depth)+strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
	}
	return strings.Join(lines, "\n") + "\n"
}

func labels(m graph.Map, construct string) []string {
	nodes := slices.DeleteFunc(slices.Clone(m.Nodes), func(n graph.Node) bool { return n.Construct != construct })
	return each(nodes, func(n graph.Node) string { return n.Label })
}

func TestFlowOfEveryConstruct(t *testing.T) {
	w := solution(t)
	var got strings.Builder
	for _, item := range must(w.Outline(t.Context(), flows)) {
		if strings.HasPrefix(item.Symbol.Symbol, "Shop.Flows.Flows.") {
			got.WriteString(sketch(w.flow(item.Start(), roslyn.Limits{})))
		}
	}
	for _, place := range [][2]string{
		{flows, "set {"}, {flows, "void Inner() => ‸A()"}, {program, "var app"}, {program, "orders.MapPost"}, {
			program, "static string",
		},
		{pricing, "void Save"}, {pricing, "store.Save"}, {"Core/Retired.cs", "class"},
	} {
		got.WriteString(sketch(w.flow(w.at(place[0], place[1]), roslyn.Limits{})))
	}
	golden(t, "flows.golden", got.String())
}

func TestFlowOpensCallees(t *testing.T) {
	w := solution(t)
	total := w.at(pricing, "store.Save")
	golden(t, "callees.golden", sketch(w.flow(total, roslyn.Limits{Depth: 3})))

	if m := w.flow(total, roslyn.Limits{Depth: 3, MaxNodes: 12}); !m.Truncated || len(m.Nodes) > 12 || len(m.Nodes) <= 6 {
		t.Errorf("within 12 nodes, truncated %v:\n%s", m.Truncated, sketch(m))
	}
	const discount = "call:Shop.Core.Pricing.Discount#1"
	m := w.flow(total, roslyn.Limits{Open: []string{discount, discount + "/" + discount}})
	same(t, labels(m, "if"), "price > 100", "price > 100")
	if call, _ := m.Find(discount); call.Target == nil || call.Target.Line != w.at(pricing, "decimal Discount").Line {
		t.Errorf("the call leads to %v", call.Target)
	}
	handler := w.flow(w.at(program, "var app"), roslyn.Limits{Depth: 2})
	same(t, labels(handler, "conditional"), "stock.Count(order) == 0")
}

func TestFlowListsCallers(t *testing.T) {
	w := solution(t)
	callers := func(file, code string) []string {
		return labels(w.flow(w.at(file, code), roslyn.Limits{Callers: true}), graph.ConstructCaller)
	}
	same(t, callers(pricing, "store.Save"), "Pricing.Total", "Report.Daily", "POST /orders/{id}")
	same(t, callers(stores, "void IStore.Save"), "Pricing.Total", "Report.Archive")
	same(t, callers(program, "static string"), "GET /health")
	same(t, callers("Web/Accounts.cs", "Ok(id)"), "GET /api/Accounts/{id}")
}

func TestFlowIsEmptyOutsideMembers(t *testing.T) {
	w := solution(t)
	for _, at := range []roslyn.Position{
		w.at(pricing, "namespace"), w.at(pricing, "public class Stock"), {File: "Core/Core.csproj", Line: 1},
	} {
		if m := w.flow(at, roslyn.Limits{}); m.Scope != "" || len(m.Nodes) > 0 {
			t.Errorf("%v is mapped as %s", at, m.Scope)
		}
	}
	_, err := w.Flow(t.Context(), roslyn.Position{File: "Core/Absent.cs", Line: 1}, roslyn.Limits{})
	holds(t, fmt.Sprint(err), "Core/Absent.cs does not exist")
}

func TestFlowKeepsIDsOverEdits(t *testing.T) {
	w := solution(t)
	before := w.flow(w.at(flows, "void BreakAndContinue"), roslyn.Limits{})
	after := w.flow(w.edit(flows, "void BreakAndContinue(int[] items) {",
		"void BreakAndContinue(int[] items) {\n‸if (count > 0) C();\n"), roslyn.Limits{})
	for _, node := range before.Nodes {
		if now, found := after.Find(node.ID); !found || now.Label != node.Label {
			t.Errorf("%s has become %q", node.ID, now.Label)
		}
	}
}

func TestCause(t *testing.T) {
	causes := func(w *workbench, at roslyn.Position) []string {
		nodes := slices.DeleteFunc(w.flow(at, roslyn.Limits{Cause: true}).Nodes, func(n graph.Node) bool {
			return n.Kind != graph.Cause
		})
		return each(nodes, func(n graph.Node) string { return fmt.Sprintf("%s %s %s:%d", n.Construct, n.Label, n.File, n.Line) })
	}
	t.Run("a wrong argument, declared in another project", func(t *testing.T) {
		w := solution(t)
		same(t, causes(w, w.edit(stores, "stock.Count(order)", `stock.Count(‸"x")`)),
			"declaration Stock.Count(Order) Core/Pricing.cs:12")
	})
	t.Run("a changed signature", func(t *testing.T) {
		w := solution(t)
		changed := w.edit(pricing, "Count(Order order)", "Count(‸Order order, int shelf)")
		same(t, causes(w, w.at(stores, "stock.Count")), "declaration Stock.Count(Order, int) Core/Pricing.cs:12",
			"caller POST /orders/{id} Web/Program.cs:8")
		same(t, causes(w, changed), "caller Report.Left Data/Stores.cs:40", "caller POST /orders/{id} Web/Program.cs:8")
	})
	t.Run("a missing member", func(t *testing.T) {
		w := solution(t)
		w.edit(pricing, "int Count(", "int Tally(")
		same(t, causes(w, w.at(stores, "stock.Count")), "declaration Stock Core/Pricing.cs:10",
			"caller POST /orders/{id} Web/Program.cs:8")
	})
	t.Run("a changed result", func(t *testing.T) {
		w := solution(t)
		w.edit(pricing, "int Count(Order order) => order.Id", `string Count(Order order) => ""`)
		same(t, causes(w, w.at(stores, "stock.Count")), "declaration Stock.Count(Order) Core/Pricing.cs:12",
			"caller POST /orders/{id} Web/Program.cs:8")
	})
	t.Run("an unknown name", func(t *testing.T) {
		w := solution(t)
		same(t, causes(w, w.edit(stores, "1.2m", "‸rate")),
			"error The name 'rate' does not exist in the current c… Data/Stores.cs:22")
	})
}

// Code is broken for most of the time that it is being typed.
func TestFlowOfDamagedCodeIsWellFormed(t *testing.T) {
	rig.Slow(t)
	w := solution(t)
	source := w.read(flows)
	start := strings.Index(source, "public class Flows")
	random := rand.New(rand.NewPCG(1, 2))
	for range 120 {
		at := start + random.IntN(len(source)-start-40)
		from := start + random.IntN(len(source)-start-40)
		cursor := w.set(flows, source[:at]+source[from:from+random.IntN(40)]+"‸"+source[at+random.IntN(20):])
		m := w.flow(cursor, roslyn.Limits{Depth: 3, MaxNodes: 100, Cause: true, Statement: true})
		if calm := graph.Declutter(m, graph.DeclutterQuiet); len(m.Nodes) > 0 && malformed(calm) != "" {
			t.Fatalf("%s after decluttering\n%s", malformed(calm), sketch(m))
		}
		must(w.Member(t.Context(), cursor))
	}
}

func TestAnInvokedPropertyIsRead(t *testing.T) {
	w := solution(t)
	at := w.set(pricing, `class Sender {
		System.Action Hook { get { Plain(); return Plain; } }
		void Plain() { }
		void Send(Sender? other) { ‸Hook(); this.Hook(); other?.Hook(); Plain(); other?.Plain(); }
	}`)
	same(t, labels(w.flow(at, roslyn.Limits{Depth: 1}), "get"), "Hook", "Hook", "Hook")
}

func TestWorkThatGivesWayToMapsStillAnswers(t *testing.T) {
	w := solution(t)
	at := w.set("Core/Long.cs", "class Long { void Last() { ‸int n = \"\"; }\n"+
		"int Sum(int[] all) { var sum = 0;\n"+strings.Repeat("sum += System.Linq.Enumerable.Sum(all, n => n * 2);\n",
		300)+"return sum; } }")
	var asking sync.WaitGroup
	asking.Go(func() {
		for range 30 {
			must(w.Flow(t.Context(), at, roslyn.Limits{Depth: 1}))
		}
	})
	defer asking.Wait()
	same(t, each(must(w.Member(t.Context(), at)).Errors, func(d roslyn.Diagnostic) string { return d.ID }), "CS0029")
	same(t, w.errors(at.File), "Core/Long.cs:1 CS0029")
}

func TestFlowOfMessagesRoutesAndChanges(t *testing.T) {
	w := solution(t)
	const file = "Web/Mediated.cs"
	w.set(file, `namespace Mediated;
interface IRequest<T> { }
interface ISender { T Send<T>(IRequest<T> request); }
interface IRequestHandler<TRequest, T> { T Handle(TRequest request); }
record GetOrders : IRequest<int>;
record GetUsers : IRequest<int>;
class OrdersHandler : IRequestHandler<GetOrders, int> { public int Handle(GetOrders request) => 1; }
class UsersHandler : IRequestHandler<GetUsers, int> { public int Handle(GetUsers request) => 2; }
static class EndpointRouteBuilderExtensions { public static void MapPut(this Page page, Action handler, string pattern) { } }
class Page(ISender sender, List<int> items)
{
    int Show(int item)
    {
        this.MapPut(Update, "{id}");
        if (item > 0) items.Add(item.CompareTo(1));
        if (item > 9) item = 9;
        if (item < 0) return -1;
        return sender.Send(new GetOrders());
    }
    void Update() { }
}`)
	m := w.flow(w.at(file, "int Show"), roslyn.Limits{})
	holds(t, sketch(m), " call MapPut\n", " call List.Add →", "CompareTo (plumbing)", "merge/statement item = 9",
		"call Send GetOrders [OrdersHandler.Handle:7]\n")
	returns := slices.DeleteFunc(each(m.Edges, func(e graph.Edge) string { return e.Returns }), func(s string) bool { return s == "" })
	same(t, returns, "-1", "sender.Send(new GetOrders())")
	callers := func(code string) []string {
		return labels(w.flow(w.at(file, code), roslyn.Limits{Callers: true}), graph.ConstructCaller)
	}
	same(t, callers("Handle(GetOrders"), "Page.Show")
	same(t, callers("Handle(GetUsers"))
}
