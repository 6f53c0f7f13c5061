package e2e

import (
	"image"
	"strconv"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestThePlantedBugIsMendedWithoutARestart(t *testing.T) {
	const pricing, wrong = "src/Shop.Core/Pricing.cs", "var discount = BulkDiscount(line, total);"
	toolbar := image.Rect(600, 25, 1000, 60)
	a := newDesk(t, 2).open(rig.Demo(t), "--trust")
	a.awaitState("analysis", "ready")
	a.goTo(pricing, "var total = 0m")
	a.key("F9")
	a.useProfile("Shop.Cli/complaint")
	a.key("F5")
	a.Await("get_cockpit_state", nil, "state", "stopped")
	a.awaitTone("the execution point", editorArea, "magenta")
	a.key("F9")

	unedited := a.shot(toolbar)
	a.retype(pricing, wrong, "var discount = BulkDiscount(line, price);")
	a.awaitChange("the toolbar to say that the program differs", unedited)
	a.keep("reload-edited")
	a.key("F10")
	a.Await("get_debug_state", nil, "location.line", strconv.Itoa(a.lineOf(pricing, "foreach (var line")))
	a.keep("reload-applied")
	a.key("F5")
	a.Await("search_output", args{"pattern": `To pay +364\.80`}, "data.match_count", "2")
	a.quit()
}
