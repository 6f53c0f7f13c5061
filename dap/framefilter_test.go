package dap_test

import (
	"strings"
	"testing"

	"flightdeck/dap"
	"flightdeck/dap/coreclr"
	"flightdeck/internal/testkit/rig"
)

func TestHiddenCodeIsSteppedThroughAndLeftOutOfStacks(t *testing.T) {
	t.Parallel()
	cmd, err := coreclr.Command(t.Context(), rig.SDK(t), func(string) {})
	rig.Must(t, err)
	f := openFlight(t, cmd, "loop", func(config *dap.Config) {
		config.FrameFilter = func(stack []dap.Frame) []string {
			names := make([]string, len(stack))
			for i, frame := range stack {
				if !strings.Contains(frame.Name, "Loop") {
					names[i] = strings.ToUpper(frame.Name)
				}
			}
			return names
		}
	})
	f.start(f.at("outer"))
	f.expectStop("breakpoint", "outer")
	f.do(f.StepInto)
	frames := f.settle().Stop.Frames
	if len(frames) != 2 || !strings.Contains(frames[0].Name, "SQUARE") || frames[1].Line != f.Line("outer") {
		t.Fatalf("a step into the hidden Loop ended on %+v", frames)
	}
	f.expectValue("n", "1")
	f.do(f.StepOut)
	f.expectStop("step", "outer")
	f.record(func() {
		if len(f.stops) != 3 {
			t.Errorf("%d stops were published, want 3", len(f.stops))
		}
	})
}
