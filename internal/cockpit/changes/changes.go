// Package changes says what a change means: which members differ from a git revision and how, who calls them, which
// tests run them, and which dependencies are new.
//
// With a person at the windows, one goroutine keeps the review of the Changes page, and another stores the read marks.
// An agent's comparison runs on its caller's goroutine, and leaves the page alone.
package changes

import (
	"context"
	"sync"

	"flightdeck/internal/cockpit/coverage"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/efb"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/git"
	"flightdeck/internal/git/baseline"
	"flightdeck/internal/store"
	"flightdeck/manager/roslyn"
)

// View is the Changes page.
type View struct {
	// Base is the revision that the person has chosen.
	Base string
	// Review is nil until the first comparison with that base has ended, and after a failure.
	Review *Review
	// Comparing says that a newer review is on its way.
	Comparing bool
	Problem   string
}

// Changes keeps the review on the Changes page. It compares again after a save or a commit, and on request. Typing
// never changes it.
type Changes struct {
	*host.Topic[View]
	Read *host.Topic[ReadMarks]

	host      *host.Host
	documents *documents.Documents
	analysis  *language.Analysis
	coverage  *coverage.Coverage
	efb       *efb.EFB

	view host.Publisher[View]
	read host.Publisher[ReadMarks]
	wake host.Wakeup

	mu     sync.Mutex
	cancel func() // ends the comparison under way

	marks    store.Record[marks]
	store    host.Wakeup
	storing  sync.Mutex
	marking  sync.Mutex
	unstored []marking
}

// New compares with the last commit once the solution has loaded, if a person is at the windows.
func New(
	h *host.Host, documents *documents.Documents, analysis *language.Analysis, suite *tests.Tests, coverage *coverage.Coverage,
	efb *efb.EFB,
) *Changes {
	c := &Changes{
		host: h, documents: documents, analysis: analysis, coverage: coverage, efb: efb,
		wake: host.NewWakeup(), store: host.NewWakeup(), cancel: func() {},
		marks: store.Record[marks]{Path: h.PersonalFile("changes.json"), Version: 1},
	}
	c.Topic, c.Read = &c.view.Topic, &c.read.Topic
	c.view.Set(View{Base: baseline.Head})
	c.declareCommands()
	if h.GUI {
		c.loadMarks()
		c.follow(suite)
	}
	return c
}

// Refresh compares again, in the background.
func (c *Changes) Refresh() { c.change(func(*View) {}) }

// SetBase chooses the revision that the page compares with.
func (c *Changes) SetBase(revision string) {
	c.change(func(view *View) {
		if revision != view.Base {
			*view = View{Base: revision}
		}
	})
}

// Branches lists the branches that can be a base, the most recent first.
func (c *Changes) Branches(ctx context.Context) ([]string, error) {
	if err := c.host.Trust.Require(); err != nil {
		return nil, err
	}
	return baseline.Branches(ctx, c.host.Root)
}

func (c *Changes) change(edit func(*View)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancel()
	view := c.Get()
	edit(&view)
	view.Comparing = true
	c.view.Set(view)
	c.wake.Signal()
}

func (c *Changes) follow(suite *tests.Tests) {
	h := c.host
	c.documents.Saved.SubscribeInline(func(string) { c.Refresh() })
	host.OnChange(h, c.documents.Commits, func(int) { c.Refresh() })
	host.OnChange(h, c.documents.Reloads, func(int) { c.Refresh() })
	host.OnChange(h, h.Trust.Topic, func(bool) { c.Refresh() })
	host.OnEvent(h, suite.Ended, func(tests.Report) { c.retest() })
	h.Go(c.followOtherPrograms)
	h.Go(func(ctx context.Context) error {
		for c.wake.Wait(ctx, host.Never) {
			c.update(ctx)
		}
		return nil
	})
	h.Go(func(ctx context.Context) error {
		for c.store.Wait(ctx, host.Never) {
			c.storeMarks()
		}
		return nil
	})
	h.OnClose(c.storeMarks)
}

// followOtherPrograms compares once the solution has loaded, and then whenever another program has saved a file of it.
func (c *Changes) followOtherPrograms(ctx context.Context) error {
	seen := -1
	c.analysis.Compiled.Follow(ctx, func(compilations int) {
		if compilations == 0 || git.Dir(c.host.Root) == "" {
			return
		}
		count, err := c.analysis.ChangesOnDisk(ctx)
		if err == nil && count != seen {
			seen = count
			c.Refresh()
		}
	})
	return nil
}

func (c *Changes) update(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.mu.Lock()
	c.cancel = cancel
	base := c.Get().Base
	c.mu.Unlock()

	review, err := c.compare(ctx, base, false)
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	view, marked := View{Base: base, Review: review}, efb.Change{}
	if err != nil {
		view.Problem = err.Error()
	} else if review.Commit != "" { // before the first commit everything is new, and marking it all would say nothing
		marked = changeOf(review.types, review.added)
	}
	c.efb.ShowChange(marked)
	c.view.Set(view)
}

// retest shows what a test run has covered, without comparing again.
func (c *Changes) retest() {
	old := c.Get().Review
	if old == nil {
		return
	}
	review := c.withTests(old)
	c.mu.Lock()
	defer c.mu.Unlock()
	if view := c.Get(); view.Review == old {
		view.Review = review
		c.view.Set(view)
	}
}

func changeOf(types []string, added []roslyn.ChangedDependency) efb.Change {
	change := efb.Change{Types: types}
	for _, dependency := range added {
		change.Dependencies = append(change.Dependencies, efb.Dependency{From: dependency.FromID, To: dependency.ToID, Cycle: dependency.Cycle})
	}
	return change
}
