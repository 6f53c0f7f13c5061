package flowview_test

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2/canvas"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/flowview"
	"flightdeck/ui"
)

func TestMain(m *testing.M) { rig.Main(m) }

const pricing = `public static class Pricing
{
    public static int Total(int price)
    {
        if (price > 100)
            return Discount(price);
        return price;
    }

    static int Discount(int price) => price - 10;

    static void Main() => Total(5);
}
`

func open(t *testing.T, c *cockpit.Cockpit) *viewtest.Screen {
	return viewtest.PFD(t, c, func(w *pfd.Window) {
		flowview.Add(w, flowview.Model{
			Flow: c.Flow, Modes: c.Modes, Analysis: c.Analysis, Documents: c.Documents, Debug: c.Debug, Hops: c.Hops,
			Tests: c.Tests, Coverage: c.Coverage,
		})
	})
}

func TestTheModeAndTheProfileArePinnedFromTheToolbar(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, nil))
	s := open(t, c)
	s.AwaitText("Trust the folder to see its maps")
	s.Click("COMBAT")
	s.AwaitText("COMBAT | DeepScan")
	s.Click("COMBAT")
	s.Await("the pin to be lifted", func() bool { return !c.Modes.Get().Pinned })
	s.Run("flow.profile")
	s.Answer("Cruise")
	s.AwaitText("• Cruise")
}

func TestTheMapFollowsTheCursorAndIsWorkedFromTheKeyboard(t *testing.T) {
	rig.Slow(t)
	c := viewtest.TrustedCockpit(t, viewtest.Program(t, map[string]string{
		"App/Pricing.cs": pricing, "Pricing.Total.svg": "mine",
	}))
	s := open(t, c)
	rig.Must(t, c.Documents.Open("App/Pricing.cs", 5, 9))
	s.AwaitText("FLOW | Pricing.Total")

	s.Press("Ctrl+Alt+M", "Down", "F9")
	s.Await("a breakpoint on the call below the branch", func() bool {
		_, set := c.Debug.Breakpoints.Find(c.Abs("App/Pricing.cs"), 6)
		return set
	})

	s.Run("flow.export")
	s.Answer("")
	s.AwaitText("Exported Pricing.Total-2.svg")
	if !strings.Contains(rig.Read(t, c.Abs("Pricing.Total-2.svg")), "Discount") ||
		rig.Read(t, c.Abs("Pricing.Total.svg")) != "mine" {
		t.Error("the export lacks the call, or has replaced another file")
	}

	s.Press("F12")
	s.AwaitText("FLOW | Pricing.Discount")

	isDimmed := func() bool {
		return slices.ContainsFunc(viewtest.All[*canvas.Rectangle](s), func(r *canvas.Rectangle) bool {
			return r.FillColor == ui.Tint(ui.Canvas, 0.6)
		})
	}
	s.Await("the map of the cursor's member to be bright", func() bool { return !isDimmed() })
	rig.Must(t, c.Documents.Open("Pricing.Total.svg", 1, 1))
	s.Await("the map to be dimmed in another file", isDimmed)
}
