package tests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
	"flightdeck/profiles"
)

const (
	// CodeNoTests is the code of a run that has found nothing to run.
	CodeNoTests = "no_tests"
	// progressPause is the least time between two reports of how many tests have ended.
	progressPause = time.Second
)

// Request says which tests to run. The zero Request runs them all, and each of its conditions narrows that.
type Request struct {
	// IDs are those of tests, or of methods for all their rows.
	IDs []string
	// Filter is a part of the name.
	Filter string
	// Affected leaves out the tests that have passed, unless a change since can reach them.
	Affected bool
	// Debug runs the tests in the main debug session, one project after the other.
	Debug bool
	// Record has the flight recorder record each host.
	Record bool

	// discover asks the runners for their cases, and runs none.
	discover bool
	// launched, if set, is called when a host runs tests.
	launched func(*Host)
}

// Report says how a run has ended.
type Report struct {
	Number  int
	Request Request
	// Tests are those that were chosen, with the results of this run. Failures come first.
	Tests []*Test
	Tally
	// Problems are the faults of hosts and runners, such as a crash. Notes say what was left out, and why.
	Problems  []error
	Notes     []string
	Cancelled bool
	Duration  time.Duration
}

// Good reports whether the run has come to its end with nothing wrong.
func (r Report) Good() bool { return r.Failed == 0 && len(r.Problems) == 0 && !r.Cancelled }

// execution is one run.
type execution struct {
	*Tests
	number  int
	request Request
	options Settings
	cancel  context.CancelFunc
	// hostTurn limits the hosts that run side by side.
	hostTurn turn

	// These are under Tests.mu.
	parts    []*part
	problems []error
	notes    []string
	tally    Tally
	reported time.Time
}

