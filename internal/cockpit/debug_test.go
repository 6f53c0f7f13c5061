package cockpit_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

// openSample gives the test personal files of its own, so it cannot run in parallel.
func openSample(t *testing.T, gui bool) (*cockpit.Cockpit, daptest.Sample) {
	sample := daptest.BuildSample(t)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	return openWith(t, cockpit.Options{Path: sample.Dir, Trusted: true, GUI: gui}), sample
}

func launchScene(t *testing.T, c *cockpit.Cockpit, sample daptest.Sample, scene string) {
	t.Helper()
	_, err := c.Run.Launch(t.Context(), run.Request{Program: &run.BuiltProgram{File: sample.Assembly, Args: []string{scene}}})
	rig.Must(t, err)
}

func awaitPause(t *testing.T, session *debug.Session, line int) debug.State {
	t.Helper()
	state := rig.Await(t, "the program to settle", func() (debug.State, bool) { return session.Get(), session.Get().Settled() })
	if state.Frame.Line != line {
		t.Fatalf("the program is %s at line %d, want it paused at %d", state.Phase, state.Frame.Line, line)
	}
	return state
}

func awaitRows(t *testing.T, c *cockpit.Cockpit, want string) []debug.VariableRow {
	t.Helper()
	var rows []debug.VariableRow
	rig.Await(t, "the rows to show "+want, func() (string, bool) {
		seen, text := c.Debug.Inspector.Get(), ""
		rows = append(slices.Clip(seen.Locals), seen.Watches...)
		for _, row := range rows {
			text += fmt.Sprintf("%s=%s%s;", row.Name, debug.Shorten(row.Value, 30), map[bool]string{true: "*"}[row.Changed])
		}
		return text, seen.Frame == c.Debug.Get().Frame && strings.Contains(text, want)
	})
	return rows
}

func rowNamed(rows []debug.VariableRow, name string) debug.VariableRow {
	return rows[slices.IndexFunc(rows, func(row debug.VariableRow) bool { return row.Name == name })]
}

func TestTheInspectorFollowsTheStops(t *testing.T) {
	c, sample := openSample(t, true)
	inspector, session := c.Debug.Inspector, c.Debug.Main()
	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("values"))
	inspector.Watch("count * 2", "")
	launchScene(t, c, sample, "values")
	awaitPause(t, session, sample.Line("values"))
	rig.Eventually(t, "the editor to show the stop", func() bool { return c.Documents.Cursor.Get().Line == sample.Line("values") })

	inspector.Toggle(rowNamed(awaitRows(t, c, "count=1;count * 2=2;"), "numbers"))
	inspector.Toggle(rowNamed(awaitRows(t, c, "[99]=100;More…=150 further items;"), "More…"))
	rows := awaitRows(t, c, "[199]=200;More…=50 further items;")
	if whole := session.FullText(t.Context(), rowNamed(rows, "json").Variable); len(whole) != 6014 ||
		!strings.HasPrefix(whole, `{"padding":"x`) {
		t.Errorf("the full text has %d bytes: %.30s", len(whole), whole)
	}
	rig.Must(t, session.Move(t.Context(), 0, (*dap.Session).StepOver))
	state := awaitPause(t, session, sample.Line("counted"))
	awaitRows(t, c, "[199]=200;")
	rows = awaitRows(t, c, "count=251*;count * 2=502*;")
	// The line of the stop is too long for another value, so it shows at the mention before.
	if inline := inspector.Get().Inline; !slices.Contains(inline,
		debug.InlineValue{Line: sample.Line("values"), Name: "count", Value: "251", Changed: true}) {
		t.Errorf("the inline values are %+v", inline)
	}
	if len(state.Path) != 2 || state.Path[0].Stepped || !state.Path[1].Stepped {
		t.Errorf("the path is %+v", state.Path)
	}
	rig.Must(t, inspector.Assign(t.Context(), rowNamed(rows, "count"), "7"))
	awaitRows(t, c, "count=7*;count * 2=14*;")
	session.SelectFrame(state.Frames[1])
	awaitRows(t, c, "args=")

	alerted := func() bool {
		return slices.ContainsFunc(c.Alerts.Get(), func(a host.Alert) bool { return strings.Contains(a.Text, "order 42 failed") })
	}
	launchScene(t, c, sample, "throw")
	rig.Eventually(t, "the exception to reach the alert line", alerted)
	session.Stop()
	rig.Eventually(t, "the exception to leave the alert line", func() bool { return !alerted() })
}

