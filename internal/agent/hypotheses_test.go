package agent_test

import (
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestProbesGatherEvidenceWithoutStopping(t *testing.T) {
	rig.Slow(t)
	const file = "src/Shop.Core/Pricing.cs"
	dir := rig.Demo(t)
	line, source := rig.LineOf(t, filepath.Join(dir, file), "total += price"), rig.Read(t, filepath.Join(dir, file))
	agent, c := agenttest.Open(t, dir)
	add := func(condition string) string {
		probe := agenttest.Args{
			"file": filepath.Join(dir, file), "line": line, "condition": condition, "watch": []string{"line.Sku"},
		}
		return agent.Call("add_hypothesis", agenttest.Args{"text": condition, "probes": []any{probe}}).Text("data.hypothesis.id")
	}
	run := func() agenttest.Result {
		agent.Call("debug_launch", agenttest.Args{"profile_name": "Shop.Cli/complaint"})
		agent.Call("wait_for_stop", agenttest.Args{"timeout_seconds": 200}).Expect(t, "state", "terminated", "exit_code", "0")
		return agent.Call("list_hypotheses", nil).At("data.hypotheses")
	}
	add("price > 100")
	never := add("order.Lines.Any(l => l.Quantity < 0)")
	add("nonsense > 1")
	first := run()
	first.Expect(t, "0.probes.0.file", file, "0.evidence.hits", "6", "0.evidence.matches", "2",
		"0.evidence.samples.0.values", `{"line.Sku":"\"headset\""}`,
		"1.evidence.hits", "6", "1.evidence.matches", "0", "2.evidence.errors", "6")
	if !strings.Contains(first.Text("2.probes.0.problem"), "nonsense") || rig.Read(t, filepath.Join(dir, file)) != source {
		t.Fatalf("a faulty condition is not explained, or the source changed: %s", first)
	}

	// A verdict ends the probing, and probes follow their statement through an edit.
	agent.Call("update_hypothesis", agenttest.Args{"id": never, "status": "rejected"})
	agent.Call("apply_edit", agenttest.Args{"file": file, "line": 1, "column": 1, "text": "\n\n\n\n\n\n\n"})
	second := run()
	second.Expect(t, "0.evidence.hits", "12", "0.evidence.last_run.matches", "2", "1.evidence.hits", "6")
	if second.Int("0.probes.0.line") != line+7 {
		t.Fatalf("the probe stayed behind: %s", second)
	}

	c.Close()
	later, _ := agenttest.Open(t, dir)
	later.Call("list_hypotheses", nil).Expect(t, "data.hypotheses", second.String())
	later.Call("remove_hypothesis", agenttest.Args{"id": never})
	later.Refused("hypothesis_not_found", "update_hypothesis", agenttest.Args{"id": never, "text": "x"})
}

func TestADamagedHypothesesFileIsReportedAndLeft(t *testing.T) {
	const damaged = "{\"version\": 1,\n \"hypotheses\": [}"
	dir := rig.Dir(t, map[string]string{".cascade-ide/debug-hypotheses.json": damaged})
	agent, _ := agenttest.Open(t, dir)
	message := agent.Refused("invalid_file", "add_hypothesis", agenttest.Args{"text": "x"}).Text("error")
	alerts := agent.Call("get_cockpit_state", nil).Text("data.alerts")
	if where := ".cascade-ide/debug-hypotheses.json:2: "; !strings.HasPrefix(message, where) || !strings.Contains(alerts, where) ||
		rig.Read(t, filepath.Join(dir, ".cascade-ide", "debug-hypotheses.json")) != damaged {
		t.Fatalf("%s; alerts %s", message, alerts)
	}
}
