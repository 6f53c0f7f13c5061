package agent_test

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/agents"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

// debugger is an agent on the sample program. Such tests share the sample's
// personal files, so they do not run in parallel.
type debugger struct {
	*agenttest.Client
	daptest.Sample
	c *cockpit.Cockpit
	t *testing.T
}

func openDebugger(t *testing.T) debugger {
	sample := daptest.BuildSample(t)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	client, c := agenttest.Open(t, sample.Dir)
	return debugger{client, sample, c, t}
}

func (d debugger) place(marker string, more ...any) agenttest.Args {
	args := agenttest.Args{"file": "Program.cs", "line": d.Line(marker)}
	for pair := range slices.Chunk(more, 2) {
		args[pair[0].(string)] = pair[1]
	}
	return args
}

func (d debugger) launch(args ...string) agenttest.Result {
	d.t.Helper()
	return d.Call("start_debug", agenttest.Args{"program": "out/Sample.exe", "pre_build": false, "args": args})
}

func (d debugger) wait() agenttest.Result {
	d.t.Helper()
	return d.Call("wait_for_stop", agenttest.Args{"timeout_seconds": rig.Patience.Seconds()})
}

func (d debugger) expectAt(stop agenttest.Result, reason, marker string) {
	d.t.Helper()
	stop.Expect(d.t, "state", "stopped", "reason", reason, "timed_out", "false", "location.file", "Program.cs",
		"location.line", strconv.Itoa(d.Line(marker)))
}

func (d debugger) evaluate(expression string) agenttest.Result {
	d.t.Helper()
	return d.Call("evaluate_expression", agenttest.Args{"expression": expression}).At("data")
}

func (d debugger) inside(expression string, more agenttest.Args) agenttest.Args {
	d.t.Helper()
	more["variables_reference"] = d.evaluate(expression).Int("variablesReference")
	return more
}

func (d debugger) expectWords(result agenttest.Result, path, words string) {
	d.t.Helper()
	if !strings.Contains(result.Text(path), words) {
		d.t.Fatalf("%s lacks %q in %s", path, words, result)
	}
}

func TestStoppingAndStepping(t *testing.T) {
	d := openDebugger(t)
	for _, uri := range []string{"debug://state", "debug://breakpoints", "debug://output", "debug://threads"} {
		rig.Must(t, d.Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri}))
	}
	d.expectWords(d.Refused("wrong_state", "step_over", nil), "error", "debug_launch")
	d.Call("wait_for_stop", agenttest.Args{"timeout_seconds": 0}).Expect(t, "state", "idle", "timed_out", "true")
	d.Refused("invalid_argument", "add_breakpoint", d.place("call", "hit_condition", "often"))
	d.Refused("invalid_argument", "add_breakpoint", d.place("call", "line", 9999))
	d.Refused("path_not_allowed", "add_breakpoint", d.place("call", "file", filepath.Join(t.TempDir(), "Other.cs")))
	d.Call("add_breakpoint", d.place("call", "condition", "i == 2")).Expect(t, "state", "idle", "data.verified", "false")
	d.launch("loop").Expect(t, "data.program", "out/Sample.dll", "data.app_type", "console")

	stop := d.wait()
	d.expectAt(stop, "breakpoint", "call")
	stop.Expect(t, "location.source_context.5.current", "true", "location.source_context.5.text",
		"            total += Square(i); // call")
	d.expectAt(d.Call("pause_execution", nil), "breakpoint", "call")
	d.Call("list_breakpoints", nil).Expect(t, "data",
		`{"Program.cs":[{"condition":"i == 2","hit_count":1,"line":`+stop.Text("location.line")+`,"verified":true}]}`)
	d.expectWords(d.Call("add_breakpoint", agenttest.Args{"file": "Sample.csproj", "line": 1}), "message", "did not bind")
	d.Call("get_stop_context", nil).Expect(t, "data.hitCount", "1", "data.locals.0.name", "total", "data.locals.0.value", "1",
		"data.frames.1.line", strconv.Itoa(d.Line("outer")), "data.recentOutput.0.text", "turn 1")
	d.Call("create_snapshot", agenttest.Args{"name": "before"}).Expect(t, "data.variable_count", "2")
	d.Refused("snapshot_exists", "create_snapshot", agenttest.Args{"name": "before"})
	d.Refused("no_exception", "get_exception_info", nil)

	locals := agenttest.Args{"variables_reference": d.Call("get_scopes", nil).Int("data.0.variablesReference")}
	target := d.Call("get_step_in_targets", nil).At("data.targets.0")
	d.expectWords(d.Call("step_into", agenttest.Args{"target_id": target.Int("id")}), "location.function", "Square")
	d.expectWords(d.Refused("stale_reference", "get_variables", locals), "error", "get_scopes")
	stack := d.Call("get_call_stack", agenttest.Args{"levels": 2})
	stack.Expect(t, "data.truncated", "true", "data.frames.1.source", "Program.cs")
	d.Call("evaluate_expression", agenttest.Args{"expression": "i", "frame_id": stack.Int("data.frames.1.id")}).Expect(t,
		"data.result", "2", "data.type", "int")
	d.expectAt(d.Call("step_out", nil), "step", "call")
	d.expectAt(d.Call("step_over", nil), "step", "print")
	d.Call("create_snapshot", agenttest.Args{"name": "after"})
	d.Call("set_variable", agenttest.Args{
		"variables_reference": d.Call("get_scopes", nil).Int("data.0.variablesReference"), "name": "total", "value": "1000",
	})

	end := d.Call("continue_execution", nil)
	end.Expect(t, "state", "terminated", "exit_code", "3", "timed_out", "false")
	d.expectWords(end, "message", "Sample.csproj:1 did not bind")
	d.Call("stop_debug", nil).Expect(t, "state", "idle")
	d.Call("diff_snapshots", agenttest.Args{"name1": "before", "name2": "after"}).Expect(t,
		"data.changed", `[{"name":"total","new_value":"5","old_value":"1","type":"int"}]`, "data.removed", "[]",
		"data.unchanged_count", "1")
	d.Call("get_output_tail", agenttest.Args{"lines": 2}).Expect(t, "data.output", "turn 6\ntotal 1086")
	d.Call("search_output", agenttest.Args{"pattern": "TURN [23]", "context_lines": 1}).Expect(t, "data.match_count",
		"2", "data.matches.0.context", `["turn 1","turn 2","turn 3"]`)
	output, err := d.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "debug://output"})
	rig.Must(t, err)
	if !strings.HasSuffix(output.Contents[0].Text, "total 1086\n") {
		t.Errorf("the output resource holds %q", output.Contents[0].Text)
	}
	rig.Await(t, "an update of each resource", func() ([]string, bool) {
		updated := slices.Compact(slices.Sorted(slices.Values(d.Updated())))
		return updated, len(updated) == 4
	})
}

