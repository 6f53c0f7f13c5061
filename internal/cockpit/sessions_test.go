package cockpit_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"flightdeck/dap"
	"flightdeck/dap/coreclr"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/hypotheses/ledger"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

// deafAdapter is an adapter's stream that can be made to lose every request, as a hung adapter does.
type deafAdapter struct {
	io.ReadWriteCloser
	hung atomic.Bool
}

func (a *deafAdapter) Write(data []byte) (int, error) {
	if a.hung.Load() {
		return len(data), nil
	}
	return a.ReadWriteCloser.Write(data)
}

// startSession debugs the sample in a service's session.
func startSession(
	t *testing.T, c *cockpit.Cockpit, name string, sample daptest.Sample, args ...string,
) (*debug.Session, *deafAdapter) {
	t.Helper()
	session, adapter := c.Debug.SessionFor(name), &deafAdapter{}
	connect := func(ctx context.Context) (io.ReadWriteCloser, error) {
		cmd, err := coreclr.Command(ctx, rig.SDK(t), func(string) {})
		if err == nil {
			adapter.ReadWriteCloser, err = dap.Spawn(cmd)
		}
		return adapter, err
	}
	reservation := session.Reserve()
	t.Cleanup(reservation.Release)
	arguments := map[string]any{"program": sample.Assembly, "args": append([]string{}, args...)}
	rig.Must(t, reservation.Start(t.Context(), debug.Debuggee{Type: "coreclr", Arguments: arguments, Connect: connect}))
	return session, adapter
}

func TestAHungAdapterKeepsNoBreakpointFromAnotherSession(t *testing.T) {
	c, sample := openSample(t, false)
	hung, adapter := startSession(t, c, "hung", sample, "echo")
	healthy, _ := startSession(t, c, "healthy", sample, "spin")
	adapter.hung.Store(true)
	defer adapter.hung.Store(false)
	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("after"))
	unanswered := make(chan error, 1)
	go func() { unanswered <- hung.SendPoints(t.Context()) }()

	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("spin"))
	rig.Eventually(t, "the healthy session to stop", func() bool { return healthy.Get().Frame.Line == sample.Line("spin") })
	select {
	case err := <-unanswered:
		t.Fatalf("the healthy session got its breakpoint only once the hung adapter was given up: %v", err)
	default:
	}
}

func TestTheLastRunsEvidenceSurvivesAChangeOfFocus(t *testing.T) {
	c, sample := openSample(t, false)
	t.Cleanup(func() { _ = os.RemoveAll(filepath.Join(sample.Dir, store.SharedFolder)) })
	id, err := c.Hypotheses.Add("the loop runs", []ledger.Probe{{File: "Program.cs", Line: sample.Line("call")}})
	rig.Must(t, err)
	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("after"))
	lastRun := func() int { return c.Hypotheses.Find(id).Evidence.LastRun.Hits }
	worker, _ := startSession(t, c, "worker", sample)
	awaitPause(t, worker, sample.Line("after"))
	hits := lastRun()
	if hits == 0 {
		t.Fatal("the probe was not reached")
	}

	c.Debug.Focus(c.Debug.Main())
	c.Debug.Focus(worker)
	startSession(t, c, "other", sample, "echo")
	if got := lastRun(); got != hits {
		t.Fatalf("after a change of focus and another service's start, the last run has %d hits, want %d", got, hits)
	}
	startSession(t, c, "worker", sample, "echo")
	if got := lastRun(); got != 0 {
		t.Fatalf("a new run of the service kept %d hits of the run before", got)
	}
}

func TestRestartRepeatsTheLastLaunchForThePersonToo(t *testing.T) {
	c, sample := openSample(t, false)
	if err := c.Commands.Run(t.Context(), "debug.restart", nil); host.Code(err) != dap.CodeWrongState {
		t.Fatalf("with nothing launched, Restart gave %v", err)
	}
	launchScene(t, c, sample, "loop")
	first := awaitPause(t, c.Debug.Main(), 0)
	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("after"))
	rig.Must(t, c.Commands.Run(t.Context(), "debug.restart", nil))
	if again := awaitPause(t, c.Debug.Main(), sample.Line("after")); again.Run != first.Run+1 {
		t.Fatalf("run %d followed run %d", again.Run, first.Run)
	}
	rig.Must(t, c.Commands.Run(t.Context(), "debug.stop", nil))
	if phase := c.Debug.Get().Phase; phase != dap.Idle {
		t.Fatalf("after Stop the debugger is %s", phase)
	}
}

func TestASessionHasTheFocusByTheTimeItsStopIsSeen(t *testing.T) {
	c, sample := openSample(t, false)
	startSession(t, c, "first", sample, "echo")
	second, _ := startSession(t, c, "second", sample, "spin")
	var focusAtStop atomic.Value
	second.SubscribeInline(func(state debug.State) {
		if state.Stop != nil {
			focusAtStop.CompareAndSwap(nil, c.Debug.Current().Service+" and "+c.Debug.Get().Service)
		}
	})
	c.Debug.Breakpoints.Toggle(sample.Source, sample.Line("spin"))
	rig.Eventually(t, "the stop", func() bool { return focusAtStop.Load() != nil })
	if focus := focusAtStop.Load(); focus != "second and second" {
		t.Errorf("the session and the state in focus were those of %s", focus)
	}
}
