package e2e

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/uitest"
)

// typescriptAgent is the official TypeScript MCP client, running `flightdeck mcp`.
type typescriptAgent struct {
	t       *testing.T
	in      io.Writer
	answers *json.Decoder
}

func (d *desk) typescriptAgent(dir string) *typescriptAgent {
	cmd := d.command("node", rig.Repo("e2e", "tsclient", "bridge.js"), program, "mcp", "--project-from-cwd")
	cmd.Dir, cmd.Stderr = dir+"/src/Shop.Core", os.Stderr
	process, in, out, err := proc.Pipes(cmd)
	rig.Must(d.t, err)
	d.t.Cleanup(process.Kill)
	return &typescriptAgent{d.t, in, json.NewDecoder(out)}
}

func (ts *typescriptAgent) do(method string, params args) (result agenttest.Result) {
	ts.t.Helper()
	rig.Must(ts.t, json.NewEncoder(ts.in).Encode([]any{method, params}))
	rig.Must(ts.t, ts.answers.Decode(&result.Value))
	return result
}

func (ts *typescriptAgent) call(tool string, arguments args) agenttest.Result {
	ts.t.Helper()
	result := ts.do("callTool", args{"name": tool, "arguments": arguments})
	if result.Text("isError") == "true" {
		ts.t.Fatalf("%s failed: %s", tool, result)
	}
	return result.At("structuredContent")
}

func TestAnAgentSharesTheWindows(t *testing.T) {
	const file = "src/Shop.Core/Pricing.cs"
	dir := rig.Demo(t)
	a := newDesk(t, 2).open(dir, "--trust")
	agent := a.typescriptAgent(dir)
	agent.call("get_cockpit_state", args{}).Expect(t, "data.gui", "true")
	// The client checks each of these lists against the protocol's schema.
	for method, list := range map[string]string{"listTools": "tools", "listResources": "resources", "listPrompts": "prompts"} {
		if listed := agent.do(method, args{}); len(listed.List(list)) == 0 {
			t.Fatalf("%s gave %s", method, listed)
		}
	}

	t.Log("it finds the planted bug from two hypotheses and their evidence")
	suspect := func(text, line, condition string, watch ...string) {
		probe := args{"file": file, "line": a.lineOf(file, line), "condition": condition, "watch": watch}
		agent.call("add_hypothesis", args{"text": text, "probes": []args{probe}})
	}
	suspect("The member discount is not 5%", "return total - discount",
		"discount != Math.Round(total * 0.05m, 2, MidpointRounding.AwayFromZero)", "total", "discount")
	suspect("The bulk discount is more than 10% of its line", "total -= discount", "discount > price / 10", "price", "discount")
	agent.call("debug_launch", args{"profile_name": "Shop.Cli/complaint"})
	agent.call("wait_for_stop", args{"timeout_seconds": 200}).Expect(t, "state", "terminated", "exit_code", "0")
	found := agent.call("list_hypotheses", args{}).At("data.hypotheses")
	found.Expect(t, "0.evidence.hits", "2", "0.evidence.matches", "0", "1.evidence.hits", "6", "1.evidence.matches", "1",
		"1.evidence.samples.0.values", `{"discount":"32.50","price":"50.00"}`)
	agent.call("open_file", args{"file": file, "line": a.lineOf(file, "total -= discount")})
	a.key("ctrl+shift+y")
	a.awaitTone("the evidence in the gutter", editorArea, "amber")
	agent.call("update_hypothesis", args{"id": found.Text("0.id"), "status": "rejected"})
	agent.call("update_hypothesis", args{"id": found.Text("1.id"), "status": "confirmed"})
	a.awaitTone("the verdict in the panel", variablesArea.Inset(-30), "green")

	t.Log("it reads a stop that the keyboard caused, though it owns the session")
	a.goTo(file, "return total - discount")
	a.key("F9", "F5")
	a.Await("get_debug_state", nil, "state", "stopped")
	stop := agent.call("get_stop_context", args{})
	stop.Expect(t, "location.file", file, "location.line", strconv.Itoa(a.lineOf(file, "return total - discount")))
	if !strings.Contains(stop.Text("data"), `"16.00"`) {
		t.Fatalf("the stop's locals are missing: %s", stop)
	}

	t.Log("its edit, its step and its open_file leave the typing where it is")
	const mine, other = "src/Shop.Core/Money.cs", "src/Shop.Core/Stock.cs"
	a.goTo(mine, "namespace")
	a.key("End")
	typing := uitest.Start(t, a.command("xdotool", "type", "--delay", "120", "--", " // "+strings.Repeat("z", 30)))
	a.awaitState("unsaved", `["`+mine+`"]`)
	agent.call("apply_edit", args{"file": other, "line": 1, "column": 1, "text": "// An agent wrote this.\n"})
	agent.call("step_over", args{})
	agent.call("open_file", args{"file": other, "line": 2})
	<-typing.Done()
	a.awaitState("file", other)
	agent.call("save_file", args{})
	if typed := rig.Read(t, filepath.Join(dir, mine)); !strings.Contains(typed, " // "+strings.Repeat("z", 30)) {
		t.Fatalf("some keys went elsewhere: %s", typed)
	}
	a.keep("agent-edit")

	t.Log("the person makes it read-only")
	a.palette("Agent: Toggle Read-Only")
	a.awaitState("read_only", "true")
	agent.do("callTool", args{"name": "step_over", "arguments": args{}}).Expect(t, "structuredContent.code", "read_only")
	a.palette("Agent Page")
	a.awaitTone("the refused call on the Agent page", efbArea, "red")
	a.keep("agent")

	t.Log("the window is killed while the program is paused, and the agent carries on")
	a.endBy(func() { rig.Must(t, syscall.Kill(a.process.Pid(), syscall.SIGKILL)) })
	agent.do("callTool", args{"name": "get_debug_state", "arguments": args{}}).Expect(t, "structuredContent.code", "cockpit_closed")
	agent.call("get_cockpit_state", args{}).Expect(t, "data.gui", "false", "state", "idle", "data.read_only", "true")
}
