package debug

import (
	"context"
	"encoding/json"
	"io"

	"flightdeck/dap"
)

// Debuggee is a program to debug, and the adapter to do it with.
type Debuggee struct {
	Title     string
	Type      string // the adapter's id
	Attach    bool
	NoDebug   bool
	Arguments map[string]any
	// Connect starts the adapter, or dials it.
	Connect func(ctx context.Context) (io.ReadWriteCloser, error)
	// AdapterStarted, if set, is told whether the adapter itself has come up, and may reword its failure.
	AdapterStarted func(failure error) error
	// LateOutput says that the adapter may send the program's last output after it has reported the program's end.
	LateOutput bool
	// Reverse, if set, answers the adapter's own requests.
	Reverse func(ctx context.Context, command string, arguments json.RawMessage) (any, error)
	// Child, if set, says how to reach the adapter for a further process that it wants debugged.
	Child func(configuration map[string]any) func(context.Context) (io.ReadWriteCloser, error)
	// Skips, if set, picks out the files whose breakpoints are not for this adapter.
	Skips func(file string) bool
	// FrameFilter, if set, is passed on as the field of dap.Config with this name.
	FrameFilter func([]dap.Frame) []string
	// Libraries, if set, gets library source for the adapter.
	Libraries *dap.Libraries
	// Ending, if set, runs before the adapter is closed. If the program is being stopped, and has not ended by itself,
	// the program continues with no breakpoints while Ending runs.
	Ending func(byItself bool)
	// Terminal is set if the program runs in a terminal of Flightdeck's, and not in the adapter's.
	Terminal *Terminal
}

// Terminal is the session's way to a program whose streams do not pass through its adapter.
type Terminal struct {
	// Type gives the program input.
	Type func(keys string) error
	// Drain waits a while for the last output of a program that has exited.
	Drain func()
}
