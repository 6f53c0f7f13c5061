// Package appui lets an agent see and operate the windows of the programs that are being debugged.
package appui

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/agents"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/uiauto"
	"flightdeck/internal/uiauto/native"
)

const (
	// useLimit bounds one use of a program's windows, however slowly the program answers.
	useLimit = 2 * time.Minute
	// lateStopWait lets a handler that runs after an animation, or on another thread, still reach its breakpoint.
	lateStopWait = 400 * time.Millisecond
	// exitWait is how long a program whose last window has closed may take to end.
	exitWait = 3 * time.Second
)

// Operator reads and works a program's windows.
type Operator struct {
	// Screenshot is the last one taken.
	Screenshot *host.Topic[*Screenshot]

	host     *host.Host
	agents   *agents.Agents
	debugger *debug.Debugger

	screenshot host.Publisher[*Screenshot]
	desktop    native.Host
	// input is held while one action has the mouse and keyboard.
	input chan struct{}
	// launchedGUI is set once a program has turned out to have windows.
	launchedGUI atomic.Bool

	mu         sync.Mutex
	programs   map[programRun]*uiauto.Program
	annotated  []*Screenshot // the last few, oldest first
	generation int
	saved      []string // the files of the last few screenshots
}

// programRun is one run of one session.
type programRun struct {
	session  *debug.Session
	run, pid int
}

func (r programRun) over(state debug.State) bool { return state.Run != r.run || !state.Active() }

// New makes an operator, which prepares each program with windows as it is launched.
func New(
	h *host.Host, agents *agents.Agents, solution *solution.Solution, debugger *debug.Debugger, runner *run.Runner,
) *Operator {
	o := &Operator{
		host: h, agents: agents, debugger: debugger, input: make(chan struct{}, 1), programs: map[programRun]*uiauto.Program{},
	}
	o.Screenshot = &o.screenshot.Topic
	h.OnClose(o.desktop.Close)
	h.OnClose(func() { o.forgetFiles(0) })
	runner.Amend(o.prepare)
	h.Families.UsableWhen(host.FamilyUI, func() bool {
		return o.launchedGUI.Load() || slices.ContainsFunc(solution.Get().Projects, canHaveWindows)
	})
	solution.SubscribeInline(func(*workspace.Solution) { h.Families.Changed() })
	return o
}

func canHaveWindows(project workspace.Project) bool {
	return project.Desktop || project.Kind == workspace.KindConsole && dotnet.SourceCallsGTK(project.Dir())
}

// prepare adds the variables that let a program's windows be operated.
// Variables that change the program's looks are added only while an agent is connected.
func (o *Operator) prepare(ctx context.Context, launch *run.Launch) error {
	config := launch.Config
	if launch.Kind == run.InTerminal || config.Kind() != launchjson.DotNet || config.Attaches() {
		return nil
	}
	if dotnet.Inspect(config.Text("program")).Type == "gui" {
		o.launchedGUI.Store(true)
		o.host.Families.Changed()
		for name, value := range o.desktop.Prepare(ctx, config.Env(), o.agents.Get().Connected > 0) {
			config.SetEnv(name, value)
		}
	}
	return nil
}

