package efbview

import (
	"context"
	"fmt"
	"maps"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/coverage"
	"flightdeck/internal/cockpit/efb"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/ui"
)

// A node is green from wellCovered on, amber from halfCovered on, and otherwise red.
const wellCovered, halfCovered = 0.8, 0.5

// followCoverage keeps the shading up to date, and returns the button that switches it.
func (p *efbPage) followCoverage() fyne.CanvasObject {
	button := p.CommandButton("Coverage", "coverage.shade")
	button.Outlined = false
	ui.Watch(p.Surface, p.model.Chart, func(efb.Chart) { p.loadCoverage() })
	ui.Watch(p.Surface, p.coverage.Revision, func(int) { p.loadCoverage() })
	ui.Watch(p.Surface, p.coverage.Switches, func(switches coverage.Switches) {
		button.Tone = ui.Muted
		if switches.Shaded {
			button.Tone = ui.Cyan
		}
		button.Refresh()
		p.loadCoverage()
	})
	return button
}

func (p *efbPage) loadCoverage() {
	solution := p.model.Chart.Get().Solution
	ui.Load(p.Surface, &p.shading, func(context.Context) (map[string]coverage.Tally, error) {
		if !p.coverage.Switches.Get().Shaded {
			return nil, nil
		}
		return p.coverage.OnSolution(solution), nil
	}, func(tallies map[string]coverage.Tally, _ error) {
		changed := !maps.Equal(tallies, p.tallies)
		p.tallies = tallies
		if changed {
			p.relayout(aim{})
		}
		p.caption()
	})
}

func (p *efbPage) gauges() map[string]layout.Gauge {
	gauges := map[string]layout.Gauge{}
	for id, tally := range p.tallies {
		gauge := layout.Gauge{Tone: draw.Red, Share: tally.Rate()}
		if gauge.Share >= wellCovered {
			gauge.Tone = draw.Green
		} else if gauge.Share >= halfCovered {
			gauge.Tone = draw.Amber
		}
		gauges[id] = gauge
	}
	return gauges
}

func (p *efbPage) coverageCaption() string {
	switch {
	case p.tallies == nil:
		return ""
	case p.tallies[""].Lines == 0:
		return " · run the tests to see their coverage"
	}
	return " · " + describeTally(p.tallies[""])
}

func describeTally(tally coverage.Tally) string {
	return fmt.Sprintf("%d of %s covered (%d%%)", tally.Covered, layout.Count(tally.Lines, "line"), 100*tally.Covered/tally.Lines)
}
