package run

import (
	"context"
	"fmt"
	"os"
	"slices"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/system/launchjson"
)

// attachedPrefix starts the title of a process that is attached to, and the name of its session if it has its own.
const attachedPrefix = "Process "

var errAttached = host.Fail(dap.CodeWrongState, "the program was attached to, not launched, so it cannot be restarted from here")

// Attach debugs a running .NET process, and Stop lets the process go again. If the main session has a program, the process
// gets a session of its own, whose name Attach gives.
func (r *Runner) Attach(ctx context.Context, pid int) (service string, err error) {
	if _, alive := proc.Identify(pid); !alive || pid <= 0 {
		return "", host.Fail("process_not_found", "there is no process %d", pid)
	}
	title := fmt.Sprint(attachedPrefix, pid)
	if slices.ContainsFunc(r.debugger.Live.Get(), func(s debug.State) bool { return !s.NoDebug && (s.Pid == pid || s.Title == title) }) {
		return "", host.Fail(dap.CodeWrongState, "process %d is being debugged already", pid)
	}
	job := Job{
		Kind: AsF5, Session: r.debugger.Main(),
		Resolve: func(_ context.Context, launch *Launch) error {
			launch.Title, launch.Debug = title, true
			launch.Config = launchjson.Config{"type": launchjson.DotNet, "request": "attach", "processId": pid}
			return nil
		},
	}
	if job.Session.Get().Active() {
		job.Session = r.debugger.SessionFor(title)
	}
	run := r.NewRun(job)
	run.Begin()
	if err := run.AwaitLaunch(ctx); err != nil {
		return "", err
	}
	r.debugger.Focus(job.Session)
	return job.Session.Service, nil
}

// Attachable lists the running .NET programs that the debugger could attach to. Among Flightdeck's own descendants, such
// as the Roslyn server, those are only the children of the programs in its sessions.
func (r *Runner) Attachable() []dotnet.RunningProgram {
	excluded := map[int]bool{}
	for _, id := range proc.Descendants(os.Getpid()) {
		excluded[id.Pid] = true
	}
	live := host.Without(r.debugger.Live.Get(), func(s debug.State) bool { return s.Pid == 0 })
	for _, session := range live {
		for _, id := range proc.Descendants(session.Pid) {
			delete(excluded, id.Pid)
		}
	}
	for _, session := range live {
		excluded[session.Pid] = !session.NoDebug
	}
	return slices.DeleteFunc(dotnet.RunningPrograms(), func(program dotnet.RunningProgram) bool { return excluded[program.Pid] })
}