func TestLargeValuesArePagedAndAnalysed(t *testing.T) {
	d := openDebugger(t)
	d.Call("add_breakpoint", d.place("values"))
	d.launch("values")
	d.expectAt(d.wait(), "breakpoint", "values")
	d.Call("get_variables", d.inside("numbers", agenttest.Args{})).Expect(t, "data.99.value", "100", "data.100", "null",
		"next_start", "100", "total", "250")
	d.Call("get_variables", d.inside("numbers", agenttest.Args{"start": 200})).Expect(t, "data.49.value", "250",
		"truncated", "false")
	d.Call("get_variables", d.inside("numbers", agenttest.Args{"start": 249, "count": 5, "filter": "indexed"})).Expect(t,
		"data.0.value", "250", "data.1", "null")
	d.Call("analyze_collection", d.inside("numbers", agenttest.Args{"sample_size": 2})).Expect(t,
		"data.count", "250", "data.sum", "31375", "data.average", "125.5", "data.element_type", "int",
		"data.last_items.1.value", "250")
	d.Call("analyze_collection", d.inside("names", agenttest.Args{})).Expect(t, "data.null_count", "1",
		"data.duplicate_count", "1", "data.last_items", "[]", "data.sum", "null")
	d.Call("analyze_collection", d.inside("empty", agenttest.Args{})).Expect(t, "data.count", "0")
	d.Refused("not_a_collection", "analyze_collection", d.inside("ring", agenttest.Args{}))
	d.Call("summarize_object", d.inside("ring", agenttest.Args{})).Expect(t, "data.properties.3.path", "Next.Next",
		"data.properties.3.value", "<circular ref>")
	d.Call("summarize_object", d.inside("ring", agenttest.Args{"max_properties": 3})).Expect(t, "data.truncated", "true",
		"data.total_properties", "3")
	d.evaluate("json").Expect(t, "truncated", "true")
	d.Refused("evaluation_failed", "evaluate_expression", agenttest.Args{"expression": "nothing"})

	withGetter := d.inside(`new System.IO.FileInfo("missing")`, agenttest.Args{})
	rig.Must(t, d.c.Agents.SetReadOnly(true))
	d.expectWords(d.Call("get_variables", withGetter), "data", "may not run the program's code")
	d.Refused("read_only", "evaluate_expression", agenttest.Args{"expression": "count"})
	d.Refused("read_only", "get_output", agenttest.Args{"clear": true})
	d.Call("get_output", nil)
	d.Call("get_stop_context", nil)
}