func TestEditsThatAreNotAppliedKeepTheLinesRight(t *testing.T) {
	c, sample := openSample(t, false)
	rig.Write(t, settings.UserFile(), "[hot_reload]\noff = true\n")
	c.CatchUp(t.Context())
	session, breakpoints := c.Debug.Main(), c.Debug.Breakpoints
	breakpoints.Toggle(sample.Source, sample.Line("call"))
	launchScene(t, c, sample, "loop")
	awaitPause(t, session, sample.Line("call"))
	// The session's goroutine may send the breakpoint as soon as it has moved, amid the edit.
	cancel := breakpoints.SubscribeInline(func([]debug.Breakpoint) { rig.Must(t, session.SendPoints(t.Context())) })
	insertLines(t, c, sample.Source, 1, "// one\n// two\n")
	cancel()
	rig.Must(t, session.Move(t.Context(), 0, (*dap.Session).Continue))
	awaitPause(t, session, sample.Line("call")+2)
	breakpoints.Toggle(sample.Source, sample.Line("call")+2)
	breakpoints.Toggle(sample.Source, sample.Line("after")+2)
	rig.Must(t, session.Move(t.Context(), 0, (*dap.Session).Continue))
	awaitPause(t, session, sample.Line("after")+2)
	rig.Must(t, session.Jump(t.Context(), sample.Source, sample.Line("before")+2))
	awaitPause(t, session, sample.Line("before")+2)
}

func insertLines(t *testing.T, c *cockpit.Cockpit, file string, line int, text string) {
	t.Helper()
	rig.Must(t, c.Documents.ApplyEdit(documents.Edit{File: file, Line: line, Column: 1, EndLine: line, EndColumn: 1, Text: text}))
}

func TestTwoSessionsAtOnceWithInput(t *testing.T) {
	c, sample := openSample(t, false)
	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("after"))
	launchScene(t, c, sample, "echo")
	service, _ := startSession(t, c, "worker", sample)
	awaitPause(t, service, sample.Line("after"))
	rig.Eventually(t, "the stop to take the focus", func() bool { return c.Debug.Get().Service == "worker" })
	rig.Must(t, c.Debug.Main().Input(t.Context(), "ahoy\n"))
	awaitPause(t, c.Debug.Main(), 0)
	if ours, theirs := c.Output.Text(), service.Output.Text(); !strings.Contains(ours, "heard ahoy") ||
		strings.Contains(ours, "turn") || !strings.Contains(theirs, "turn 6") {
		t.Errorf("the launched program printed %q, and the service %q", ours, theirs)
	}
	program, _ := proc.Identify(service.Get().Pid)
	c.Close()
	rig.Eventually(t, "the service to end with the cockpit", func() bool { return program.Pid != 0 && !program.Alive() })
}

func TestAttachAndLetGo(t *testing.T) {
	c, sample := openSample(t, false)
	t.Setenv("TMPDIR", t.TempDir()) // so that only this program is listed
	cmd := rig.SDK(t).Command(sample.Assembly, "spin")
	cmd.Stdout = c.Debug.SessionFor("outside").Output.Writer(host.CategoryStdout)
	program, err := proc.Start(cmd)
	rig.Must(t, err)
	defer program.Kill()
	rig.Eventually(t, "the program to spin", func() bool { return c.Debug.SessionFor("outside").Output.Text() != "" })
	if listed := dotnet.RunningPrograms(); len(listed) != 1 || listed[0].Pid != program.Pid() ||
		!strings.HasSuffix(listed[0].Command, "Sample.dll spin") {
		t.Fatalf("the running programs are %+v", listed)
	}
	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("spin"))
	_, err = c.Run.Attach(t.Context(), program.Pid())
	rig.Must(t, err)
	awaitPause(t, c.Debug.Main(), sample.Line("spin"))
	rig.Must(t, c.Debug.Cleanup())
	if _, alive := proc.Identify(program.Pid()); !alive || c.Debug.Get().Phase != dap.Idle {
		t.Errorf("after stopping, the program is alive: %v, and the debugger %s", alive, c.Debug.Get().Phase)
	}
}

