package coverage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/efbview"
	"flightdeck/pfd"
	"flightdeck/pfd/coverageview"
	"flightdeck/pfd/flowview"
	"flightdeck/ui/graphview"
)

func (s *shop) windows(t *testing.T) {
	s.run(t, tests.Request{Affected: true})
	screen := viewtest.PFD(t, s.Cockpit, func(w *pfd.Window) {
		coverageview.Add(w, s.Coverage, s.Tests, s.Documents)
		flowview.Add(w, flowview.Model{
			Flow: s.Flow, Modes: s.Modes, Analysis: s.Analysis, Documents: s.Documents, Debug: s.Debug, Hops: s.Hops,
			Tests: s.Tests, Coverage: s.Coverage,
		})
	})
	// stepHas reports whether a shape of some colour lies on the step that has a label.
	stepHas := func(label string, tone draw.Tone) bool {
		drawing := viewtest.All[*graphview.View](screen)[0].Drawing()
		i := slices.IndexFunc(drawing.Texts, func(text draw.Text) bool { return strings.HasPrefix(text.Text, label) })
		return i >= 0 && slices.ContainsFunc(drawing.Shapes, func(shape draw.Shape) bool {
			return (shape.Fill == tone || shape.Stroke == tone) && shape.Holds(drawing.Texts[i].Centre())
		})
	}
	showCall := func() { rig.Must(t, s.Documents.Open(pricing, rig.LineOf(t, s.Abs(pricing), "return Discount"), 13)) }
	showCall()
	screen.Await("the covered call and the uncovered throw", func() bool { return stepHas("Discount", draw.Green) && stepHas("throw", draw.Amber) })

	screen.Press("Ctrl+;", "V")
	screen.AwaitText("Tests.PricingTests.Member | passed")
	screen.Answer("Member")
	screen.AwaitText("path of Member")
	screen.Await("the test's path", func() bool { return stepHas("Discount", draw.Magenta) && !stepHas("throw", draw.Magenta) })
	screen.Run("coverage.clearPath")
	screen.AwaitNoText("path of")

	screen.Press("Ctrl+;", "W")
	screen.AwaitText("The affected tests run after each save.")
	s.typeIn(t, bodyEdit)
	showCall()
	screen.Await("the call to dim", func() bool { return stepHas("Discount", draw.Faint) })
	rig.Must(t, s.Documents.Save(pricing))
	screen.Await("the call to show its failed tests", func() bool { return stepHas("Discount", draw.Red) })

	efb := viewtest.MFD(t, s.Cockpit, func(w *mfd.Window) { efbview.Add(w, s.EFB, s.Modes, s.Analysis, s.Documents, s.Coverage) })
	efb.Click("Coverage")
	total, err := s.Coverage.Export("out/coverage.xml", nil)
	rig.Must(t, err)
	efb.AwaitText(fmt.Sprintf("%d of %d lines covered", total.Covered, total.Lines))
}
