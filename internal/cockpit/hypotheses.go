package cockpit

import (
	"slices"
	"sync"

	"flightdeck/internal/hypotheses"
	"flightdeck/internal/store"
)

const hypothesesKey = "hypotheses"

// Hypothesis is a hypothesis with what its probes have observed.
type Hypothesis struct {
	ID       string              `json:"id"`
	Text     string              `json:"text"`
	Status   hypotheses.Status   `json:"status"`
	Probes   []Probe             `json:"probes"`
	Evidence hypotheses.Evidence `json:"evidence"`
}

// Probe is a probe with its own share of the evidence. Its line is that of the
// open buffer; the file follows when the buffer is saved.
type Probe struct {
	hypotheses.Probe
	Evidence hypotheses.Evidence `json:"-"`
	// Problem says why it is not being evaluated, if it is not.
	Problem string `json:"problem,omitempty"`
}

// Hypotheses follows debug-hypotheses.json, and has every debug run evaluate
// the probes of the open ones.
type Hypotheses struct {
	// Revision counts changes. A probe can be hit thousands of times a second,
	// so the list is put together only when someone looks.
	Revision Topic[int]

	c       *Cockpit
	file    hypotheses.File
	record  store.Record[probeRecord]
	writing sync.Mutex // keeps reading the file, and acting on it, in order

	mu       sync.Mutex
	list     []hypotheses.Hypothesis
	personal probeRecord
	unstored bool
	shifted  map[string]int // a probe's line in an edited buffer, by probeID
	run      int
}

// probeRecord is what is personal about probes, by probeID.
type probeRecord struct {
	Evidence map[string]hypotheses.Evidence `json:"evidence"`
	// Typed holds the probes that the person wrote in the window. Only these run
	// while agents are read-only, since an agent may be able to write the file.
	Typed map[string]bool `json:"typed"`
}

func probeID(hypothesis string, probe hypotheses.Probe) string { return hypothesis + " " + probe.Key() }

func newHypotheses(c *Cockpit) *Hypotheses {
	return &Hypotheses{
		c: c, file: hypotheses.In(c.Root), shifted: map[string]int{},
		record: store.Record[probeRecord]{Path: c.personalFile("evidence.json"), Version: 1},
	}
}

func (h *Hypotheses) start() {
	h.startProbes()
	h.c.watcher.File(string(h.file), func() { _ = h.Reload() })
	_ = h.Reload()
}

// Reload reads the file now. If it is damaged, the last good hypotheses stay.
func (h *Hypotheses) Reload() error { return h.write(func() error { return nil }) }

func (h *Hypotheses) write(change func() error) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	failure := change()
	list, err := h.file.Load()
	h.c.Alerts.Report(hypothesesKey, err)
	if err != nil {
		return err
	}
	h.change(func() { h.list = list })
	h.observe()
	return failure
}

func (h *Hypotheses) change(apply func()) {
	h.mu.Lock()
	apply()
	h.mu.Unlock()
	h.Revision.Update(func(n int) int { return n + 1 })
}

// List gives the hypotheses in the file's order.
func (h *Hypotheses) List() []Hypothesis {
	h.mu.Lock()
	defer h.mu.Unlock()
	list := []Hypothesis{}
	for _, stored := range h.list {
		shown := Hypothesis{stored.ID, stored.Text, stored.Status, []Probe{}, hypotheses.Evidence{Samples: []hypotheses.Sample{}}}
		for _, probe := range stored.Probes {
			id := probeID(stored.ID, probe)
			p := Probe{Probe: probe, Evidence: h.personal.Evidence[id]}
			if p.Line = h.line(id, probe); stored.Status == hypotheses.Open {
				p.Problem = h.problem(id)
			}
			shown.Probes, shown.Evidence = append(shown.Probes, p), shown.Evidence.Plus(p.Evidence)
		}
		list = append(list, shown)
	}
	return list
}

// Find gives one hypothesis.
func (h *Hypotheses) Find(id string) Hypothesis {
	for _, hypothesis := range h.List() {
		if hypothesis.ID == id {
			return hypothesis
		}
	}
	return Hypothesis{}
}

// Add adds an open hypothesis, and returns its id.
func (h *Hypotheses) Add(text string, probes []hypotheses.Probe) (id string, err error) {
	err = h.write(func() (err error) {
		if id, err = h.file.Add(text, probes); err == nil {
			h.forget(id) // the id may have been that of one deleted in a text editor
		}
		return err
	})
	return id, err
}

// Change alters a hypothesis.
func (h *Hypotheses) Change(id string, change hypotheses.Change) error {
	return h.write(func() error {
		return h.file.Update(id, func(hypotheses.Hypothesis) hypotheses.Change { return change })
	})
}

// PutProbe is the person's way to set the probe at an index: past the end adds
// it, and a nil probe removes the one there.
func (h *Hypotheses) PutProbe(id string, index int, probe *hypotheses.Probe) error {
	return h.write(func() error {
		return h.file.Update(id, func(stored hypotheses.Hypothesis) hypotheses.Change {
			at := min(index, len(stored.Probes))
			probes := slices.Delete(slices.Clone(stored.Probes), at, min(at+1, len(stored.Probes)))
			if probe != nil {
				probes = slices.Insert(probes, at, *probe)
				h.change(func() { h.personal.Typed[probeID(id, *probe)], h.unstored = true, true })
			}
			return hypotheses.Change{Probes: &probes}
		})
	})
}

// Remove deletes a hypothesis and its evidence.
func (h *Hypotheses) Remove(id string) error {
	return h.write(func() error {
		err := h.file.Remove(id)
		if err == nil {
			h.forget(id)
		}
		return err
	})
}
