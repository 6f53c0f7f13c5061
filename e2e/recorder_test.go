package e2e

import (
	"image"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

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
	point := func(file, line, name string) {
		t.Helper()
		text := strings.Split(rig.Read(t, filepath.Join(a.dir, file)), "\n")[a.lineOf(file, line)-1]
		a.key("ctrl+g")
		a.typeText(strconv.Itoa(a.lineOf(file, line)) + ":" + strconv.Itoa(strings.LastIndex(text, name)+2))
		a.key("Return")
		a.awaitState("column", strconv.Itoa(strings.LastIndex(text, name)+2))
	}
	a.awaitState("analysis", "ready")
	a.palette("Recorder: Record Runs")
	a.key("ctrl+alt+p")
	a.typeText("Shop.Cli/complaint")
	a.key("Return")
	a.awaitState("launch_profile", "Shop.Cli/complaint")
	a.key("F5")
	a.Await("get_cockpit_state", nil, "state", "terminated")

	a.goTo(till, "To pay")
	pick("shift+alt+y", "history", till, "To pay", "End")
	point(till, "To pay", "Total")
	pick("shift+alt+w", "origin", pricing, "decimal AddTax", "End", "Up")
	point(pricing, "decimal AddTax", "total")
	pick("shift+alt+w", "origin-2", pricing, "return total - discount", "End", "Up")
	point(pricing, "return total - discount", "total")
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
