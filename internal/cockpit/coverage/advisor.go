package coverage

import (
	"context"
	"maps"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/coverage"
)

const (
	// scanLife is how long a look at the disk serves while the person types. Watches report most changes sooner.
	scanLife = 2 * time.Second
	// typingPause keeps the search for outdated coverage from following every key.
	typingPause = 200 * time.Millisecond
)

// advisor answers the questions of the tests feature. Where it has no coverage, it answers as that feature would alone.
type advisor struct{ *Coverage }

func (a advisor) Affected(ctx context.Context, run int, all []*tests.Test) (affected []*tests.Test, err error) {
	a.mu.Lock()
	r := a.recordings[run]
	a.mu.Unlock()
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for assembly, own := range byAssembly(all) {
		group.Go(func() error {
			picked := host.Without(own, func(test *tests.Test) bool {
				return (test.State == tests.Passed || test.State == tests.Skipped) && !test.InputsChanged
			})
			if built, err := a.observe(ctx, r, own[0].Project, own[0].Framework, assembly); err == nil {
				picked = among(own, a.ledger.Affected(built, describe(own)))
			}
			mu.Lock()
			defer mu.Unlock()
			affected = append(affected, picked...)
			return ctx.Err()
		})
	}
	err = group.Wait()
	return affected, err
}

func (a advisor) Outdated(ctx context.Context, ended []*tests.Test) ([]*tests.Test, error) {
	if err := a.findOutdated(ctx); err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return host.Without(ended, func(test *tests.Test) bool {
		if outdated, known := a.outdated[test.ID]; known && a.recorded[test.ID] == test.Run {
			return !outdated
		}
		return !test.InputsChanged
	}), nil
}

func (a advisor) Running(about *tests.Host) []*tests.Test {
	var log hostLog
	a.mu.Lock()
	if r := a.recordings[about.Run]; r != nil && r.hosts[about] != nil {
		log = *r.hosts[about]
	}
	a.mu.Unlock()
	if log.folder == "" {
		return nil
	}
	if log.read == nil {
		log.read = coverage.ReadLog(log.folder)
	}
	return among(about.Tests, log.read.Running(describe(about.Tests)))
}

// freshness is the state of the search for outdated coverage.
type freshness struct {
	// typed and diskChanged say what has happened since the last search.
	typed, diskChanged atomic.Bool
	wake               host.Wakeup

	mu      sync.Mutex
	files   coverage.Files
	scanned time.Time
	watches host.WatchSet
}

func (c *Coverage) followFiles() {
	f := &c.freshness
	f.wake = host.NewWakeup()
	if !c.host.GUI { // each question then gets a fresh look at the disk
		return
	}
	c.documents.Changed.SubscribeInline(func(change documents.Change) {
		f.typed.Store(change.Typed)
		f.wake.Signal()
	})
	c.documents.Saved.SubscribeInline(func(string) { c.diskChanged() })
	c.documents.Closed.SubscribeInline(func(string) { f.wake.Signal() })
	f.wake.Signal()
	c.host.Go(func(ctx context.Context) error {
		for f.wake.Wait(ctx, host.Never) {
			c.mu.Lock()
			isAsked := len(c.recorded) > 0 // the tests feature then asks after each change
			c.mu.Unlock()
			if !isAsked {
				_ = c.findOutdated(ctx) // it fails only at Close
			}
			host.Sleep(ctx, typingPause)
		}
		return nil
	})
}

func (c *Coverage) diskChanged() {
	c.freshness.diskChanged.Store(true)
	c.freshness.wake.Signal()
	c.tests.Recheck()
}

// findOutdated compares the ledger with the buffers and the disk.
func (c *Coverage) findOutdated(ctx context.Context) error {
	if len(c.ledger.Assemblies()) == 0 {
		return nil
	}
	f := &c.freshness
	f.mu.Lock()
	defer f.mu.Unlock()
	unsaved := map[string]string{}
	for _, document := range c.documents.Get() {
		if document.Dirty {
			unsaved[document.File] = document.Text.String()
		}
	}
	typed, diskChanged := f.typed.Swap(false), f.diskChanged.Swap(false)
	if !typed || diskChanged || time.Since(f.scanned) > scanLife {
		files, err := c.ledger.Scan(ctx)
		if err != nil {
			return err
		}
		f.files, f.scanned = files, time.Now()
		c.watch(files)
	}
	outdated := c.ledger.Outdated(f.files.WithUnsaved(unsaved))
	c.mu.Lock()
	changed := !maps.Equal(outdated, c.outdated)
	c.outdated = outdated
	c.mu.Unlock()
	if changed {
		c.revision.Increment()
	}
	return nil
}

// watch notices a change of any file, since a test may read one that no build takes in.
func (c *Coverage) watch(files coverage.Files) {
	if c.host.GUI {
		c.freshness.watches.Replace(files.Folders(), func(folder string) func() {
			return c.host.Watcher.Dir(folder, func([]string) { c.diskChanged() })
		})
	}
}
