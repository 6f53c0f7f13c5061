package main

import (
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"flightdeck/dap"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

// editor starts `flightdeck dap` as another editor would, and gives the function that makes a move and returns its stop.
func editor(t *testing.T, config dap.Config, point dap.Point, args ...string) (*dap.Session, func(error) *dap.Stop) {
	adapter, err := dap.Spawn(exec.Command(rig.Program(), append([]string{"dap"}, args...)...))
	rig.Must(t, err)
	session := dap.Open(adapter, config)
	t.Cleanup(session.Close)
	rig.Must(t, session.SetPoints(t.Context(), dap.Points{List: []dap.Point{point}}))
	rig.Must(t, session.Start(t.Context()))
	return session, func(moved error) *dap.Stop {
		t.Helper()
		rig.Must(t, moved)
		state, err := session.Wait(t.Context(), func(state dap.State) bool { return state.Stop != nil || !state.Active() })
		if err != nil || state.Stop == nil {
			t.Fatalf("there is no stop: %+v (%v)", state, err)
		}
		return state.Stop
	}
}

func TestLongAnotherEditorStepsBack(t *testing.T) {
	rig.OnlyLong(t)
	sample := daptest.Build(t, "Van", fstest.MapFS{
		"Program.cs":   {Data: []byte(rig.Read(t, rig.Repo("internal/recording/testdata/Program.cs")))},
		"nuget.config": {Data: []byte(rig.NoFeeds)}, "Van.csproj": {Data: []byte(rig.ConsoleProject(t))},
	})
	launch := dap.Config{Type: "coreclr", Arguments: map[string]any{"program": sample.Assembly, "workspaceFolder": sample.Dir}}
	session, stop := editor(t, launch, dap.Point{Key: "b", File: sample.Source, Line: sample.Line("add")}, "--record")
	stop(nil)
	past := stop(session.StepBack(t.Context(), 0, ""))
	load, err := session.Evaluate(t.Context(), past.Frames[0].ID, "van.Load", dap.ForWatch)
	if err != nil || load.Value != "0" || past.Frames[0].Line != sample.Line("load") {
		t.Fatalf("a step back is at line %d, with the load %q (%v)", past.Frames[0].Line, load.Value, err)
	}
	if present := stop(session.StepOver(t.Context(), 0)); present.Moment != "" || present.Frames[0].Line != sample.Line("add") {
		t.Fatalf("a step forwards has not returned to the present: %+v", present)
	}
}

func TestLongATestRunIsSavedAndReplayed(t *testing.T) {
	rig.OnlyLong(t)
	dir, file := rig.Demo(t), filepath.Join(t.TempDir(), "tests.fdrec")
	if err := proc.Run(t.Context(), exec.Command(rig.Program(), "test", "-w", dir, "--record", file)); err == nil {
		t.Fatal("the demo's failing test has passed")
	}
	elsewhere := rig.Demo(t)
	pricing := filepath.Join(elsewhere, "src", "Shop.Core", "Pricing.cs")
	line := rig.LineOf(t, pricing, "total -= discount")
	session, stop := editor(t, dap.Config{}, dap.Point{Key: "b", File: pricing, Line: line, Condition: "discount > price / 10"}, "--replay", file, "-w", elsewhere)
	stop(nil)
	if top := stop(session.ReverseContinue(t.Context(), 0)).Frames[0]; top.File != pricing || top.Line != line {
		t.Fatalf("running backwards has stopped at %+v", top)
	}
}
