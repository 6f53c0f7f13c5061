//go:build linux

package coreclr_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/rig"
)

func BenchmarkPagingAndMemory(b *testing.B) {
	s := launch(b, rig.SDK(b), "lists")
	s.runTo("lists")
	// Each sample includes listing the locals, so that nothing about the list is known beforehand.
	firstPage := func(name string) (milliseconds float64) {
		start := time.Now()
		same(b, "items", len(s.children(s.variable(name), object{"filter": "indexed", "start": 0, "count": 100})), 100)
		return time.Since(start).Seconds() * 1000
	}
	var small, large []float64
	for range 41 {
		small, large = append(small, firstPage("small")), append(large, firstPage("large"))
	}
	figure.Print("first page of 1,000,000 items", "ms", figure.Median(large), "100 items", figure.Median(small), figure.AtMost(2))

	s = launch(b, rig.SDK(b), "values")
	for _, check := range []func(*session){scalars, objects} {
		check(s)
	}
	figure.Limit("peak memory before the compiler loads", "MB", figure.Peak(s.adapter.Pid()), 100)
}

// BenchmarkAgainstPeers runs the acceptance benchmark that lies beside the repository, where there is one.
func BenchmarkAgainstPeers(b *testing.B) {
	script := rig.Repo("..", "shared", "checks", "dap_bench.py")
	if _, err := os.Stat(script); err != nil {
		fmt.Println("launch, step, locals, evaluation, hits: not measured without ../shared/checks/dap_bench.py")
		return
	}
	run := func(adapter ...string) (medians map[string]float64) {
		cmd := exec.Command("python3", append([]string{script, "--runs", "15", "--"}, adapter...)...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "PATH="+rig.SDK(b).Root+":"+os.Getenv("PATH")), os.Stderr
		output, err := cmd.Output()
		rig.Must(b, err)
		rig.Must(b, json.Unmarshal(output, &medians))
		return medians
	}
	ours := run(rig.Repo("bin", "flightdeck"), "dap")
	// Recorded on an idle two-core machine.
	peer, name := map[string]float64{"launch_to_breakpoint_ms": 179, "step_over_ms": 8, "evaluate_property_ms": 7.4, "conditional_hits_per_second": 154}, "netcoredbg (recorded)"
	if path := os.Getenv("BENCH_PEER"); path != "" {
		peer, name = run(path, "--interpreter=vscode"), "NETCOREDBG_PATH"
	}
	for _, row := range [][2]string{{"launch_to_breakpoint_ms", "launch to a breakpoint"}, {"step_over_ms", "step over"}, {"evaluate_property_ms", "evaluate a property"}} {
		figure.Print(row[1], "ms", ours[row[0]], name, peer[row[0]], figure.AtMost(1))
	}
	figure.Print("false conditions", "a second", ours["conditional_hits_per_second"], name, peer["conditional_hits_per_second"], figure.AtLeast(10))
	figure.Print("list 16 locals", "ms", ours["expand_16_locals_ms"], "dncdbg (recorded)", 125, figure.AtMost(1))
}
