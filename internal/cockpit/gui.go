package cockpit

import (
	"context"
	"errors"
	"sync"
	"time"

	"flightdeck/dap"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/uiauto"
	"flightdeck/internal/uiauto/native"
)

const (
	// guiWait bounds one use of a program's windows, however slowly the program answers.
	guiWait = 2 * time.Minute
	// lateStopWait lets a handler that runs after an animation, or on another thread, still reach its breakpoint.
	lateStopWait = 400 * time.Millisecond
	// exitWait is how long a program whose last window has closed may take to end.
	exitWait = 3 * time.Second
)

// GUI sees and operates the windows of the programs that are being debugged.
type GUI struct {
	// Screenshot is the last one taken.
	Screenshot Topic[*Screenshot]

	c    *Cockpit
	host native.Host
	// input is held while one action has the mouse and keyboard.
	input chan struct{}

	mu         sync.Mutex
	programs   map[guiRun]*uiauto.Program
	annotated  []*Screenshot // the last few, oldest first
	generation int
	saved      []string // the files of the last few screenshots
}

// guiRun is one run of one session.
type guiRun struct {
	session  *DebugSession
	run, pid int
}

func (r guiRun) over(state DebugState) bool { return state.Run != r.run || !state.Active() }

func newGUI(c *Cockpit) *GUI {
	g := &GUI{c: c, input: make(chan struct{}, 1), programs: map[guiRun]*uiauto.Program{}}
	c.onClose(g.host.Close)
	c.onClose(func() { g.forgetFiles(0) })
	return g
}

func (g *GUI) start() {
	g.c.Services.Amend(func(ctx context.Context, starting *Starting) error {
		if config := starting.Config; config.Kind() == "coreclr" && !config.Attaches() {
			for name, value := range g.prepare(ctx, dotnet.Inspect(config.Text("program")), config.Env()) {
				config.SetEnv(name, value)
			}
		}
		return nil
	})
}

// prepare adds to a program's variables what lets it be operated. Its looks change for that only while an agent is there.
func (g *GUI) prepare(ctx context.Context, app dotnet.Application, variables map[string]string) map[string]string {
	if app.Type != "gui" {
		return variables
	}
	return g.host.Prepare(ctx, variables, g.c.Agents.Get().Connected > 0)
}

// program connects to the session's process, until its run is over.
func (g *GUI) program(ctx context.Context, s *DebugSession) (*uiauto.Program, guiRun, error) {
	ctx, cancel := context.WithTimeout(ctx, exitWait)
	defer cancel()
	state, _ := s.Wait(ctx, func(state DebugState) bool { return state.Pid != 0 || !state.Active() })
	run := guiRun{s, state.Run, state.Pid}
	if !state.Active() {
		return nil, run, Fail(dap.CodeWrongState, "no program is running, so there is no window: start one")
	} else if state.Pid == 0 {
		return nil, run, Fail(uiauto.CodeNoWindow, "the debugger has not said which process the program is: it may still be starting")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if program := g.programs[run]; program != nil {
		return program, run, nil
	}
	desktop, err := native.Open(state.Pid)
	if err != nil {
		return nil, run, err
	}
	program := uiauto.New(desktop)
	g.programs[run] = program
	g.c.Go(func(ctx context.Context) error {
		_, _ = s.Wait(ctx, run.over)
		g.mu.Lock()
		delete(g.programs, run)
		g.mu.Unlock()
		g.input <- struct{}{} // an action lets go of its buttons first
		defer func() { <-g.input }()
		program.Close()
		return nil
	})
	return program, run, nil
}

// Read asks the running program something. It fails at once if the program is, or becomes, paused.
func (g *GUI) Read(ctx context.Context, s *DebugSession, read func(context.Context, *uiauto.Program) error) error {
	program, run, err := g.program(ctx, s)
	if err != nil {
		return err
	}
	return g.whileRunning(ctx, run, func(ctx context.Context) error { return read(ctx, program) })
}

// errHalted is the cause of a context that the program's stop or exit has ended.
var errHalted = errors.New("halted")

// CodePaused is the code of a question to a program that is paused.
const CodePaused = "program_paused"

func (g *GUI) whileRunning(ctx context.Context, run guiRun, work func(context.Context) error) error {
	limited, cancel := context.WithTimeoutCause(ctx, guiWait, uiauto.ErrNotResponding)
	defer cancel()
	running, halt := context.WithCancelCause(limited)
	defer halt(nil)
	watch := func(state DebugState) {
		if state.Stop != nil || run.over(state) {
			halt(errHalted)
		}
	}
	defer run.session.Subscribe(watch)()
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
		return Fail(dap.CodeWrongState, "the program has ended, and its windows with it")
	}
	return Fail(CodePaused, "the program is paused, so its windows cannot answer or take input: continue it first")
}

// Acted says what came of an action.
type Acted struct {
	// Halted means that the program has stopped or ended since, and Cut that the action was not over by then.
	Halted, Cut bool
	// Busy means that the program is still in its handler.
	Busy bool
}

// Act sends the running program input, and waits until it has handled that, stopped or ended.
func (g *GUI) Act(ctx context.Context, s *DebugSession, act func(context.Context, *uiauto.Program) error) (acted Acted, err error) {
	program, run, err := g.program(ctx, s)
	if err != nil {
		return acted, err
	}
	sent := false
	err = g.whileRunning(ctx, run, func(ctx context.Context) error {
		select {
		case g.input <- struct{}{}:
			defer func() { <-g.input }()
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := s.sync(ctx); err != nil { // a breakpoint that was set just before
			return err
		}
		before := program.Inputs()
		err := act(ctx, program)
		if sent, acted.Cut = program.Inputs() != before, err != nil; err == nil {
			var handled bool
			handled, err = program.Settle(ctx)
			acted.Busy = !handled
		}
		switch {
		case sent && !program.HasWindows():
			return errors.Join(err, uiauto.Sleep(ctx, exitWait))
		case err == nil && len(g.c.Debug.Breakpoints.Get()) > 0:
			return uiauto.Sleep(ctx, lateStopWait)
		}
		return err
	})
	if state := s.Get(); sent && ctx.Err() == nil && (state.Stop != nil || run.over(state)) {
		return Acted{Halted: true, Cut: acted.Cut}, nil
	}
	return acted, err
}
