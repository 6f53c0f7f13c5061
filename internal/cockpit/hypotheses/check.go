package hypotheses

import (
	"context"
	"maps"
	"reflect"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/hypotheses/ledger"
	"flightdeck/internal/cockpit/language"
	"flightdeck/manager/roslyn"
)

// CheckWith has Roslyn check the open probes whenever they or the code have changed, so that a mistyped name shows before
// a run. It never starts Roslyn.
func (h *Hypotheses) CheckWith(analysis *language.Analysis) {
	wake := host.NewWakeup()
	h.Revision.SubscribeInline(func(int) { wake.Signal() })
	analysis.Compiled.SubscribeInline(func(int) { wake.Signal() })
	analysis.Status.SubscribeInline(func(roslyn.Status) { wake.Signal() })
	h.host.Go(func(ctx context.Context) error {
		var checked map[string]ledger.Probe
		var compilation int
		for wake.Wait(ctx, host.Never) {
			probes, state, now := h.openProbes(), analysis.Status.Get().State, analysis.Compiled.Get()
			loaded := state == roslyn.Ready || state == roslyn.Degraded
			if loaded && (now != compilation || !reflect.DeepEqual(probes, checked)) {
				checked, compilation = probes, now
				h.check(ctx, analysis, probes)
			}
		}
		return nil
	})
}

// openProbes gives the probes of the open hypotheses that are in C# files, by probeID.
func (h *Hypotheses) openProbes() map[string]ledger.Probe {
	h.mu.Lock()
	defer h.mu.Unlock()
	probes := map[string]ledger.Probe{}
	for _, hypothesis := range h.list {
		for _, probe := range hypothesis.Probes {
			if id := probeID(hypothesis.ID, probe); hypothesis.Status == ledger.Open && strings.HasSuffix(probe.File, ".cs") {
				probe.Line = h.line(id, probe)
				probes[id] = probe
			}
		}
	}
	return probes
}

func (h *Hypotheses) check(ctx context.Context, analysis *language.Analysis, probes map[string]ledger.Probe) {
	mistakes := map[string]string{}
	for id, probe := range probes {
		at := roslyn.Position{File: h.host.Abs(probe.File), Line: probe.Line, Column: 1}
		// A probe that cannot be checked is left to the run.
		if mistake, _ := analysis.CheckExpressions(ctx, at, probe.Condition, probe.Watch); mistake != "" {
			mistakes[id] = mistake
		}
	}
	if !maps.Equal(mistakes, h.mistakes) { // only this goroutine writes them
		h.change(func() { h.mistakes = mistakes })
	}
}

// mistake says what Roslyn has found wrong with a probe, unless the debugger has managed to evaluate it all the same.
func (h *Hypotheses) mistake(id string) string {
	if h.personal.Evidence[id].LastRun.Hits > 0 {
		return ""
	}
	return h.mistakes[id]
}
