package cockpit

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/hypotheses"
)

// storeEvidenceEvery keeps a probe in a hot loop from writing the disk at each hit.
const storeEvidenceEvery = time.Second

func (h *Hypotheses) startProbes() {
	stored, err := h.record.Load()
	h.c.Alerts.Report("evidence", err)
	h.personal = probeRecord{map[string]hypotheses.Evidence{}, map[string]bool{}}
	maps.Copy(h.personal.Evidence, stored.Evidence)
	maps.Copy(h.personal.Typed, stored.Typed)

	h.c.Debug.Subscribe(func(state DebugState) { h.noteRun(state.Run) })
	h.c.Debug.Bindings.Subscribe(func(map[string]dap.Binding) { h.Revision.Update(func(n int) int { return n + 1 }) })
	h.c.Agents.ReadOnly.Subscribe(func(bool) { h.reloadSoon() })
	h.c.Documents.Changed.Subscribe(h.followEdit)
	h.c.Documents.Saved.Subscribe(h.storeLines)
	h.c.Documents.Closed.Subscribe(func(file string) {
		h.change(func() { h.eachIn(file, func(id string, _ hypotheses.Probe) { delete(h.shifted, id) }) })
		h.reloadSoon()
	})
	h.c.Go(func(ctx context.Context) error {
		h.Revision.Follow(ctx, func(int) {
			select {
			case <-ctx.Done():
			case <-time.After(storeEvidenceEvery):
			}
			h.storeEvidence()
		})
		h.storeEvidence()
		return nil
	})
}

func (h *Hypotheses) reloadSoon() {
	h.c.Go(func(context.Context) error { return h.Reload() })
}

// observe tells the debugger of the probes that are to run.
func (h *Hypotheses) observe() {
	var observers []Observer
	h.mu.Lock()
	for _, hypothesis := range h.list {
		for _, probe := range hypothesis.Probes {
			id := probeID(hypothesis.ID, probe)
			twice := slices.ContainsFunc(observers, func(o Observer) bool { return o.ID == id })
			if hypothesis.Status == hypotheses.Open && !h.barred(id) && !twice {
				observers = append(observers, Observer{
					ID: id, File: h.c.Abs(probe.File), Line: h.line(id, probe), Expressions: probe.Expressions(),
					Seen: func(seen dap.Observation) { h.hit(id, probe, seen) },
				})
			}
		}
	}
	h.mu.Unlock()
	h.c.Debug.Observe(hypothesesKey, observers)
}

func (h *Hypotheses) hit(id string, probe hypotheses.Probe, seen dap.Observation) {
	results := make([]hypotheses.Result, len(seen.Values))
	for i, value := range seen.Values {
		results[i] = hypotheses.Result{Value: value.Value, Error: value.Error}
	}
	h.change(func() { h.personal.Evidence[id], h.unstored = h.personal.Evidence[id].Hit(probe, results), true })
}

func (h *Hypotheses) noteRun(run int) {
	h.change(func() {
		if run == h.run {
			return
		}
		h.run = run
		for id, evidence := range h.personal.Evidence {
			if !slices.ContainsFunc(h.list, func(x hypotheses.Hypothesis) bool {
				return x.Status != hypotheses.Open && strings.HasPrefix(id, x.ID+" ")
			}) {
				evidence.LastRun = hypotheses.Count{}
				h.personal.Evidence[id] = evidence
			}
		}
	})
}

func (h *Hypotheses) barred(id string) bool {
	return h.c.Agents.ReadOnly.Get() && !h.personal.Typed[id]
}

func (h *Hypotheses) problem(id string) string {
	if h.barred(id) {
		return "paused while agents are read-only"
	}
	binding, seen := h.c.Debug.Bindings.Get()[ObserverKey(hypothesesKey, id)]
	if evidence := h.personal.Evidence[id]; evidence.LastRun.Errors > 0 {
		return evidence.Error
	} else if seen && !binding.Verified && evidence.LastRun.Hits == 0 {
		return strings.TrimSuffix("not bound: "+binding.Message, ": ")
	}
	return ""
}

// ClearEvidence forgets what a hypothesis's probes have observed.
func (h *Hypotheses) ClearEvidence(id string) { h.forget(id) }

func (h *Hypotheses) forget(hypothesis string) {
	h.change(func() {
		maps.DeleteFunc(h.personal.Evidence, func(id string, _ hypotheses.Evidence) bool { return strings.HasPrefix(id, hypothesis+" ") })
		h.unstored = true
	})
}

func (h *Hypotheses) storeEvidence() {
	h.mu.Lock()
	record, unstored := probeRecord{maps.Clone(h.personal.Evidence), maps.Clone(h.personal.Typed)}, h.unstored
	h.unstored = false
	h.mu.Unlock()
	if unstored {
		h.c.Alerts.Report("evidence", h.record.Save(record))
	}
}
