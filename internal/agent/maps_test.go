package agent_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/flowmap"
	"flightdeck/internal/graph"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

const (
	pricingFile = "src/Shop.Core/Pricing.cs"
	totalScope  = "Shop.Core.Pricing.Total"
	// patientModes makes Echelon last however slow the machine is, and the rest quick.
	patientModes = `
[agent.roslyn_mcp.modes]
echelon_window_ms = 600000
echelon_idle_ms = 600000
combat_enter_ms = 20
combat_leave_ms = 20
min_dwell_ms = 0
[[agent.roslyn_mcp.profiles]]
id = "Cruise"
debounce_ms = 600000
[[agent.roslyn_mcp.profiles]]
id = "GlobalMap"
max_nodes_per_query = 2000
max_recursion_depth = 3
[[agent.roslyn_mcp.profiles]]
id = "Tiny"
max_nodes_per_query = 5
`
)

// mapper is an agent on the demo. The map scenarios share one, and so one Roslyn server.
type mapper struct {
	*agenttest.Client
	t       *testing.T
	cockpit *cockpit.Cockpit
}

func TestMapsAndModes(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	dir := rig.Demo(t)
	rig.Write(t, settings.WorkspaceFile(dir), patientModes)
	client, c := agenttest.Open(t, dir)
	m := mapper{client, t, c}
	m.Call("get_semantic_map", nil).Expect(t, "data.scope", "", "data.nodes", "[]", "data.edges", "[]")
	m.Call("get_solution_map", nil).Expect(t, "data.scope", "Shop", "data.nodes.0.kind", "project", "data.profile", "GlobalMap")

	m.followsTheCursor()
	m.opensCalleesAndFolds()
	m.holdsStillInEchelon()
	m.showsTheCauseInCombat()
	m.takesPins()
	m.redrawsTheEFBOnlyForStructure()
	m.keepsTheMapsThroughARestart()
	m.reloadsSettings()
	m.keepsOrDropsAMapAfterATimeOut()
}

func (m mapper) state() agenttest.Result { return m.Call("get_cockpit_state", nil).At("data") }

func (m mapper) awaitMode(mode string) agenttest.Result {
	m.t.Helper()
	return m.Await("get_cockpit_state", nil, "data.mode", mode).At("data")
}

// find gives the line and column of a text in the buffer of Pricing.cs.
func (m mapper) find(text string) (line, column int) {
	m.t.Helper()
	document, err := m.cockpit.Documents.Read(pricingFile)
	rig.Must(m.t, err)
	offset := strings.Index(document.Text.String(), text)
	if offset < 0 {
		m.t.Fatalf("Pricing.cs does not hold %q", text)
	}
	at := document.Text.Position(offset)
	return at.Line, at.Column
}

func (m mapper) moveTo(text string) {
	line, column := m.find(text)
	m.Call("open_file", agenttest.Args{"file": pricingFile, "line": line, "column": column})
}

func (m mapper) replace(old, text string) {
	line, column := m.find(old)
	m.Call("apply_edit", agenttest.Args{
		"file": pricingFile, "line": line, "column": column, "end_column": column + len(old), "text": text,
	})
}

// awaitMap waits for the PFD's map to satisfy a condition.
func (m mapper) awaitMap(what string, holds func(graph.Map) bool) flowmap.View {
	m.t.Helper()
	return rig.Await(m.t, what, func() (flowmap.View, bool) { view := m.cockpit.Flow.Get(); return view, holds(view.Map) })
}

func (m mapper) awaitScope(scope, profile string) flowmap.View {
	m.t.Helper()
	return m.awaitMap(scope+" under "+profile, func(m graph.Map) bool {
		return m.Scope == scope && m.Profile == profile && m.Callers != nil
	})
}

func labelled(m graph.Map, label string) (found []graph.Node) {
	return slices.DeleteFunc(slices.Clone(m.Nodes), func(n graph.Node) bool { return n.Label != label })
}

