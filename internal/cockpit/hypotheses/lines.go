package hypotheses

import (
	"slices"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/hypotheses/ledger"
	"flightdeck/internal/text"
)

// A probe stays with its statement. While a buffer is unsaved the new line is
// kept here, since the shared file must match the source on disk.

func (h *Hypotheses) line(id string, probe ledger.Probe) int {
	if line, ok := h.shifted[id]; ok {
		return line
	}
	return probe.Line
}

func (h *Hypotheses) eachIn(file string, visit func(id string, probe ledger.Probe)) {
	for _, hypothesis := range h.list {
		for _, probe := range hypothesis.Probes {
			if h.host.Abs(probe.File) == file {
				visit(probeID(hypothesis.ID, probe), probe)
			}
		}
	}
}

func (h *Hypotheses) followEdit(change documents.Change) {
	// A reload from disk, as after a branch switch, moves no probes, because the hypotheses file changes along with the source.
	if document, open := h.documents.Lookup(change.File); !change.Typed && open && !document.Dirty {
		return
	}
	h.shift(change.File, change.Change)
}

// FollowHotReload keeps the probes of a file with their statements when a running program takes a change that another
// program has made on disk. It does nothing for a text that the probes have followed already.
func (h *Hypotheses) FollowHotReload(file string, change text.Change) {
	followed, _ := h.followed.Swap(file, change.After.String())
	if document, _ := h.documents.Lookup(file); followed != change.After.String() && !document.Dirty {
		h.shift(file, change)
		h.storeLines(file)
	}
}

func (h *Hypotheses) followSave(file string) {
	if document, open := h.documents.Lookup(file); open {
		h.followed.Store(file, document.Text.String())
	}
	h.storeLines(file)
}

func (h *Hypotheses) shift(file string, change text.Change) {
	moved := map[string]int{}
	h.mu.Lock()
	h.eachIn(file, func(id string, probe ledger.Probe) {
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

// storeLines writes the probes' new lines to the file. It runs before Save returns, so that a launch which saves first
// finds the probes on the right lines.
func (h *Hypotheses) storeLines(file string) {
	for _, hypothesis := range h.List() {
		if !h.anyShifted(hypothesis.ID, file) {
			continue
		}
		h.host.Alerts.Notify(h.write(func() error {
			return h.file.Update(hypothesis.ID, func(stored ledger.Hypothesis) ledger.Change {
				probes := slices.Clone(stored.Probes)
				h.change(func() {
					for i, probe := range probes {
						if h.host.Abs(probe.File) == file {
							probes[i] = h.moveToShiftedLine(stored.ID, probe)
						}
					}
				})
				return ledger.Change{Probes: &probes}
			})
		}))
	}
}

func (h *Hypotheses) anyShifted(hypothesis, file string) (found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.eachIn(file, func(id string, probe ledger.Probe) {
		found = found || id == probeID(hypothesis, probe) && h.line(id, probe) != probe.Line
	})
	return found
}

// moveToShiftedLine gives a probe its shifted line, and carries its evidence along.
func (h *Hypotheses) moveToShiftedLine(hypothesis string, probe ledger.Probe) ledger.Probe {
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
