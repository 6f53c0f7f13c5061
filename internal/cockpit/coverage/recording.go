package coverage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/coverage"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
	"flightdeck/profiles"
)

// abandonedAfter is when the log of a host counts as left behind by a Flightdeck that was killed.
const abandonedAfter = 24 * time.Hour

var errOff = errors.New("the setting coverage.off is true")

// A recording is the coverage of one test run, while that is under way.
type recording struct {
	// files are from before the build, so an edit during the run counts as a change. err is set in their place.
	files coverage.Files
	err   error

	// These are under Coverage.mu.
	builds map[string]func() (*coverage.Build, error) // by test assembly
	hosts  map[*tests.Host]*hostLog
}

// A hostLog lies in a folder while its host runs, and is in memory afterwards.
type hostLog struct {
	folder string
	read   *coverage.Log
}

func (c *Coverage) begin(report tests.Report) {
	r := &recording{err: errOff, builds: map[string]func() (*coverage.Build, error){}, hosts: map[*tests.Host]*hostLog{}}
	if !c.off.Load() {
		r.files, r.err = c.ledger.Scan(c.host.Context())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recordings[report.Number] = r
}

// observe reads a test assembly, once for each run.
func (c *Coverage) observe(ctx context.Context, r *recording, project, framework, assembly string) (*coverage.Build, error) {
	if r.err != nil {
		return nil, r.err
	}
	c.mu.Lock()
	if r.builds[assembly] == nil {
		r.builds[assembly] = sync.OnceValues(func() (*coverage.Build, error) {
			inputs := c.builder.Inputs(dotnet.Request{Project: project, Framework: framework, Configuration: profiles.DefaultConfiguration})
			return c.ledger.Observe(ctx, coverage.Request{
				Assembly: assembly, Files: r.files, Inputs: slices.Collect(maps.Keys(inputs.Files)),
				Progress: func(text string) { c.host.Activity.Progress(key, text) },
			})
		})
	}
	observed := r.builds[assembly]
	c.mu.Unlock()
	defer c.host.Activity.Progress(key, "")
	return observed()
}

// amend has a test host record its coverage. Nothing that goes wrong here keeps the tests from running.
func (c *Coverage) amend(ctx context.Context, launch *run.Launch) error {
	about, runsTests := c.tests.HostOf(launch)
	if !runsTests {
		return nil
	}
	err := c.inject(ctx, launch, about)
	c.mu.Lock()
	delete(c.missing, about.Assembly)
	if err != nil && ctx.Err() == nil {
		c.missing[about.Assembly] = fmt.Sprintf("%s has no coverage, since %v", filepath.Base(about.Assembly), err)
	}
	reason := c.missing[about.Assembly]
	c.mu.Unlock()
	if reason != "" && !errors.Is(err, errOff) {
		c.tests.Log.Append(host.CategoryRun, reason+".\n")
	}
	return ctx.Err()
}

func (c *Coverage) inject(ctx context.Context, launch *run.Launch, about *tests.Host) error {
	if launch.Record {
		return errors.New("the flight recorder's probes are in it")
	}
	c.mu.Lock()
	r := c.recordings[about.Run]
	c.mu.Unlock()
	built, err := c.observe(ctx, r, about.Project, about.Framework, about.Assembly)
	if err != nil {
		return err
	}
	folder, err := c.newLogFolder()
	if err != nil {
		return err
	}
	if err := built.Inject(ctx, launch.Config, folder); err != nil {
		return errors.Join(err, os.Remove(folder))
	}
	log := &hostLog{folder: folder}
	c.mu.Lock()
	defer c.mu.Unlock()
	r.hosts[about] = log
	launch.Run.OnEnd(func(run.Outcome) {
		read := coverage.ReadLog(folder)
		c.mu.Lock()
		log.read = read
		c.mu.Unlock()
		_ = store.RemoveAll(folder) // what stays is removed with the abandoned logs
	})
	return nil
}

func (c *Coverage) newLogFolder() (string, error) {
	logs := filepath.Join(store.WorkspaceCacheDir(c.host.Root), "coverage-logs")
	if err := store.MakeDir(logs); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(logs)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = store.RemoveAll(filepath.Join(logs, entry.Name()))
		}
	}
	return os.MkdirTemp(logs, "")
}