func (m mapper) followsTheCursor() {
	m.moveTo("var total = 0m")
	view := m.awaitScope(totalScope, "Flight")
	if view.Revision != 1 || view.Hidden != 1 || view.Callers[0].Label != "Checkout.Place" {
		m.t.Fatalf("the first map, with its callers, is one revision: %+v", view)
	}
	for _, place := range []string{"order.IsMember", "namespace Shop.Core"} {
		m.moveTo(place)
		m.Call("get_semantic_map", nil).Expect(m.t, "data.scope", totalScope)
	}
	line, _ := m.find("var discount = Money")
	m.Call("get_semantic_map", agenttest.Args{"file": pricingFile, "line": line, "profile": "Debug"}).
		Expect(m.t, "data.scope", "Shop.Core.Pricing.ApplyDiscount", "data.profile", "Debug")
	m.state().Expect(m.t, "pfd_revision", "1", "mode", "auto_focus")

	m.moveTo("var discount = Money")
	m.awaitScope("Shop.Core.Pricing.ApplyDiscount", "Flight")
	m.state().Expect(m.t, "pfd_revision", "2")
	m.Refused("invalid_range", "get_semantic_map", agenttest.Args{"file": pricingFile, "line": 9999})
	m.Refused("not_found", "get_semantic_map", agenttest.Args{"file": "Gone.cs", "line": 1})
}

func (m mapper) opensCalleesAndFolds() {
	m.moveTo("var total = 0m")
	call := labelled(m.awaitScope(totalScope, "Flight").Map, "ApplyDiscount")[0].ID
	for _, open := range []int{1, 0} {
		m.cockpit.Flow.Toggle(call)
		m.awaitMap("the callee to open or close", func(m graph.Map) bool { return len(labelled(m, "Money.Percent")) == open })
	}
	m.cockpit.Flow.ToggleBreakpoint(call)
	if line, _ := m.find("ApplyDiscount(total)"); m.cockpit.Debug.Breakpoints.Get()[0].Line != line ||
		!m.cockpit.Flow.Breakpoints(m.cockpit.Flow.Get().Map)[call] {
		m.t.Fatal("the node's breakpoint is not on its line")
	}

	m.Call("set_roslyn_profile", agenttest.Args{"profile": "Tiny"})
	folded := m.awaitScope(totalScope, "Tiny")
	if len(folded.Nodes) != 5 || !folded.Truncated {
		m.t.Fatalf("Tiny allows 5 nodes: %+v", folded)
	}
	m.cockpit.Flow.Toggle(folded.Nodes[slices.IndexFunc(folded.Nodes, func(n graph.Node) bool { return n.Folded > 0 })].ID)
	m.awaitMap("the fold to open", func(m graph.Map) bool { return !m.Truncated })
	m.cockpit.Flow.Reset()
	m.Call("set_mode", agenttest.Args{"mode": "auto"})
	m.awaitScope(totalScope, "Flight")
}

func (m mapper) holdsStillInEchelon() {
	for range 3 {
		m.replace("var total = 0m;", "var total = 0m; ")
	}
	before := m.state()
	before.Expect(m.t, "mode", "echelon", "roslyn_profile", "Cruise")
	m.replace("var total = 0m;", "var total = Money.Percent(0, 0);")
	m.moveTo("order.IsMember")
	m.Call("get_diagnostics", nil)
	m.Call("get_semantic_map", nil)
	m.state().Expect(m.t, "mode", "echelon", "pfd_revision", before.Text("pfd_revision"))

	m.moveTo("var discount = Money")
	m.awaitMode("auto_focus")
	m.moveTo("order.IsMember")
	m.awaitMap("the call that was typed", func(m graph.Map) bool {
		return m.Scope == totalScope && len(labelled(m, "Money.Percent")) == 1
	})
}

func (m mapper) showsTheCauseInCombat() {
	m.replace("PriceOf(line)", "PriceOf(line, 2)")
	if state := m.awaitMode("combat"); state.Text("roslyn_profile") != "DeepScan" ||
		!strings.Contains(state.Text("mode_reason"), "CS1501") {
		m.t.Fatal(state)
	}
	m.awaitMap("the declaration", func(m graph.Map) bool {
		return slices.ContainsFunc(m.Nodes, func(n graph.Node) bool {
			return n.Kind == graph.Cause && filepath.Base(n.File) == "Catalog.cs"
		})
	})
	m.replace("PriceOf(line, 2)", "PriceOf(line)")
	m.awaitMode("auto_focus")
	m.awaitScope(totalScope, "Flight")
}

func (m mapper) takesPins() {
	m.Call("set_mode", agenttest.Args{"mode": "combat"}).Expect(m.t, "data.pinned", "true", "data.roslyn_profile", "DeepScan")
	m.moveTo("var discount = Money")
	m.awaitScope("Shop.Core.Pricing.ApplyDiscount", "DeepScan")
	m.Call("set_mode", agenttest.Args{"mode": "auto"}).Expect(m.t, "data.mode", "auto_focus")
	m.Refused("profile_not_found", "set_roslyn_profile", agenttest.Args{"profile": "Nope"})
	m.state().Expect(m.t, "mfd_revision", "1", "roslyn_profile", "Flight")

	m.Call("set_roslyn_profile", agenttest.Args{"profile": "Tiny", "surface": "mfd"})
	m.Call("get_solution_map", agenttest.Args{"level": "type"}).Expect(m.t, "data.truncated", "true", "data.nodes.5", "null")
	m.state().Expect(m.t, "mfd_revision", "2", "roslyn_profile", "Flight")
	m.Call("set_roslyn_profile", agenttest.Args{"profile": "auto", "surface": "mfd"})
}