// program connects to the session's process, until its run is over.
func (o *Operator) program(ctx context.Context, s *debug.Session) (*uiauto.Program, programRun, error) {
	ctx, cancel := context.WithTimeout(ctx, exitWait)
	defer cancel()
	state, _ := s.Wait(ctx, func(state debug.State) bool { return state.Pid != 0 || !state.Active() })
	run := programRun{s, state.Run, state.Pid}
	if !state.Active() {
		return nil, run, host.Fail(dap.CodeWrongState, "no program is running, so there is no window: start one")
	} else if state.Pid == 0 {
		return nil, run, host.Fail(uiauto.CodeNoWindow,
			"the debugger has not said which process the program is: it may still be starting")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if program := o.programs[run]; program != nil {
		return program, run, nil
	}
	desktop, err := native.Open(state.Pid)
	if err != nil {
		return nil, run, err
	}
	program := uiauto.New(desktop)
	o.programs[run] = program
	o.host.Go(func(ctx context.Context) error {
		_, _ = s.Wait(ctx, run.over)
		o.mu.Lock()
		delete(o.programs, run)
		o.mu.Unlock()
		o.input <- struct{}{} // an action lets go of its buttons first
		defer func() { <-o.input }()
		program.Close()
		return nil
	})
	return program, run, nil
}

// Read asks the running program something. It fails at once if the program is, or becomes, paused.
func (o *Operator) Read(ctx context.Context, s *debug.Session, read func(context.Context, *uiauto.Program) error) error {
	program, run, err := o.program(ctx, s)
	if err != nil {
		return err
	}
	if o.agents.ReadOnly.Get() || o.host.Keyboard.Typing() {
		ctx = uiauto.LookOnly(ctx)
	}
	return o.whileRunning(ctx, run, func(ctx context.Context) error { return read(ctx, program) })
}

// errHalted is the cause of a context that the program's stop or exit has ended.
var errHalted = errors.New("halted")

// CodePaused is the code of a question to a program that is paused.
const CodePaused = "program_paused"

func (o *Operator) whileRunning(ctx context.Context, run programRun, work func(context.Context) error) error {
	limited, cancel := context.WithTimeoutCause(ctx, useLimit, uiauto.ErrNotResponding)
	defer cancel()
	running, halt := context.WithCancelCause(limited)
	defer halt(nil)
	watch := func(state debug.State) {
		if state.Stop != nil || run.over(state) {
			halt(errHalted)
		}
	}
	defer run.session.SubscribeInline(watch)()
	watch(run.session.Get())
	err := running.Err()
	if err == nil {
		err = work(running)
	}
	switch cause := context.Cause(running); {
	case err == nil || cause == nil:
		return err
	case !errors.Is(cause, errHalted):
		return cause
	case run.over(run.session.Get()):
		return host.Fail(dap.CodeWrongState, "the program has ended, and its windows with it")
	}
	return host.Fail(CodePaused, "the program is paused, so its windows cannot answer or take input: continue it first")
}

// Acted says what came of an action.
type Acted struct {
	// Halted means that the program has stopped or ended since the action began.
	// Cut means that the action was not over by then.
	Halted, Cut bool
	// Busy means that the program is still in its handler.
	Busy bool
}

// Act sends the running program input, and waits until it has handled that, stopped or ended.
func (o *Operator) Act(
	ctx context.Context, s *debug.Session, act func(context.Context, *uiauto.Program) error,
) (acted Acted, err error) {
	program, run, err := o.program(ctx, s)
	if err != nil {
		return acted, err
	}
	if err := o.host.Keyboard.AwaitPause(ctx); err != nil { // an action raises the program's window
		return acted, err
	}
	sent := false
	err = o.whileRunning(ctx, run, func(ctx context.Context) error {
		select {
		case o.input <- struct{}{}:
			defer func() { <-o.input }()
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := s.SendPoints(ctx); err != nil { // a breakpoint that was set just before
			return err
		}
		before := program.Inputs()
		err := act(ctx, program)
		sent, acted.Cut = program.Inputs() != before, err != nil
		if err == nil {
			var handled bool
			handled, err = program.Settle(ctx)
			acted.Busy = !handled
		}
		switch {
		case sent && !program.HasWindows():
			return errors.Join(err, uiauto.Sleep(ctx, exitWait))
		case err == nil && len(o.debugger.Breakpoints.Get()) > 0:
			return uiauto.Sleep(ctx, lateStopWait)
		}
		return err
	})
	if state := s.Get(); sent && ctx.Err() == nil && (state.Stop != nil || run.over(state)) {
		return Acted{Halted: true, Cut: acted.Cut}, nil
	}
	return acted, err
}
