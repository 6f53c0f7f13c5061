package e2e

import (
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

func TestDebuggingFromTheKeyboard(t *testing.T) {
	sample := daptest.BuildSample(t)
	a := newDesk(t, 2).open(sample.Dir, "--trust")
	start := func(scene string) {
		a.Call("start_debug", agenttest.Args{"program": sample.Assembly, "pre_build": false, "args": []string{scene}})
	}
	pausedAt := func(line int) {
		t.Helper()
		a.Await("get_debug_state", nil, "location.line", strconv.Itoa(line))
		a.awaitState("line", strconv.Itoa(line))
	}
	goTo := func(marker string) {
		a.Await("open_file", agenttest.Args{"file": sample.Source, "line": sample.Line(marker)}, "data.deferred", "null")
	}

	goTo("call")
	a.key("F9")
	a.Await("list_breakpoints", nil, "data",
		`{"Program.cs":[{"condition":null,"hit_count":0,"line":`+strconv.Itoa(sample.Line("call"))+`,"verified":false}]}`)
	start("loop")
	pausedAt(sample.Line("call"))
	a.awaitTone("the execution point", monitor(0), "magenta")
	a.key("F9", "F11")
	pausedAt(sample.Line("square") - 1)
	a.key("shift+F11")
	pausedAt(sample.Line("call"))
	a.key("F10")
	pausedAt(sample.Line("print"))

	a.palette("Debug: Show Console")
	a.typeText("total = total + 500")
	a.key("Return")
	a.Await("get_stop_context", nil, "data.locals.0.value", "501")
	a.key("Up", "Return")
	a.Await("get_stop_context", nil, "data.locals.0.value", "1001")
	a.palette("Debug: Take Snapshot")
	a.Await("list_snapshots", nil, "data.snapshots.0.variable_count", "2")
	a.keep("debug-panel")
	goTo("after")
	a.key("ctrl+F10")
	pausedAt(sample.Line("after"))
	a.key("F5")
	a.Await("get_output_tail", agenttest.Args{"lines": 1}, "data.output", "total 1091")

	start("echo")
	a.palette("Debug: Type Program Input")
	a.typeText("ahoy")
	a.key("Return")
	rig.Eventually(t, "the program to hear its input", func() bool {
		return strings.Contains(a.Call("get_output", nil).Text("data.output"), "heard ahoy")
	})

	start("spin")
	first := a.Call("get_debug_state", nil).Text("data.processId")
	a.key("ctrl+shift+F5")
	rig.Await(t, "another process to run", func() (agenttest.Result, bool) {
		state := a.Call("get_debug_state", nil)
		return state, state.Text("state") == "running" && state.Text("data.processId") != first
	})
	a.key("shift+F5")
	a.Await("get_debug_state", nil, "state", "idle")
	start("spin")
	a.quit()
}
