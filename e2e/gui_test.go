package e2e

import (
	"image"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/uitest"
)

func TestTheAgentPageShowsTheScreenshot(t *testing.T) {
	form := uitest.BuildForm(t)
	uitest.LeaveDesktop(t)
	t.Setenv("NETCOREDBG_ALLOWED_PATHS", form.Dir)
	a := newDesk(t, 2).open(rig.Dir(t, nil), "--trust")
	a.run("xdotool", "search", "--class", "^Flightdeck$") // as the desktop entry says
	a.palette("Agent Page")
	a.awaitTone("the Agent page's tab", image.Rect(monitorWidth+245, 55, monitorWidth+295, 70), "cyan")
	a.Call("start_debug", args{"program": form.Assembly, "pre_build": false})
	a.Call("ui_wait_for", args{"automation_id": "submit", "timeout": 90})
	a.run("wmctrl", "-r", "Order form", "-e", "0,300,150,-1,-1")
	a.Await("ui_find_element", args{"control_type": "Window"}, "data.rect.x", "300")

	t.Log("the cockpit covers the program, and gets none of its input")
	a.focus(a.pfd)
	a.Call("ui_take_annotated_screenshot", nil).Expect(t, "data.elements.1", "2: Customer:")
	a.Call("ui_click_annotated", args{"element_id": 2})
	a.focus(a.pfd)
	a.Call("ui_send_keys_focused", args{"keys": "Ada"})
	a.Call("ui_read_text", args{"automation_id": "customer"}).Expect(t, "data.text", "Ada")
	a.Call("ui_take_annotated_screenshot", nil)
	panel := image.Rect(2*monitorWidth-400, 0, 2*monitorWidth, monitorHeight/2)
	rig.Eventually(t, "the marks on the Agent page", func() bool {
		picture, marked := a.shot(panel), 0
		for i := range panel.Dx() * panel.Dy() {
			if c := picture.RGBAAt(panel.Min.X+i%panel.Dx(), i/panel.Dx()); c.R > 0xc0 && c.G < 0x40 && c.B < 0x40 {
				marked++
			}
		}
		return marked > 20
	})
	a.keep("gui")
	a.quit()
}
