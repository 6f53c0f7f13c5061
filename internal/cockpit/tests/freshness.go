package tests

import (
	"context"
	"slices"
	"sync/atomic"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

// basis is what a build of a suite took in. The results of a run hold for as long as it is unchanged.
type basis struct {
	inputs dotnet.Inputs
	// changed is the verdict of the latest check.
	changed atomic.Bool
	// These belong to whoever has the freshness's turn.
	edited, replaced bool
}

// freshness is the state of the search for outdated results.
type freshness struct {
	wake host.Wakeup
	turn turn
	// diskChanged says that the files must be looked at again, and not only the buffers.
	diskChanged atomic.Bool
	watches     host.WatchSet
}

func (t *Tests) followInputs() {
	f := &t.freshness
	f.wake, f.turn = host.NewWakeup(), newTurn(1)
	t.documents.Changed.SubscribeInline(func(documents.Change) { f.wake.Signal() })
	t.documents.Saved.SubscribeInline(func(string) { t.Recheck() })
	t.documents.Closed.SubscribeInline(func(string) { f.wake.Signal() })
	t.host.Go(func(ctx context.Context) error {
		for f.wake.Wait(ctx, host.Never) {
			t.checkFreshness(ctx, false)
			host.Sleep(ctx, publishPause)
		}
		return nil
	})
}

// Recheck has the outdated results looked for again, soon.
func (t *Tests) Recheck() {
	t.freshness.diskChanged.Store(true)
	t.freshness.wake.Signal()
}

// checkFreshness marks the results that are outdated now. With onDisk it looks at the files although no watch has
// reported a change.
func (t *Tests) checkFreshness(ctx context.Context, onDisk bool) {
	f := &t.freshness
	if f.turn.take(ctx) != nil {
		return
	}
	defer f.turn.giveBack()
	onDisk = f.diskChanged.Swap(false) || onDisk
	bases := t.bases()
	if onDisk {
		t.watchInputs(bases)
	}
	for _, b := range bases {
		b.check(t.documents.Get(), onDisk)
	}

	advisor := t.currentAdvisor()
	ended := t.markChanged(advisor == nil)
	if advisor == nil || len(ended) == 0 {
		return
	}
	picked, err := advisor.Outdated(ctx, ended)
	if err != nil {
		t.markChanged(true)
		return
	}
	t.markOutdated(ended, picked)
}

func (b *basis) check(open []documents.Document, onDisk bool) {
	wasEdited := b.edited // a buffer that is clean again may have been saved
	unrecorded := len(b.inputs.Files) == 0
	b.edited = slices.ContainsFunc(open, func(document documents.Document) bool {
		return document.Dirty && (unrecorded || b.inputs.Files[document.File] || b.inputs.WouldTake(document.File))
	})
	if !b.replaced && (onDisk || wasEdited && !b.edited) {
		b.replaced = b.inputs.Changed() || unrecorded && wasEdited
	}
	b.changed.Store(b.edited || b.replaced)
}

// bases lists those that a result rests on, or soon will.
func (t *Tests) bases() (bases []*basis) {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen := map[*basis]bool{nil: true}
	add := func(b *basis) {
		if !seen[b] {
			seen[b], bases = true, append(bases, b)
		}
	}
	for _, s := range t.suites {
		for _, last := range s.results {
			add(last.basis)
		}
		for _, p := range s.waiting {
			add(p.basis)
		}
	}
	return bases
}

// watchInputs leaves out the folders of packages, which are many and do not change.
func (t *Tests) watchInputs(bases []*basis) {
	projects := t.solution.Get().Available()
	var folders []string
	for _, b := range bases {
		folders = append(folders, b.inputs.Folders()...)
	}
	slices.Sort(folders)
	folders = slices.DeleteFunc(slices.Compact(folders), func(folder string) bool {
		return !store.Within(t.host.Root, folder) &&
			!slices.ContainsFunc(projects, func(project workspace.Project) bool { return store.Within(project.Dir(), folder) })
	})
	t.freshness.watches.Replace(folders, func(folder string) func() {
		return t.host.Watcher.Dir(folder, func([]string) { t.Recheck() })
	})
}

// markChanged copies each basis's verdict to its results, and gives the tests that have a result. With decides, that
// verdict also says whether a result is outdated.
func (t *Tests) markChanged(decides bool) (ended []*Test) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.suites {
		for _, last := range s.results {
			changed := last.State != NotRun && last.basis.changed.Load()
			if changed != last.InputsChanged || decides && changed != last.Outdated {
				last.InputsChanged, last.Outdated = changed, decides && changed || !decides && last.Outdated
				s.view = nil
				t.changed.Signal()
			}
		}
		if !decides && len(s.results) > 0 {
			ended = append(ended, host.Without(s.tests(), func(test *Test) bool { return test.State == NotRun || test.State == Running })...)
		}
	}
	return ended
}

// markOutdated applies the advisor's answer to the results that it was asked about, and that are still the latest.
func (t *Tests) markOutdated(asked, picked []*Test) {
	runs, outdated := map[string]int{}, idsOf(picked)
	for _, test := range asked {
		runs[test.ID] = test.Run
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.suites {
		for _, test := range s.tests() {
			last := s.outcomeOf(test)
			if last != nil && last.Run == runs[test.ID] && last.Outdated != outdated[test.ID] {
				last.Outdated, s.view = outdated[test.ID], nil
				t.changed.Signal()
			}
		}
	}
}

func idsOf(tests []*Test) map[string]bool {
	ids := make(map[string]bool, len(tests))
	for _, test := range tests {
		ids[test.ID] = true
	}
	return ids
}