func TestAnExceptionIsReadInOneCall(t *testing.T) {
	d := openDebugger(t)
	d.Refused("invalid_argument", "configure_exceptions", agenttest.Args{"filters": []string{"some"}})
	d.Call("configure_exceptions", agenttest.Args{"filters": []string{"all"}}).Expect(t, "data.configured", "true")
	d.launch("throw")
	d.expectAt(d.wait(), "exception", "throw")
	whole := d.Call("get_exception_context", nil)
	whole.Expect(t, "data.innerExceptions", `[{"depth":1,"message":"bad digit","type":"System.FormatException"}]`,
		"data.exception.details.message", "order 42 failed")
	d.expectWords(whole, "data.frames.0.variables.Locals", `"name":"order"`)
	d.expectWords(d.Call("get_exception_info", nil), "data.exceptionId", "InvalidOperationException")
}

func TestARunningProgram(t *testing.T) {
	t.Setenv("NETCOREDBG_RATE_LIMIT_INTERVAL", "3600")
	d := openDebugger(t)
	id := d.Call("add_tracepoint", d.place("spin", "expression", "turns")).Text("data.id")
	d.launch("spin")
	trace := d.Await("get_trace_log", agenttest.Args{"tracepoint_id": id}, "data.entries.1.value", "<rate limited>")
	trace.Expect(t, "data.total", "2", "data.entries.0.value", "0", "data.entries.0.file", "Program.cs", "state", "running")
	d.Call("get_trace_log", agenttest.Args{"since": trace.At("data.entries.1.timestamp").Value}).Expect(t, "data.total", "1")
	timedOut := d.Call("wait_for_stop", agenttest.Args{"timeout_seconds": 0.01})
	timedOut.Expect(t, "timed_out", "true", "state", "running")
	d.expectWords(timedOut, "message", "still running")
	d.expectWords(d.Refused("wrong_state", "get_scopes", nil), "error", "pause_execution")
	d.Call("quick_evaluate", agenttest.Args{"expression": "turns > 0"}).Expect(t, "data.result", "true", "state", "running")
	d.Call("pause_execution", nil).Expect(t, "state", "stopped", "reason", "pause", "location.file", "Program.cs")
	d.expectWords(d.Call("get_modules", nil), "data.modules", "Sample.dll")
	d.expectWords(d.Call("get_threads", nil), "data", "Main")

	d.Call("add_breakpoint", d.place("spin")).Expect(t, "data.verified", "true")
	d.Call("remove_tracepoint", agenttest.Args{"tracepoint_id": id}).Expect(t, "data.removed", id)
	d.expectAt(d.Call("continue_execution", nil), "breakpoint", "spin")
	d.Call("clear_trace_log", nil).Expect(t, "data.cleared", "2")
	d.Call("restart_debug", agenttest.Args{"rebuild": false})
	d.expectAt(d.wait(), "breakpoint", "spin")
	d.evaluate("turns").Expect(t, "result", "0")
	d.Call("cleanup_processes", nil).Expect(t, "data.alive", "2", "data.processes.1.role", "debuggee")
	d.Call("terminate_debug", nil).Expect(t, "state", "terminated")
	d.launch("spin")
	d.wait()
	d.Call("cleanup_processes", agenttest.Args{"force": true}).Expect(t, "data.terminated", "2", "state", "idle")
	d.Call("cleanup_processes", nil).Expect(t, "data.total", "0")
}

func TestSlowWorkCanBeGivenUp(t *testing.T) {
	t.Setenv("NETCOREDBG_EVALUATE_TIMEOUT", "0.05")
	d := openDebugger(t)
	d.Call("add_tracepoint", d.place("entry", "expression", "System.Threading.Thread.Sleep(-1)"))
	d.launch("spin")
	d.Await("get_trace_log", nil, "data.entries.0.value", "<timeout>")
	d.Await("get_output", nil, "data.output", "spinning\n")

	ctx, cancel := context.WithCancel(t.Context())
	var waiting sync.WaitGroup
	waiting.Go(func() {
		_, _ = d.CallTool(ctx, &mcp.CallToolParams{
			Name: "wait_for_stop", Arguments: agenttest.Args{"timeout_seconds": 3600}, Meta: mcp.Meta{"progressToken": 1},
		})
	})
	rig.Eventually(t, "the wait to begin", func() bool { return slices.Contains(d.Progress(), "Waiting for the program to stop") })
	cancel()
	waiting.Wait()
	d.Call("get_debug_state", nil).Expect(t, "state", "running")
	rig.Eventually(t, "the server to give the wait up", func() bool {
		return slices.ContainsFunc(d.c.Agents.Get().Calls, func(call agents.Call) bool {
			return call.Tool == "wait_for_stop" && call.Failed
		})
	})
}

