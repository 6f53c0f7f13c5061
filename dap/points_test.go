package dap_test

import (
	"strings"
	"testing"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/testkit/rig"
)

func TestHitCountsConditionsAndLogpoints(t *testing.T) {
	underBothAdapters(t, "loop", func(f *flight) {
		counted, logged := f.at("call"), f.at("squared")
		counted.Condition, counted.HitCondition = "i > 1", "%2"
		logged.LogMessage = "{n} gives {square}"
		f.start(counted, logged)
		for _, i := range []string{"3", "5"} {
			f.expectStop("breakpoint", "call")
			f.expectValue("i", i)
			f.set(counted, logged, f.observer("late", "after", "total")) // setting a file again must keep the count
			f.do(f.Continue)
		}
		f.expectExit()
		f.expectObserved("late", "91")
		if printed := f.printed(); strings.Count(printed, " gives ") != 6 || !strings.Contains(printed, "4 gives 16\n") {
			f.t.Errorf("the logpoint printed:\n%s", printed)
		}
	})
}

func TestObserversShareALineWithABreakpoint(t *testing.T) {
	rig.Slow(t)
	underBothAdapters(t, "loop", func(f *flight) {
		breakpoint, limited := f.at("call"), f.observer("limited", "call", "i")
		breakpoint.Condition, limited.Observer.Interval = "i == 4", time.Hour
		f.start(breakpoint, limited, f.observer("totals", "call", "total"), f.observer("broken", "after", "nothing"))
		f.expectStop("breakpoint", "call")
		if hit := f.State().Stop.Hit; len(hit) != 1 || hit[0] != "call" {
			f.t.Errorf("the stop is put down to %v", hit)
		}
		f.expectObserved("totals", "0 1 5 14")
		f.do(f.Continue)
		f.expectExit()
		f.expectObserved("totals", "0 1 5 14 30 55")
		f.expectObserved("limited", "1 skipped skipped skipped skipped skipped")
		f.expectObserved("broken", "error")
		if len(f.stops) != 1 || !f.bindings["totals"].Verified {
			f.t.Errorf("published %d stops, with the bindings %v", len(f.stops), f.bindings)
		}
	})
}

func TestObserversLeaveStepsAlone(t *testing.T) {
	underBothAdapters(t, "loop", func(f *flight) {
		observers := []dap.Point{f.observer("inside", "square", "n"), f.observer("from", "call", "i"),
			f.observer("to", "print", "total")}
		f.start(append(observers, f.at("call"))...)
		f.expectStop("breakpoint", "call")
		f.set(observers...)
		f.do(f.StepOver)
		f.expectStop("step", "print")
		f.expectObserved("inside", "1")
		f.expectObserved("from", "1")
		f.expectObserved("to", "1")
		f.do(f.StepOut)
		f.expectStop("step", "outer")
		f.expectObserved("inside", "1 2 3 4 5 6")
		f.expectObserved("from", "1 2 3 4 5 6")
		f.expectObserved("to", "1 5 14 30 55 91")
	})
}

func TestAnObserverLeavesAStepOverAwaitAlone(t *testing.T) {
	t.Parallel()
	f := underOwnAdapter(t, "await")
	f.start(f.at("await"), f.observer("inside", "square", "n"))
	f.expectStop("breakpoint", "await")
	f.do(f.StepOver)
	f.expectStop("step", "awaited")
	f.expectObserved("inside", "7")
}

func TestFunctionBreakpointsAndRunTo(t *testing.T) {
	underBothAdapters(t, "loop", func(f *flight) {
		f.start(dap.Point{Key: "square", Function: "Program.Square", HitCondition: "2"},
			dap.Point{Key: "nowhere", File: f.Dir + "/Absent.cs", Line: 3})
		f.settle()
		f.expectValue("n", "2")
		if f.bindings["nowhere"].Verified || f.bindings["nowhere"].Message == "" {
			f.t.Errorf("a breakpoint outside the program has the binding %+v", f.bindings["nowhere"])
		}
		expectCode(f.t, f.RunTo(f.ctx, f.Dir+"/Absent.cs", 9), dap.CodeRefused)
		rig.Must(f.t, f.RunTo(f.ctx, f.Source, f.Line("print")))
		f.expectStop("goto", "print")
		f.do(f.Continue)
		f.expectExit()
	})
}
