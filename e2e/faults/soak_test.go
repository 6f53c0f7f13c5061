//go:build linux

package faults

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"testing"

	"flightdeck/dap"
	model "flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/testkit/rig"
)

type holdings struct{ goroutines, handles, heapKB int }

func held(t *testing.T) holdings {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	handles, err := os.ReadDir("/proc/self/fd")
	rig.Must(t, err)
	return holdings{runtime.NumGoroutine(), len(handles), int(memory.HeapAlloc >> 10)}
}

// This test is not parallel, because it counts what the whole process holds.
func TestLongASoakLeavesGoroutinesHandlesAndMemoryFlat(t *testing.T) {
	rig.OnlyLong(t)
	const runs, editsEach, warmUp = 200, 100, 100 // by then the undo history is full
	// The slack is far less than one goroutine or handle for each run, and far less than 100 bytes for each edit.
	slack := holdings{goroutines: 10, handles: 10, heapKB: 600}
	c, err := model.Open(model.Options{Path: workspace(t), Trusted: true, GUI: true})
	rig.Must(t, err)
	defer c.Close()
	c.Debug.Breakpoints.Toggle("App/Program.cs", 7)
	_, err = c.Run.Launch(t.Context(), run.Request{})
	rig.Must(t, err)
	var early holdings
	for run := range runs {
		_, err := c.Run.Restart(t.Context(), false)
		rig.Must(t, err)
		for i := range editsEach {
			edit := documents.Edit{File: "App/Notes.cs", Line: 1, Column: 1, Text: " "}
			if i%2 == 1 {
				edit.EndLine, edit.EndColumn, edit.Text = 1, 2, ""
			}
			rig.Must(t, c.Documents.ApplyEdit(edit))
		}
		ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
		state, err := c.Debug.Main().Wait(ctx, debug.State.Settled)
		cancel()
		if err != nil || state.Phase != dap.Stopped || state.Frame.Line != 7 {
			t.Fatalf("run %d is %s at line %d: %v", run, state.Phase, state.Frame.Line, err)
		}
		if run == warmUp {
			c.Debug.Main().Stop()
			early = held(t)
		}
	}
	c.Debug.Main().Stop()
	late := rig.Await(t, fmt.Sprintf("it to hold no more than after %d runs, %+v", warmUp, early), func() (holdings, bool) {
		now := held(t)
		return now, now.goroutines <= early.goroutines+slack.goroutines && now.handles <= early.handles+slack.handles &&
			now.heapKB <= early.heapKB+slack.heapKB
	})
	t.Logf("after %d runs %+v; after %d %+v", warmUp, early, runs, late)
}
