package cockpit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/system"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/tracing/tracer"
)

// partingGrace is how long a program and its adapter each wait for the other to end too.
const partingGrace = 2 * time.Second

var errProgramGone = errors.New("the program has ended")

// serviceDebugger is the adapter of a service: ours for .NET, or another language's.
type serviceDebugger struct {
	dotnet  dotnetAdapter
	adapter *adapters.Adapter
}

func (s *Services) findDebugger(ctx context.Context, config launchjson.Config) (debugger *serviceDebugger, err error) {
	debugger = &serviceDebugger{}
	if config.Kind() == launchjson.DotNet {
		debugger.dotnet, err = s.c.Debug.chooseAdapter("")
	} else {
		debugger.adapter, err = s.finder.Find(ctx, config)
	}
	return debugger, err
}

// chooseDebugger gives nil for a service that is to run without one.
func (s *Services) chooseDebugger(ctx context.Context, r *serviceRun, config launchjson.Config) (*serviceDebugger, error) {
	unwanted := r.options.NoDebug || !r.service.Debug || config["noDebug"] == true
	if unwanted && adapters.Known(config) {
		return nil, nil
	}
	s.finder.Forget()
	debugger, err := s.findDebugger(ctx, config)
	switch {
	case err == nil:
		config["noDebug"] = unwanted // only the adapter knows how to start it
		return debugger, nil
	case !adapters.Known(config):
		return nil, err
	}
	note := fmt.Sprintf("It runs without a debugger; %v", err)
	s.change(func() { r.notes = append(r.notes, note) })
	s.say(r, "%s", note)
	return nil, nil
}

// debuggedRun is the part of a run that its debug session lasts.
type debuggedRun struct {
	*Services
	r        *serviceRun
	debugger *serviceDebugger
	family   *proc.Family

	// cutShort says that the program was still there when its session ended.
	cutShort bool

	terminals sync.Mutex
	terminal  *proc.Process // the program, if the adapter has had us start it
}

func (d *debuggedRun) run(parent context.Context, config launchjson.Config, scratch string) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	session := d.r.session
	defer d.followPauses(d.r)()
	var last DebugState
	err := session.Start(ctx, func(context.Context) (Debuggee, error) { return d.debuggee(config, scratch, cancel), nil })
	if d.c.Activity.Progress(debugTask, ""); err == nil {
		d.launched(ctx, d.r, d.r.service.Host)
		if last, err = session.Wait(ctx, func(state DebugState) bool { return !state.Active() }); last.Phase == dap.Terminated {
			session.awaitEnd()
			last = session.Get()
		} else {
			session.Stop()
			err = context.Canceled
		}
	}
	terminal, byItself := d.program(), errors.Is(context.Cause(ctx), errProgramGone)
	if terminal != nil {
		select {
		case <-terminal.Done():
			byItself = byItself || !d.cutShort && !errors.Is(err, context.Canceled) && (err == nil || terminal.ExitCode() != 0)
		case <-time.After(partingGrace):
			terminal.Kill()
		}
	}
	switch {
	case parent.Err() != nil:
		return parent.Err()
	case byItself:
		return d.ended(d.r, new(terminal.ExitCode()))
	case err != nil:
		return err
	case last.Failure != nil:
		session.d.c.Alerts.Clear(session.alertKey()) // the service's own alert says it
		return last.Failure
	}
	return d.ended(d.r, d.exitCode(last))
}

func (d *debuggedRun) exitCode(last DebugState) *int {
	lines, _ := d.Logs.Find(system.Query{Service: d.r.name, After: d.r.firstLine, Limit: lastOutputLines})
	for _, line := range slices.Backward(lines) {
		if code, said := adapters.ExitCode(line.Text); last.ExitCode == nil && said && line.Category == CategoryConsole {
			return &code
		}
	}
	return last.ExitCode
}

func (s *Services) followPauses(r *serviceRun) (cancel func()) {
	return r.session.Subscribe(func(state DebugState) { s.change(func() { r.paused = state.Stop != nil }) })
}

func (d *debuggedRun) program() *proc.Process {
	d.terminals.Lock()
	defer d.terminals.Unlock()
	return d.terminal
}

func (d *debuggedRun) debuggee(config launchjson.Config, scratch string, cancel context.CancelCauseFunc) (debuggee Debuggee) {
	if adapter := d.debugger.adapter; adapter != nil {
		debuggee = Debuggee{Title: d.r.name, Arguments: adapter.Arguments(config, d.r.definition.Folder, scratch), Child: adapter.Child}
		debuggee.Type, debuggee.Veil = adapter.Type, tracer.Veil(config)
		debuggee.Connect = func(ctx context.Context) (io.ReadWriteCloser, error) {
			stdout, stderr := d.r.streams()
			return adapter.Connect(ctx, stdout, stderr)
		}
		debuggee.Reverse = func(_ context.Context, command string, arguments json.RawMessage) (any, error) {
			if command != dap.RunInTerminal {
				return nil, fmt.Errorf("%s is not supported", command)
			}
			return d.runInTerminal(arguments, cancel)
		}
	} else {
		debuggee = d.debugger.dotnet.debuggee(d.r.name)
		maps.Copy(debuggee.Arguments, config)
		debuggee.Arguments["console"] = "internalConsole"
		if d.debugger.dotnet.path != "" && !config.Attaches() { // given an apphost, netcoredbg starts "dotnet apphost"
			debuggee.Arguments["program"] = dotnet.Inspect(config.Text("program")).Assembly
		}
	}
	debuggee.Attach, debuggee.NoDebug = config.Attaches(), config["noDebug"] == true
	debuggee.Skips = func(file string) bool { return system.Foreign(config.Kind(), file) }
	if !debuggee.Attach {
		debuggee.Ending = d.ending
	}
	return debuggee
}

func (d *debuggedRun) runInTerminal(arguments json.RawMessage, cancel context.CancelCauseFunc) (any, error) {
	cmd, err := adapters.Terminal(arguments)
	if err != nil {
		return nil, err
	}
	d.terminals.Lock()
	defer d.terminals.Unlock()
	process, err := d.r.spawn(cmd)
	if err != nil {
		return nil, err
	} else if d.terminal != nil {
		d.family.Add(process.Pid())
	} else {
		d.terminal = process
		go func() { // an adapter would wait for ever for a program that ends before it has called in
			<-process.Done()
			time.AfterFunc(partingGrace, func() { cancel(errProgramGone) })
		}()
	}
	return map[string]int{"processId": process.Pid()}, nil
}

// ending ends the program in good order while its adapter is still there, which would only kill it.
func (d *debuggedRun) ending(byItself bool) {
	terminal, pid := d.program(), d.r.session.Get().Pid
	if terminal != nil {
		if byItself {
			select {
			case <-terminal.Done():
			case <-time.After(partingGrace):
			}
		}
		_, d.cutShort = proc.Identify(terminal.Pid())
		pid = cmp.Or(pid, terminal.Pid())
	}
	d.family.Add(pid)
	d.end(d.r, d.family)
}

// session is the debug session of a service of this window, or nil.
func (s *Services) session(name string) *DebugSession {
	if service, found := s.Get().Find(name); !found || service.Window != "" {
		return nil
	} else if r := s.runOf(name); r != nil && r.f5 {
		return s.c.Debug.Main()
	}
	return s.c.Debug.SessionFor(name)
}

// awaitEnd waits until a run that has ended by itself has closed its adapter.
func (s *DebugSession) awaitEnd() {
	s.mu.Lock()
	run := s.run
	s.mu.Unlock()
	if run != nil {
		<-run.done
	}
}
