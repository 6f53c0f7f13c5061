package debug

import (
	"context"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

// Address is the argument that picks a session.
type Address struct {
	Service string `json:"service,omitempty" jsonschema:"which, if several are debugged"`
}

// SessionName gives the service that is addressed, or "" for the session in focus.
func (a Address) SessionName() string { return a.Service }

// ThreadArguments pick a thread of a session.
type ThreadArguments struct {
	Address
	ThreadID int `json:"thread_id,omitempty" jsonschema:"by default the thread that stopped"`
}

// Line is the argument of the commands that act on a line of source.
type Line struct {
	File string
	Line int
}

// PauseCommand declares the command that pauses a program.
func (d *Debugger) PauseCommand() host.Command[ThreadArguments] {
	return host.Command[ThreadArguments]{
		ID: "debug.pause", Title: "Debug: Pause", Keys: []string{"Ctrl+Shift+F6"}, Access: host.Adjusts, Idempotent: true,
		Enabled: func() bool { return d.Get().Phase == dap.Running && !d.Get().NoDebug },
		Run: func(ctx context.Context, _ host.Call, in ThreadArguments) (host.Result, error) {
			session, err := d.Session(in.Service)
			if err != nil {
				return host.Result{}, err
			}
			return host.Result{}, session.Pause(ctx, in.ThreadID)
		},
	}
}

func (d *Debugger) declareCommands() {
	declare := func(id, title string, enabled func() bool, act func(context.Context) error, keys ...string) {
		host.Declare(d.host.Commands, host.Command[host.NoArguments]{
			ID: id, Title: title, Keys: keys, Access: host.Changes, Enabled: enabled, Immediate: true, Run: host.Action(act),
		})
	}
	paused := func() bool { return d.Get().Stop != nil }
	anyBreakpoint := func() bool { return len(d.Breakpoints.Get()) > 0 }
	every := func(Breakpoint) bool { return true }

	host.Declare(d.host.Commands, d.PauseCommand())
	host.Declare(d.host.Commands, host.Command[Line]{
		ID: "debug.setNextStatement", Title: "Debug: Set Next Statement", Keys: []string{"Ctrl+Shift+F10"},
		Access: host.Changes, Enabled: paused,
		Run: func(ctx context.Context, _ host.Call, at Line) (host.Result, error) {
			return host.Result{}, d.Current().Jump(ctx, at.File, at.Line)
		},
	})
	host.Declare(d.host.Commands, host.Command[Line]{
		ID: "debug.toggleBreakpoint", Title: "Debug: Toggle Breakpoint", Keys: []string{"F9"}, Access: host.Changes,
		Immediate: true,
		Run: func(_ context.Context, _ host.Call, at Line) (host.Result, error) {
			d.Breakpoints.Toggle(at.File, at.Line)
			return host.Result{}, nil
		},
	})
	declare("debug.showExecutionPoint", "Debug: Show Execution Point", paused, func(context.Context) error {
		d.Current().SelectFrame(dap.FirstWithSource(d.Get().Frames))
		return nil
	}, "Alt+F10")
	declare("debug.enableBreakpoints", "Debug: Enable All Breakpoints", anyBreakpoint, func(context.Context) error {
		d.Breakpoints.Enable(true, every)
		return nil
	})
	declare("debug.disableBreakpoints", "Debug: Disable All Breakpoints", anyBreakpoint, func(context.Context) error {
		d.Breakpoints.Enable(false, every)
		return nil
	})
	declare("debug.removeBreakpoints", "Debug: Remove All Breakpoints", anyBreakpoint, func(context.Context) error {
		d.Breakpoints.Remove(every)
		return nil
	})
	host.EnabledDependsOn(d.host.Commands, d.Topic)
	host.EnabledDependsOn(d.host.Commands, d.Breakpoints.Topic)
}
