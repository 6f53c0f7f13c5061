// Package hypotheses keeps guesses at the cause of a bug. Every debug run evaluates the probes
// of the open hypotheses, and so gathers evidence without a change to the source.
package hypotheses

import (
	"slices"
	"sync"

	"flightdeck/internal/cockpit/agents"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/hypotheses/ledger"
	"flightdeck/internal/cockpit/recorder"
	"flightdeck/internal/store"
)

const hypothesesKey = "hypotheses"

// Hypothesis is a hypothesis with what its probes have observed.
type Hypothesis struct {
	ID       string          `json:"id"`
	Text     string          `json:"text"`
	Status   ledger.Status   `json:"status"`
	Probes   []Probe         `json:"probes"`
	Evidence ledger.Evidence `json:"evidence"`
}

// Probe is a probe with its own share of the evidence. Its line is the line in the open buffer. The hypotheses file gets
// that line when the buffer is saved.
type Probe struct {
	ledger.Probe
	Evidence ledger.Evidence `json:"-"`
	// Problem says why it is not being evaluated, if it is not.
	Problem string `json:"problem,omitempty"`

	id string
}

// Hypotheses follows debug-hypotheses.json, and holds the evidence.
type Hypotheses struct {
	// Revision counts changes. A probe can be hit thousands of times a second,
	// so the list is put together only when someone looks.
	Revision *host.Topic[int]

	host      *host.Host
	agents    *agents.Agents
	documents *documents.Documents
	debugger  *debug.Debugger
	recorder  *recorder.Recorder

	revision host.Counter
	file     ledger.File
	record   store.Record[probeRecord]
	writing  sync.Mutex // held from reading the file until its content has been applied

	mu       sync.Mutex
	list     []ledger.Hypothesis
	personal probeRecord
	unstored bool
	shifted  map[string]int // a probe's line in an edited buffer, by probeID
	// mistakes has what Roslyn has found wrong with each probe, by probeID.
	mistakes map[string]string
	// lastRuns says which run of each session has added to a probe's last-run evidence, by probeID.
	lastRuns map[string]map[*debug.Session]int

	// followed has, by file, the last text on disk that the probes have been moved to.
	followed sync.Map
}

// probeRecord holds the data about probes that is not shared with the team, by probeID.
type probeRecord struct {
	Evidence map[string]ledger.Evidence `json:"evidence"`
	// Typed holds the probes that the person wrote in the window. Only these run
	// while agents are read-only, since an agent may be able to write the file.
	Typed map[string]bool `json:"typed"`
}

func probeID(hypothesis string, probe ledger.Probe) string { return hypothesis + " " + probe.Key() }

// New reads the hypotheses and their evidence.
func New(owner *host.Host, agents *agents.Agents, documents *documents.Documents, debugger *debug.Debugger) *Hypotheses {
	h := &Hypotheses{
		host: owner, agents: agents, documents: documents, debugger: debugger,
		file: ledger.In(owner.Root), record: store.Record[probeRecord]{Path: owner.PersonalFile("evidence.json"), Version: 1},
		shifted: map[string]int{}, lastRuns: map[string]map[*debug.Session]int{},
	}
	h.Revision = &h.revision.Topic
	h.declareCommands()
	h.startProbes()
	owner.Watcher.File(string(h.file), func() { _ = h.Reload() }) // Reload raises its own alert
	_ = h.Reload()
	return h
}

// Reload reads the file now. If it is damaged, the last good hypotheses stay.
func (h *Hypotheses) Reload() error { return h.write(func() error { return nil }) }

func (h *Hypotheses) write(change func() error) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	failure := change()
	list, err := h.file.Load()
	h.host.Alerts.Report(hypothesesKey, err)
	if err != nil {
		return err
	}
	h.change(func() { h.list = list })
	h.observe()
	h.answerFromRecordings(h.host.Context())
	return failure
}

func (h *Hypotheses) change(apply func()) {
	h.mu.Lock()
	apply()
	h.mu.Unlock()
	h.revision.Increment()
}

// List gives the hypotheses in the file's order.
func (h *Hypotheses) List() []Hypothesis {
	h.mu.Lock()
	defer h.mu.Unlock()
	list := []Hypothesis{}
	for _, stored := range h.list {
		shown := Hypothesis{stored.ID, stored.Text, stored.Status, []Probe{}, ledger.Evidence{Samples: []ledger.Sample{}}}
		for _, probe := range stored.Probes {
			id := probeID(stored.ID, probe)
			p := Probe{Probe: probe, Evidence: h.personal.Evidence[id], id: id}
			p.Line = h.line(id, probe)
			if stored.Status == ledger.Open {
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
func (h *Hypotheses) Add(text string, probes []ledger.Probe) (id string, err error) {
	err = h.write(func() (err error) {
		id, err = h.file.Add(text, probes)
		if err == nil {
			h.forget(id) // the id may have been that of one deleted in a text editor
		}
		return err
	})
	return id, err
}

// Change alters a hypothesis.
func (h *Hypotheses) Change(id string, change ledger.Change) error {
	return h.write(func() error {
		return h.file.Update(id, func(ledger.Hypothesis) ledger.Change { return change })
	})
}

// PutProbe sets the probe at an index on behalf of the person. An index past the end adds the probe, and a nil probe
// removes the one at the index.
func (h *Hypotheses) PutProbe(id string, index int, probe *ledger.Probe) error {
	return h.write(func() error {
		return h.file.Update(id, func(stored ledger.Hypothesis) ledger.Change {
			at := min(index, len(stored.Probes))
			probes := slices.Delete(slices.Clone(stored.Probes), at, min(at+1, len(stored.Probes)))
			if probe != nil {
				probes = slices.Insert(probes, at, *probe)
				h.change(func() { h.personal.Typed[probeID(id, *probe)], h.unstored = true, true })
			}
			return ledger.Change{Probes: &probes}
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
