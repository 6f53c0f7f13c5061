//go:build linux

package coreclr_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

func (s *session) returned(want ...string) {
	s.t.Helper()
	got := slices.DeleteFunc(lines(s.children(s.variable())), func(line string) bool {
		return !strings.Contains(line, " returned = ")
	})
	same(s.t, "return values", got, want)
}

func (s *session) stepInto(label string, nth int, marker string) {
	s.t.Helper()
	targets := call[dap.StepInTargetsResponseBody](s.client, "stepInTargets", object{"frameId": s.top().Id}).Targets
	targets = slices.DeleteFunc(targets, func(target dap.StepInTarget) bool { return !strings.Contains(target.Label, label) })
	s.stops(s.resume("stepIn", object{"targetId": targets[nth].Id}), "step", marker)
}

func TestStepping(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "steps")
		s.runTo("s1")
		s.step("stepIn", "add", "add-body")
		same(t, "the stack", s.trail(s.stop.ThreadId), []string{"add-body", "s1", "scenario"})
		s.step("stepOut", "s1")
		s.returned("Lab.Steps.Add returned = 5")
		s.step("next", "s2", "s3")
		s.returned("Lab.Steps.Add returned = 10", `Lab.Steps.Name returned = "no10"`)
		s.gives("$ReturnValue.ToUpper() + $ReturnValue1", `"NO1010"`)

		s.step("stepIn", "callback")
		same(t, "the stack", s.trail(s.stop.ThreadId), []string{"callback", "[External Code]", "s3", "scenario"})
		s.refusesRecursion("Tuned.Engine.Intake")
		s.step("stepOut", "s3")
		s.step("next", "s4")
		s.step("stepIn", "halve")
		s.step("stepOut", "s4")
		s.step("next", "s5")
		s.stepInto("Add", 1, "add")
		s.shows("", "left = 3", "right = 4")
		s.step("next", "add-body", "add-end", "s5")
		s.returned("Lab.Steps.Add returned = 7")
		s.step("next", "s6", "s6", "s6")
		s.step("stepIn", "waves")

		s.stops(s.resume("flightdeck/runTo", s.source("s9")), "goto", "s9")
		s.step("next", "s10", "s11")
		s.returned("Lab.Steps.Fee returned = 2.5")
		s.step("next", "s12")
		s.stops(s.resume("goto", s.target("s11")), "goto", "s11")
		s.refuses("goto", s.target("add"), "must be in the method that is running")
		s.finish()
		same(t, "the output", s.output("stdout"), "total 146\n")
	})
}

func (s *session) target(marker string) object {
	return object{
		"threadId": s.stop.ThreadId,
		"targetId": call[dap.GotoTargetsResponseBody](s.client, "gotoTargets", s.source(marker)).Targets[0].Id,
	}
}

func TestSteppingWithoutFilters(t *testing.T) {
	t.Parallel()
	s := launch(t, rig.SDK(t), "steps", object{"enableStepFiltering": false, "justMyCode": false})
	s.runTo("s1")
	s.step("stepIn", "getter")
	s.runTo("s2")
	// A false condition and a logpoint inside the call leave the step alone; a breakpoint ends it.
	s.set("add-body", object{"condition": "Name(left) == null"}, object{"logMessage": "adding {left}"})
	s.step("next", "s3")
	same(t, "the log", s.output("console"), "adding 5\n")
	s.set("callback", object{})
	s.stops(s.resume("next", nil), "breakpoint", "callback")
	same(t, "the caller", s.frames(s.stop.ThreadId)[1].Name, "Tuned.Engine.Call(System.Action action)")
	s.clear()
	s.finish()
}

func TestDecimalAndEnumResults(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "tolls")
		for _, marker := range []string{"plain-tolls", "hoisted-tolls"} {
			s.runTo(marker)
			var results []string
			for range 4 {
				s.step("next", "")
				for _, v := range s.children(s.variable()) {
					if strings.HasPrefix(v.Name, "Lab.Tolls.") || v.Name == "await returned" {
						results = append(results, v.Value)
					}
				}
			}
			second := map[string]string{"plain-tolls": "4.5", "hoisted-tolls": "3.0"}[marker]
			same(t, marker, results, []string{"1.5", "3.0", second, "Ketch", "Friday", "Far"})
		}
	})
}

func TestAwaits(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "awaits")
		s.set("sail", object{"condition": "boat == 2"})
		s.reach("breakpoint", "sail")
		s.step("next", "sailed", "moored")
		s.gives("boat", "2")

		s.runTo("stretch")
		same(t, "the stack", s.trail(s.stop.ThreadId), []string{"stretch", "[Async Call]", "leg", "voyage"})
		voyage := s.frames(s.stop.ThreadId)[3]
		same(t, "an awaiter", voyage.Name, "Lab.Awaits.Voyage()")
		same(t, "its locals", lines(s.children(s.scope(voyage))), []string{`port = "Bergen"`, "miles = 0"})
		s.step("stepOut", "leg")
		s.step("next", "leg-return")
		s.returned("await returned = {int[1]}")
		s.step("next", "leg-close", "voyage", "second-leg")
		s.step("stepIn", "leg-open")
		s.step("stepOut", "second-leg")
		s.runTo("wreck")
		s.step("next", "wreck-call", "wreck-catch")
		s.runTo("buoys")
		same(t, "the stack", len(s.trail(s.stop.ThreadId)), 3)
		s.runTo("buoy")
		s.step("next", "", "", "arrived")
		s.gives("miles", "37")
	})
}

func TestExceptionFilters(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		for _, c := range []struct {
			filter, condition string
			stops             []string
		}{
			{"all", "ArgumentException, System.FormatException", []string{"throw-argument", "throw-format"}},
			{
				"all", "!System.ArgumentNullException, NotSupportedException, System.IO.*", []string{
					"throw-format", "throw-escaping",
				},
			},
			{"user-unhandled", "", []string{"throw-escaping", "throw-async"}},
			{"none", "", nil},
		} {
			s := launch(t, sdk, "throws")
			s.do("setExceptionBreakpoints", object{"filterOptions": []object{{"filterId": c.filter, "condition": c.condition}}})
			for _, marker := range c.stops {
				s.reach("exception", marker)
			}
			same(t, "exit code", s.finish(), 0)
		}
	})
}

func TestAnUnhandledException(t *testing.T) {
	rig.Slow(t)
	onEachRuntime(t, func(t *testing.T, sdk dotnet.SDK) {
		s := launch(t, sdk, "crash")
		s.reach("exception", "crash")
		s.shows("", "$exception = {System.AggregateException: both failed}", "tries = 2")
		s.gives("$exception.InnerExceptions.Select(e => e.Message).Last()", `"wind"`)
		info := call[dap.ExceptionInfoResponseBody](s.client, "exceptionInfo", object{"threadId": s.stop.ThreadId})
		inner := info.Details.InnerException
		same(t, "the exception",
			[]string{info.ExceptionId, string(info.BreakMode), inner[0].InnerException[0].Message, inner[1].TypeName},
			[]string{"System.AggregateException", "unhandled", "knot", "TimeoutException"})
		contains(t, "its stack", info.Details.StackTrace, "Lab.Throws.Crash()")
		same(t, "exit code", s.finish(), 134)
	})
}