func TestBreakpointsStayWithTheirCode(t *testing.T) {
	t.Parallel()
	dir := rig.Dir(t, map[string]string{"A.cs": "first();\nsecond();\nthird();\n"})
	file, c := filepath.Join(dir, "A.cs"), open(t, dir)
	expect := func(when, want string) {
		t.Helper()
		var got []string
		for _, b := range c.Debug.Breakpoints.Get() {
			got = append(got, fmt.Sprintf("%s@%d%s%s", b.ID, b.Line, b.Condition, b.Trace))
		}
		if strings.Join(got, " ") != want {
			t.Fatalf("%s, the points are %v, want %s", when, got, want)
		}
	}
	for _, point := range []debug.Breakpoint{{Line: 2}, {Line: 2, Condition: "ok"}, {Line: 2, Trace: "x"}, {Line: 3}} {
		point.File = "A.cs"
		_, err := c.Debug.Breakpoints.Put(point)
		rig.Must(t, err)
	}
	insertLines(t, c, file, 2, "added();\n")
	expect("after an edit", "bp-1@3ok tp-1@3x bp-2@4")
	c.Debug.Breakpoints.ChangeExceptions(func([]dap.ExceptionFilter) []dap.ExceptionFilter { return nil })
	c.Close()

	rig.Write(t, file, "a();\nb();\nc();\nfirst();\n  second();\nthird();\n")
	c = open(t, dir)
	rig.Must(t, c.Documents.Open(file, 1, 1))
	c.Debug.Breakpoints.Toggle(file, 1)
	expect("after a change on disk while closed", "bp-3@1 bp-1@5ok tp-1@5x bp-2@6")
	if filters := c.Debug.Breakpoints.Exceptions.Get(); len(filters) != 0 {
		t.Errorf("the exception filters came back as %v", filters)
	}
}

func TestDebugSettings(t *testing.T) {
	t.Setenv("NETCOREDBG_MAX_SNAPSHOTS", "3")
	for text, want := range map[string]string{
		"[debug]\nmax_snapshots = 9\nmax_trace_entries = 7\ntracepoint_timeout_seconds = 2": "",
		"[debug]\nadapter = 'NetCoreDbg'\nmax_trace_entries = 7":                            "",
		"[debug]\nmax_snapshot = 9":                         "settings.toml:2: debug.max_snapshot is no setting",
		"[debug]\nmax_trace_entries = 7\nadapter = 'vsdbg'": `settings.toml:3: debug.adapter is "vsdbg"`,
		"[debug]\nmax_output_bytes = -1":                    "settings.toml:2: debug.max_output_bytes is -1",
		"[debug]\n\nmax_snapshots = 'many'":                 "settings.toml:3",
	} {
		dir := rig.Dir(t, nil)
		rig.Write(t, settings.WorkspaceFile(dir), text)
		c := open(t, dir)
		limits, alert := c.Debug.Limits(), ""
		if i := slices.IndexFunc(c.Alerts.Get(), func(a host.Alert) bool { return a.Key == "settings:debug" }); i >= 0 {
			alert = c.Alerts.Get()[i].Text
		}
		if applied := limits.MaxTraceEntries == 7; !strings.Contains(alert, want) || applied != (want == "") ||
			limits.MaxSnapshots != 3 {
			t.Errorf("%q gives the alert %q and the limits %+v", text, alert, limits)
		}
	}
}
