package tests_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/testframework"
)

func TestMain(m *testing.M) {
	rig.Program()
	rig.Main(m)
}

type args = agenttest.Args

// projects has a test project for each protocol.
var projects = []string{"Classic", "Platform"}

// till is the one workspace of the scenarios, which take turns on it since a build costs many seconds.
type till struct {
	*cockpit.Cockpit
	dir    string
	server func(*testing.T) *agenttest.Client
}

func openTill(t *testing.T) *till {
	archive, err := txtar.ParseFile("testdata/till.txtar")
	rig.Must(t, err)
	files := map[string]string{"Till/Till.csproj": testframework.Library()}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	for i, protocol := range []testframework.Protocol{testframework.VSTest, testframework.Platform} {
		files[projects[i]+"/"+projects[i]+".csproj"] = strings.Replace(testframework.Project(t, protocol, "../Till/Till.csproj"),
			"<ItemGroup>", `<ItemGroup><Compile Include="../TillTests.cs" />`, 1)
	}
	dir := rig.Dir(t, files)
	c, err := cockpit.Open(cockpit.Options{Path: dir, Trusted: true})
	rig.Must(t, err)
	t.Cleanup(c.Close)
	server := agenttest.NewServer(c)
	return &till{c, dir, func(t *testing.T) *agenttest.Client { return agenttest.Join(t, server) }}
}

func (w *till) lineOf(t *testing.T, file, text string) int { return rig.LineOf(t, w.Abs(file), text) }

func (w *till) run(t *testing.T, request tests.Request) tests.Report {
	t.Helper()
	report, err := w.Tests.Run(t.Context(), request)
	rig.Must(t, err)
	return report
}

// fault has the tests bring their hosts down in some way, by way of a .runsettings file. It returns the folder in which
// a hanging host names itself and its child.
func (w *till) fault(t *testing.T, kind string) (pids string) {
	pids = t.TempDir()
	rig.Write(t, w.Abs(".runsettings"), fmt.Sprintf(`<RunSettings><RunConfiguration><EnvironmentVariables>
<TILL_FAULT>%s</TILL_FAULT><TILL_PIDS>%s</TILL_PIDS></EnvironmentVariables></RunConfiguration></RunSettings>`, kind, pids))
	t.Cleanup(func() { rig.Must(t, os.Remove(w.Abs(".runsettings"))) })
	return pids
}

// expectStates checks that each project has these tests, in these states.
func expectStates(t *testing.T, got []*tests.Test, want map[string]tests.State) {
	t.Helper()
	for _, project := range projects {
		states := map[string]tests.State{}
		for _, test := range got {
			if test.ProjectName == project {
				states[strings.TrimPrefix(test.Name, "Shop.Tests.")] = test.State
			}
		}
		if diff := cmp.Diff(want, states); diff != "" {
			t.Errorf("the tests of %s (-want +got):\n%s", project, diff)
		}
	}
}

func named(all []*tests.Test, suffix string) []*tests.Test {
	return host.Without(all, func(test *tests.Test) bool { return !strings.HasSuffix(test.Name, suffix) })
}

var fullRun = map[string]tests.State{
	"TillTests.Passes": tests.Passed, "TillTests.Fails": tests.Failed, "TillTests.Throws": tests.Failed,
	"TillTests.Skipped": tests.Skipped, "TillTests.OnlyWhenAsked": tests.NotRun, "TillTests.Crashes": tests.Passed,
	"TillTests.Hangs": tests.Passed, "TillTests.Named": tests.Passed, "TillTests.ObjectRows": tests.Failed,
	`TillTests.Rows(a: 1, sum: 2, note: "a.b")`: tests.Passed, `TillTests.Rows(a: 2, sum: 9, note: "c(d)")`: tests.Failed,
	"TillTests+Nested.Inside": tests.Passed, "Derived.Inherited": tests.Passed,
}

