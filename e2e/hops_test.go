package e2e

import (
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestARequestToWhatF5StartedShowsAsAWaterfallAndOnTheFlowMap(t *testing.T) {
	d := newDesk(t, 2)
	a := d.open(rig.DemoOnFreePorts(t), "--trust")
	a.Call("debug_launch", args{"profile_name": "Shop.Api/http"})
	a.Await("list_services", nil, "data.services.0.state", "running")
	sent := a.Call("send_request", args{"service": "Shop API", "path": "/orders/sample"})
	hop := a.Call("get_hops", args{"trace_id": sent.Text("data.trace_id")}).At("data.hops.0")
	hop.Expect(t, "to", "Shop API", "status", "200")

	const file = "src/Shop.Core/Pricing.cs"
	mfd := d.awaitOn("MFD", 1)
	d.focus(mfd)
	a.Call("open_file", args{"file": file, "line": a.lineOf(file, "var total = 0m")})
	d.awaitFocus(a.pfd) // otherwise the PFD would take the keyboard amid the keys that are meant for the MFD
	a.Await("get_semantic_map", nil, "data.scope", "Shop.Core.Pricing.Total")
	if lit := d.count(monitor(0), "magenta"); lit > 200 {
		t.Fatalf("%d pixels are lit before any hop is chosen", lit)
	}
	d.focus(mfd)
	d.palette("Hops: Show the Waterfall")
	rig.Eventually(t, "the hop's bar", func() bool { return d.count(monitor(1), "cyan") > 1000 })
	d.key("Return")
	rig.Eventually(t, "what ran, on the flow map", func() bool { return d.count(monitor(0), "magenta") > 1000 })
	d.keep("hops")

	d.palette("Hops: Send the Hop Again")
	a.Await("get_hops", nil, "data.traces.1.trace_id", sent.Text("data.trace_id")).Expect(t, "data.hops.0.path", "/orders/sample")
	d.palette("Hops: Take the Hop off the Flow Map")
	rig.Eventually(t, "the flow map to go dark", func() bool { return d.count(monitor(0), "magenta") <= 200 })
}
