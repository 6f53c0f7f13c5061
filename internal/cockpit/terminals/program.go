package terminals

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/terminal"
)

// lastOutputWait bounds the wait for the last output of a program, whose terminal a daemon may hold open.
const lastOutputWait = time.Second

// program is the terminal of one F5 run.
type program struct {
	*Terminals
	launch *run.Launch
	// current is nil until the adapter has asked for the terminal.
	current atomic.Pointer[Terminal]
}

// offerTerminal gives a terminal to a console program that the person starts. An agent's program gets none, so that its
// output and its errors stay apart. On macOS the adapter cannot use its client's terminal.
func (t *Terminals) offerTerminal(_ context.Context, launch *run.Launch) error {
	if !t.host.GUI || !launch.ByPerson || !launch.UnderOwnAdapter() || runtime.GOOS == "darwin" || !t.isConsole(launch) {
		return nil
	}
	family, err := proc.NewFamily()
	if err != nil {
		return err
	}
	launch.Config.SetEnv(proc.FamilyVariable, family.Mark)
	own := launch.Config.Env()
	for name, value := range terminal.Variables {
		launch.Config.SetEnv(name, cmp.Or(own[name], value))
	}
	p := &program{Terminals: t, launch: launch}
	launch.Terminal = &run.Terminal{Terminal: debug.Terminal{Type: p.send, Drain: p.drain}, Start: p.start}
	launch.Run.OnEnd(func(outcome run.Outcome) {
		family.Stop(0)
		p.end(outcome)
	})
	return nil
}

func (t *Terminals) isConsole(launch *run.Launch) bool {
	plan := launch.Plan
	if launch.AppHost || len(plan.URLs) > 0 || plan.Hosted() || dotnet.Inspect(plan.Assembly).Type != "console" {
		return false
	}
	if launch.Profile != nil {
		return workspace.Describe(t.host.Abs(launch.Profile.Project)).Kind != workspace.KindWeb
	}
	return !slices.ContainsFunc(t.solution.Get().Projects, func(project workspace.Project) bool {
		return project.Kind == workspace.KindWeb && store.Within(project.Dir(), plan.Assembly)
	})
}

// start runs the program in a terminal that takes the place of the last program's.
func (p *program) start(cmd *exec.Cmd) (pid int, err error) {
	one := p.newTerminal(p.launch.Title, cmd.Dir)
	one.Program = true
	session, err := p.Terminals.start(one, cmd, plainLineEnds{p.launch.Session().Output.Writer(host.CategoryStdout)})
	if err != nil {
		one.end()
		return 0, err
	}
	p.current.Store(one)
	before := p.Get().All
	p.add(one)
	for _, other := range before {
		if other.Program {
			p.Close(other)
		}
	}
	p.called.Emit(ToLook)
	p.host.Go(func(context.Context) error {
		p.watchForQuestions(one, session)
		if one.life.Err() != nil && p.current.Load() == one { // the person has killed the terminal
			_ = p.launch.Run.Stop(p.host.Context())
		}
		p.await(one, session)
		return nil
	})
	return session.Pid(), nil
}

func (p *program) send(keys string) error {
	one := p.current.Load()
	if one == nil {
		return errors.New("the program has not started yet")
	}
	return one.Send(strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(keys)) // as the Enter key would
}

func (p *program) drain() {
	if one := p.current.Load(); one != nil {
		select {
		case <-one.session.Load().Over():
		case <-time.After(lastOutputWait):
		}
	}
}

func (p *program) end(outcome run.Outcome) {
	one := p.current.Load()
	if one == nil {
		return
	}
	one.session.Load().Kill()
	p.drain()
	if outcome.ExitCode != nil {
		p.finish(one, "%s exited with code %d.", one.Name, *outcome.ExitCode)
	} else {
		p.finish(one, "%s was stopped.", one.Name)
	}
	if p.Get().Active == one && outcome.Exited {
		p.called.Emit(ToReadResult)
	}
}

// plainLineEnds undoes a terminal's doubling of the line ends, for the log that agents and services read.
type plainLineEnds struct{ log io.Writer }

func (w plainLineEnds) Write(output []byte) (int, error) {
	_, err := w.log.Write(bytes.ReplaceAll(output, []byte("\r\n"), []byte("\n")))
	return len(output), err
}
