// Package tests lists, runs and debugs the solution's tests, and keeps their results.
//
// Roslyn lists the test methods of each project. A runner's cases are joined to those methods as they become known, and
// each project with one framework is a suite that holds both.
//
// A run belongs to its caller's goroutine, which builds the projects one after the other. Each built suite gets a
// goroutine that starts its hosts and records their results. Three more goroutines last as long as the cockpit: one
// lists after each change, one finds the outdated results, and one publishes.
package tests

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"flightdeck/internal/cockpit/build"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet/testrun/vstest"
	"flightdeck/internal/store"
)

const (
	// key names the feature's alert and its activity.
	key = "tests"
	// publishPause gathers the results of quick tests, which come far faster than anyone reads them.
	publishPause = 100 * time.Millisecond
)

// Snapshot is every test at one moment, by project and then in the order of the source.
type Snapshot struct {
	Tests []*Test
	// Listed says that the tests have been looked for. Problem says why that has failed.
	Listed  bool
	Problem string
	// Running says that a run is under way, or waits for its turn.
	Running bool
}

// Advisor knows which code each test runs.
type Advisor interface {
	// Affected picks the tests that the changes since they last ran can reach. Every test project is built by then.
	Affected(ctx context.Context, run int, all []*Test) ([]*Test, error)
	// Outdated picks, among the tests that have a result, those that a change since then can reach. After an error,
	// each result's InputsChanged decides.
	Outdated(ctx context.Context, ended []*Test) ([]*Test, error)
	// Running picks the tests that had begun and not ended in a host that has crashed or been stopped.
	Running(host *Host) []*Test
}

// Tests holds the solution's tests. Its Topic changes at most ten times a second while tests run.
type Tests struct {
	*host.Topic[Snapshot]
	// Started and Ended are emitted on a run's goroutine with no lock held, so an inline subscriber may take its time.
	// Started comes before the build, and has no results. Ended comes once every host is gone.
	Started, Ended *host.Event[Report]
	// Selected is the ID of the test that the person has chosen, or "".
	Selected *host.Topic[string]
	// Settings are those in force.
	Settings *host.Topic[Settings]
	// Log holds what the hosts of the latest run have printed.
	Log *host.Output

	host      *host.Host
	documents *documents.Documents
	solution  *solution.Solution
	analysis  *language.Analysis
	builder   *build.Builder
	debugger  *debug.Debugger
	runner    *run.Runner

	state          host.Publisher[Snapshot]
	started, ended host.Emitter[Report]
	selected       host.Publisher[string]
	settings       host.Publisher[Settings]
	consoles       vstest.Consoles
	freshness      freshness
	changed        host.Wakeup
	// These are held by the one listing, the one plain run and the one debugged run that are under way.
	listTurn, runTurn, debugTurn turn
	// publishing keeps snapshots in order. It is taken before mu.
	publishing sync.Mutex

	mu      sync.Mutex
	advisor Advisor
	suites  []*suite
	listed  bool
	problem string
	runs    map[*execution]struct{}
	hosts   map[*run.Run]*Host
	lastRun int
	last    *Request
}

// New starts with no tests. With a person at the windows they are listed as soon as Roslyn can, and otherwise when asked for.
func New(h *host.Host, documents *documents.Documents, solution *solution.Solution, analysis *language.Analysis,
	builder *build.Builder, debugger *debug.Debugger, runner *run.Runner,
) *Tests {
	t := &Tests{
		host: h, documents: documents, solution: solution, analysis: analysis, builder: builder, debugger: debugger,
		runner: runner, Log: host.NewOutput(), changed: host.NewWakeup(),
		listTurn: newTurn(1), runTurn: newTurn(1), debugTurn: newTurn(1),
		runs: map[*execution]struct{}{}, hosts: map[*run.Run]*Host{},
	}
	t.Topic, t.Started, t.Ended, t.Selected = &t.state.Topic, &t.started.Event, &t.ended.Event, &t.selected.Topic
	t.Settings = &t.settings.Topic
	t.consoles.Dir = t.scratchDir()
	h.OnClose(t.consoles.Close)
	t.followSettings()
	t.followCode()
	t.followInputs()
	t.declareCommands()
	h.Go(func(ctx context.Context) error {
		for t.changed.Wait(ctx, host.Never) {
			t.publish()
			host.Sleep(ctx, publishPause)
		}
		return nil
	})
	return t
}

func (t *Tests) scratchDir() string {
	return filepath.Join(store.WorkspaceCacheDir(t.host.Root), "tests")
}

// Advise registers the one advisor. Without one, any change to a file that a test's assembly is built from affects the test.
func (t *Tests) Advise(advisor Advisor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.advisor = advisor
}

func (t *Tests) currentAdvisor() Advisor {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.advisor
}

// Select says which test the person has chosen.
func (t *Tests) Select(id string) { t.selected.Set(id) }

// change alters the state under its lock, and has it published soon.
func (t *Tests) change(apply func()) {
	defer t.changed.Signal()
	t.mu.Lock()
	defer t.mu.Unlock()
	apply()
}

// publish publishes the state at once, and returns it.
func (t *Tests) publish() Snapshot {
	t.publishing.Lock()
	defer t.publishing.Unlock()
	t.mu.Lock()
	snapshot := Snapshot{Listed: t.listed, Problem: t.problem, Running: len(t.runs) > 0}
	for _, s := range t.suites {
		snapshot.Tests = append(snapshot.Tests, s.tests()...)
	}
	t.mu.Unlock()
	t.state.Set(snapshot)
	return snapshot
}

// turn lets a number of goroutines go ahead at a time.
type turn chan struct{}

func newTurn(count int) turn { return make(turn, count) }

// take waits for the turn, which the caller must give back unless there is an error.
func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) giveBack() { <-t }
