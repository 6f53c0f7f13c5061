package e2e

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestTheMapsFromTheKeyboard(t *testing.T) {
	const file = "src/Shop.Core/Pricing.cs"
	a := newDesk(t, 2).open(rig.Demo(t), "--trust")
	pfd, mfd := a.awaitOn("PFD", 0), a.awaitOn("MFD", 1)
	pane := image.Rect(pfd.bounds.Max.X-360, pfd.bounds.Min.Y+90, pfd.bounds.Max.X, pfd.bounds.Max.Y-40)
	efb := image.Rect(mfd.bounds.Min.X, mfd.bounds.Min.Y+90, mfd.bounds.Max.X-310, mfd.bounds.Max.Y-40)

	a.goTo(file, "catalog.PriceOf")
	a.awaitTone("the node at the cursor", pane, "cyan")
	a.key("ctrl+alt+m", "Down", "F9")
	a.awaitTone("the next node's breakpoint", pane, "red")
	a.key("space")
	rig.Eventually(t, "the callee to open", func() bool {
		return strings.Contains(a.Call("get_semantic_map", nil).Text("data.nodes"), "Money.Percent")
	})
	a.key("Return")
	a.awaitState("column", "28")
	a.palette("Pin Combat Mode")
	a.awaitState("mode", "combat")

	a.palette("Export the Flow Map")
	a.key("Return")
	rig.Eventually(t, "the export", func() bool {
		svg, _ := os.ReadFile(filepath.Join(a.dir, "Shop.Core.Pricing.Total.svg"))
		return strings.Contains(string(svg), ">BulkDiscount<")
	})

	a.awaitTone("the cycle", efb, "amber")
	a.focus(mfd)
	a.palette("Find in the EFB")
	a.typeText("Catalog")
	a.key("Return")
	a.awaitTone("the type that was found", efb, "cyan")
	a.keep("maps")
	a.key("Return")
	a.awaitState("file", "src/Shop.Core/Catalog.cs")
	a.Call("get_cockpit_state", nil).Expect(t, "data.mfd_revision", "1")
	a.focus(a.pfd)
	a.quit()
}
