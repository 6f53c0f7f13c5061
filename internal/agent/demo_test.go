package agent_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestTheDemosBugIsFoundAndMendedInTwelveCoreCalls(t *testing.T) {
	rig.OnlyLong(t)
	const pricing = "src/Shop.Core/Pricing.cs"
	dir := rig.Demo(t)
	_, c := agenttest.Open(t, dir)
	agent := agenttest.JoinListing(t, agenttest.NewServer(c), "core")

	failing := agent.Call("run_tests", nil)
	failing.Expect(t, "data.failed", "1", "data.results.0.state", "failed")
	test := failing.Text("data.results.0.name")
	agent.Call("add_breakpoint", agenttest.Args{
		"file": pricing, "line": rig.LineOf(t, filepath.Join(dir, pricing), "total -= discount"), "condition": "discount > price / 10",
	})
	agent.Call("run_tests", agenttest.Args{"filter": test, "debug": true})
	stop := agent.Call("wait_for_stop", agenttest.Args{"timeout_seconds": rig.Patience.Seconds()})
	stop.Expect(t, "reason", "breakpoint", "location.file", pricing)
	agent.Call("evaluate_expression", agenttest.Args{"expression": "discount == BulkDiscount(line, price)"}).
		Expect(t, "data.result", "false")
	agent.Call("stop_debug", nil)

	const wrong, right = "BulkDiscount(line, total)", "BulkDiscount(line, price)"
	source := stop.List("location.source_context")
	line := source[slices.IndexFunc(source, func(line agenttest.Result) bool { return strings.Contains(line.Text("text"), wrong) })]
	column := strings.Index(line.Text("text"), wrong) + 1
	agent.Call("apply_edit", agenttest.Args{
		"file": pricing, "line": line.Int("line"), "column": column, "end_column": column + len(wrong),
		"expected_text": wrong, "text": right,
	})
	agent.Call("run_tests", agenttest.Args{"filter": test}).Expect(t, "data.failed", "0", "data.passed", "1")
	agent.Call("build", agenttest.Args{"project": "Shop.Tests"}).Expect(t, "data.succeeded", "true")

	_, core := listed(t, agent)
	calls := c.Agents.Get().Calls
	for _, call := range calls {
		if len(calls) > 12 || !slices.Contains(core, call.Tool) {
			t.Fatalf("%s is one of %d calls, and core has %s", call.Tool, len(calls), core)
		}
	}
}
