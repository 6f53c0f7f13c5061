package hypothesesview_test

import (
	"slices"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/hypothesesview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestAHypothesisIsWrittenDownProbedAndRejected(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, map[string]string{"a.cs": "var total = 0;\ntotal -= 5;\n"}))
	s := viewtest.PFD(t, c, func(w *pfd.Window) { hypothesesview.Add(w, c.Hypotheses, c.Documents) })
	s.Press("Ctrl+Alt+H")
	s.Answer("The total goes negative")
	s.AwaitText("open | The total goes negative | no probe")

	s.AwaitText("Hypotheses | 1")
	rig.Must(t, c.Documents.Open("a.cs", 2, 1))
	s.Press("Ctrl+Alt+J")
	s.Answer("total < 0")
	s.Answer("total; total * 2")
	s.AwaitText("no hits | a.cs:2 | total < 0")
	if probes := c.Hypotheses.List()[0].Probes; len(probes) != 1 ||
		!slices.Equal(probes[0].Watch, []string{"total", "total * 2"}) {
		t.Errorf("the probes are %+v", probes)
	}

	s.Click("Verdict")
	s.Answer("Reject")
	s.AwaitText("rejected | The total goes negative")
}
