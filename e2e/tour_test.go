package e2e

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

const demoStock, demoPricing = "src/Shop.Core/Stock.cs", "src/Shop.Core/Pricing.cs"

func TestLongTheTourOfGettingStarted(t *testing.T) {
	rig.OnlyLong(t)
	d, dir := newDesk(t, 2), filepath.Join(rig.Dir(t, nil), "Shop")
	t.Cleanup(func() { _ = os.RemoveAll(store.WorkspaceCacheDir(dir)) })
	d.run(d.program, "demo", dir, "--no-open")
	rig.MoveToFreePorts(t, dir)
	a := d.open(dir, "--trust")
	a.awaitState("analysis", "ready")
	a.takeTheTour("tour")
	a.quit()
}

// takeTheTour presses the keys that docs/getting-started.md names. The agent only looks. Its pictures' names start with shots.
func (a *app) takeTheTour(shots string) {
	for _, part := range []struct {
		name string
		walk func(keep func(string))
	}{
		{"debugging", a.tourTheDebugger}, {"the solution map", a.tourTheSolutionMap}, {"services", a.tourTheServices}, {"the bug", a.tourTheBug},
	} {
		a.t.Log(part.name)
		part.walk(func(name string) { a.keep(shots + "-" + name) })
	}
}

// awaitMore waits until an action has put at least so many more pixels of a colour on the screen.
func (a *app) awaitMore(what, tone string, least int, action func()) {
	a.t.Helper()
	screen := monitor(0).Union(monitor(1))
	before := a.count(screen, tone)
	action()
	rig.Await(a.t, what, func() (int, bool) {
		more := a.count(screen, tone) - before
		return more, more >= least
	})
}

func (a *app) useProfile(name string) {
	a.key("ctrl+alt+p")
	a.typeText(name)
	a.key("Return")
	a.awaitState("launch_profile", name)
}

// point puts the cursor into the last of some name on a line.
func (a *app) point(file, line, name string) {
	a.t.Helper()
	number := a.lineOf(file, line)
	column := strconv.Itoa(strings.LastIndex(strings.Split(rig.Read(a.t, filepath.Join(a.dir, file)), "\n")[number-1], name) + 2)
	a.key("ctrl+g")
	a.typeText(strconv.Itoa(number) + ":" + column)
	a.key("Return")
	a.awaitState("column", column)
}

func (a *app) tourTheDebugger(keep func(string)) {
	a.key("ctrl+p")
	a.typeText("stock\r")
	a.awaitState("file", demoStock)
	a.point(demoStock, "Take(", ")")
	a.Await("get_semantic_map", nil, "data.scope", "Shop.Core.Stock.Reserve")
	a.key("Left")
	a.key(slices.Repeat([]string{"BackSpace"}, len(", line.Quantity"))...)
	a.awaitState("mode", "combat")
	a.awaitTone("the squiggle", editorArea, "red")
	keep("combat")
	a.key("ctrl+z")
	a.awaitState("unsaved", "[]")

	line := strconv.Itoa(a.lineOf(demoStock, "Take("))
	a.awaitMore("the lit path", "magenta", 200, func() { a.key("F9", "F5") })
	for turn := range 3 {
		a.Await("evaluate_expression", args{"expression": "order.Lines.ToList().IndexOf(line)"}, "data.result", strconv.Itoa(turn))
		a.Call("wait_for_stop", nil).Expect(a.t, "reason", "breakpoint", "location.file", demoStock, "location.line", line)
		if turn < 2 {
			a.key("F5")
		}
	}
	a.expectLocal("order", "Order")
	a.Call("evaluate_expression", args{"expression": "order.Lines.Sum(l => l.Quantity) > 0"}).Expect(a.t, "data.result", "true")
	keep("breakpoint")
	a.palette("show console")
	a.typeText("order.Lines.Sum(l => l.Quantity)\r")
	a.awaitTone("the console's answer", image.Rect(215, 660, 610, 820), "ink")
	a.key("shift+F5")
	a.Await("get_cockpit_state", nil, "state", "idle")
	a.goTo(demoStock, "Take(")
	a.key("F9")
	a.Await("list_breakpoints", nil, "data", "{}")
}

