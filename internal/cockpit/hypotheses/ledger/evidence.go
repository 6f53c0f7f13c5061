package ledger

import (
	"slices"
	"strings"
)

const (
	// keptSamples is how many samples each probe keeps: enough to show a pattern, and few enough to read.
	keptSamples = 5
	// longestValue bounds a sampled value.
	longestValue = 500
)

// Result is the value of one expression, or the reason why it has none.
type Result struct{ Value, Error string }

// Sample is one hit of a probe, with its watched values.
type Sample struct {
	File    string            `json:"file"`
	Line    int               `json:"line"`
	Matched bool              `json:"matched"`
	Values  map[string]string `json:"values"`
	Error   string            `json:"error,omitempty"` // why the condition gave no answer
}

// Count is how often probes were reached, and how often their condition held.
type Count struct {
	Hits    int `json:"hits"`
	Matches int `json:"matches"`
	Errors  int `json:"errors"`
}

func (c Count) plus(other Count) Count {
	return Count{c.Hits + other.Hits, c.Matches + other.Matches, c.Errors + other.Errors}
}

// Evidence is what was observed over all runs. It is a value: methods return a changed copy.
type Evidence struct {
	Count
	LastRun Count    `json:"last_run"`
	Samples []Sample `json:"samples"`
	// Error is why the condition last gave no answer.
	Error string `json:"error,omitempty"`
}

// Hit adds a hit of probe, at which its Expressions gave these results.
func (e Evidence) Hit(probe Probe, results []Result) Evidence {
	sample, count := sampleOf(probe, results), Count{Hits: 1}
	switch {
	case sample.Matched:
		count.Matches = 1
	case sample.Error != "":
		count.Errors, e.Error = 1, sample.Error
	}
	e.Count, e.LastRun = e.plus(count), e.LastRun.plus(count)
	// The hits at which the condition held matter most, so they come first and push other hits out.
	at := slices.IndexFunc(e.Samples, func(s Sample) bool { return sample.Matched && !s.Matched })
	if at < 0 {
		at = len(e.Samples)
	}
	if at < keptSamples {
		e.Samples = slices.Insert(slices.Clone(e.Samples), at, sample)[:min(len(e.Samples)+1, keptSamples)]
	}
	return e
}

// Plus joins the evidence of two probes.
func (e Evidence) Plus(other Evidence) Evidence {
	if other.Error == "" {
		other.Error = e.Error
	}
	samples := append(append([]Sample{}, e.Samples...), other.Samples...)
	return Evidence{e.plus(other.Count), e.LastRun.plus(other.LastRun), samples, other.Error}
}

func sampleOf(probe Probe, results []Result) Sample {
	sample := Sample{File: probe.File, Line: probe.Line, Matched: probe.Condition == "", Values: map[string]string{}}
	if probe.Condition != "" && len(results) > 0 {
		answer := results[0]
		sample.Matched, sample.Error, results = strings.EqualFold(answer.Value, "true"), answer.Error, results[1:]
		if sample.Error == "" && !sample.Matched && !strings.EqualFold(answer.Value, "false") {
			sample.Error = "the condition gave " + shorten(answer.Value) + ", not true or false"
		}
	}
	for i, result := range results[:min(len(results), len(probe.Watch))] {
		if result.Error != "" {
			result.Value = "<" + result.Error + ">"
		}
		sample.Values[probe.Watch[i]] = shorten(result.Value)
	}
	return sample
}

func shorten(value string) string {
	if len(value) <= longestValue {
		return value
	}
	return strings.ToValidUTF8(value[:longestValue], "") + "…"
}
