package cockpit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/system"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
)

const (
	// serviceGrace is how long a service gets to end in its own way.
	serviceGrace = 5 * time.Second
	// lastOutputLines is enough for a stack trace's cause.
	lastOutputLines = 20
	// debugpyKilledCode is how debugpy's launcher reports SIGKILL: as -9.
	debugpyKilledCode = 256 - 9
)

// serviceRun is one run of a service.
type serviceRun struct {
	name       string
	definition *system.Definition
	service    system.Service // as it was listed at the start
	options    StartOptions
	f5         bool
	cancel     func()
	done       chan struct{}
	firstLine  int // the number of the last line before the run

	// These are its goroutine's.
	session *DebugSession
	answers map[string]string

	// These are under Services.mu.
	launched, ready, paused, debugged, edited, stopping, over bool
	port                                                      int // once it has claimed one
	doing, address                                            string
	notes                                                     []string
	failure                                                   *system.Failure

	printing sync.Mutex
	lines    map[string]*system.Splitter // by category
	pattern  system.Pattern              // nil once it has matched
}

func (s *Services) newRun(d *system.Definition, service system.Service, cancel func()) *serviceRun {
	return &serviceRun{
		name: d.Name, definition: d, service: service, cancel: cancel, done: make(chan struct{}), firstLine: s.Logs.Count(),
		answers: map[string]string{}, lines: map[string]*system.Splitter{},
	}
}

// overlay gives a service the state of its last run, if it has had one.
func (r *serviceRun) overlay(service system.Service) system.Service {
	if r == nil {
		return service
	}
	service.Ready, service.Failure = r.ready && r.failure == nil, r.failure
	switch {
	case r.failure != nil:
		service.State = system.Failed
	case r.over:
		service.State = system.Stopped
	case r.paused:
		service.State = system.Paused
	case r.ready || r.stopping && r.launched:
		service.State = system.Running
	default:
		service.State = system.Starting
	}
	if !service.State.Active() {
		return service
	}
	service.Edited, service.Debugged, service.Doing, service.Notes = r.edited, r.debugged, r.doing, slices.Concat(service.Notes, r.notes)
	if service.Launched = r.launched; service.Host == "" || r.f5 {
		service.Address = cmp.Or(r.address, service.Address)
	}
	if r.name != service.Name {
		service.RunsAs = r.name
	}
	return service
}

func serviceKey(name string) string { return "service:" + name }

// execute owns a run.
func (s *Services) execute(ctx context.Context, r *serviceRun) {
	defer close(r.done)
	defer r.cancel()
	s.c.Alerts.Clear(serviceKey(r.name))
	r.session = s.c.Debug.SessionFor(r.name)
	r.session.Stop()
	r.session.Output.Clear()
	defer r.session.Output.Printed.Subscribe(func(piece OutputLine) { s.print(r, piece) })()
	use := s.tasks.Use(r.session.Output.Writer(CategoryBuild))
	launch, after, err := s.prepare(ctx, r, use)
	if err == nil {
		err = s.live(ctx, r, launch)
	} else {
		after = nil
	}
	if ctx.Err() == nil && !errors.Is(err, context.Canceled) {
		s.fail(r, err)
	} else {
		s.change(func() { r.ready, r.stopping, r.doing = false, true, "stopping" })
	}
	s.clearUp(r, after)
	use.Close()
	s.finish(r)
}

func (s *Services) finish(r *serviceRun) {
	s.flush(r)
	s.mu.Lock()
	failed := r.failure != nil
	s.mu.Unlock()
	if !failed {
		s.say(r, "Stopped.")
	}
	s.change(func() { r.over = true })
}

// fail shows why a run has ended, unless err is nil.
func (s *Services) fail(r *serviceRun, err error) {
	if err == nil {
		return
	}
	s.flush(r)
	failure := &system.Failure{Problem: system.Problem{Code: Code(err), Message: err.Error()}, LastOutput: []string{}}
	if exited, ok := errors.AsType[interface {
		error
		Exited() *int
	}](err); ok {
		failure.ExitCode = exited.Exited()
	}
	lines, _ := s.Logs.Find(system.Query{Service: r.name, After: r.firstLine, Limit: 2 * lastOutputLines})
	for _, line := range lines {
		if line.Category != CategoryRun && !adapters.Chatter(line.Text) {
			failure.LastOutput = append(failure.LastOutput, line.Text)
		}
	}
	failure.LastOutput = failure.LastOutput[max(len(failure.LastOutput)-lastOutputLines, 0):]
	s.say(r, "Failed: %s.", failure.Message)
	if !r.f5 { // that says so in the toolbar
		s.c.Alerts.Raise(Alert{Key: serviceKey(r.name), Level: LevelFailure, Text: r.name + " failed: " + failure.Message, File: r.definition.File, Line: r.definition.Entry.Line})
	}
	s.change(func() { r.failure = failure })
}

// exited is the end of a service's process.
type exited struct {
	code  *int // nil if the adapter has not said
	early bool
}

