package run

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/system/adapters"
)

// Terminal is where the person sees a program and answers it.
type Terminal struct {
	debug.Terminal
	// Start runs the adapter's command. The adapter may ask again if its first try has failed.
	Start func(cmd *exec.Cmd) (pid int, err error)
}

// serve has the adapter start its program in the terminal.
func (t *Terminal) serve(debuggee *debug.Debuggee) {
	debuggee.Arguments["console"], debuggee.Terminal = "integratedTerminal", &t.Terminal
	debuggee.Reverse = func(_ context.Context, command string, arguments json.RawMessage) (any, error) {
		if command != dap.RunInTerminal {
			return nil, fmt.Errorf("%s is not supported", command)
		}
		cmd, err := adapters.Terminal(arguments)
		if err != nil {
			return nil, err
		}
		pid, err := t.Start(cmd)
		return map[string]int{"shellProcessId": pid}, err
	}
}