func TestBothProtocols(t *testing.T) {
	rig.Slow(t)
	w := openTill(t)
	t.Run("listing needs no build and no save", w.listing)
	t.Run("a full run gives each result at its line", w.fullRun)
	t.Run("a choice runs nothing else", w.choices)
	t.Run("results dim when the code changes", w.dimming)
	t.Run("a crash names its test and loses no other", w.crash)
	t.Run("a cancelled run names its test and leaves no process", w.cancel)
	t.Run("a hang is ended", w.hang)
	t.Run("a broken runsettings file is pointed out", w.brokenSettings)
	t.Run("an agent debugs a test", w.debugging)
	t.Run("the command line", w.commandLine)
}

func (w *till) listing(t *testing.T) {
	agent := w.server(t)
	line := w.lineOf(t, "TillTests.cs", "// more")
	document, err := w.Documents.Load("TillTests.cs")
	rig.Must(t, err)
	rig.Must(t, w.Documents.ApplyEdit(documents.Edit{File: document.File, Line: line, Column: 1, Text: "[Fact] public void Unsaved() { }"}))
	agent.Call("list_tests", args{"filter": "unsaved"}).Expect(t, "data.tests.0.name", "Shop.Tests.TillTests.Unsaved",
		"data.tests.0.project", "Classic/Classic.csproj", "data.tests.0.file", "TillTests.cs", "data.tests.0.line", fmt.Sprint(line),
		"data.tests.0.state", "not_run", "data.tests.0.outdated", "false", "data.tests.1.project", "Platform/Platform.csproj")
	rig.Must(t, w.Documents.Revert(document.File))

	listed, err := w.Tests.List(t.Context())
	rig.Must(t, err)
	want := map[string]tests.State{}
	for name := range fullRun {
		method, _, _ := strings.Cut(name, "(")
		want[method] = tests.NotRun
	}
	expectStates(t, listed, want)
	if built, _ := filepath.Glob(w.Abs("*/bin/*/*/*.dll")); len(built) > 0 {
		t.Errorf("listing has built %v", built)
	}
}

func (w *till) fullRun(t *testing.T) {
	report := w.run(t, tests.Request{})
	expectStates(t, report.Tests, fullRun)
	if len(report.Problems) > 0 || report.Tests[report.Failed-1].State != tests.Failed {
		t.Errorf("the problems are %v, or the failures are not first", report.Problems)
	}
	for name, text := range map[string]string{".Fails": "Till.Receipt(3)", ".Throws": "Till.Split(1, 0)"} {
		for _, test := range named(report.Tests, name) {
			if test.FailureFile != w.Abs("TillTests.cs") || test.FailureLine != w.lineOf(t, "TillTests.cs", text) {
				t.Errorf("%s has failed at %s:%d", test.ID, test.FailureFile, test.FailureLine)
			}
		}
	}
	for i := range projects {
		passes, fails := named(report.Tests, ".Passes")[i], named(report.Tests, ".Fails")[i]
		got := []any{
			passes.Output, passes.Traits, passes.Duration > 0, named(report.Tests, ".Named")[i].DisplayName, *fails.Comparison,
			named(report.Tests, ".ObjectRows")[i].Message, w.Tests.OwnFrames(named(report.Tests, ".Throws")[i])[0],
		}
		want := []any{
			"counted\n", []string{"Category=Fast"}, true, "A name. With (odd) marks, é",
			testrun.Comparison{Expected: `"Total: 4 €"`, Actual: `"Total: 3 €"`},
			"ObjectRows(basket: Basket { Total = -1 }): Assert.True() Failure",
			fmt.Sprint("Shop.Till.Split at Till/Till.cs:", w.lineOf(t, "Till/Till.cs", "total / people")),
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", projects[i], diff)
		}
	}
}

func (w *till) choices(t *testing.T) {
	defer w.Build.Printed.SubscribeInline(func(text string) { t.Errorf("nothing has changed, and the build says %q", text) })()
	expectStates(t, w.run(t, tests.Request{Filter: `NOTE: "c(d)"`}).Tests,
		map[string]tests.State{`TillTests.Rows(a: 2, sum: 9, note: "c(d)")`: tests.Failed})

	rig.Must(t, w.Documents.Open("TillTests.cs", w.lineOf(t, "TillTests.cs", "Explicit = true"), 1))
	var report tests.Report
	defer w.Tests.Ended.SubscribeInline(func(ended tests.Report) { report = ended })()
	rig.Must(t, w.Commands.Run(t.Context(), "test.runAtCursor", nil))
	expectStates(t, report.Tests, map[string]tests.State{"TillTests.OnlyWhenAsked": tests.Passed})
}

