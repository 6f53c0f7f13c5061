package cockpit

import (
	"slices"

	"flightdeck/internal/hypotheses"
)

// A probe stays with its statement. While a buffer is unsaved the new line is
// kept here, since the shared file must match the source on disk.

func (h *Hypotheses) line(id string, probe hypotheses.Probe) int {
	if line, ok := h.shifted[id]; ok {
		return line
	}
	return probe.Line
}

func (h *Hypotheses) eachIn(file string, visit func(id string, probe hypotheses.Probe)) {
	for _, hypothesis := range h.list {
		for _, probe := range hypothesis.Probes {
			if h.c.Abs(probe.File) == file {
				visit(probeID(hypothesis.ID, probe), probe)
			}
		}
	}
}

func (h *Hypotheses) followEdit(change Change) {
	// A reload from disk, as after a branch switch, brings its own hypotheses file.
	if document, open := h.c.Documents.Lookup(change.File); !change.Typed && open && !document.Dirty {
		return
	}
	moved := map[string]int{}
	h.mu.Lock()
	h.eachIn(change.File, func(id string, probe hypotheses.Probe) {
		if line, _ := change.MapLine(h.line(id, probe)); line != h.line(id, probe) {
			moved[id] = line
		}
	})
	for id, line := range moved {
		h.shifted[id] = line
	}
	h.mu.Unlock()
	if len(moved) > 0 {
		h.reloadSoon()
	}
}

// storeLines runs before Save returns, so that a launch which saves finds the probes in place.
func (h *Hypotheses) storeLines(file string) {
	for _, hypothesis := range h.List() {
		if !h.anyShifted(hypothesis.ID, file) {
			continue
		}
		h.c.Alerts.Notify(h.write(func() error {
			return h.file.Update(hypothesis.ID, func(stored hypotheses.Hypothesis) hypotheses.Change {
				probes := slices.Clone(stored.Probes)
				h.change(func() {
					for i, probe := range probes {
						if h.c.Abs(probe.File) == file {
							probes[i] = h.settle(stored.ID, probe)
						}
					}
				})
				return hypotheses.Change{Probes: &probes}
			})
		}))
	}
}

func (h *Hypotheses) anyShifted(hypothesis, file string) (found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.eachIn(file, func(id string, probe hypotheses.Probe) {
		found = found || id == probeID(hypothesis, probe) && h.line(id, probe) != probe.Line
	})
	return found
}

// settle gives a probe its shifted line, and carries its evidence along.
func (h *Hypotheses) settle(hypothesis string, probe hypotheses.Probe) hypotheses.Probe {
	old := probeID(hypothesis, probe)
	probe.Line = h.line(old, probe)
	evidence, typed := h.personal.Evidence[old], h.personal.Typed[old]
	delete(h.shifted, old)
	delete(h.personal.Evidence, old)
	delete(h.personal.Typed, old)
	id := probeID(hypothesis, probe)
	h.personal.Evidence[id], h.personal.Typed[id], h.unstored = evidence, typed, true
	return probe
}