func (a *app) tourTheSolutionMap(keep func(string)) {
	if len(a.Call("get_solution_map", nil).List("data.nodes")) == 0 { // the tool waits for the types
		a.t.Error("the solution map is empty")
	}
	a.key("F6")
	a.awaitMore("Stock, and the frame around its project, which uses it", "cyan", 2000, func() {
		a.key("ctrl+f")
		a.typeText("stock\rd")
	})
	keep("dependents")
}

func (a *app) awaitServices(state string) {
	a.t.Helper()
	for i := range 4 {
		service := rig.Await(a.t, "a service that is "+state, func() (agenttest.Result, bool) {
			service := a.Call("list_services", nil).List("data.services")[i]
			return service, service.Text("state") == state || service.Text("state") == "failed"
		})
		service.Expect(a.t, "state", state)
	}
}

func (a *app) tourTheServices(keep func(string)) {
	mfd, apart := a.find("MFD")
	if !apart {
		mfd, _ = a.find("PFD")
	}
	run, storefront := mfd.bounds.Min.Add(image.Pt(mfd.bounds.Dx()-137, 22)), mfd.bounds.Min.Add(image.Pt(50, 189))
	a.palette("View: Services Page")
	a.click(run)
	a.awaitServices("running")
	a.click(storefront)
	a.palette("Services: Send a Request")
	a.typeText("/checkout\r")
	rig.Await(a.t, "the hops of the request", func() (any, bool) {
		var hops []string
		for _, hop := range a.Call("get_hops", nil).List("data.hops") {
			hops = append(hops, hop.Text("to")+" "+hop.Text("status"))
		}
		return hops, strings.Join(hops, ", ") == "Storefront 200, Shop API 200, Shipping 200, Inventory 200"
	})
	keep("request")
	a.palette("Hops: Show the Waterfall")
	a.key("Down", "Return")
	ran := a.Call("get_execution", args{"hop_id": a.Call("get_hops", nil).Text("data.hops.1.id")})
	if !strings.Contains(ran.Text("data.calls"), demoPricing) {
		a.t.Errorf("the Shop API ran %s", ran)
	}
	keep("hops")
	a.key("ctrl+alt+s")
	a.awaitServices("stopped")
	a.key("F6")
}

func (a *app) tourTheBug(keep func(string)) {
	a.useProfile("Shop.Cli/complaint")
	a.key("ctrl+semicolon", "a")
	a.awaitFailures("TheOrderOfLinesDoesNotMatter")
	keep("tests")

	a.key("ctrl+alt+h")
	a.typeText("The discount is too large\r")
	a.Await("list_hypotheses", nil, "data.hypotheses.0.text", "The discount is too large")
	a.goTo(demoPricing, "total -= discount")
	a.key("ctrl+alt+j")
	a.typeText("discount > price / 10\r\r")
	a.Await("list_hypotheses", nil, "data.hypotheses.0.probes.0.condition", "discount > price / 10")
	a.key("F5")
	a.Await("list_hypotheses", nil, "data.hypotheses.0.evidence.hits", "6").Expect(a.t, "data.hypotheses.0.evidence.matches", "1")
	a.Await("get_cockpit_state", nil, "state", "terminated")
	keep("hypothesis")

	a.palette("Recorder: Record Runs")
	a.key("F5")
	rig.Eventually(a.t, "the recorded run to end", func() bool {
		passes := a.Try("get_history", args{"file": demoPricing, "line": a.lineOf(demoPricing, "total -= discount")})
		return !passes.Failed && passes.Text("state") == "terminated"
	})
	a.goTo(demoPricing, "total -= discount")
	a.awaitMore("the history's heading", "keyword", 30, func() { a.key("shift+alt+y") })
	a.palette("View: History")
	a.key("End", "Return")
	a.Await("evaluate_expression", args{"expression": "discount > price / 10"}, "data.result", "true")
	wrong := args{"file": demoPricing, "line": a.lineOf(demoPricing, "total -= discount"), "condition": "discount > price / 10"}
	a.Call("get_history", wrong).Expect(a.t, "data.total", "1", "data.passes.0.values.line", "4 × chart")
	a.Call("find_origin", args{"expression": "discount"}).Expect(a.t, "data.writes.0.file", demoPricing)
	keep("history")
	a.point(demoPricing, "total -= discount", "discount")
	a.awaitMore("the places of the origin", "cyan", 30, func() { a.key("shift+alt+w") })
	keep("origin")
	a.key("alt+End")
	a.Await("get_cockpit_state", nil, "state", "terminated")
	a.palette("Recorder: Record Runs")
}