func TestOutputStaysWithinItsLimits(t *testing.T) {
	t.Setenv("NETCOREDBG_MAX_OUTPUT_BYTES", "300000")
	d := openDebugger(t)
	d.launch("flood", "1000")
	d.wait().Expect(t, "exit_code", "3")
	last := d.Call("get_output", nil)
	d.expectWords(last, "data.output", "line 1000 ")
	first := d.Call("get_output", agenttest.Args{"start_line": 1, "clear": true})
	if kept, dropped := first.Int("data.total_lines"), first.Int("data.dropped_lines"); kept > 300 || kept+dropped != 1000 ||
		!strings.HasPrefix(first.Text("data.output"), "line "+strconv.Itoa(dropped+1)+" ") ||
		len(last.Text("data.output")) > 100_000 {
		t.Errorf("kept %d lines and dropped %d; the first page starts %.20q", kept, dropped, first.Text("data.output"))
	}
	d.expectWords(last, "message", "cut")
	d.Call("get_output", nil).Expect(t, "data.output", "", "data.truncated", "false")
}

func TestNetcoredbgByChoice(t *testing.T) {
	standIn := daptest.StandIn(t)
	rig.Write(t, filepath.Join(filepath.Dir(standIn), "libdbgshim.so"), "@(#)Version 6.0.1")
	t.Setenv("NETCOREDBG_PATH", standIn)
	d := openDebugger(t)
	d.Call("add_breakpoint", d.place("call", "hit_condition", "3"))
	d.expectWords(d.Call("debug_launch", agenttest.Args{"target_path": "out/Sample.dll", "netcoredbg_path": standIn}),
		"data.warning", "is for .NET 6")
	d.expectAt(d.wait(), "breakpoint", "call")
	d.evaluate("i").Expect(t, "result", "3")
	d.Refused("unsupported", "get_step_in_targets", nil)
	d.Refused("profile_not_found", "debug_launch", agenttest.Args{"profile_name": "absent"}).Expect(t, "state", "stopped")
	d.Refused("adapter_missing", "debug_launch", agenttest.Args{"netcoredbg_path": "tools/netcoredbg"})
	d.Refused("service_not_found", "get_debug_state", agenttest.Args{"service": "Shop API"})
}

func TestF5BuildsFirst(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	sample := daptest.BuildSample(t)
	files := map[string]string{"Program.cs": "int unused;\nConsole.WriteLine(args[0] + missing);\n"}
	for _, name := range []string{"Sample.csproj", "nuget.config"} {
		files[name] = strings.ReplaceAll(rig.Read(t, filepath.Join(sample.Dir, name)), "true</Treat", "false</Treat")
	}
	a, c := agenttest.Open(t, rig.Dir(t, files))
	a.Refused("build_failed", "debug_launch", nil).Expect(t, "state", "idle", "next_actions.0", "get_build_diagnostics")
	a.Call("get_build_diagnostics", agenttest.Args{"include_warnings": false}).Expect(t, "data.success", "false",
		"data.diagnostics.0.code", "CS0103", "data.diagnostics.1", "null")

	a.Call("add_breakpoint", agenttest.Args{"file": "Program.cs", "line": 2})
	a.Call("apply_edit", agenttest.Args{"file": "Program.cs", "line": 2, "column": 1, "text": "var missing = \"!\";\n"})
	a.Call("debug_launch", agenttest.Args{"program_args": []string{"two words"}})
	a.Call("wait_for_stop", agenttest.Args{"timeout_seconds": rig.Patience.Seconds()}).Expect(t, "location.line", "3")
	a.Call("continue_execution", nil).Expect(t, "exit_code", "0")
	a.Call("get_output", nil).Expect(t, "data.output", "two words!\n")
	a.Call("get_build_diagnostics", nil).Expect(t, "data.success", "true", "data.warningCount", "1",
		"data.diagnostics.0.code", "CS0168")
	if progress := strings.Join(a.Progress(), "\n"); !strings.Contains(progress, "CS0103") {
		t.Errorf("the build's lines were not sent as progress:\n%s", progress)
	}
	if saved := rig.Read(t, c.Abs("Program.cs")); !strings.Contains(saved, "var missing") {
		t.Errorf("the file was not saved: %q", saved)
	}
}
