// Package ledger reads and changes debug-hypotheses.json, and tallies what
// the hypotheses' probes observe.
package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Status is the verdict on a hypothesis.
type Status string

// The statuses. Probes run only while their hypothesis is open.
const (
	Open      Status = "open"
	Rejected  Status = "rejected"
	Confirmed Status = "confirmed"
)

// Hypothesis is a guess at the cause of a bug.
type Hypothesis struct {
	ID     string  `json:"id"`
	Text   string  `json:"text"`
	Status Status  `json:"status"`
	Probes []Probe `json:"probes"`
}

// Probe is a place, and a C# condition that is true there if the hypothesis holds.
type Probe struct {
	File      string   `json:"file" jsonschema:"relative to the workspace"`
	Line      int      `json:"line" jsonschema:"the condition is evaluated before this line runs"`
	Condition string   `json:"condition,omitempty" jsonschema:"C# that is true here if the hypothesis holds; without one, reaching the line is the match"`
	Watch     []string `json:"watch,omitempty" jsonschema:"C# expressions whose values are sampled"`
}

// Key identifies a probe. It includes the condition and the watches, because evidence is valid only for those.
func (p Probe) Key() string { return fmt.Sprintf("%s:%d %q %q", p.File, p.Line, p.Condition, p.Watch) }

// Expressions is what to evaluate at each hit: the condition, then the watches.
func (p Probe) Expressions() []string {
	if p.Condition == "" {
		return p.Watch
	}
	return append([]string{p.Condition}, p.Watch...)
}

func (p Probe) check() error {
	switch {
	case strings.TrimSpace(p.File) == "":
		return errors.New("a probe needs a file")
	case p.Line < 1:
		return errors.New("a probe needs a line, counted from 1")
	}
	return nil
}

func (s Status) check() error {
	if !slices.Contains([]Status{Open, Rejected, Confirmed}, s) {
		return fmt.Errorf("status %q is not open, rejected or confirmed", s)
	}
	return nil
}

// Change is what to alter in a hypothesis. A nil field stays as it is.
type Change struct {
	Text   *string
	Status *Status
	Probes *[]Probe
}

func (c Change) check() error {
	var faults []error
	if c.Text != nil && strings.TrimSpace(*c.Text) == "" {
		faults = append(faults, errors.New("a hypothesis needs a text"))
	}
	if c.Status != nil {
		faults = append(faults, c.Status.check())
	}
	if c.Probes != nil {
		for _, probe := range *c.Probes {
			faults = append(faults, probe.check())
		}
	}
	if err := errors.Join(faults...); err != nil {
		return &refusal{"invalid_argument", err.Error()}
	}
	return nil
}

type refusal struct{ code, message string }

func (r *refusal) Error() string     { return r.message }
func (r *refusal) ErrorCode() string { return r.code }
