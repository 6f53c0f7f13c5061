package debug

import (
	"testing"

	"flightdeck/dap"
)

func TestThePathStartsAfreshInAnotherCall(t *testing.T) {
	at := func(name string, line int) dap.Frame { return dap.Frame{Name: name, File: "a.cs", Line: line} }
	var state State
	for i, c := range []struct {
		callers []dap.Frame
		want    int
	}{
		{[]dap.Frame{at("Sell", 5), at("Main", 12)}, 1},
		{[]dap.Frame{{Name: "[Async Call]"}, at("Sell", 5)}, 2},
		{[]dap.Frame{at("Sell", 5), at("Main", 12)}, 3},
		{[]dap.Frame{at("Sell", 5), at("Main", 13)}, 1},
		{[]dap.Frame{at("Quote", 5)}, 1},
	} {
		stop := &dap.Stop{Reason: "breakpoint", Frames: append([]dap.Frame{at("Total", 24)}, c.callers...)}
		state = state.follow(dap.State{Phase: dap.Stopped, Stop: stop}, func(frames []dap.Frame) []dap.Frame { return frames })
		if len(state.Path) != c.want {
			t.Errorf("stop %d has a path of %d places, want %d", i, len(state.Path), c.want)
		}
	}
}
