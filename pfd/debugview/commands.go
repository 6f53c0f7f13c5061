package debugview

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/ui"
)

// repeatedKey is how long after continuing a service F5 still means "continue", and does not start the launch profile.
const repeatedKey = 3 * time.Second

func (v *view) addDebugCommands() {
	debugger := v.debugger
	command := func(id, title string, run func(), keys ...string) ui.Command {
		return ui.Command{ID: "debug." + id, Title: "Debug: " + title, Keys: keys, Run: run}
	}
	every := func(debug.Breakpoint) bool { return true }
	v.Add(
		command("start", "Start or Continue", v.Do(v.startOrContinue), "F5"),
		command("run", "Start Without Debugging", v.Do(v.launch(run.Request{NoDebug: true})), "Ctrl+F5"),
		command("stop", "Stop", v.Do(v.stop), "Shift+F5"),
		command("restart", "Restart", v.Do(v.restart), "Ctrl+Shift+F5"),
		command("attach", "Attach to Process…", v.pickProcess, "Ctrl+Alt+A"),
		command("pause", "Pause", v.Do(func(ctx context.Context) error { return debugger.Current().Pause(ctx, 0) }), "Ctrl+Shift+F6"),
		command("stepOver", "Step Over", v.Do(v.step((*dap.Session).StepOver)), "F10"),
		command("stepInto", "Step Into", v.Do(v.step((*dap.Session).StepInto)), "F11"),
		command("stepIntoTarget", "Step Into Call…", v.pickStepTarget, "Ctrl+F11"),
		command("stepOut", "Step Out", v.Do(func(ctx context.Context) error { return v.move(ctx, (*dap.Session).StepOut) }), "Shift+F11"),
		command("runToCursor", "Run to Cursor", v.atCursor(v.runTo), "Ctrl+F10"),
		command("setNextStatement", "Set Next Statement", v.atCursor(v.jumpTo), "Ctrl+Shift+F10"),
		command("showExecutionPoint", "Show Execution Point", func() { debugger.Current().SelectFrame(dap.FirstWithSource(debugger.Get().Frames)) }, "Alt+F10"),
		command("toggleBreakpoint", "Toggle Breakpoint", v.atCursor(debugger.Breakpoints.Toggle), "F9"),
		command("editBreakpoint", "Condition, Hit Count, Log or Trace…", v.atCursor(v.pickLineAction), "Alt+F9"),
		command("addFunctionBreakpoint", "Add Function Breakpoint…", v.askFunctionBreakpoint),
		command("enableBreakpoints", "Enable All Breakpoints", func() { debugger.Breakpoints.Enable(true, every) }),
		command("disableBreakpoints", "Disable All Breakpoints", func() { debugger.Breakpoints.Enable(false, every) }),
		command("removeBreakpoints", "Remove All Breakpoints", func() { debugger.Breakpoints.Remove(every) }),
	)
}

func (v *view) launch(request run.Request) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := v.runner.Launch(ctx, request)
		return err
	}
}

func (v *view) startOrContinue(ctx context.Context) error {
	debugger := v.debugger
	if state := debugger.Get(); state.Stop != nil {
		v.continued.Store(new(time.Now()))
		return v.move(ctx, (*dap.Session).Continue)
	} else if last := v.continued.Load(); debugger.Main().Get().Active() || state.Active() && last != nil && time.Since(*last) < repeatedKey {
		return nil
	}
	return v.launch(run.Request{})(ctx)
}

func (v *view) stop(ctx context.Context) error {
	if name := v.debugger.Get().Service; name != "" {
		return v.services.Stop(ctx, name)
	}
	v.debugger.Main().Stop()
	return nil
}

func (v *view) restart(ctx context.Context) error {
	if state := v.debugger.Get(); state.Service != "" && state.Active() {
		return v.services.Restart(ctx, state.Service, services.StartOptions{Ask: v.services.AskPerson})
	}
	if phase := v.debugger.Main().Get().Phase; phase != dap.Running && phase != dap.Stopped {
		return v.launch(run.Request{})(ctx)
	}
	_, err := v.runner.Restart(ctx, true)
	return err
}

type movement = func(*dap.Session, context.Context, int) error

// step also starts the program, paused at its first line, when none runs.
func (v *view) step(how movement) func(context.Context) error {
	return func(ctx context.Context) error {
		if v.debugger.Get().Active() {
			return v.move(ctx, how)
		}
		return v.launch(run.Request{StopAtEntry: true})(ctx)
	}
}

// move passes over a key that comes while the program runs, as a held F10 does.
func (v *view) move(ctx context.Context, how movement) error {
	if err := v.debugger.Current().Move(ctx, 0, how); host.Code(err) != dap.CodeWrongState {
		return err
	}
	return nil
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

func (v *view) runTo(file string, line int) {
	v.Host.Go(func(ctx context.Context) error {
		if !v.debugger.Get().Active() {
			if err := v.launch(run.Request{StopAtEntry: true})(ctx); err != nil {
				return err
			}
			if _, err := v.debugger.Main().AwaitStop(ctx); err != nil {
				return err
			}
		}
		return v.debugger.Current().RunTo(ctx, file, line)
	})
}

func (v *view) jumpTo(file string, line int) {
	v.Host.Go(func(ctx context.Context) error { return v.debugger.Current().Jump(ctx, file, line) })
}

func (v *view) pickStepTarget() {
	session := v.debugger.Current()
	v.Pick(ui.Picker{Placeholder: "Step into", Empty: "This line has no call left to step into", Search: func(ctx context.Context, query string) ([]ui.Item, error) {
		client, state, err := session.Paused()
		if err != nil || len(state.Frames) == 0 {
			return nil, err
		}
		targets, err := client.StepTargets(ctx, state.Frames[0].ID)
		var items []ui.Item
		for _, target := range targets {
			name := shortFrameName(dap.Frame{Name: target.Label})
			items = append(items, ui.Item{Label: name, Detail: target.Label, Run: v.Do(func(ctx context.Context) error { return session.StepInto(ctx, 0, &target.Id) })})
		}
		return ui.Filter(items, query), err
	}})
}

func (v *view) pickProcess() {
	v.Pick(ui.Picker{Placeholder: "Attach to a .NET process", Empty: "No such .NET process is running", Search: func(ctx context.Context, query string) ([]ui.Item, error) {
		var items []ui.Item
		ours := proc.Descendants(os.Getpid()) // the Roslyn server and the debugger are .NET programs too
		for _, program := range dotnet.RunningPrograms(ctx) {
			if slices.ContainsFunc(ours, func(id proc.Identity) bool { return id.Pid == program.Pid }) {
				continue
			}
			items = append(items, ui.Item{
				Label: fmt.Sprintf("%s  %d", programName(program.Command), program.Pid), Detail: program.Command,
				Run: v.Do(func(ctx context.Context) error { return v.runner.Attach(ctx, program.Pid) }),
			})
		}
		return ui.Filter(items, query), nil
	}})
}

// programName is the assembly that a command line runs, or else its executable.
func programName(command string) string {
	if before, _, found := strings.Cut(command, ".dll"); found {
		command = before[strings.LastIndexByte(before, ' ')+1:]
	}
	executable, _, _ := strings.Cut(command, " ")
	return filepath.Base(executable)
}