func (w *till) dimming(t *testing.T) {
	outdated := func() (count int) {
		listed, err := w.Tests.List(t.Context())
		rig.Must(t, err)
		return tests.Count(host.Without(listed, func(test *tests.Test) bool { return test.Method != "Passes" })).Outdated
	}
	if outdated() != 0 {
		t.Fatal("a result is outdated before any change")
	}
	file, line := w.Abs("Till/Till.cs"), w.lineOf(t, "Till/Till.cs", "return sum;")
	original := rig.Read(t, file)
	rig.Must(t, w.Documents.ApplyEdit(documents.Edit{File: file, Line: line, Column: 1, Text: "sum++;"}))
	rig.Eventually(t, "an unsaved edit to dim the results", func() bool { return named(w.Tests.Get().Tests, ".Passes")[0].Outdated })

	w.Output.Clear()
	report := w.run(t, tests.Request{Filter: "Passes", Affected: true})
	if printed := w.Output.Text(host.CategoryBuild); strings.Count(printed, " -> ") != 1 {
		t.Errorf("the library alone was to be built, and only once:\n%s", printed)
	}
	expectStates(t, report.Tests, map[string]tests.State{"TillTests.Passes": tests.Failed})
	if outdated() != 0 {
		t.Error("a result is outdated right after its run")
	}
	w.Documents.Close(file)
	rig.Write(t, file, original)
	if outdated() != len(projects) {
		t.Error("a change on disk has not dimmed the results")
	}
}

func (w *till) crash(t *testing.T) {
	w.fault(t, "crash")
	report, want := w.run(t, tests.Request{}), maps.Clone(fullRun)
	want["TillTests.Crashes"] = tests.Failed
	expectStates(t, report.Tests, want)
	for _, test := range named(report.Tests, ".Crashes") {
		if !strings.Contains(test.Message, "the till is on fire") {
			t.Errorf("%s: %s", test.ID, test.Message)
		}
	}
	if len(report.Problems) != len(projects) || !strings.Contains(report.Problems[0].Error(), "Shop.Tests.TillTests.Crashes was running") {
		t.Errorf("the problems are %v", report.Problems)
	}
}

func expectGone(t *testing.T, pids string) {
	t.Helper()
	entries, _ := os.ReadDir(pids)
	for _, entry := range entries {
		var hostPid, child int
		_, err := fmt.Sscan(entry.Name(), &hostPid, &child)
		rig.Must(t, err)
		for _, pid := range []int{hostPid, child} {
			if _, alive := proc.Identify(pid); alive {
				t.Errorf("the process %d is still there", pid)
			}
		}
	}
}

func (w *till) cancel(t *testing.T) {
	pids := w.fault(t, "hang")
	ended := make(chan tests.Report)
	go func() {
		report, err := w.Tests.Run(t.Context(), tests.Request{IDs: []string{
			"Classic/Shop.Tests.TillTests.Passes", "Classic/Shop.Tests.TillTests.Hangs", "Classic/Shop.Tests.TillTests.Named",
		}})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("the run has ended with %v", err)
		}
		ended <- report
	}()
	rig.Eventually(t, "the test to hang", func() bool {
		entries, _ := os.ReadDir(pids)
		return len(entries) > 0
	})
	rig.Must(t, w.Commands.Run(t.Context(), "test.cancel", nil))
	report := <-ended
	if report.Tally != (tests.Tally{Passed: 1, NotRun: 2}) || !slices.Contains(report.Notes,
		"Shop.Tests.TillTests.Hangs was running when the run was stopped") {
		t.Errorf("the run has given %v, and the notes %q", report.Tally, report.Notes)
	}
	expectGone(t, pids)
}

