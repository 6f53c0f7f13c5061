package e2e

import (
	"image"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

var statusArea = image.Rect(430, 25, 640, 60)

func TestLongThePlantedBugIsFoundBackwardsInTheWindow(t *testing.T) {
	rig.OnlyLong(t)
	const pricing, till = "src/Shop.Core/Pricing.cs", "src/Shop.Cli/Till.cs"
	panel := image.Rect(0, monitorHeight-260, monitorWidth, monitorHeight-40)
	a := newDesk(t, 2).open(rig.Demo(t), "--trust")
	// pick goes to a row of the History panel, once a key has filled the panel.
	pick := func(key, shot, file, text string, keys ...string) {
		t.Helper()
		before := a.shot(panel)
		a.key(key)
		a.awaitChange("the History panel", before)
		a.palette("View: History")
		a.key(append(keys, "Return")...)
		a.Await("wait_for_stop", args{"timeout_seconds": 1}, "location.line", strconv.Itoa(a.lineOf(file, text)))
		a.awaitCursor(file, a.lineOf(file, text))
		a.keep("recorder-" + shot)
	}
	a.awaitState("analysis", "ready")
	a.palette("Recorder: Record Runs")
	a.useProfile("Shop.Cli/complaint")
	a.key("F5")
	a.Await("get_cockpit_state", nil, "state", "terminated")

	a.goTo(till, "To pay")
	pick("shift+alt+y", "history", till, "To pay", "End")
	a.point(till, "To pay", "Total")
	pick("shift+alt+w", "origin", pricing, "decimal AddTax", "End", "Up")
	a.point(pricing, "decimal AddTax", "total")
	pick("shift+alt+w", "origin-2", pricing, "return total - discount", "End", "Up")
	a.point(pricing, "return total - discount", "total")
	pick("shift+alt+w", "origin-3", pricing, "total -= discount", "End", "Up")
	a.palette("View: Recorder Page")
	a.focus(a.pfd)
	a.key("shift+alt+F10")
	a.Await("wait_for_stop", args{"timeout_seconds": 1}, "location.line", strconv.Itoa(a.lineOf(pricing, "var discount = BulkDiscount")))
	a.Call("evaluate_expression", args{"expression": "total - price"}).Expect(t, "data.result", "275.00")
	before := a.shot(panel)
	a.key("shift+alt+y")
	a.awaitChange("the history of the loop", before)
	a.keep("recorder-bug")

	// A click on the timeline goes to another moment, and one key returns to the present.
	moment := a.Call("get_cockpit_state", nil).Text("moment")
	a.run("xdotool", "mousemove", strconv.Itoa(monitorWidth+monitorWidth/3), "100", "click", "1")
	rig.Eventually(t, "another moment", func() bool { return a.Call("get_cockpit_state", nil).Text("moment") != moment })
	a.focus(a.pfd)
	a.key("ctrl+shift+d")
	a.keep("recorder-timeline")
	a.key("alt+End")
	a.Await("get_cockpit_state", nil, "state", "terminated")
	a.quit()
}

func TestLongAFailedTestIsRecordedSavedAndOpenedElsewhere(t *testing.T) {
	rig.OnlyLong(t)
	const lastToRun = "tests/Shop.Tests/Framework/Adapter.cs"
	d := newDesk(t, 2)
	a := d.open(rig.Demo(t), "--trust")
	discounts := args{"file": demoPricing, "line": a.lineOf(demoPricing, "total -= discount")}
	a.awaitState("analysis", "ready")
	a.key("ctrl+semicolon", "a")
	a.awaitFailures("TheOrderOfLinesDoesNotMatter")
	details := image.Rect(570, 645, 905, 860)
	a.awaitTone("the failure's details", details, "cyan")
	a.keep("recorder-offer")
	a.click(a.pixels(details, "cyan")[0]) // Record and Debug
	a.Await("get_history", discounts, "data.total", "6")
	a.Call("wait_for_stop", args{"timeout_seconds": 200})
	a.key("shift+alt+F10")
	rig.Eventually(t, "the past", func() bool { return a.Call("get_cockpit_state", nil).Text("moment") != "null" })
	a.keep("recorder-test")

	mfd := a.awaitOn("MFD", 1)
	a.palette("View: Recorder Page")
	a.awaitFocus(mfd)
	a.click(mfd.bounds.Min.Add(image.Pt(mfd.bounds.Dx()-150, 22))) // Save…
	a.key("Return")
	file := filepath.Join(a.dir, "run.fdrec")
	rig.Eventually(t, "the file", func() bool { return strings.Contains(a.Call("get_cockpit_state", nil).Text("data.alerts"), "is saved") })
	saved := rig.Read(t, file)
	a.focus(a.pfd)
	a.quit()

	elsewhere := rig.Demo(t)
	rig.Write(t, filepath.Join(elsewhere, "run.fdrec"), saved)
	a = d.start(filepath.Join(elsewhere, "run.fdrec"))
	a.dir, a.Client = elsewhere, d.agent(elsewhere)
	a.Await("get_history", discounts, "data.total", "6")
	a.awaitState("file", lastToRun).Expect(t, "trusted", "false")
	a.awaitTone("the toolbar's word of the past", statusArea, "amber")
	a.awaitTone("the moment's line", editorArea, "magenta")
	a.awaitTone("the moment's variables", variablesArea, "keyword")
	a.keep("recorder-file")
	a.quit()
}

func TestLongAHopOpensInItsRecording(t *testing.T) {
	rig.OnlyLong(t)
	a := newDesk(t, 2).open(rig.DemoOnFreePorts(t), "--trust")
	a.Call("start_service", args{"name": "Shop API", "record": true, "wait_seconds": 200})
	for range 2 {
		sent := a.Call("send_request", args{"service": "Shop API", "path": "/orders/sample"})
		a.Await("get_hops", args{"trace_id": sent.Text("data.trace_id")}, "data.hops.0.status", "200")
	}
	a.palette("Hops: Show the Waterfall")
	a.awaitFocus(a.awaitOn("MFD", 1))
	a.key("Return")
	a.keep("recorder-hop")
	a.palette("Hops: Open in the Recording")
	rig.Eventually(t, "the past", func() bool { return a.Call("get_cockpit_state", nil).Text("moment") != "null" })
	a.awaitTone("the toolbar's word of the past", statusArea, "amber")
	a.awaitTone("the moment on the timeline", image.Rect(monitorWidth, 700, 2*monitorWidth, 850), "magenta")
	if pfd, _ := a.find("PFD"); pfd.bounds != a.pfd.bounds {
		t.Errorf("the toolbar has widened the window to %v", pfd.bounds)
	}
	a.keep("recorder-request")
	a.focus(a.pfd)
	a.quit()
}
