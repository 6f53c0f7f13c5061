package e2e

import (
	"image"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

// awaitFailures waits until every test has a result for the present code, and exactly these have failed.
func (a *app) awaitFailures(want ...string) {
	a.t.Helper()
	rig.Await(a.t, "the failures "+strings.Join(want, ", "), func() (failed []string, done bool) {
		listed := a.Call("list_tests", nil).List("data.tests")
		done = len(listed) > 0
		for _, test := range listed {
			state, name := test.Text("state"), test.Text("name")
			done = done && test.Text("outdated") == "false" && (state == "passed" || state == "failed")
			if state == "failed" {
				failed = append(failed, name[strings.LastIndex(name, ".")+1:])
			}
		}
		return failed, done && slices.Equal(failed, want)
	})
}

// retype replaces a line's code.
func (a *app) retype(file, old, with string) {
	a.t.Helper()
	a.goTo(file, old)
	a.key("End", "shift+Home")
	a.typeText(with)
	a.key("Escape")
}

func TestABrokenMethodFailsItsTestsAndIsDebuggedAndMended(t *testing.T) {
	const (
		pricing, pricingTests = "src/Shop.Core/Pricing.cs", "tests/Shop.Tests/PricingTests.cs"
		right, wrong          = "return total - discount;", "return total + discount;"
		planted               = "TheOrderOfLinesDoesNotMatter"
	)
	panel, gutter := image.Rect(215, 612, 560, 860), image.Rect(212, 100, 232, 570)
	a := newDesk(t, 2).open(rig.Demo(t), "--trust")
	a.awaitState("analysis", "ready")

	a.retype(pricing, right, wrong)
	a.key("ctrl+semicolon", "a")
	a.awaitTone("the failures in the panel", panel, "red")
	a.awaitFailures("MembersGetFivePercentOff", planted)
	a.key("ctrl+semicolon", "n")
	a.awaitState("file", pricingTests)
	a.awaitTone("the failure at its line", editorArea, "red")
	a.awaitTone("the passes in the gutter", gutter, "green")
	a.keep("tests-failed")

	a.goTo(pricing, wrong)
	a.key("F9")
	a.goTo(pricingTests, "Assert.Equal(273.60m")
	a.key("ctrl+semicolon", "ctrl+c")
	a.Await("get_cockpit_state", nil, "state", "stopped")
	a.awaitState("line", strconv.Itoa(a.lineOf(pricing, wrong)))
	a.Call("evaluate_expression", agenttest.Args{"expression": "total + discount > total"}).Expect(t, "data.result", "true")
	a.awaitTone("the lit path", flowArea, "magenta")
	a.keep("tests-debugged")
	a.key("shift+F5")
	a.Await("get_cockpit_state", nil, "state", "idle")

	a.retype(pricing, wrong, right)
	a.retype(pricing, "var discount = BulkDiscount(line, total);", "var discount = BulkDiscount(line, price);")
	a.Await("list_tests", agenttest.Args{"filter": planted}, "data.tests.0.outdated", "true")
	a.key("ctrl+semicolon", "t", "ctrl+semicolon", "ctrl+o")
	a.awaitTone("the passes in the panel", panel, "green")
	a.awaitFailures()
	a.keep("tests-mended")
	a.quit()
}
