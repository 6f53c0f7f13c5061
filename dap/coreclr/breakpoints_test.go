//go:build linux

package coreclr_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

func TestWhereBreakpointsBind(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "breakpoints")
		moves := func(from, to string) {
			t.Helper()
			breakpoint := s.set(from, object{})[0]
			s.reach("breakpoint", to)
			breakpoint = s.latest(breakpoint)
			same(t, "the breakpoint", []any{breakpoint.Verified, breakpoint.Line, s.stop.HitBreakpointIds},
				[]any{true, s.place(to).line, []int{breakpoint.Id}})
		}
		moves("gap-in-lambda", "lambda")
		s.shows("", "depth = 5", `unit = "m"`, "metres = 2", "total = 7")
		same(t, "the frame", s.top().Name, "Lab.Places.Nested.AnonymousMethod(int metres)")
		s.runTo("local-function")
		s.shows("", "knots = 4", "drift = 2", "turn = 1")
		same(t, "the frame", s.top().Name, "Lab.Places.Inner.Course(int turn)")

		places := call[dap.BreakpointLocationsResponseBody](s.client, "breakpointLocations", s.source("inline-lambda")).Breakpoints
		s.set("inline-lambda", object{"column": places[1].Column})
		s.reach("breakpoint", "inline-lambda")
		s.shows("", "item = 9")

		s.set("iterator", object{})
		s.reach("breakpoint", "iterator")
		s.reach("breakpoint", "iterator")
		s.shows("", "count = 2", "tide = 1")

		s.runTo("initialiser")
		s.runTo("generic")
		s.gives("other", `"seven"`, "_content", "7", "typeof(TOther).Name + default(T)", `"String0"`)
		same(t, "the frame", s.top().Name, "Lab.Places.Crate<long>.Pair<string>(string other)")
		s.runTo("initialiser")
		s.runTo("generic")
		s.gives("other", "8", "_content", "null")

		s.do("setFunctionBreakpoints", object{"breakpoints": []object{{"name": "Places.Sound(string)"}, {"name": "Later"}}})
		s.reach("function breakpoint", "sound-string")
		s.reach("function breakpoint", "later")
		moves("gap", "statement")
		same(t, "a line inside a statement", s.set("inside-statement", object{})[0].Line, s.place("statement").line)
		s.runTo("ferry")
		s.gives("fare", "45")
	})
}

func TestConditionsCountsAndLogs(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "breakpoints")
		watchers := []object{
			{"logMessage": `\{{n}} {boat.Name} {n * 16,h} {missing}`, "hitCondition": "%3"},
			{"observe": object{"key": 7, "expressions": []string{"n > 1", "boat.Tender.Name"}, "intervalMs": 600_000}},
		}
		s.set("loop", append(watchers, object{"condition": `boat.Fee >= 30 && boat.Name != "boat9"`})...)
		s.reach("breakpoint", "loop")
		s.gives("n", "2")
		s.set("loop", append(watchers, object{"condition": "fleet.Any(other => other.Length > 15)", "hitCondition": "2"})...)
		s.reach("breakpoint", "loop")
		s.gives("n", "4")
		s.set("loop", append(watchers, object{"condition": "n + 1"})...)
		s.reach("breakpoint", "loop")
		contains(t, "the console", s.output("console"), `condition "n + 1" failed: It gives int, not bool`)
		contains(t, "a bad hit count", s.set("loop", append(watchers, object{"hitCondition": "often"})...)[2].Message,
			"not a hit count")
		s.finish()
		contains(t, "the log", s.output("console"), "{3} boat3 0x00000030 <The name 'missing' does not exist", "{6} boat6")
		observed := events[object](s.client, "flightdeck/observed")
		same(t, "observations", len(observed), 6)
		same(t, "the first", observed[0]["values"], any([]any{
			object{"value": "false", "type": "bool"}, object{
				"error": "System.NullReferenceException: the value is null.", "timedOut": false,
			},
		}))
		same(t, "the second", observed[1]["skipped"], any(true))
	})
}

