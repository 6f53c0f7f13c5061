// Package coverage records which statements each test runs, and tells the tests feature what an edit can reach.
//
// Recording happens on the goroutines of a test run. Two goroutines last as long as the cockpit: one runs the affected
// tests after a save, and with a person at the windows, one follows the edits until the tests feature does so for it.
package coverage

import (
	"context"
	"sync"
	"sync/atomic"

	"flightdeck/internal/cockpit/build"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/coverage"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
)

// key names the feature's alert, its activity and its settings.
const key = "coverage"

// Switches are the person's choices, which are kept for each workspace.
type Switches struct {
	// Hidden takes the coverage from the gutter and the flow map. Shaded puts it on the EFB.
	Hidden       bool `json:"hidden"`
	Shaded       bool `json:"shaded"`
	RunAfterSave bool `json:"run_after_save"`
}

// Coverage holds what each test has run.
type Coverage struct {
	// Revision counts the changes of the coverage, and of which tests are outdated. The lines are read on demand.
	Revision *host.Topic[int]
	Switches *host.Topic[Switches]

	host      *host.Host
	documents *documents.Documents
	builder   *build.Builder
	tests     *tests.Tests

	ledger    *coverage.Ledger
	revision  host.Counter
	switches  host.Publisher[Switches]
	stored    store.Record[Switches]
	off       atomic.Bool
	freshness freshness

	mu         sync.Mutex
	recordings map[int]*recording // by the number of the run
	// recorded has, for each test that the ledger has recorded in this cockpit, the number of that run.
	recorded map[string]int
	// missing says for a test assembly why its latest run has no coverage.
	missing map[string]string
	// outdated holds the ids of the tests whose coverage may not hold for the present code.
	outdated map[string]bool
}

// New has every test host record its coverage.
func New(h *host.Host, documents *documents.Documents, builder *build.Builder, runner *run.Runner, tests *tests.Tests) *Coverage {
	c := &Coverage{
		host: h, documents: documents, builder: builder, tests: tests, ledger: coverage.NewLedger(h.Root),
		stored:     store.Record[Switches]{Path: h.PersonalFile("coverage.json"), Version: 1},
		recordings: map[int]*recording{}, recorded: map[string]int{}, missing: map[string]string{},
	}
	c.Revision, c.Switches = &c.revision.Topic, &c.switches.Topic
	switches, err := c.stored.Load()
	h.Alerts.Report(key, err)
	c.switches.Set(switches)
	h.Settings.Apply(key, c.readSettings)
	tests.Started.SubscribeInline(c.begin)
	runner.Amend(c.amend)
	tests.Ended.SubscribeInline(c.end)
	tests.Advise(advisor{c})
	c.followFiles()
	c.followSaves()
	c.declareCommands()
	return c
}

func (c *Coverage) readSettings(layers settings.Layers) error {
	var file struct {
		Coverage struct {
			Off bool `toml:"off"`
		} `toml:"coverage"`
	}
	for _, layer := range layers {
		if err := layer.Decode(&file); err != nil {
			return err
		}
	}
	c.off.Store(file.Coverage.Off)
	return nil
}

// flip changes a switch, stores it, and returns the switches as they now are.
func (c *Coverage) flip(which func(*Switches) *bool) (now Switches, err error) {
	c.switches.Update(func(old Switches) Switches {
		now = old
		*which(&now) = !*which(&now)
		return now
	})
	return now, c.stored.Save(now)
}

// followSaves runs the affected tests after each save, while the switch is on. Saves during a run lead to one more run.
func (c *Coverage) followSaves() {
	saved := host.NewWakeup()
	c.documents.Saved.SubscribeInline(func(string) {
		if c.host.GUI && c.switches.Get().RunAfterSave {
			saved.Signal()
		}
	})
	c.host.Go(func(ctx context.Context) error {
		for saved.Wait(ctx, host.Never) {
			// A failed build is on the alert line already.
			if _, err := c.tests.Run(ctx, tests.Request{Affected: true}); ctx.Err() == nil && host.Code(err) != "build_failed" {
				c.host.Alerts.Notify(err)
			}
		}
		return nil
	})
}
