package coverage

import (
	"slices"
	"strings"
)

// A change is the difference between the present and the time of some runs.
type change struct {
	// build is the latest, and edits is what has happened to its files since.
	build *build
	edits edits
}

// Affected picks, among the tests of a build, those that have to run: the ones whose last run failed or may not hold
// for this build, and the ones that have never run. It picks all rows of a method or none.
func (l *Ledger) Affected(b *Build, tests []Test) (affected []Test) {
	holds, doubted := map[string]bool{}, map[string]bool{}
	for _, r := range l.all()[b.assembly].runs() {
		reached := r.reachedBy(change{build: b.build})
		for _, test := range r.Tests {
			// Before a method has run in this process, its rows are not known by their ids.
			holds[test.ID], holds[test.key()] = true, holds[test.key()] || !test.Apart
			doubted[test.key()] = doubted[test.key()] || test.Outcome == Failed || reached(test)
		}
	}
	byMethod := groupByMethod(tests)
	for _, test := range tests {
		isKnown := holds[test.ID] || len(byMethod[test.key()]) == 1 && holds[test.key()]
		doubted[test.key()] = doubted[test.key()] || !isKnown
	}
	for _, test := range tests {
		if doubted[test.key()] {
			affected = append(affected, test)
		}
	}
	return affected
}

func (p *program) runs() []*run {
	if p == nil {
		return nil
	}
	return p.Runs
}

// Outdated says for each recorded test, by its id, whether its last run may not hold for the files.
// It needs no build.
func (l *Ledger) Outdated(files Files) map[string]bool {
	outdated, edited := map[string]bool{}, map[*module]edits{}
	for _, p := range l.all() {
		now := change{p.Build, p.Build.editsIn(files, edited)}
		for _, r := range p.Runs {
			reached := r.reachedBy(now)
			for id, test := range r.Tests {
				outdated[id] = reached(test)
			}
		}
	}
	return outdated
}

// reachedBy gives a function that says whether a change can alter the result of one of the run's tests.
func (r *run) reachedBy(c change) func(*record) bool {
	if r.Context != c.build.Context || c.edits.wide {
		return func(*record) bool { return true }
	}
	anything := r.Workspace != c.build.Workspace || c.edits.any
	reached := make([]bool, len(r.Scopes))
	changed, written := r.changedHits(c)
	for i, s := range r.Scopes {
		reached[i] = s.Opaque && anything
		for _, number := range s.Hits {
			reached[i] = reached[i] || changed[number]
		}
	}
	r.spread(reached, written)
	return func(test *record) bool {
		return reached[sharedScope] || reached[test.Class] || anyOf(test.Own, reached) || test.Unseen && anything ||
			test.Outcome == Skipped && test.Image != c.build.Modules[0]
	}
}

// changedHits says which hits are of methods that have changed, and which fields the new code of those methods writes.
func (r *run) changedHits(c change) (changed []bool, written map[string]bool) {
	changed, written = make([]bool, len(r.Hits)), map[string]bool{}
	replaced := map[string]bool{}
	for i, h := range r.Hits {
		isGone := c.build.methods[h.Method] == nil
		changed[i] = isGone || c.edits.methods[h.Method]
		if isGone {
			replaced[h.Name] = true
		}
	}
	if len(replaced) == 0 {
		return changed, written
	}
	for _, m := range c.build.methods {
		if replaced[m.Name] {
			for _, field := range m.Writes {
				written[field] = isStatic(field)
			}
		}
	}
	return changed, written
}

// spread adds the scopes that read what a reached scope may have written, until there are no more.
func (r *run) spread(reached []bool, written map[string]bool) {
	followed := make([]bool, len(r.Links))
	for more := true; more; {
		more = false
		for i, l := range r.Links {
			if followed[i] || !written[l.Field] && !anyOf(l.Writers, reached) {
				continue
			}
			followed[i], more = true, true
			for _, reader := range l.Readers {
				reached[reader] = true
			}
		}
	}
}

func anyOf(scopes []int32, marked []bool) bool {
	return slices.ContainsFunc(scopes, func(scope int32) bool { return marked[scope] })
}

func isStatic(field string) bool { return strings.Contains(field, "::") }
