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
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/dotnet/testrun/mtp"
	"flightdeck/internal/dotnet/testrun/vstest"
)

const (
	// tailBytes is enough of a host's output to hold the deepest stack that the runtime prints.
	tailBytes = 1 << 20
	// lastWordsBytes is how much of that output explains a fault that has no better explanation.
	lastWordsBytes = 600
	// maxNames is how many tests a message names.
	maxNames = 3
)

// tail passes a host's output on to the log, and keeps the end of it.
type tail struct {
	log *host.Output

	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.log.Append(host.CategoryStdout, string(data))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	if len(t.kept) > 2*tailBytes {
		t.kept = slices.Clone(t.kept[len(t.kept)-tailBytes:])
	}
	return len(data), nil
}

func (a *attempt) printed() string {
	a.output.mu.Lock()
	defer a.output.mu.Unlock()
	if a.debugged() {
		return string(a.output.kept) + a.debugger.Main().Output.Text(host.CategoryStderr)
	}
	return string(a.output.kept)
}

// conclude deals with the tests that have no result when a host is gone. A run can also end well with a result missing,
// if the tests ran in a child of the host. It reports whether it has failed a test for bringing the host down.
func (a *attempt) conclude(ctx context.Context, err error) (blamed bool) {
	var running []*Test
	if err != nil {
		a.dropUnfinishedRows()
		running = a.running()
	} else {
		running = a.unended(a.begun())
	}
	if ctx.Err() != nil {
		if err != nil && len(running) > 0 && !a.debugged() {
			a.note("%s was running when the run was stopped", names(running))
			a.recordAll(running, Result{State: NotRun, Message: "The run was stopped while this test was running."})
		}
		return false
	}
	var culprits []*Test
	if err != nil || len(running) > 0 {
		_, stack := testrun.Crash(a.printed())
		culprits = a.culprits(running, stack)
		a.recordAll(culprits, Result{State: Failed, Message: "The test host " + a.fate(err) + ", while this test was running.", Stack: stack})
	}
	a.reportFault(err, culprits)
	missing := host.Without(a.unended(a.about.Tests), func(test *Test) bool { return test.Explicit && a.about.All })
	a.recordAll(missing, Result{State: NotRun, Message: "The runner gave no result for this test."})
	return len(culprits) > 0
}

func (a *attempt) recordAll(tests []*Test, result Result) {
	a.change(func() {
		for _, test := range tests {
			a.record(test, result)
		}
	})
}

func (a *attempt) unended(tests []*Test) []*Test {
	a.mu.Lock()
	defer a.mu.Unlock()
	return host.Without(tests, a.hasEnded)
}

// dropUnfinishedRows takes back the pass of each case that stands for several rows, since some of those may not have run.
func (a *attempt) dropUnfinishedRows() {
	a.change(func() {
		for _, known := range a.suite.cases {
			last := a.suite.results[known.id]
			if last == nil || last.Run != a.number || last.State != Passed || known.sighting < a.sighting {
				continue
			}
			m, listed := a.suite.methods[known.method]
			if a.open[known] || listed && m.HasParameters && m.ComputesRows {
				last.Result, a.suite.view = Result{State: NotRun, Run: a.number}, nil
			}
		}
	})
}

// begun gives the tests that the runner has reported as started, and not as ended.
func (a *attempt) begun() (tests []*Test) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, known := range a.suite.cases {
		if a.open[known] {
			tests = append(tests, a.suite.describeCase(known))
		}
	}
	return tests
}

// running gives the tests that the host was last running. The advisor knows better than a runner, which sends its news late.
func (a *attempt) running() []*Test {
	begun, advisor := a.begun(), a.currentAdvisor()
	if advisor == nil || a.about == nil {
		return begun
	}
	methods := map[string]bool{}
	advised := advisor.Running(a.about)
	for _, test := range advised {
		methods[test.MethodID] = true
	}
	if rows := host.Without(begun, func(test *Test) bool { return !methods[test.MethodID] }); len(rows) > 0 {
		return rows
	}
	if len(advised) > 0 {
		return narrow(advised, idsOf(a.unended(advised)))
	}
	return begun
}

// culprits gives the tests that a crash's stack names, or else those that were running.
func (a *attempt) culprits(running []*Test, stack string) []*Test {
	onStack := map[string]bool{}
	for _, frame := range testrun.Frames(stack) {
		onStack[frame.Method()] = true
	}
	var named []*Test
	a.change(func() {
		named = host.Without(a.suite.tests(), func(test *Test) bool {
			return !a.chooses(test) || !onStack[testrun.MethodName(test.DeclaringType, test.Method)]
		})
	})
	if len(named) == 0 {
		return running
	}
	return narrow(narrow(named, idsOf(running)), idsOf(a.unended(named)))
}

// narrow keeps the tests with certain IDs, unless that would leave none.
func narrow(tests []*Test, ids map[string]bool) []*Test {
	if kept := host.Without(tests, func(test *Test) bool { return !ids[test.ID] }); len(kept) > 0 {
		return kept
	}
	return tests
}

// fate says what has become of a host that has not done its work.
func (a *attempt) fate(err error) string {
	if limit := time.Duration(a.hung.Load()); limit > 0 {
		return fmt.Sprintf("was killed after %v with no progress (the setting tests.hang_seconds)", limit)
	}
	if cause, _ := testrun.Crash(a.printed()); cause != "" {
		return "has crashed (" + strings.TrimSuffix(shorten(cause, lastWordsBytes), ".") + ")"
	}
	var outcome run.Outcome
	if process := a.process.Load(); process != nil {
		outcome = process.Get().Outcome
	}
	switch {
	case outcome.ExitCode != nil && err != nil:
		return fmt.Sprintf("has exited with code %d", *outcome.ExitCode)
	case err == nil, errors.Is(err, vstest.ErrAborted), errors.Is(err, mtp.ErrClosed):
		return "has ended early"
	}
	return fmt.Sprintf("has failed (%v)", cmp.Or(outcome.Err, err))
}

// reportFault makes a problem of a host that has not done its work, and of an error that no failed test accounts for.
func (a *attempt) reportFault(err error, culprits []*Test) {
	var complaint string
	a.change(func() {
		if len(a.complaints) > 0 && (a.failures == 0 || err != nil) {
			complaint = shorten(a.complaints[len(a.complaints)-1], lastWordsBytes)
		}
	})
	switch {
	case len(culprits) > 0:
		a.fail(fmt.Errorf("the test host of %s %s, while %s was running", a.suite.title, a.fate(err), names(culprits)))
	case err != nil:
		printed := strings.TrimSpace(a.printed())
		lastWords := strings.ToValidUTF8(printed[max(len(printed)-lastWordsBytes, 0):], "")
		if process := a.process.Load(); complaint != "" && (process == nil || len(lastWords) <= len(complaint)) {
			lastWords = complaint
		}
		a.fail(errors.New(strings.TrimSuffix(fmt.Sprintf("the test host of %s %s: %s", a.suite.title, a.fate(err), lastWords), ": ")))
	case complaint != "":
		a.fail(fmt.Errorf("the runner of %s reports an error: %s", a.suite.title, complaint))
	}
}

func names(tests []*Test) string {
	var first []string
	for _, test := range tests[:min(len(tests), maxNames)] {
		first = append(first, test.Name)
	}
	if len(tests) > maxNames {
		first = append(first, fmt.Sprintf("%d more", len(tests)-maxNames))
	}
	return strings.Join(first, " and ")
}
