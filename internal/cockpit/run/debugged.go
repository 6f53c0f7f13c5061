package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/proc"
	"flightdeck/internal/system"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/tracing/tracer"
)

const (
	// partingGrace is how long a program and its adapter each wait for the other to end too.
	partingGrace = 2 * time.Second
	// exitLines is how far from the end of its output an adapter may have printed the exit code.
	exitLines = 20
)

var errProgramGone = errors.New("the program has ended")

// debugged is the part of a run that its debug session lasts.
type debugged struct {
	*Run
	// session is the run's reservation, which the adapter's goroutine uses too.
	session *debug.Reservation
	// family holds a service's processes. It is nil for F5, whose adapter ends any program but an app host.
	family *proc.Family
	// ownAdapter says that Flightdeck's own adapter starts the program, which then leads a process group.
	ownAdapter bool
	// cutShort says that the program was still there when its session ended.
	cutShort bool

	mu sync.Mutex
	// program is set if the adapter has asked Flightdeck to start the program.
	program *proc.Process
}

// startDebugged runs the launch in the session that the run has reserved.
func (r *Run) startDebugged(life context.Context, launch *Launch, family *proc.Family, scratch string) Outcome {
	ctx, cancel := context.WithCancelCause(life)
	defer cancel(nil)
	d := &debugged{Run: r, session: r.reservation, family: family, ownAdapter: launch.UnderOwnAdapter()}
	outcome := d.runSession(ctx, d.debuggee(launch, scratch, cancel))
	if program := d.startedProgram(); program != nil {
		select {
		case <-program.Done():
			failedAlone := !errors.Is(outcome.Err, context.Canceled) && (outcome.Exited || program.ExitCode() != 0)
			if errors.Is(context.Cause(ctx), errProgramGone) || failedAlone && !d.cutShort {
				return Outcome{Exited: true, ExitCode: new(program.ExitCode())}
			}
		case <-time.After(partingGrace):
			program.Kill()
		}
	}
	return outcome
}

// runSession starts the adapter, and returns once the adapter is closed again.
func (d *debugged) runSession(ctx context.Context, debuggee debug.Debuggee) Outcome {
	reservation := d.session
	defer d.release()
	defer d.job.Session.SubscribeInline(func(now debug.State) {
		if paused := reservation.Owns(now) && now.Stop != nil; paused != d.Get().Paused {
			d.change(func(state *State) { state.Paused = paused })
		}
	})()
	err := reservation.Start(ctx, debuggee)
	d.runner.host.Activity.Progress(debug.Task, "")
	if err != nil {
		return Outcome{Err: cmp.Or(reservation.Context().Err(), err)}
	}
	if d.job.Kind == AsTest || d.job.Parent != nil {
		session, _ := d.job.Session.Wait(reservation.Context(), func(now debug.State) bool { return now.Pid != 0 })
		d.change(func(state *State) { state.Pid = session.Pid })
	}
	d.markLaunched()
	last, byItself := reservation.Wait(ctx)
	if !byItself {
		return Outcome{Err: context.Canceled}
	}
	return Outcome{Exited: true, ExitCode: d.exitCode(last), Err: last.Failure}
}

// exitCode falls back on the adapter's console, where some adapters print the code in place of reporting it.
func (d *debugged) exitCode(last debug.State) *int {
	if last.ExitCode != nil {
		return last.ExitCode
	}
	lines := d.job.Session.Output.Lines(host.CategoryConsole)
	for _, line := range slices.Backward(lines[max(len(lines)-exitLines, 0):]) {
		if code, found := adapters.ExitCode(line.Text); found {
			return &code
		}
	}
	return nil
}

func (d *debugged) startedProgram() *proc.Process {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.program
}

func (d *debugged) debuggee(launch *Launch, scratch string, cancel context.CancelCauseFunc) debug.Debuggee {
	config, title := launch.Config, cmp.Or(launch.Title, launch.Name)
	var debuggee debug.Debuggee
	if other := launch.adapter.other; other != nil {
		debuggee = debug.Debuggee{
			Title: title, Type: other.Type, Arguments: other.Arguments(config, launch.Folder, scratch),
			Child: other.Child, FrameFilter: tracer.FrameFilter(config),
			Connect: func(ctx context.Context) (io.ReadWriteCloser, error) {
				stdout, stderr := d.streams()
				return other.Connect(ctx, stdout, stderr)
			},
			Reverse: func(_ context.Context, command string, arguments json.RawMessage) (any, error) {
				if command != dap.RunInTerminal {
					return nil, fmt.Errorf("%s is not supported", command)
				}
				return d.runInTerminal(arguments, cancel)
			},
		}
	} else {
		if launch.AppHost && launch.adapter.dotnet.Own() {
			config["flightdeckKeepsChildren"] = true
		}
		debuggee = launch.adapter.dotnet.Debuggee(title, config)
		if launch.Terminal != nil {
			launch.Terminal.serve(&debuggee)
		}
	}
	debuggee.Connect = launch.interposed(debuggee.Connect)
	debuggee.Attach, debuggee.NoDebug = config.Attaches(), config["noDebug"] == true
	debuggee.Skips = func(file string) bool { return system.Foreign(config.Kind(), file) }
	if d.family != nil && !debuggee.Attach && !config.Remote() {
		debuggee.Ending = d.endInGoodOrder
	}
	return debuggee
}

// runInTerminal starts a process for the adapter. The first such process is the program.
func (d *debugged) runInTerminal(arguments json.RawMessage, cancel context.CancelCauseFunc) (any, error) {
	cmd, err := adapters.Terminal(arguments)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	process, err := d.spawnLogged(cmd)
	if err != nil {
		return nil, err
	}
	if d.program != nil {
		d.family.Add(process.Pid())
	} else {
		d.program = process
		go func() { // an adapter would wait for ever for a program that ends before it has connected
			<-process.Done()
			time.AfterFunc(partingGrace, func() { cancel(errProgramGone) })
		}()
	}
	return map[string]int{"processId": process.Pid()}, nil
}

// endInGoodOrder asks the program to end while its adapter is still there. Closing the adapter would only kill it.
func (d *debugged) endInGoodOrder(byItself bool) {
	program, pid := d.startedProgram(), d.job.Session.Get().Pid
	if program != nil {
		if byItself {
			select {
			case <-program.Done():
			case <-time.After(partingGrace):
			}
		}
		_, d.cutShort = proc.Identify(program.Pid())
		pid = cmp.Or(pid, program.Pid())
	}
	if d.ownAdapter {
		d.family.AddLeader(pid)
	} else {
		d.family.Add(pid)
	}
	d.stopFamily(d.family, pid)
	if d.job.Parent != nil {
		code := d.session.AwaitExitCode(partingGrace)
		d.change(func(state *State) { state.ExitCode = code })
	}
}
