package debug

import (
	"slices"
	"sync"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

// What a trace entry holds in place of a value.
const (
	TraceRateLimited = "<rate limited>"
	TraceTimedOut    = "<timeout>"
)

// TraceEntry is one evaluation of a tracepoint, or a series of hits that came too soon after the last evaluation.
type TraceEntry struct {
	Time       time.Time
	Tracepoint Breakpoint
	Value      string
	Thread     int
	Skipped    int // how many hits a TraceRateLimited entry stands for
}

// TraceLog is the bounded log of the tracepoints. It outlives the run.
type TraceLog struct {
	// Revision counts changes. The entries are read on demand, because a hot loop adds them faster than any reader could follow.
	Revision *host.Topic[int]

	debugger *Debugger
	revision host.Counter

	mu      sync.Mutex
	entries []TraceEntry
	dropped bool
}

func newTraceLog(d *Debugger) *TraceLog {
	t := &TraceLog{debugger: d}
	t.Revision = &t.revision.Topic
	return t
}

func (t *TraceLog) observer(point Breakpoint) *dap.Observer {
	limits := t.debugger.Limits()
	return &dap.Observer{
		Expressions: []string{point.Trace}, Timeout: Seconds(limits.TraceSeconds), Interval: Seconds(limits.TraceInterval),
		Seen: func(seen dap.Observation) {
			t.debugger.count(point.ID)
			t.change(func() { t.add(point, seen) })
		},
	}
}

func (t *TraceLog) add(point Breakpoint, seen dap.Observation) {
	entry := TraceEntry{Time: time.Now(), Tracepoint: point, Thread: seen.Thread}
	switch {
	case seen.Skipped || len(seen.Values) == 0:
		for i, last := range slices.Backward(t.entries) {
			if last.Tracepoint.ID != point.ID {
				continue
			} else if last.Skipped == 0 {
				break
			}
			t.entries[i].Skipped++
			return
		}
		entry.Value, entry.Skipped = TraceRateLimited, 1
	case seen.Values[0].TimedOut:
		entry.Value = TraceTimedOut
	case seen.Values[0].Error != "":
		entry.Value = "<error: " + seen.Values[0].Error + ">"
	default:
		entry.Value = seen.Values[0].Value
	}
	t.entries = append(t.entries, entry)
	if excess := len(t.entries) - t.debugger.Limits().MaxTraceEntries; excess > 0 {
		t.entries, t.dropped = t.entries[excess:], true
	}
}

func (t *TraceLog) change(apply func()) {
	t.mu.Lock()
	apply()
	t.mu.Unlock()
	t.revision.Increment()
}

// Entries copies the log, oldest first, and says whether older entries have been dropped.
func (t *TraceLog) Entries() (entries []TraceEntry, dropped bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.entries), t.dropped
}

// Clear empties the log, and says how many entries it had.
func (t *TraceLog) Clear() (count int) {
	t.change(func() { count, t.entries, t.dropped = len(t.entries), nil, false })
	return count
}
