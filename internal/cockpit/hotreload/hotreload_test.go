package hotreload_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/hotreload"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/testkit/rig"
)

const work, calc = "App/Work.cs", "Lib/Calc.cs"

func (d *desk) launch(noDebug bool) {
	d.t.Helper()
	d.asked = 0
	_, err := d.Run.Launch(d.t.Context(), run.Request{NoDebug: noDebug})
	rig.Must(d.t, err)
}

func (d *desk) breakAt(file, text string) {
	d.agent.Call("add_breakpoint", args{"file": file, "line": d.line(file, text)})
}

func (d *desk) awaitStanding(want hotreload.Standing) {
	d.t.Helper()
	rig.Await(d.t, fmt.Sprint("the standing ", want), func() (hotreload.Standing, bool) {
		return d.HotReload.Get(), d.HotReload.Get() == want
	})
}

// step runs one part of a scenario, and ends the test if the part fails, since each builds on those before it.
func (d *desk) step(name string, part func()) {
	whole := d.t
	passed := whole.Run(name, func(t *testing.T) {
		d.t = t
		d.agent.Call("clear_breakpoints", nil)
		part()
	})
	d.t = whole
	if !passed {
		whole.FailNow()
	}
}

func TestEditsReachADebuggedProgram(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := open(t, unpack(t, "console.txtar", nil))
	d.agent.Refused("wrong_state", "hot_reload", nil)
	d.launch(false)
	d.expectAnswer("1", "105")

	d.step("the stopped method goes on in its new code", func() {
		d.breakAt(work, "// stop")
		d.send("1")
		d.awaitStop()
		d.replace(work, "    public static string Run", "    // two\n    // more lines\n    public static string Run")
		d.replace(work, "        total += Calc", "        int added = first * 1000;\n        total += added + Calc")
		d.reload().Expect(d.t, "data.members", `["Sample.Work.Run"]`)
		d.expectPlace(work, "// stop")
		d.expectValue("first", "3")
		d.agent.Call("step_over", nil)
		d.expectPlace(work, "int added")
		d.agent.Call("step_over", nil)
		d.expectValue("added + total", "3004")
		d.resume()
		d.expectAnswer("", "3105")
		d.send("2")
		d.awaitStop()
		d.expectPlace(work, "// stop")
		d.resume()
		d.expectAnswer("", "6109")
	})

	d.step("the lit path moves with its statements", func() {
		d.breakAt(work, "// stop")
		d.send("1")
		d.awaitStop()
		d.agent.Call("step_over", nil)
		d.replace(work, "    // two\n", "    // one\n    // two\n")
		client, err := d.Debug.Main().Client()
		rig.Must(d.t, err)
		client.Reread() // as after any news from the adapter, the stop is now shown in the lines of the edited file
		d.replace(work, "first * 1000", "1000 * first")
		d.reload()
		d.agent.Call("step_over", nil)
		var lines []int
		for _, place := range d.Debug.Get().Path {
			lines = append(lines, place.Line)
		}
		want := []int{d.line(work, "// stop"), d.line(work, "int added"), d.line(work, "total += added")}
		if !slices.Equal(lines[max(len(lines)-len(want), 0):], want) {
			d.t.Errorf("the path has the lines %v, and should end in %v", lines, want)
		}
		d.resume()
		d.expectAnswer("", "3105")
	})

	d.step("a step saves and applies, and a caller changes when its callee returns", func() {
		d.breakAt(calc, "// sum")
		d.send("1")
		d.awaitStop()
		d.agent.Call("apply_edit", args{"file": work, "line": d.line(work, `return $"{total}"`), "column": 1, "text": "total = -total;\n"})
		d.awaitStanding(hotreload.Unapplied)
		d.agent.Call("step_over", nil)
		d.awaitStanding(hotreload.UpToDate)
		d.resume()
		d.expectAnswer("", "-3105")
		d.replace(work, "total = -total;\n", "")
	})

	d.step("new members can be evaluated and stopped in, and so can a method that only moved", func() {
		d.replace(calc, "    public static int Moved", `    public int Count;
    public int Double => Count * 2;
    public static int Fresh(int n)
    {
        var made = new Calc { Count = n };
        var box = new Box<int>(Moved(made.Double));
        return box.Item; // fresh
    }
    public record Box<T>(T Item);

    public static int Moved`)
		d.replace(calc, "return sum;", "return sum + Fresh(n);")
		d.reload()
		d.breakAt(calc, "// moved")
		d.breakAt(calc, "// fresh")
		d.send("1")
		d.awaitStop()
		d.expectPlace(calc, "// moved")
		d.agent.Call("continue_execution", nil)
		d.expectPlace(calc, "// fresh")
		d.expectValue("made.Count", "1")
		d.expectValue("made.Double + box.Item", "6")
		d.expectValue("Enumerable.Range(1, 2).Sum(i => Moved(i) + made.Count + box.Item)", "16")
		d.resume()
		d.expectAnswer("", "3109")
		d.agent.Call("clear_breakpoints", nil)
		d.replace(work, "{total}", "{total} {new Calc { Count = 7 }.Count}")
		d.reload()
		d.expectAnswer("1", "3109 7")
	})

	d.step("the next statement can be one of the new code", func() {
		d.breakAt(work, "// stop")
		d.send("1")
		d.awaitStop()
		d.replace(work, "        int added", "        total = 5; // jumped\n        int added")
		d.CatchUp(d.t.Context()) // Jump takes a line of the open buffer, which must first follow the disk
		rig.Must(d.t, d.Debug.Main().Jump(d.t.Context(), d.Abs(work), d.line(work, "// jumped")))
		d.awaitStop()
		d.expectPlace(work, "// jumped")
		d.resume()
		d.expectAnswer("", "3110 7")
	})

	d.step("a probe stays with its statement, whoever edits the file", func() {
		probe := args{"file": calc, "line": d.line(calc, "// moved"), "watch": []string{"n"}}
		d.agent.Call("add_hypothesis", args{"text": "n is even", "probes": []any{probe}})
		d.replace(calc, "public class Calc", "// on\n// disk\npublic class Calc")
		d.reload()
		d.agent.Call("apply_edit", args{"file": calc, "line": 2, "column": 1, "text": "// in the editor\n"})
		d.reload()
		d.expectAnswer("1", "3110 7")
		d.agent.Await("list_hypotheses", nil, "data.hypotheses.0.evidence.hits", "1").Expect(d.t,
			"data.hypotheses.0.probes.0.line", fmt.Sprint(d.line(calc, "// moved")),
			"data.hypotheses.0.evidence.samples.0.values", `{"n":"2"}`)
	})

	d.step("an async method keeps its locals", func() {
		d.breakAt(work, "// resumed")
		d.send("waiting")
		d.awaitStop()
		d.replace(work, `" before"`, `" after"`)
		d.resume()
		d.expectAnswer("", "kept! after")
	})

	d.step("a frame that cannot move is marked", func() {
		d.breakAt(work, "// caught")
		d.send("guarded")
		d.awaitStop()
		d.replace(work, "        try\n", "        Console.Out.Flush();\n        try\n")
		if said := d.reload().Text("message"); !strings.Contains(said, "ends in its old code") {
			d.t.Errorf("the answer is %q", said)
		}
		d.expectPlace(work, "// caught")
		if name := d.agent.Call("get_call_stack", nil).Text("data.frames.0.name"); !strings.HasSuffix(name, "(old code)") {
			d.t.Errorf("the frame is %q", name)
		}
		d.resume()
		d.expectAnswer("", "old handler")
	})

	d.checkEitherWay()
}