// Run saves, builds, runs tests, and returns when every host is gone. A run waits for the one before it, except that a
// debugged run goes beside plain ones, and replaces another that is debugged. If some projects fail to build, the
// report has the results of the others. The codes of its errors are build_failed, no_tests and cancelled.
func (t *Tests) Run(ctx context.Context, request Request) (Report, error) {
	if err := t.host.Trust.Require(); err != nil {
		return Report{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.host.Context(), cancel)()
	e, queue := &execution{Tests: t, request: request, cancel: cancel}, t.runTurn
	if request.Debug {
		t.cancelRuns(func(other *execution) bool { return other.request.Debug })
		queue = t.debugTurn
	}
	t.change(func() { t.runs[e] = struct{}{} })
	defer t.publish()
	defer t.change(func() { delete(t.runs, e) })
	if err := queue.take(ctx); err != nil {
		return Report{Cancelled: true}, err
	}
	defer queue.giveBack()
	return e.run(ctx)
}

// Debug starts a debugged run, and returns its first host once that runs. The run goes on in the background.
func (t *Tests) Debug(ctx context.Context, request Request) (*Host, error) {
	launched, ended := make(chan *Host, 1), make(chan error, 1)
	life, callOff := context.WithCancel(t.host.Context())
	request.Debug, request.launched = true, func(h *Host) {
		select {
		case launched <- h:
		default:
		}
	}
	accepted := t.host.Go(func(context.Context) error {
		defer callOff()
		report, err := t.Run(life, request)
		ended <- cmp.Or(err, errors.Join(report.Problems...), host.Fail(CodeNoTests, "no test is affected, so none was debugged"))
		return nil
	})
	if !accepted {
		callOff()
		return nil, context.Canceled
	}
	select {
	case h := <-launched:
		return h, nil
	case err := <-ended:
		if len(launched) > 0 {
			return <-launched, nil
		}
		return nil, err
	case <-ctx.Done():
		callOff()
		return nil, ctx.Err()
	}
}

// Cancel ends every run. The results so far are kept.
func (t *Tests) Cancel() { t.cancelRuns(func(*execution) bool { return true }) }

func (t *Tests) cancelRuns(match func(*execution) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for e := range t.runs {
		if match(e) {
			e.cancel()
		}
	}
}

func (e *execution) run(ctx context.Context) (Report, error) {
	began := time.Now()
	if err := e.documents.SaveAll(); err != nil {
		return Report{}, err
	}
	defer e.progress("")
	e.progress("Looking for tests")
	e.begin()
	err := e.relist(ctx, true)
	if ctx.Err() != nil {
		return Report{Cancelled: true}, err
	}
	if err != nil && host.Code(err) != "no_project" {
		e.note("Only the runners know the tests, since Roslyn cannot list them: %v", err)
	}
	e.started.Emit(Report{Number: e.number, Request: e.request})
	err = e.buildAndRun(ctx, e.plan())

	report := e.finish(ctx)
	report.Duration = time.Since(began)
	e.ended.Emit(report)
	e.checkFreshness(e.host.Context(), true)
	err = cmp.Or(ctx.Err(), err, e.noneFound(report))
	e.announce(report, err)
	return report, err
}

func (e *execution) begin() {
	e.options = e.settings.Get()
	e.hostTurn = newTurn(e.options.hosts())
	e.Log.Clear()
	e.host.Alerts.Clear(key)
	e.change(func() {
		e.lastRun++
		e.number = e.lastRun
		if request := e.request; !request.discover {
			request.launched = nil
			e.last = &request
		}
	})
}

// buildAndRun starts each suite as soon as it is built, unless it is debugged, or the choice of tests depends on all
// the builds.
func (e *execution) buildAndRun(ctx context.Context, parts []*part) error {
	if len(parts) == 0 {
		return nil
	}
	var requests []dotnet.Request
	for _, p := range parts {
		requests = append(requests, dotnet.Request{
			Project: p.suite.project.File, Framework: p.suite.framework, Configuration: profiles.DefaultConfiguration,
			Properties: targetProperties,
		})
	}
	var running sync.WaitGroup
	defer running.Wait()
	var built []*part
	err := e.builder.Targets(ctx, requests, func(i int, target dotnet.Target, err error) {
		switch p := parts[i]; {
		case err != nil || !p.prepare(requests[i], target):
			p.leave()
		case e.request.Affected || e.request.Debug:
			built = append(built, p)
		default:
			running.Go(func() { p.run(ctx) })
		}
	})
	if errors.Is(err, context.Canceled) { // the person may have cancelled the build
		e.cancel()
	}
	if e.request.Affected {
		built = e.narrowToAffected(ctx, built)
	}
	for _, p := range built {
		running.Go(func() { p.run(ctx) })
		if e.request.Debug { // there is one main session
			running.Wait()
		}
	}
	return err
}

// finish ends the run's hold on its suites, and collects its results.
func (e *execution) finish(ctx context.Context) Report {
	for _, p := range e.parts {
		p.leave()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	report := Report{Number: e.number, Request: e.request, Problems: e.problems, Notes: e.notes, Cancelled: ctx.Err() != nil}
	for _, p := range e.parts {
		for _, test := range p.suite.tests() {
			own := *test
			own.Result = Result{State: NotRun}
			if last := p.suite.outcomeOf(test); last != nil && last.Run == e.number {
				own.Result = test.Result
				own.State = last.State // another run may have chosen the test since
			} else if !p.chooses(test) {
				continue
			}
			report.Tests = append(report.Tests, &own)
		}
	}
	order := []State{Failed, NotRun, Skipped, Passed}
	slices.SortStableFunc(report.Tests, func(a, b *Test) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	report.Tally = Count(report.Tests)
	return report
}

// noneFound fails a run in which no test has ended, unless the tests are there and none of them is affected.
func (e *execution) noneFound(report Report) error {
	known := slices.ContainsFunc(e.publish().Tests, func(test *Test) bool { return test.Matches(e.request.Filter) })
	switch {
	case report.Passed+report.Failed+report.Skipped > 0, len(report.Problems) > 0:
		return nil
	case known && (e.request.discover || e.request.Affected && len(report.Tests) == 0):
		return nil
	}
	why := "there is no test project here"
	switch {
	case len(report.Tests) > 0:
		why = fmt.Sprintf("the runner has run none of the %d chosen: check that the project has its framework's test adapter, "+
			"and that no .runsettings file filters them out", len(report.Tests))
	case e.request.Filter != "":
		why = fmt.Sprintf("no test has %q in its name", e.request.Filter)
	case len(e.request.IDs) > 0:
		why = "the chosen tests are no longer there"
	case len(e.parts) > 0:
		why = "the test projects hold none"
	}
	return host.Fail(CodeNoTests, "%s", strings.Join(append([]string{"no test has run: " + why}, report.Notes...), ". "))
}

// announce tells the person how the run has ended. The caller reports err itself.
func (e *execution) announce(report Report, err error) {
	switch {
	case len(report.Problems) > 0:
		e.host.Alerts.Raise(host.AlertFor(key, host.LevelCaution, report.Problems[0]))
	case report.Cancelled:
		e.host.Alerts.Inform("The tests were stopped: " + report.String() + ".")
	case err != nil || e.request.discover:
	case len(report.Tests) == 0:
		e.host.Alerts.Inform("No test is affected.")
	default:
		e.host.Alerts.Inform("Tests: " + report.String() + ".")
	}
}

func (e *execution) progress(text string) {
	e.host.Activity.Progress(fmt.Sprint(key, e.request.Debug), text)
}

// fail notes a fault that is no test's result.
func (e *execution) fail(err error) {
	e.Log.Append(host.CategoryRun, err.Error()+"\n")
	e.change(func() { e.problems = append(e.problems, err) })
}

func (e *execution) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	e.Log.Append(host.CategoryRun, text+"\n")
	e.change(func() { e.notes = append(e.notes, text) })
}
