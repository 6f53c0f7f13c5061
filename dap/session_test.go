package dap_test

import (
	"os/exec"
	"strings"
	"testing"

	"flightdeck/dap"
	"flightdeck/dap/inspect"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

func TestReferencesEndWithTheirStop(t *testing.T) {
	rig.Slow(t)
	underBothAdapters(t, "values", func(f *flight) {
		f.start(f.at("values"))
		frame, list := f.expectStop("breakpoint", "values"), f.value("numbers")
		if err := f.StepOver(f.ctx, 987654); err == nil || f.State().Stop == nil {
			f.t.Fatalf("a step on no thread gave %v, and left the program %s", err, f.State().Phase)
		}
		page, err := f.Variables(f.ctx, list.Reference, dap.Page{Start: 248, Count: 2})
		rig.Must(f.t, err)
		if len(page) != 2 || page[1].Value != "250" {
			f.t.Errorf("the last page is %+v", page)
		}
		c, err := inspect.Analyse(f.ctx, f.Session, list.Reference, 3)
		rig.Must(f.t, err)
		if c.Count != 250 || c.Sum != 31375 || c.Last[2].Value != "250" {
			f.t.Errorf("the list is analysed as %+v", c)
		}
		f.do(f.StepOver)
		f.expectStop("step", "counted")
		f.value("ring") // an adapter that restarts its numbering now has another value under the old reference
		_, err = f.Variables(f.ctx, list.Reference, dap.Page{})
		expectCode(f.t, err, dap.CodeStale)
		_, err = f.Scopes(f.ctx, frame.ID)
		expectCode(f.t, err, dap.CodeStale)

		properties, cut, err := inspect.Summarize(f.ctx, f.Session, f.value("ring").Reference, 5, 50)
		rig.Must(f.t, err)
		if cut || len(properties) != 4 || properties[3].Path != "Next.Next" || !properties[3].Circular ||
			properties[1].Circular {
			f.t.Errorf("the ring is summarized as %+v", properties)
		}
	})
}

func TestPauseAndPeekAmongObservers(t *testing.T) {
	underBothAdapters(t, "spin", func(f *flight) {
		f.start(f.observer("turns", "spin", "turns"))
		rig.Eventually(f.t, "the observer to see a turn", func() (seen bool) {
			f.record(func() { seen = len(f.observed["turns"]) > 0 })
			return seen
		})
		const rounds = 10
		for range rounds {
			value, err := f.Peek(f.ctx, "turns >= 0")
			rig.Must(f.t, err)
			if value.Value != "true" {
				f.t.Fatalf("peeked %+v", value)
			}
			f.do(f.Pause)
			if stop := f.settle().Stop; stop == nil || stop.Reason != dap.ReasonPause {
				f.t.Fatalf("the pause ended as %+v", stop)
			}
			f.do(f.Pause)
			f.do(f.Continue)
		}
		program, _ := proc.Identify(f.State().Pid)
		f.Close()
		if len(f.stops) != rounds || f.State().Failure != nil {
			f.t.Errorf("published %d stops for %d pauses, and ended with %v", len(f.stops), rounds, f.State().Failure)
		}
		rig.Eventually(f.t, "the program to end", func() bool { return program.Pid != 0 && !program.Alive() })
	})
}

func TestADyingAdapterEndsTheSessionAndSaysSo(t *testing.T) {
	t.Parallel()
	f := underOwnAdapter(t, "loop")
	f.start(f.at("call"))
	f.expectStop("breakpoint", "call")
	adapter, _ := proc.Identify(f.adapter.Pid())
	adapter.Kill()
	state, err := f.Wait(f.ctx, func(s dap.State) bool { return !s.Active() })
	rig.Must(t, err)
	expectCode(t, state.Failure, dap.CodeAdapterGone)
	expectCode(t, f.Continue(f.ctx, 0), dap.CodeWrongState)
}

func TestAnAdapterThatCannotStartGivesItsLastWords(t *testing.T) {
	t.Parallel()
	f := openFlight(t, exec.Command("sh", "-c", "echo libdbgshim.so is missing >&2; exit 1"), "loop")
	if err := f.Start(f.ctx); err == nil || !strings.Contains(err.Error(), "libdbgshim.so is missing") {
		t.Errorf("got %v", err)
	}
}
