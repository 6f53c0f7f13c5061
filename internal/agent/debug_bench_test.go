package agent_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/dap"
	"flightdeck/dap/coreclr"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/rig"
)

const benchRounds = 300

// realAgent starts `flightdeck mcp` on the sample, as an MCP client would.
func realAgent(b *testing.B, sample daptest.Sample) (*agenttest.Client, *exec.Cmd) {
	b.Setenv("XDG_CONFIG_HOME", b.TempDir())
	b.Setenv("NETCOREDBG_PATH", "")
	cmd := exec.Command(os.Getenv("FLIGHTDECK_BIN"), "mcp", "--project", sample.Dir)
	return agenttest.Connect(b, &mcp.CommandTransport{Command: cmd}), cmd
}

func bareSession(b *testing.B, sample daptest.Sample) *dap.Session {
	cmd, err := coreclr.Command(b.Context(), rig.SDK(b), func(string) {})
	rig.Must(b, err)
	adapter, err := dap.Spawn(cmd)
	rig.Must(b, err)
	s := dap.Open(adapter, dap.Config{
		Type: "coreclr", Arguments: map[string]any{"program": sample.Assembly, "args": []string{"spin"}},
	})
	b.Cleanup(s.Close)
	rig.Must(b, s.SetPoints(b.Context(),
		dap.Points{List: []dap.Point{{Key: "spin", File: sample.Source, Line: sample.Line("spin")}}}))
	rig.Must(b, s.Start(b.Context()))
	return s
}

func elapsed(work func()) float64 {
	started := time.Now()
	work()
	return time.Since(started).Seconds() * 1000
}

// BenchmarkToolOverhead times each tool, from client to client, in turns with the same request to a bare adapter.
func BenchmarkToolOverhead(b *testing.B) {
	sample, ctx := daptest.BuildSample(b), b.Context()
	agent, _ := realAgent(b, sample)
	agent.Call("add_breakpoint", agenttest.Args{"file": sample.Source, "line": sample.Line("spin")})
	agent.Call("start_debug", agenttest.Args{"program": sample.Assembly, "pre_build": false, "args": []string{"spin"}})
	agent.Call("wait_for_stop", nil).Expect(b, "state", "stopped")
	bare := bareSession(b, sample)
	frame := func() int {
		state, err := bare.Wait(ctx, func(s dap.State) bool { return s.Stop != nil })
		rig.Must(b, err)
		return state.Stop.Frames[0].ID
	}
	must := func(_ any, err error) { rig.Must(b, err) }
	for _, measure := range []struct {
		tool   string
		args   agenttest.Args
		direct func()
	}{
		{"evaluate_expression", agenttest.Args{"expression": "turns + 1"}, func() {
			must(bare.Evaluate(ctx, frame(), "turns + 1", dap.ForConsole))
		}},
		{"get_scopes", nil, func() { must(bare.Scopes(ctx, frame())) }},
		{"get_stop_context", nil, func() { must(bare.Locals(ctx, frame())) }},
		{"step_over", nil, func() { rig.Must(b, bare.StepOver(ctx, 0)); frame() }},
	} {
		var ours, direct []float64
		for range benchRounds {
			direct = append(direct, elapsed(measure.direct))
			ours = append(ours, elapsed(func() { agent.Call(measure.tool, measure.args) }))
		}
		figure.Limit("what `"+measure.tool+"` adds to the bare adapter", "ms", figure.Median(ours)-figure.Median(direct), 2)
	}
}

// BenchmarkOutputFlood has a program print 1 GB, and asks for the state all the while.
func BenchmarkOutputFlood(b *testing.B) {
	sample := daptest.BuildSample(b)
	agent, server := realAgent(b, sample)
	var answers []float64
	total := elapsed(func() {
		agent.Call("start_debug",
			agenttest.Args{"program": sample.Assembly, "pre_build": false, "args": []string{"flood", "1000000"}})
		for agent.Call("wait_for_stop", agenttest.Args{"timeout_seconds": 0.1}).Text("state") != "terminated" {
			answers = append(answers, elapsed(func() { agent.Call("get_debug_state", nil) }))
		}
	})
	output := agent.Call("get_output", nil)
	fmt.Printf("1 GB of output took %.0f s; the slowest call meanwhile took %.0f ms\n", total/1000, slices.Max(answers))
	figure.Limit("output kept of 1 GB", "MB", float64(output.Int("data.total_lines"))/1000, 10)
	figure.Print("peak memory during it", "MB", figure.Peak(server.Process.Pid), "printed", 1000, figure.Target{})
}
