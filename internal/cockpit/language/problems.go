package language

import (
	"context"
	"maps"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/manager/roslyn"
)

// ProblemSource names the compiler's diagnostics in Problems.
const ProblemSource = "roslyn"

// squiggleDelay is a little longer than the gap between two keystrokes, so that half a word is not marked.
const squiggleDelay = 250 * time.Millisecond

// problemFeed keeps Problems in step with Roslyn: an edited file at the next
// pause, and the rest of the solution after each background compilation.
type problemFeed struct {
	a        *Analysis
	wake     host.Wakeup
	checked  map[string]int // the version of each open file that Problems shows
	compiled int
}

func newProblemFeed(a *Analysis) *problemFeed {
	f := &problemFeed{a: a, wake: host.NewWakeup()}
	host.OnChange(a.host, a.documents.Topic, func([]documents.Document) { f.wake.Signal() })
	host.OnChange(a.host, a.Status, func(roslyn.Status) { f.wake.Signal() })
	host.OnChange(a.host, a.Compiled, func(int) { f.wake.Signal() })
	return f
}

func (f *problemFeed) run(ctx context.Context) error {
	for f.wake.Wait(ctx, host.Never) {
		if state := f.a.Status.Get().State; state == roslyn.Ready || state == roslyn.Degraded {
			// A request that fails has lost its server, and the next server's status wakes the feed.
			if versions := f.awaitPause(ctx); f.a.Sync(ctx) == nil && f.checkEdited(ctx, versions) {
				f.checkSolution(ctx, versions)
			}
		}
	}
	return nil
}

func (f *problemFeed) versions() map[string]int {
	versions := map[string]int{}
	for _, buffer := range f.a.buffers() {
		versions[buffer.File] = buffer.Revision.(int)
	}
	return versions
}

func (f *problemFeed) awaitPause(ctx context.Context) map[string]int {
	for seen := f.checked; ; {
		now := f.versions()
		if maps.Equal(now, seen) {
			return now
		}
		seen = now
		select {
		case <-time.After(squiggleDelay):
		case <-ctx.Done():
			return now
		}
	}
}

// checkEdited reports false if it was overtaken by an edit, whose places its answer would miss.
func (f *problemFeed) checkEdited(ctx context.Context, versions map[string]int) bool {
	for file, version := range versions {
		if f.checked[file] == version {
			continue
		}
		found, err := f.a.QuickDiagnostics(ctx, file)
		if f.versions()[file] != version {
			return false
		}
		if err == nil {
			f.a.host.Problems.ReplaceFile(ProblemSource, file, f.entries(found))
		}
	}
	f.checked = versions
	return true
}

func (f *problemFeed) checkSolution(ctx context.Context, versions map[string]int) {
	compiled := f.a.Compiled.Get()
	if compiled == f.compiled {
		return
	}
	if found, err := f.a.KnownDiagnostics(ctx); err == nil && maps.Equal(versions, f.versions()) {
		f.compiled = compiled
		f.a.host.Problems.Replace(ProblemSource, f.entries(found))
	}
}

func (f *problemFeed) entries(found []roslyn.Diagnostic) []host.Diagnostic {
	entries := make([]host.Diagnostic, len(found))
	for i, d := range found {
		entries[i] = host.Diagnostic{
			ID: d.ID, Severity: d.Severity, Message: d.Message,
			File: f.a.host.Abs(d.File), Line: d.Line, Column: d.Column, EndLine: d.EndLine, EndColumn: d.EndColumn,
		}
	}
	return entries
}