func TestEditsReachAProgramWithoutADebugger(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := open(t, unpack(t, "console.txtar", nil))
	d.launch(true)
	d.expectAnswer("1", "105")
	d.replace(calc, "n + 100", "n + 200")
	d.replace(work, "n * 3", "n * 4")
	d.reload().Expect(t, "data.members", `["Sample.Calc.Sum","Sample.Work.Run"]`)
	d.expectAnswer("1", "206")
	d.checkEitherWay()
}

// checkEitherWay checks what holds with and without a debugger.
func (d *desk) checkEitherWay() {
	d.step("a module that loads later gets the edits, and a change on disk needs no command", func() {
		d.replace("Late/Late.cs", "early", "later")
		rig.Eventually(d.t, "the report", func() bool { return strings.Contains(d.Output.Text(host.CategoryRun), "new code of Late.Word") })
		d.replace("Late/Late.cs", "later", "latest")
		d.reload()
		d.expectAnswer("late", "latest")
	})

	d.step("the update handlers run", func() {
		d.replace("Late/Late.cs", "latest", "handled")
		d.reload()
		rig.Await(d.t, "the handler", func() (string, bool) {
			d.send("handled")
			seen := d.answer()
			return seen, seen == "Late"
		})
	})

	blocks := func(file, old, now, at, reason string, standing hotreload.Standing) {
		d.replace("Late/Late.cs", "handled", "half")
		d.replace(file, old, now)
		result := d.agent.Call("hot_reload", nil)
		result.Expect(d.t, "data.applied", "false", "data.members", "[]",
			"data.blocked.0.file", file, "data.blocked.0.line", fmt.Sprint(d.line(file, at)))
		if message := result.Text("data.blocked.0.message"); !strings.Contains(message, reason) {
			d.t.Errorf("the reason is %q", message)
		}
		d.awaitStanding(standing)
		marked := slices.ContainsFunc(d.Problems.From("hot_reload"), func(mark host.Diagnostic) bool {
			return mark.File == d.Abs(file) && mark.Line == d.line(file, at)
		})
		if marked != (standing == hotreload.NeedsRestart) {
			d.t.Errorf("the problems are %+v", d.Problems.Get())
		}
		d.expectAnswer("late", "handled")
		d.replace("Late/Late.cs", "half", "handled")
		d.replace(file, now, old)
		d.reload()
		d.awaitStanding(hotreload.UpToDate)
	}
	rig.Write(d.t, d.Abs(".cascade-ide/settings.toml"), "[hot_reload]\non_save = false\n")
	d.step("code that does not compile applies nothing", func() {
		blocks(calc, "return n * 2;", "return missing;", "return missing", "missing", hotreload.Broken)
	})
	d.step("nor does a declaration that breaks another file", func() {
		for old, now := range map[string]string{
			"int Sum(int n)":    "int Sum(int n, int more)",
			"namespace Sample;": "namespace Sample;\npublic static class Task;",
		} {
			d.replace(calc, old, now)
			d.agent.Call("hot_reload", nil).Expect(d.t, "data.applied", "false", "data.blocked.0.file", work)
			d.replace(calc, now, old)
		}
	})
	d.step("an edit that the runtime cannot take applies nothing", func() {
		blocks(calc, "public class Calc", "public class Calc : Exception", "public class Calc", "restarting", hotreload.NeedsRestart)
	})
	d.step("a resource needs a build", func() {
		blocks("App/Words.resx", "<root></root>", "<root> </root>", "<root>", "needs a build", hotreload.NeedsRestart)
	})
	d.step("a setting keeps a save from being applied", func() {
		d.replace("Late/Late.cs", "handled", "asked")
		d.awaitStanding(hotreload.Unapplied)
		d.expectAnswer("late", "handled")
		d.reload()
		d.expectAnswer("late", "asked")
	})
	d.agent.Call("stop_debug", nil)
	d.awaitStanding(hotreload.NoProgram)
}