// end puts a run's coverage into the ledger. A result without coverage ends what was known of its test.
func (c *Coverage) end(report tests.Report) {
	c.mu.Lock()
	r, logs := c.recordings[report.Number], map[string]*coverage.Log{}
	delete(c.recordings, report.Number)
	for about, log := range r.hosts {
		if logs[about.Assembly] == nil {
			logs[about.Assembly] = &coverage.Log{}
		}
		logs[about.Assembly].Add(log.read)
	}
	c.mu.Unlock()

	hasAllRows := wholeMethods(report)
	for assembly, ran := range byAssembly(report.Tests) {
		ended := host.Without(ran, func(test *tests.Test) bool { return test.State == tests.NotRun })
		if logs[assembly] == nil {
			gone := idsOf(ended)
			c.ledger.Keep(assembly, func(test coverage.Test) bool { return !gone[test.ID] })
			continue
		}
		built, _ := r.builds[assembly]() // a host has a log only if this has succeeded
		described := describe(ran)
		for i, test := range ran {
			described[i].Apart = test.ID != test.MethodID && !hasAllRows(test)
		}
		c.ledger.Record(built, logs[assembly], described)
		c.mu.Lock()
		for _, test := range ended {
			c.recorded[test.ID] = report.Number
		}
		c.mu.Unlock()
	}
	c.dropDeleted(report, slices.Collect(maps.Keys(r.builds)))
	c.host.Alerts.Report(key, c.ledger.Save())
	c.revision.Increment()
}

// wholeMethods gives a function that says whether a run has had all rows of a test's method.
func wholeMethods(report tests.Report) func(*tests.Test) bool {
	chosen := map[string]bool{}
	for _, id := range report.Request.IDs {
		chosen[id] = true
	}
	return func(test *tests.Test) bool {
		method := tests.Test{Name: test.Type + "." + test.Method}
		return !report.Cancelled && len(report.Problems) == 0 && method.Matches(report.Request.Filter) &&
			(len(chosen) == 0 || chosen[test.MethodID])
	}
}

// dropDeleted forgets the projects, the methods and the rows that are no longer there.
func (c *Coverage) dropDeleted(report tests.Report, built []string) {
	listed := c.tests.Get().Tests
	known, ran := byAssembly(slices.Concat(listed, report.Tests)), byAssembly(report.Tests)
	allAreBuilt := len(listed) > 0 && len(known[""]) == 0
	for _, assembly := range c.ledger.Assemblies() {
		if allAreBuilt && known[assembly] == nil && !slices.Contains(built, assembly) {
			c.ledger.Forget(assembly)
		}
	}
	type method struct{ class, name string }
	hasAllRows := wholeMethods(report)
	for _, assembly := range built {
		// The value says whether the run has had all rows of the method.
		methods, ids := map[method]bool{}, idsOf(ran[assembly])
		for _, test := range slices.Concat(known[assembly], known[""]) {
			methods[method{test.Type, test.Method}] = false
		}
		for _, test := range ran[assembly] {
			methods[method{test.Type, test.Method}] = hasAllRows(test)
		}
		c.ledger.Keep(assembly, func(test coverage.Test) bool {
			hadAllRows, exists := methods[method{test.Type, test.Method}]
			return exists && (!hadAllRows || ids[test.ID])
		})
	}
}

func byAssembly(all []*tests.Test) map[string][]*tests.Test {
	groups := map[string][]*tests.Test{}
	for _, test := range all {
		groups[test.Assembly] = append(groups[test.Assembly], test)
	}
	return groups
}

func idsOf(all []*tests.Test) map[string]bool {
	ids := map[string]bool{}
	for _, test := range all {
		ids[test.ID] = true
	}
	return ids
}

var outcomes = map[tests.State]coverage.Outcome{
	tests.Passed: coverage.Passed, tests.Failed: coverage.Failed, tests.Skipped: coverage.Skipped,
}

func describe(all []*tests.Test) []coverage.Test {
	described := make([]coverage.Test, len(all))
	for i, test := range all {
		described[i] = coverage.Test{ID: test.ID, Name: test.Name, Type: test.Type, Method: test.Method, Outcome: outcomes[test.State]}
	}
	return described
}

// among gives the tests that the ledger has picked.
func among(all []*tests.Test, picked []coverage.Test) []*tests.Test {
	ids := map[string]bool{}
	for _, test := range picked {
		ids[test.ID] = true
	}
	return host.Without(all, func(test *tests.Test) bool { return !ids[test.ID] })
}
