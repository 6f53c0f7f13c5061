package recorder_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type args = agenttest.Args

const pricing, till = "src/Shop.Core/Pricing.cs", "src/Shop.Cli/Till.cs"

var traceLine = regexp.MustCompile(`Priced order \d+\n`)

// chain gives the names and values of an origin's writes.
func chain(origin agenttest.Result) string {
	var links []string
	for _, write := range origin.List("data.writes") {
		links = append(links, fmt.Sprintf("%s:%d %s=%s", filepath.Base(write.Text("file")), write.Int("line"), write.Text("name"), write.Text("value")))
	}
	return strings.Join(links, " < ")
}

func TestAgentFindsTheDemosBugBackwards(t *testing.T) {
	rig.Slow(t)
	dir := rig.Demo(t)
	agent, c := agenttest.Open(t, dir)
	line := func(file, text string) int { return rig.LineOf(t, filepath.Join(dir, file), text) }
	at := func(result agenttest.Result, file, text string) {
		t.Helper()
		result.Expect(t, "state", "stopped", "location.file", file, "location.line", fmt.Sprint(line(file, text)))
	}
	value := func(expression, want string) {
		t.Helper()
		agent.Call("evaluate_expression", args{"expression": expression}).Expect(t, "data.result", want)
	}
	// follow goes to where a value was made.
	follow := func(expression, want string) agenttest.Result {
		t.Helper()
		origin := agent.Call("find_origin", args{"expression": expression})
		if chain(origin) != want {
			t.Fatalf("the origin of %s is\n%s\nwant\n%s\n%s", expression, chain(origin), want, origin.Text("message"))
		}
		writes := origin.List("data.writes")
		return agent.Call("go_to_moment", args{"moment": writes[len(writes)-1].Text("moment")})
	}
	agent.Refused("no_recording", "step_back", nil)
	agent.Call("debug_launch", args{"profile_name": "Shop.Cli/complaint", "record": true})
	agent.Call("wait_for_stop", args{"timeout_seconds": 200}).Expect(t, "state", "terminated", "exit_code", "0")
	// Trace messages come through the debugger, and so may overtake what the program prints.
	printed := func() string {
		output := agent.Call("get_output", nil).Text("data.output")
		return strings.Join(traceLine.FindAllString(output, -1), "") + traceLine.ReplaceAllString(output, "")
	}
	recorded := printed()

	receipts := agent.Call("get_history", args{"file": till, "line": line(till, "To pay")})
	receipts.Expect(t, "data.total", "2")
	at(agent.Call("go_to_moment", args{"moment": receipts.Text("data.passes.1.moment")}), till, "To pay")
	value("receipt.Order.Lines[2].Sku", `"chart"`)
	follow("receipt.Total", "Checkout.cs:4 Total=333.44 < Checkout.cs:22 Total=333.44 < Pricing.cs:33 return value=333.44 < Pricing.cs:50 return value=333.44")
	follow("total", "Pricing.cs:33 total=277.87 < Pricing.cs:29 total=277.87 < Pricing.cs:47 return value=277.87")
	at(follow("total", "Pricing.cs:29 total=292.50 < Pricing.cs:25 total=292.50"), pricing, "total -= discount")
	follow("discount", "Pricing.cs:24 discount=32.50 < Pricing.cs:41 return value=32.50 < Money.cs:8 return value=32.50 < Money.cs:6 return value=32.50")
	follow("amount", "Money.cs:8 amount=32.50")
	follow("amount", "Pricing.cs:41 amount=325.00 < Pricing.cs:24 amount=325.00 < Pricing.cs:23 total=325.00")

	// The discount of one line is taken from the total of all the lines before it.
	passes := agent.Call("get_history", args{"file": pricing, "line": line(pricing, "total -= discount"), "condition": "discount > price / 10"})
	passes.Expect(t, "data.total", "1", "data.passes.0.values.line", "4 × chart")
	agent.Call("go_to_moment", args{"moment": passes.Text("data.passes.0.moment")})
	at(agent.Call("step_back", args{"kind": "into"}), pricing, "}\n\n    private static decimal ApplyDiscount")
	agent.Refused("evaluation_failed", "evaluate_expression", args{"expression": "Money.Round(amount)"})

	t.Run("a hypothesis needs no new run", func(t *testing.T) {
		add := func(condition string) agenttest.Result {
			probe := args{"file": pricing, "line": line(pricing, "total += price"), "condition": condition, "watch": []string{"line.Sku"}}
			return agent.Call("add_hypothesis", args{"text": condition, "probes": []any{probe}}).At("data.hypothesis")
		}
		known, needsCode := add("price > 100"), add("order.Lines.Any()")
		known.Expect(t, "evidence.hits", "6", "evidence.matches", "2", "evidence.samples.0.values", `{"line.Sku":"\"headset\""}`)
		needsCode.Expect(t, "evidence.hits", "0")
		for _, hypothesis := range []agenttest.Result{known, needsCode} {
			agent.Call("remove_hypothesis", args{"id": hypothesis.Text("id")})
		}
	})

	t.Run("a saved recording opens in another folder", func(t *testing.T) {
		elsewhere := rig.Demo(t)
		_, err := c.Recorder.SaveAll(filepath.Join(elsewhere, "run.fdrec"))
		rig.Must(t, err)
		other, _ := agenttest.Open(t, elsewhere)
		other.Call("open_recording", args{"file": "run.fdrec"}).Expect(t, "state", "stopped", "location.file", "src/Shop.Cli/Program.cs")
		other.Call("add_breakpoint", args{"file": pricing, "line": line(pricing, "total += price"), "condition": `line.Sku == "headset"`})
		other.Call("reverse_continue", nil).Expect(t, "reason", "breakpoint", "location.file", pricing)
		other.Call("evaluate_expression", args{"expression": "order.Id"}).Expect(t, "data.result", "1043")
		other.Call("add_function_breakpoint", args{"function_name": "Pricing.Total", "condition": "order.Id == 1042"})
		other.Call("remove_breakpoint", args{"file": pricing, "line": line(pricing, "total += price")})
		at(other.Call("reverse_continue", nil), pricing, "{\n        if (order.Lines.Count")
		other.Call("evaluate_expression", args{"expression": "order.Id"}).Expect(t, "data.result", "1042")
		other.Refused("bad_recording", "open_recording", args{"file": "README.md"})
		if _, err := c.Recorder.SaveAll(filepath.Join(elsewhere, "README.md")); err == nil {
			t.Fatal("saving has replaced a file that is no recording")
		}
	})

	// From a live stop, the past is shown in the program's own session.
	agent.Call("go_to_moment", args{"moment": "present"}).Expect(t, "state", "terminated", "moment", "null")
	agent.Call("add_breakpoint", args{"file": pricing, "line": line(pricing, "return AddTax")})
	agent.Call("restart_debug", args{"rebuild": false})
	at(agent.Call("wait_for_stop", args{"timeout_seconds": 200}), pricing, "return AddTax")
	agent.Refused("invalid_argument", "go_to_moment", args{"moment": receipts.Text("data.passes.1.moment")})
	value("catalog.PriceOf(order.Lines[0]) > 0", "true")
	agent.Call("get_history", args{"file": "src/Shop.Core/Catalog.cs", "line": line("src/Shop.Core/Catalog.cs", "decimal PriceOf")}).Expect(t, "data.total", "3")
	if origin := chain(agent.Call("find_origin", args{"expression": "total"})); !strings.HasPrefix(origin, fmt.Sprint("Pricing.cs:", line(pricing, "total = ApplyDiscount"))) {
		t.Fatalf("at a live stop, the origin is %s", origin)
	}
	at(agent.Call("step_back", nil), pricing, "await stock.Reserve")
	at(agent.Call("step_back", args{"kind": "out"}), "src/Shop.Core/Checkout.cs", "await pricing.Total")
	at(agent.Call("step_into", nil), pricing, "{\n        if (order.Lines.Count")
	locals := agent.Call("get_scopes", nil).Int("data.0.variablesReference")
	if refused := agent.Try("set_variable", args{"variables_reference": locals, "name": "total", "value": "1"}); !refused.Failed {
		t.Fatalf("the past was changed: %s", refused)
	}
	present := agent.Call("go_to_moment", args{"moment": "present"})
	at(present, pricing, "return AddTax")
	present.Expect(t, "moment", "null")

	// A value that the debugger has changed is not shown as what the program last wrote.
	agent.Call("evaluate_expression", args{"expression": "total = 1"})
	agent.Call("step_over", nil)
	at(agent.Call("step_back", nil), pricing, "return AddTax")
	value("total", "unknown (the debugger has changed the program since)")

	// The next run deletes the recording, though it records nothing itself.
	agent.Call("clear_breakpoints", nil)
	agent.Call("debug_launch", args{"profile_name": "Shop.Cli/complaint"})
	agent.Call("wait_for_stop", args{"timeout_seconds": 200}).Expect(t, "state", "terminated")
	if plain := printed(); plain != recorded || !strings.Contains(plain, "To pay") {
		t.Errorf("recorded, the program printed %q, and otherwise %q", recorded, plain)
	}
	agent.Refused("no_recording", "get_history", args{"file": till, "line": 1})
	if left, _ := os.ReadDir(filepath.Join(store.WorkspaceCacheDir(dir), "recordings")); len(left) > 0 {
		t.Fatalf("a recording is left: %v", left)
	}
}

