package agent_test

import (
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/uitest"
)

// BenchmarkWindowTree reads two programs in turns, from client to client: one with 100 buttons and one with 1,000.
func BenchmarkWindowTree(b *testing.B) {
	const rounds = 15
	uitest.Desktop(b)
	form := uitest.BuildForm(b)
	open := func(buttons int) *agenttest.Client {
		b.Setenv("NETCOREDBG_ALLOWED_PATHS", form.Dir)
		workspace := form
		workspace.Dir = b.TempDir() // a cockpit of its own
		agent, _ := realAgent(b, workspace)
		agent.Call("start_debug",
			agenttest.Args{"program": form.Assembly, "pre_build": false, "args": []string{"buttons", strconv.Itoa(buttons)}})
		agent.Call("ui_wait_for", agenttest.Args{"name": "Button 0", "timeout": 90})
		return agent
	}
	small, large := open(100), open(1000)
	measures := []struct {
		agent             *agenttest.Client
		children, buttons int
		times             []float64
	}{{small, 2000, 100, nil}, {large, 2000, 1000, nil}, {large, 50, 50, nil}}
	for range rounds {
		for i, m := range measures {
			var tree agenttest.Result
			measures[i].times = append(m.times,
				elapsed(func() { tree = m.agent.Call("ui_get_window_tree", agenttest.Args{"max_children": m.children}) }))
			if got := strings.Count(tree.String(), `"controlType":"Button"`); got != m.buttons {
				b.Fatalf("the tree has %d buttons, not %d", got, m.buttons)
			}
		}
	}
	hundred, thousand, limited := figure.Median(measures[0].times), figure.Median(measures[1].times), figure.Median(measures[2].times)
	figure.Print("`ui_get_window_tree`, 1,000 elements", "ms", thousand, "100 elements", hundred, figure.AtMost(12))
	figure.Print("the same with `max_children` 50", "ms", limited, "no limit", thousand, figure.Target{})
}
