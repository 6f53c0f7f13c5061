package hypotheses

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/hypotheses/ledger"
)

// storeEvidenceEvery keeps a probe in a hot loop from writing the disk at each hit.
const storeEvidenceEvery = time.Second

func (h *Hypotheses) startProbes() {
	stored, err := h.record.Load()
	h.host.Alerts.Report("evidence", err)
	h.personal = probeRecord{map[string]ledger.Evidence{}, map[string]bool{}}
	maps.Copy(h.personal.Evidence, stored.Evidence)
	maps.Copy(h.personal.Typed, stored.Typed)

	h.debugger.Started.SubscribeInline(h.startLastRun)
	host.OnChange(h.host, h.debugger.Bindings, func(map[string]dap.Binding) { h.revision.Increment() })
	h.agents.ReadOnly.SubscribeInline(func(bool) { h.reloadSoon() })
	h.documents.Changed.SubscribeInline(h.followEdit)
	h.documents.Saved.SubscribeInline(h.followSave)
	h.documents.Closed.SubscribeInline(func(file string) {
		h.change(func() { h.eachIn(file, func(id string, _ ledger.Probe) { delete(h.shifted, id) }) })
		h.reloadSoon()
	})
	h.host.Go(func(ctx context.Context) error {
		h.Revision.Follow(ctx, func(int) {
			host.Sleep(ctx, storeEvidenceEvery)
			h.storeEvidence()
		})
		h.storeEvidence()
		return nil
	})
}

func (h *Hypotheses) reloadSoon() {
	h.host.Go(func(context.Context) error { return h.Reload() })
}

// observe tells the debugger of the probes that are to run.
func (h *Hypotheses) observe() {
	var observers []debug.Observer
	h.mu.Lock()
	for _, hypothesis := range h.list {
		for _, probe := range hypothesis.Probes {
			id := probeID(hypothesis.ID, probe)
			twice := slices.ContainsFunc(observers, func(o debug.Observer) bool { return o.ID == id })
			if hypothesis.Status == ledger.Open && !h.barred(id) && !twice {
				observers = append(observers, debug.Observer{
					ID: id, File: h.host.Abs(probe.File), Line: h.line(id, probe), Expressions: probe.Expressions(),
					Seen: func(session *debug.Session, seen dap.Observation) { h.hit(session, id, probe, seen) },
				})
			}
		}
	}
	h.mu.Unlock()
	h.debugger.Observe(hypothesesKey, observers)
}

func (h *Hypotheses) hit(session *debug.Session, id string, probe ledger.Probe, seen dap.Observation) {
	results := make([]ledger.Result, len(seen.Values))
	for i, value := range seen.Values {
		results[i] = ledger.Result{Value: value.Value, Error: value.Error}
	}
	h.change(func() {
		h.personal.Evidence[id], h.unstored = h.personal.Evidence[id].Hit(probe, results), true
		if h.lastRuns[id] == nil {
			h.lastRuns[id] = map[*debug.Session]int{}
		}
		h.lastRuns[id][session] = session.Get().Run
	})
}

// startLastRun clears the open probes' last-run evidence for a new run. A probe keeps
// its evidence while another program that has reached it is still running.
func (h *Hypotheses) startLastRun(started *debug.Session) {
	if started.Service == debug.ReplayService {
		return
	}
	h.change(func() {
		for id, evidence := range h.personal.Evidence {
			if !h.decided(id) && !h.reachedElsewhere(id, started) {
				evidence.LastRun = ledger.Count{}
				h.personal.Evidence[id] = evidence
				delete(h.lastRuns, id)
			}
		}
	})
}

func (h *Hypotheses) decided(probe string) bool {
	return slices.ContainsFunc(h.list, func(hypothesis ledger.Hypothesis) bool {
		return hypothesis.Status != ledger.Open && strings.HasPrefix(probe, hypothesis.ID+" ")
	})
}

func (h *Hypotheses) reachedElsewhere(probe string, started *debug.Session) bool {
	for session, run := range h.lastRuns[probe] {
		if state := session.Get(); session != started && state.Run == run && state.Active() {
			return true
		}
	}
	return false
}

// barred reports whether a probe must not run, because an agent may have written it while agents are read-only.
func (h *Hypotheses) barred(id string) bool {
	return h.agents.ReadOnly.Get() && !h.personal.Typed[id]
}

func (h *Hypotheses) problem(id string) string {
	if h.barred(id) {
		return "paused while agents are read-only"
	}
	binding, seen := h.debugger.Bindings.Get()[debug.ObserverKey(hypothesesKey, id)]
	if evidence := h.personal.Evidence[id]; evidence.LastRun.Errors > 0 {
		return evidence.Error
	} else if seen && !binding.Verified && evidence.LastRun.Hits == 0 {
		return strings.TrimSuffix("not bound: "+binding.Message, ": ")
	}
	return h.mistake(id)
}

// ClearEvidence forgets what a hypothesis's probes have observed.
func (h *Hypotheses) ClearEvidence(id string) { h.forget(id) }

func (h *Hypotheses) forget(hypothesis string) {
	h.change(func() {
		maps.DeleteFunc(h.personal.Evidence, func(id string, _ ledger.Evidence) bool {
			return strings.HasPrefix(id, hypothesis+" ")
		})
		h.unstored = true
	})
}

func (h *Hypotheses) storeEvidence() {
	h.mu.Lock()
	record, unstored := probeRecord{maps.Clone(h.personal.Evidence), maps.Clone(h.personal.Typed)}, h.unstored
	h.unstored = false
	h.mu.Unlock()
	if unstored {
		h.host.Alerts.Report("evidence", h.record.Save(record))
	}
}