func TestLongFailedTestAndServiceAreRecorded(t *testing.T) {
	rig.OnlyLong(t)
	dir := rig.DemoOnFreePorts(t)
	agent, c := agenttest.Open(t, dir)
	discount := args{"file": pricing, "line": rig.LineOf(t, filepath.Join(dir, pricing), "total -= discount")}
	agent.Call("run_tests", args{"record": true})
	agent.Call("wait_for_stop", args{"timeout_seconds": 200}).Expect(t, "state", "terminated")
	agent.Call("configure_exceptions", args{"filters": []string{"all"}})
	agent.Call("reverse_continue", nil).Expect(t, "reason", "exception")
	if origin := agent.Call("find_origin", args{"expression": "$exception"}); len(origin.List("data.writes")) != 1 {
		t.Fatalf("a failed assertion has the origin %s", origin)
	}
	if agent.Call("step_back", args{"kind": "into"}).Text("moment") == "null" || agent.Call("get_history", discount).Int("data.total") == 0 {
		t.Fatal("a test's past is not there")
	}
	agent.Call("stop_debug", nil)
	agent.Call("configure_exceptions", args{"filters": []string{}})

	const api = "Shop API"
	agent.Call("start_service", args{"name": api, "record": true, "wait_seconds": 200})
	sent := agent.Call("send_request", args{"service": api, "method": "GET", "path": "/orders/sample"})
	hop := agent.Await("get_hops", args{"trace_id": sent.Text("data.trace_id")}, "data.hops.0.status", "200").Text("data.hops.0.id")
	rig.Eventually(t, "the request's execution", func() bool {
		return strings.Contains(agent.Call("get_execution", args{"hop_id": hop}).String(), "Pricing.Total")
	})
	agent.Call("get_history", discount).Expect(t, "state", "running", "data.total", "3")
	found, err := c.Hops.Hop(t.Context(), hop)
	rig.Must(t, err)
	rig.Must(t, c.Recorder.ShowRequest(t.Context(), found.ServedSpan()))
	// The first request has the container make its services.
	if frame := c.Debug.Get().Frame; !strings.Contains(frame.Name, "Pricing.new") || c.Debug.Get().Moment() == "" {
		t.Fatalf("the hop opens at %+v", frame)
	}
	agent.Call("go_to_moment", args{"moment": "present"})
	agent.Call("stop_service", args{"name": api})
}