func TestEveryThreadsHitIsReported(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "crowd")
		s.set("row", object{"condition": "seat % 2 == 1", "logMessage": "odd {seat}"}, object{"condition": "oar.Call() == 1"})
		var seats []string
		for range 4 {
			s.reach("breakpoint", "row")
			seats = append(seats, s.variable("seat").Value)
		}
		slices.Sort(seats)
		same(t, "seats", seats, []string{"0", "1", "2", "3"})
		logged := strings.Split(s.output("console"), "\n")
		slices.Sort(logged)
		same(t, "the log", logged, []string{"", "odd 1", "odd 3"})
		s.finish()
	})
}

func TestABreakpointBesideABusyThread(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "spin")
		s.runTo("spinning")
		s.gives("laps > 0", "true")
		same(t, "exit code", s.finish(), 0)
	})
}

func TestUnboundBreakpointsSayWhy(t *testing.T) {
	t.Parallel()
	sdk := rig.SDK(t)
	lab := built(t, sdk, "Lab")
	edited := rig.Dir(t, map[string]string{"Ferry.cs": rig.Read(t, lab.markers["ferry"].file) + "// edited\n"})
	mapped := object{"sourceFileMap": object{"/elsewhere/Moved": edited}}
	ferry := object{"line": lab.markers["ferry"].line}

	s := launch(t, sdk, "breakpoints", mapped)
	reasons := map[string]dap.Breakpoint{
		"Tuned.dll is optimised":      s.set("tuned", object{})[0],
		"has changed since Moved.dll": s.setIn(filepath.Join(edited, "Ferry.cs"), ferry)[0],
		"no executable code":          s.setIn(s.place("loop").file, object{"line": 9999})[0],
		"No symbols have been loaded": s.setIn("/no/such.cs", object{"line": 1})[0],
	}
	s.finish()
	for reason, breakpoint := range reasons {
		contains(t, "the reason", s.latest(breakpoint).Message, reason)
	}

	s = launch(t, sdk, "breakpoints", mapped, object{"requireExactSource": false, "justMyCode": false})
	s.setIn(filepath.Join(edited, "Ferry.cs"), ferry)
	s.reach("breakpoint", "ferry")
	same(t, "the mapped path", s.top().Source.Path, filepath.Join(edited, "Ferry.cs"))
	s.runTo("tuned")
	s.gives("gear", "2")

	bare := t.TempDir()
	rig.Must(t, os.CopyFS(bare, os.DirFS(filepath.Dir(lab.program))))
	rig.Must(t, os.Remove(filepath.Join(bare, "Lab.pdb")))
	s = launch(t, sdk, "breakpoints", object{"program": filepath.Join(bare, "Lab.dll")})
	breakpoint := s.set("loop", object{})[0]
	s.finish()
	contains(t, "the reason", s.latest(breakpoint).Message, "Lab.dll: No symbols")
}

func TestAPluginWithEmbeddedSource(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		lab := built(t, sdk, "Lab")
		dir := rig.Dir(t, map[string]string{"Moved.dll": rig.Read(t, filepath.Join(filepath.Dir(lab.program), "Moved.dll"))})
		s := launch(t, sdk, "plugin", object{"env": object{"PLUGIN": filepath.Join(dir, "Moved.dll")}})
		s.do("setFunctionBreakpoints", object{"breakpoints": []object{{"name": "Moved.Ferry.Fare", "condition": "cars == 4"}}})
		s.reach("function breakpoint", "")
		source := call[dap.SourceResponseBody](s.client, "source", object{"sourceReference": s.top().Source.SourceReference})
		same(t, "the source", source.Content, rig.Read(t, s.place("ferry").file))
		s.step("next", "", "", "ferry")
		s.gives("deck with { Cars = fare }", "{Deck { Cars = 60 }}", "new[] { deck }.Sum(d => d.Cars)", "4")
		same(t, "the path", strings.HasPrefix(s.top().Source.Path, "/elsewhere/"), true)
	})
}
