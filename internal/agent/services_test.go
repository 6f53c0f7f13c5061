package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/proc"
	"flightdeck/internal/system"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func serviceOf(c *cockpit.Cockpit, name string) system.Service {
	service, _ := c.Services.Get().Find(name)
	return service
}

func awaitService(t *testing.T, c *cockpit.Cockpit, name string, state system.State) system.Service {
	t.Helper()
	return rig.Await(t, name+" to be "+string(state), func() (system.Service, bool) {
		service := serviceOf(c, name)
		if service.Failure != nil && state != system.Failed {
			t.Fatalf("%s: %v", name, service.Failure)
		}
		return service, service.State == state
	})
}

// showLogs prints the services' logs if the test fails.
func showLogs(t *testing.T, c *cockpit.Cockpit) {
	t.Cleanup(func() {
		if lines, _ := c.Services.Logs.Find(system.Query{Limit: 40}); t.Failed() {
			for _, line := range lines {
				t.Log(line.Service, line.Category, "|", line.Text)
			}
			for _, state := range c.Debug.Live.Get() {
				t.Log(state.Service, state.Phase, state.Frame)
			}
			t.Log(c.Debug.Breakpoints.Get(), c.Debug.Bindings.Get())
		}
	})
}

func TestOneRequestStopsInEachOfTheDemosFourServices(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	dir := rig.DemoOnFreePorts(t)
	agent, c := agenttest.Open(t, dir)
	showLogs(t, c)
	stops := []struct{ service, file, code, expression, value string }{
		{"Shop API", "src/Shop.Api/OrderEndpoints.cs", "var receipt = await", "lines.Length", "3"},
		{"Storefront", "services/storefront/server.mjs", "const items =", "receipt.order.lines.length", "3"},
		{"Inventory", "services/inventory/main.go", "return packed", "packed.Grams", "2070"},
		{"Shipping", "services/shipping/shipping.py", `return {"from"`, "price", "7.1"},
	}
	for _, stop := range stops {
		agent.Call("add_breakpoint",
			agenttest.Args{"file": stop.file, "line": rig.LineOf(t, filepath.Join(dir, stop.file), stop.code)})
	}
	agent.Call("run_canvas", agenttest.Args{"wait_seconds": 600})
	var events []string
	lines, _ := c.Services.Logs.Find(system.Query{Limit: 1000})
	for _, line := range lines {
		events = append(events, line.Service+" "+line.Text)
	}
	for _, edge := range [][2]string{{"Inventory", "Shipping"}, {"Shipping", "Storefront"}, {"Shop API", "Storefront"}} {
		if ready := slices.Index(events, edge[0]+" Ready."); ready < 0 || ready > slices.Index(events, edge[1]+" Starting.") {
			t.Errorf("%s did not wait for %s", edge[1], edge[0])
		}
	}

	var answer agenttest.Result
	var sending sync.WaitGroup
	sending.Go(func() {
		answer = agent.Try("send_request", agenttest.Args{"service": "Storefront", "path": "/checkout", "timeout_seconds": 600})
	})
	for _, stop := range stops {
		at := agenttest.Args{"service": stop.service}
		if service := serviceOf(c, stop.service); !service.Debugged || len(service.Problems) > 0 {
			t.Fatalf("not under its debugger: %+v", service)
		}
		line := fmt.Sprint(rig.LineOf(t, filepath.Join(dir, stop.file), stop.code))
		agent.Call("wait_for_stop", at).Expect(t, "state", "stopped", "location.file", stop.file, "location.line", line)
		awaitService(t, c, stop.service, system.Paused)
		if focus := c.Debug.Get().Service; focus != stop.service {
			t.Errorf("the focus is on %q while %s is paused", focus, stop.service)
		}
		agent.Call("evaluate_expression",
			agenttest.Args{"service": stop.service, "expression": stop.expression}).Expect(t, "data.result", stop.value)
		agent.Call("step_over", at).Expect(t, "state", "stopped", "reason", "step")
		session, _ := c.Debug.Session(stop.service)
		rig.Must(t, session.Move(t.Context(), 0, (*dap.Session).Continue))
	}
	sending.Wait()
	answer.Expect(t, "data.status", "200")
	if !strings.Contains(answer.Text("data.body"), `"from":"Cargo ramp","postage":7.1`) {
		t.Errorf("the answer is %s", answer)
	}
	rig.Await(t, "Inventory's output", func() (string, bool) {
		output := agent.Call("get_output", agenttest.Args{"service": "Inventory"}).Text("data.output")
		return output, strings.Contains(output, "6 items weigh 2070 g")
	})

	source := filepath.Join(dir, stops[3].file)
	rig.Write(t, source, strings.Replace(rig.Read(t, source), "3.5 +", "4.5 +", 1))
	rig.Eventually(t, "Shipping to be edited", func() bool { return serviceOf(c, "Shipping").Edited })
	agent.Call("clear_breakpoints", nil)
	agent.Call("restart_edited_services", nil).Expect(t, "message", "Restarted: Shipping.")
	agent.Call("send_request", agenttest.Args{"service": "Shipping", "path": "quote?items=6"}).Expect(t, "data.body",
		`{"from": "Cargo ramp", "postage": 8.1}`)

	// The profile that Shop API names shows on its node when F5 starts it.
	agent.Call("stop_service", agenttest.Args{"name": "Shop API"})
	agent.Call("debug_launch", agenttest.Args{"profile_name": "Shop.Api/http"})
	awaitService(t, c, "Shop API", system.Running)
	awaitService(t, c, "Shop.Api/http", system.Running)
	agent.Call("send_request", agenttest.Args{"service": "Storefront"}).Expect(t, "data.status", "200")

	rig.Must(t, c.Services.StopAll(t.Context(), c.Services.Get().Current()))
	for _, service := range c.Services.Get().Services {
		if service.State != system.Stopped {
			t.Errorf("%s is %s after Stop: %v", service.Name, service.State, service.Failure)
		}
	}
	for _, left := range proc.Descendants(os.Getpid()) {
		if cwd, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", left.Pid)); strings.HasPrefix(cwd, filepath.Join(dir, "services")) {
			t.Errorf("process %d still runs in %s", left.Pid, cwd)
		}
	}
}
