package agent_test

import (
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/agent"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestRoslynServer(t *testing.T) {
	rig.Slow(t)
	dir := rig.Demo(t)
	rig.Write(t, filepath.Join(dir, ".cascade-ide", "settings.toml"),
		"[[agent.roslyn_mcp.profiles]]\nid = \"Tiny\"\nmax_nodes_per_query = 3\n")
	c, err := cockpit.Open(cockpit.Options{Path: dir, Trusted: true})
	rig.Must(t, err)
	t.Cleanup(c.Close)
	a := agenttest.Join(t, agent.NewRoslynServer(c, "test", slog.New(slog.DiscardHandler)))
	type args = agenttest.Args
	const pricing = "src/Shop.Core/Pricing.cs"

	t.Run("lookups", func(t *testing.T) {
		a.Call("find_symbols", args{"query": "ApplyDisc"}).Expect(t, "data.symbols.0.symbol",
			"Shop.Core.Pricing.ApplyDiscount", "analysis", "ready")
		a.Call("find_symbols", args{"file": pricing}).Expect(t, "data.symbols.1.name", "Pricing")
		a.Call("find_definition", args{"symbol": "Pricing.Total"}).Expect(t, "data.definitions.0.file", pricing)
		a.Call("find_callers", args{"file": pricing, "line": rig.LineOf(t, c.Abs(pricing), " Total(")}).Expect(t,
			"data.callers.0.from", "Shop.Core.Checkout.Place")
		a.Call("find_implementations", args{"symbol": "IOrderBook.Add"}).Expect(t, "data.implementations.0.symbol",
			"Shop.Data.MemoryOrderBook.Add")
		a.Call("get_diagnostics", nil).Expect(t, "data.diagnostics", "[]")
	})
	t.Run("an argument beats the profile, which beats the default", func(t *testing.T) {
		for want, in := range map[int]args{3: {"profile": "Tiny"}, 4: {"profile": "Tiny", "max_nodes_per_query": 4}} {
			in["symbol"] = "Shop.Core.Order"
			if result := a.Call("find_references", in); len(result.List("data.references")) != want ||
				result.Text("data.truncated") != "true" {
				t.Errorf("%v gives %v", in, result)
			}
		}
		a.Call("find_references", args{"symbol": "Shop.Core.Order"}).Expect(t, "data.truncated", "false", "data.profile", "Flight")
		a.Call("get_semantic_map", args{"symbol": "Pricing.Total", "profile": "Tiny"}).Expect(t, "data.truncated", "true")
		if deep := a.Call("get_semantic_map",
			args{"symbol": "Checkout.Place", "max_recursion_depth": 2}); !strings.Contains(deep.String(), "ApplyDiscount") {
			t.Errorf("the callee is not open: %v", deep)
		}
	})
	t.Run("the solution, and the references behind an edge", func(t *testing.T) {
		edge := a.Call("get_solution_map", nil).At("data.edges.0")
		a.Call("find_dependency_references", args{"from": edge.Text("from"), "to": edge.Text("to")}).Expect(t,
			"data.total", edge.Text("weight"))
	})
	t.Run("refusals", func(*testing.T) {
		a.Refused("symbol_not_found", "find_callers", args{"symbol": "Nothing"})
		a.Refused("symbol_ambiguous", "find_callers", args{"symbol": "Place"})
		a.Refused("invalid_argument", "find_callers", nil)
		a.Refused("invalid_argument", "find_symbols", args{"max_nodes_per_query": 0})
		a.Refused("invalid_range", "find_callers", args{"file": pricing, "line": 9999})
		a.Refused("not_found", "get_diagnostics", args{"file": "Absent.cs"})
	})
}