func (m mapper) redrawsTheEFBOnlyForStructure() {
	before, random := m.state().Int("mfd_revision"), rand.New(rand.NewPCG(7, 0))
	for range 60 {
		switch random.IntN(4) {
		case 0:
			m.moveTo([]string{"order.IsMember", "var discount = Money", "namespace Shop.Core"}[random.IntN(3)])
		case 1:
			m.replace("return total - discount;", "Money.Percent(1, 1);\nreturn total - discount;")
		case 2:
			m.Call("set_mode", agenttest.Args{"mode": []string{"auto_focus", "echelon", "combat", "auto"}[random.IntN(4)]})
		case 3:
			m.Call("get_diagnostics", agenttest.Args{"file": pricingFile})
		}
	}
	m.Call("set_mode", agenttest.Args{"mode": "auto"})
	m.replace("/// <summary>Works out", "public sealed class Coupon;\n/// <summary>Works out")
	rig.Eventually(m.t, "the new type", func() bool {
		return strings.Contains(m.Call("get_solution_map", agenttest.Args{"level": "type"}).Text("data.nodes"), "Shop.Core.Coupon")
	})
	if after := m.state().Int("mfd_revision"); after != before+1 {
		m.t.Fatalf("one new type took the EFB from revision %d to %d", before, after)
	}
}

func (m mapper) keepsTheMapsThroughARestart() {
	m.moveTo("order.IsMember")
	before, efb := m.awaitScope(totalScope, "Flight"), m.state().Text("mfd_revision")
	var marked atomic.Bool
	defer m.cockpit.Flow.SubscribeInline(func(view flowmap.View) {
		marked.CompareAndSwap(false, view.Stale && len(view.Nodes) == len(before.Nodes))
	})()
	m.cockpit.Analysis.Restart()
	m.awaitMap("the map to go stale and come back", func(m graph.Map) bool { return marked.Load() && !m.Stale })
	m.Await("get_solution_map", nil, "data.stale", "null")
	m.state().Expect(m.t, "mfd_revision", efb)
}

func (m mapper) reloadsSettings() {
	const pinned = "[[agent.roslyn_mcp.profiles]]\nid = 'Small'\nmax_nodes_per_query = " +
		"4\n[agent.roslyn_mcp.modes]\nauto_focus = 'Small'\n"
	m.moveTo("order.IsMember")
	rig.Write(m.t, settings.WorkspaceFile(m.cockpit.Root), pinned)
	m.awaitScope(totalScope, "Small")

	rig.Write(m.t, settings.WorkspaceFile(m.cockpit.Root), strings.Replace(pinned, "= 4", "= -4", 1))
	rig.Eventually(m.t, "the alert", func() bool {
		return strings.Contains(m.state().Text("alerts"), `settings.toml:3: profile \"Small\"`)
	})
	if small := m.cockpit.Modes.Get().Profile; small.ID != "Small" || small.MaxNodes != 4 {
		m.t.Fatalf("the last good profile is gone: %+v", small)
	}
}

func (m mapper) keepsOrDropsAMapAfterATimeOut() {
	// No server maps three levels of so long a method within a millisecond.
	m.replace("var total = Money", strings.Repeat("AddTax(ApplyDiscount(1));\n", 300)+"var total = Money")
	const hasty = "[[agent.roslyn_mcp.profiles]]\nid = 'Flight'\ntimeout_ms = 1\nmax_recursion_depth = " +
		"3\nmax_nodes_per_query = 9000\n"
	rig.Write(m.t, settings.WorkspaceFile(m.cockpit.Root), hasty)
	m.awaitMap("the last map, marked stale", func(m graph.Map) bool { return m.Stale && m.Scope == totalScope })
	rig.Write(m.t, settings.WorkspaceFile(m.cockpit.Root), hasty+"allow_stale = false")
	if view := m.awaitMap("no map", func(m graph.Map) bool { return len(m.Nodes) == 0 }); !strings.Contains(view.Problem,
		"timeout_ms") {
		m.t.Fatalf("the problem is %q", view.Problem)
	}
	m.state().Expect(m.t, "alerts", "[]")
}
