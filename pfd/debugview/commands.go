package debugview

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/run"
	"flightdeck/ui"
)

func (v *view) addDebugCommands() {
	for _, id := range []string{"debug.runToCursor", "debug.setNextStatement", "debug.toggleBreakpoint"} {
		v.Prompt(id, v.atCursor(func(file string, line int) { v.Invoke(id, debug.Line{File: file, Line: line}) }))
	}
	v.Prompt("debug.attach", v.pickProcess)
	v.Add(
		ui.Command{
			ID: "debug.stepIntoTarget", Title: "Debug: Step Into Call…", Keys: []string{"Ctrl+F11"},
			Enabled: func() bool { return v.Commands.Enabled("debug.stepInto") }, Run: v.pickStepTarget,
		},
		ui.Command{
			ID: "debug.editBreakpoint", Title: "Debug: Condition, Hit Count, Log or Trace…", Keys: []string{"Alt+F9"},
			Run: v.atCursor(v.pickLineAction),
		},
		ui.Command{
			ID: "debug.addFunctionBreakpoint", Title: "Debug: Add Function Breakpoint…", Run: v.askFunctionBreakpoint,
		},
	)
	v.Order("debug.start", "debug.run", "debug.stop", "debug.restart", "debug.attach", "debug.pause",
		"debug.stepOver", "debug.stepInto", "debug.stepIntoTarget", "debug.stepOut", "debug.runToCursor",
		"debug.setNextStatement", "debug.showExecutionPoint",
		"debug.toggleBreakpoint", "debug.editBreakpoint", "debug.addFunctionBreakpoint")
}

func (v *view) atCursor(act func(file string, line int)) func() {
	return func() {
		if cursor := v.docs.Cursor.Get(); cursor.File != "" {
			act(cursor.File, cursor.Line)
		} else {
			v.Host.Alerts.Notify(errors.New("open a file and put the cursor on a line first"))
		}
	}
}

func (v *view) pickStepTarget() {
	session := v.debugger.Current()
	v.Pick(ui.Picker{Placeholder: "Step into", Empty: "This line has no call left to step into",
		Search: func(ctx context.Context, query string) ([]ui.Item, error) {
			client, state, err := session.Paused()
			if err != nil || len(state.Frames) == 0 {
				return nil, err
			}
			targets, err := client.StepTargets(ctx, state.Frames[0].ID)
			var items []ui.Item
			for _, target := range targets {
				name := shortFrameName(dap.Frame{Name: target.Label})
				step := func() { v.Invoke("debug.stepInto", run.StepIntoArguments{TargetID: &target.Id}) }
				items = append(items, ui.Item{Label: name, Detail: target.Label, Run: step})
			}
			return ui.Filter(items, query), err
		}})
}

func (v *view) pickProcess() {
	search := func(_ context.Context, query string) (items []ui.Item, _ error) {
		for _, program := range v.runner.Attachable() {
			items = append(items, ui.Item{
				Label: fmt.Sprintf("%s  %d", programName(program.Command), program.Pid), Detail: program.Command,
				Run: func() { v.Invoke("debug.attach", run.AttachArguments{ProcessID: program.Pid}) },
			})
		}
		return ui.Filter(items, query), nil
	}
	v.Pick(ui.Picker{Placeholder: "Attach to a .NET process", Empty: "No such .NET process is running", Search: search})
}

// programName is the assembly that a command line runs, or else its executable.
func programName(command string) string {
	if before, _, found := strings.Cut(command, ".dll"); found {
		command = before[strings.LastIndexByte(before, ' ')+1:]
	}
	executable, _, _ := strings.Cut(command, " ")
	return filepath.Base(executable)
}
