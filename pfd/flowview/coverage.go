package flowview

import (
	"context"
	"reflect"

	"flightdeck/internal/cockpit/coverage"
	"flightdeck/internal/cockpit/flowmap"
	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/pfd/coverageview"
	"flightdeck/ui"
)

// litTestWidth leaves room in the header for the member's name.
const litTestWidth = 130

// coveredMap is the coverage of the map of one member.
type coveredMap struct {
	coverage.Flow
	scope string
}

func (p *flowPane) followCoverage() {
	ui.Watch(p.Surface, p.model.Flow.Topic, func(flowmap.View) { p.loadCoverage() })
	ui.Watch(p.Surface, p.model.Coverage.Revision, func(int) { p.loadCoverage() })
	ui.Watch(p.Surface, p.model.Coverage.Switches, func(coverage.Switches) { p.loadCoverage() })
	ui.Watch(p.Surface, p.model.Tests.Selected, func(string) { p.loadCoverage() })
}

func (p *flowPane) loadCoverage() {
	m := p.model.Flow.Get().Map
	ui.Load(p.Surface, &p.covering, func(context.Context) (coveredMap, error) {
		flow := p.model.Coverage.OnFlow(m)
		if p.model.Coverage.Switches.Get().Hidden {
			flow.Nodes = nil
		}
		return coveredMap{flow, m.Scope}, nil
	}, func(covered coveredMap, _ error) {
		if !reflect.DeepEqual(covered, p.covered) {
			p.covered = covered
			p.redraw()
		}
	})
}

// coverageOf gives nothing until the coverage of the map's member has loaded.
func (p *flowPane) coverageOf(m graph.Map) coverage.Flow {
	if p.covered.scope != m.Scope {
		return coverage.Flow{}
	}
	return p.covered.Flow
}

// litTest names the test whose path is lit. The path of a debugged program or of a hop goes before it.
func (p *flowPane) litTest(m graph.Map) string {
	if test := p.coverageOf(m).Test; test != "" && !p.model.Debug.Get().Active() && !p.model.Flow.ShowsHop(m) {
		return test
	}
	return ""
}

func (p *flowPane) addCoverage(marks *layout.Marks, m graph.Map) {
	covered := p.coverageOf(m)
	if p.litTest(m) != "" {
		marks.Trace = covered.Path
	}
	for id, line := range covered.Nodes {
		if marks.Gauges == nil {
			marks.Gauges = map[string]layout.Gauge{}
		}
		gauge := layout.Gauge{Tone: draw.Tone(coverageview.Tone(line.Standing)), Share: 1}
		if line.Standing == coverage.Uncovered {
			gauge.Share = 0
		}
		marks.Gauges[id] = gauge
	}
}