func (e exited) Exited() *int    { return e.code }
func (exited) ErrorCode() string { return "service_failed" }

func (e exited) Error() string {
	text := "it ended"
	if e.code != nil && (*e.code == killedCode || *e.code == debugpyKilledCode) {
		text = fmt.Sprintf("it was killed from outside, or for lack of memory (exit code %d)", *e.code)
	} else if e.code != nil {
		text = fmt.Sprintf("it exited with code %d", *e.code)
	}
	if e.early {
		text += " before it was ready"
	}
	return text
}

// ended is nil for a service that came up and then ended well.
func (s *Services) ended(r *serviceRun, code *int) error {
	s.flush(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.ready && (code == nil || *code == 0) {
		return nil
	}
	return exited{code, !r.ready}
}

// live starts the service's process, and returns once that and all it has started are gone.
func (s *Services) live(ctx context.Context, r *serviceRun, launch *system.Launch) error {
	ctx, over := context.WithCancel(ctx)
	defer over()
	config := launch.Config
	debugger, err := s.chooseDebugger(ctx, r, config)
	if err != nil {
		return err
	}
	family, err := proc.NewFamily()
	if err != nil {
		return err
	}
	defer family.Stop(serviceGrace)
	if !config.Attaches() {
		config.SetEnv(proc.FamilyVariable, family.Mark)
		defer s.watchEdits(r, launch)()
	}
	starting := &Starting{Name: r.name, Host: r.service.Host, Debug: debugger != nil, Config: config}
	if err := s.amend(ctx, starting); err != nil {
		return err
	}
	scratch := filepath.Join(store.WorkspaceCacheDir(s.c.Root), "services", store.Key(filepath.Join(s.c.Root, r.name)))
	if err := store.MakeDir(scratch); err != nil {
		return err
	}
	s.change(func() { r.debugged, r.doing = starting.Debug, "launching" })
	if debugger != nil {
		return (&debuggedRun{Services: s, r: r, debugger: debugger, family: family}).run(ctx, starting.Config, scratch)
	}
	cmd, err := adapters.Command(ctx, starting.Config, scratch, r.session.Output.Writer(CategoryBuild))
	if err != nil {
		return err
	}
	process, err := r.spawn(cmd)
	if err != nil {
		return err
	}
	defer process.Kill()
	family.Add(process.Pid())
	s.launched(ctx, r, r.service.Host)
	select {
	case <-process.Done():
		return s.ended(r, new(process.ExitCode()))
	case <-ctx.Done():
		s.end(r, family)
		return ctx.Err()
	}
}

func (r *serviceRun) spawn(cmd *exec.Cmd) (*proc.Process, error) {
	stdout, stderr := r.streams()
	return proc.StartLogged(cmd, stdout, stderr, serviceGrace) // a launcher such as npm may end before its program
}

func (r *serviceRun) streams() (stdout, stderr io.Writer) {
	return r.session.Output.Writer(CategoryStdout), r.session.Output.Writer(CategoryStderr)
}

func (s *Services) end(r *serviceRun, family *proc.Family) {
	if family.Stop(serviceGrace) {
		s.say(r, "It had not ended %v after it was asked to, so it was killed.", serviceGrace)
	}
}

func (s *Services) watchEdits(r *serviceRun, launch *system.Launch) (stop func()) {
	folders := launch.Folders(s.c.Solution.Get())
	return s.edits().Watch(launch.Config, folders, func() { s.change(func() { r.edited = true }) })
}

// launched begins the wait for readiness, unless a pattern is to end that.
func (s *Services) launched(ctx context.Context, r *serviceRun, host string) {
	r.printing.Lock()
	awaited := r.pattern != nil
	r.printing.Unlock()
	doing := "waiting for its ready pattern"
	switch port := system.Port(host); {
	case awaited:
	case port == 0:
		s.becomeReady(r, "")
	default:
		doing = fmt.Sprint("waiting for port ", port)
		s.c.Go(func(context.Context) error {
			if system.AwaitPort(ctx, host) {
				s.becomeReady(r, "")
			}
			return nil
		})
	}
	s.change(func() {
		if r.launched = true; !r.ready && !r.stopping {
			r.doing = doing
		}
	})
}

func (s *Services) becomeReady(r *serviceRun, announced string) {
	became := false
	s.change(func() {
		if became = !r.ready && !r.stopping && !r.over; became {
			r.ready, r.doing, r.address = true, "", cmp.Or(announced, r.address)
		}
	})
	if became {
		s.say(r, "Ready.")
	}
}

// expect sets the pattern that makes a run ready. serverReadyAction's ignores case, as in VS Code.
func (s *Services) expect(r *serviceRun, config launchjson.Config) (err error) {
	s.mu.Lock()
	own := s.saved.Services[r.name].ReadyPattern
	s.mu.Unlock()
	r.printing.Lock()
	defer r.printing.Unlock()
	if !config.Attaches() { // that has printed it long ago
		r.pattern, err = system.CompilePattern(cmp.Or(own, config.Object("serverReadyAction").Text("pattern")), own == "")
	}
	return err
}