func TestATracedWebProgramShowsItsNewPages(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	const prices = "Site/Prices.cs"
	address := fmt.Sprint("http://127.0.0.1:", rig.FreePort(t))
	d := open(t, unpack(t, "web.txtar", map[string]string{
		"Site/Properties/launchSettings.json": fmt.Sprintf(`{"profiles": {"Site": {"commandName": "Project", "applicationUrl": %q}}}`, address),
	}))
	get := func(path string) string {
		response, err := http.Get(address + path)
		if err != nil {
			return ""
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	shows := func(path, want string) {
		t.Helper()
		if page := get(path); !strings.Contains(page, want) {
			t.Fatalf("%s lacks %q:\n%s\n%s", path, want, page, d.Output.Text())
		}
	}
	for round, noDebug := range []bool{false, true} {
		old, now := []string{"old", "new"}[round], []string{"new", "newer"}[round]
		d.launch(noDebug)
		rig.Eventually(t, "the site", func() bool { return strings.Contains(get("/"), old+" page") })
		shows("/card", old+" card 4")
		shows("/price", `"amount":42`)
		d.replace("Site/Pages/Index.cshtml", old, now)
		d.replace("Site/Card.razor", old, now)
		d.replace(prices, "    public int Amount", fmt.Sprintf("    public string Tag%d => %q;\n    public int Amount", round, now))
		d.replace(prices, "        return price;", "        price.Amount += 0;\n        return price;")
		d.reload()
		shows("/", now+" page")
		shows("/card", now+" card 4")
		shows("/price", fmt.Sprintf(`"tag%d":%q`, round, now))
	}

	hop := rig.Await(t, "the last request's hop", func() (id string, found bool) {
		for _, request := range d.Hops.Get().Requests[:min(1, len(d.Hops.Get().Requests))] {
			id, found = request.Hops[0].ID, request.Hops[0].Path == "/price" && strings.Contains(request.Hops[0].Response.Body, "tag1")
		}
		return id, found
	})
	execution := d.agent.Call("get_execution", args{"hop_id": hop})
	moved := fmt.Sprintf(`"function":"Prices.Base","line":%d`, d.line(prices, "// base")-1)
	if !strings.Contains(execution.Text("message"), "Prices.Quote") || !strings.Contains(execution.Text("data.calls"), moved) {
		t.Errorf("the execution does not name the edited method, or has the old line of the moved one: %s", execution)
	}
}