func (w *till) hang(t *testing.T) {
	pids, settings := w.fault(t, "hang"), w.Abs(".cascade-ide/settings.toml")
	setLimit := func(seconds float64) {
		rig.Write(t, settings, fmt.Sprintf("[tests]\nhang_seconds = %v\n", seconds))
		rig.Eventually(t, "the setting", func() bool { return w.Tests.Settings.Get().HangSeconds == seconds })
	}
	defer setLimit(300)
	// A host that is slow to start must not count as hung, so the limit is lowered only once the test hangs.
	ended := make(chan tests.Report)
	go func() {
		report, _ := w.Tests.Run(t.Context(), tests.Request{IDs: []string{"Platform/Shop.Tests.TillTests.Hangs"}})
		ended <- report
	}()
	rig.Eventually(t, "the test to hang", func() bool {
		entries, _ := os.ReadDir(pids)
		return len(entries) > 0 && named(w.Tests.Get().Tests, ".Hangs")[1].Active
	})
	setLimit(0.1)
	report := <-ended
	if report.Failed != 1 || !strings.Contains(report.Tests[0].Message, "was killed after 100ms with no progress") {
		t.Errorf("the run has given %v, and the problems %v", report.Tally, report.Problems)
	}
	expectGone(t, pids)
}

func (w *till) brokenSettings(t *testing.T) {
	w.fault(t, "\n<open>")
	report := w.run(t, tests.Request{Filter: "Passes"})
	if report.Good() || report.Passed > 0 || !strings.HasPrefix(report.Problems[0].Error(), ".runsettings:3: ") {
		t.Errorf("the run has given %v, and the problems %v", report.Tally, report.Problems)
	}
}

func (w *till) debugging(t *testing.T) {
	agent := w.server(t)
	line := w.lineOf(t, "Till/Till.cs", "// the sum")
	agent.Call("add_breakpoint", args{"file": "Till/Till.cs", "line": line})
	stopsInAdd := func() {
		t.Helper()
		agent.Await("wait_for_stop", nil, "location.line", fmt.Sprint(line))
		agent.Call("evaluate_expression", args{"expression": "sum"}).Expect(t, "data.result", "3")
	}
	agent.Call("run_tests", args{"filter": "Passes", "debug": true}).Expect(t, "data.program",
		fmt.Sprintf("Classic/bin/Debug/net%d.0/Classic.dll", rig.SDK(t).Major()))
	stopsInAdd()
	agent.Call("restart_debug", nil)
	stopsInAdd()
	first := w.Debug.Main().Get().Pid
	rig.Must(t, w.Commands.Run(t.Context(), "debug.start", nil))
	rig.Eventually(t, "the next project to stop", func() bool {
		now := w.Debug.Main().Get()
		return now.Pid != first && now.Stop != nil
	})
	stopsInAdd()
	agent.Call("stop_debug", nil)
	rig.Eventually(t, "the run to end", func() bool { return !w.Tests.Get().Running })
	agent.Call("list_tests", args{"filter": "Passes"}).Expect(t, "data.tests.0.state", "passed", "data.tests.0.outdated", "false")
	agent.Refused("no_tests", "run_tests", args{"filter": "NoSuchTest"})
}

func (w *till) commandLine(t *testing.T) {
	w.Close()
	cmd := exec.Command(rig.Program(), "test", "TillTests.Rows", "--json", "-w", w.dir)
	var printed strings.Builder
	cmd.Stdout = &printed
	_ = proc.Run(t.Context(), cmd)
	var got struct {
		Passed, Failed int
		Results        []struct {
			Name, State, Message, File string
			Line                       int
		}
	}
	rig.Must(t, json.Unmarshal([]byte(printed.String()), &got))
	want := fmt.Sprintf(`1 2 2 {Shop.Tests.TillTests.Rows(a: 2, sum: 9, note: "c(d)") failed c(d) TillTests.cs %d}`,
		w.lineOf(t, "TillTests.cs", "void Rows"))
	if got := fmt.Sprint(cmd.ProcessState.ExitCode(), got.Passed, got.Failed, got.Results[0]); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
