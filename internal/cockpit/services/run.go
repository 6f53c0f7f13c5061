package services

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/system"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/system/tasks"
)

// serviceRun is what a service adds to a run of the launch pipeline.
type serviceRun struct {
	name       string
	definition *system.Definition
	service    system.Service // as it was listed at the start
	options    StartOptions
	// run is nil only for the record that a canvas's task prints to.
	run *run.Run
	// f5 means that F5 began the run, and that the service only shows it.
	f5 bool
	// hosted is set for a project of an app host.
	hosted    *Hosted
	firstLine int // the number of the last line of the log before the run
	launched  sync.Once

	// These belong to the run's goroutine.
	session       *debug.Session
	answers       map[string]string
	resolved      *system.Launch
	tasks         *tasks.Use
	postDebugTask *launchjson.Task
	completed     bool
	stopLogging   func()

	// These are under Services.mu.
	ready, edited, cleaningUp bool
	port                      int // once the service has claimed one
	awaited, address          string
	failure                   *system.Failure

	printing sync.Mutex
	lines    map[string]*system.Splitter // by category
	pattern  system.Pattern              // nil once it has matched
}

func (s *Services) newRecord(d *system.Definition, service system.Service) *serviceRun {
	return &serviceRun{
		name: d.Name, definition: d, service: service, firstLine: s.Logs.Count(), stopLogging: func() {},
		answers: map[string]string{}, lines: map[string]*system.Splitter{},
	}
}

// newServiceRun makes a service's run, which has not begun yet.
func (s *Services) newServiceRun(
	d *system.Definition, service system.Service, session *debug.Session, options StartOptions,
) *serviceRun {
	r := s.newRecord(d, service)
	r.session, r.options = session, options
	r.run = s.runner.NewRun(run.Job{
		Kind: run.AsService, Session: session,
		Resolve: func(ctx context.Context, launch *run.Launch) error {
			launch.Record = options.Record
			return s.resolve(ctx, r, launch)
		},
		Complete: func(ctx context.Context, launch *run.Launch) error { return s.complete(ctx, r, launch) },
		Log:      func(line string) { s.note(r, "%s", line) },
		Restart: func(ctx context.Context, call host.Call) error {
			again := s.OptionsFor(call, nil)
			again.Record = options.Record
			return s.Restart(ctx, r.name, again)
		},
	})
	s.follow(r, service.Host)
	return r
}

// follow keeps the list in step with a run, and reports the run's end. address is where the program is to listen.
func (s *Services) follow(r *serviceRun, address string) {
	life, end := context.WithCancel(s.host.Context())
	noteLaunch := func() {
		if r.run.Get().Launched {
			r.launched.Do(func() { s.awaitReadiness(life, r, address) })
		}
	}
	r.run.SubscribeInline(func(state run.State) {
		noteLaunch()
		if state.Stopping && !r.f5 {
			s.host.Alerts.Clear(serviceKey(r.name))
		}
		s.publish()
	})
	r.run.OnEnd(func(outcome run.Outcome) {
		noteLaunch()
		end()
		s.finish(r, outcome)
	})
}

func (r *serviceRun) over() bool { return r.run.Get().Over }

func (r *serviceRun) ending() bool {
	state := r.run.Get()
	return state.Over || state.Stopping
}

func (r *serviceRun) setDoing(what string) {
	if r.run != nil {
		r.run.SetDoing(what)
	}
}

// overlay gives a service the state of its latest run, if it has had one.
func (r *serviceRun) overlay(service system.Service) system.Service {
	if r == nil {
		return service
	}
	state := r.run.Get()
	if !state.Stopping { // stopping a failed service makes it a stopped one
		service.Ready, service.Failure = r.ready && r.failure == nil, r.failure
	}
	switch {
	case service.Failure != nil:
		service.State = system.Failed
	case state.Over:
		service.State = system.Stopped
	case state.Paused:
		service.State = system.Paused
	case service.Ready || state.Stopping && state.Launched:
		service.State = system.Running
	default:
		service.State = system.Starting
	}
	if !service.State.Active() {
		return service
	}
	service.Edited, service.Debugged, service.Launched = r.edited, state.Debugged, state.Launched
	service.Doing, service.Notes = r.doing(state), slices.Concat(service.Notes, state.Notes)
	if service.Host == "" || r.f5 {
		service.Address = cmp.Or(r.address, service.Address)
	}
	if r.name != service.Name {
		service.RunsAs = r.name
	}
	return service
}

func (r *serviceRun) doing(state run.State) string {
	switch {
	case r.cleaningUp:
		return "running its postDebugTask"
	case state.Stopping:
		return "stopping"
	case r.ready:
		return ""
	}
	return cmp.Or(state.Doing, r.awaited)
}

func serviceKey(name string) string { return "service:" + name }

// finish reports how a run has ended, and runs the service's postDebugTask.
func (s *Services) finish(r *serviceRun, outcome run.Outcome) {
	defer r.stopLogging()
	failure := outcome.Err
	switch {
	case errors.Is(failure, context.Canceled), r.f5 && !outcome.Exited: // F5 reports a failed start itself
		failure = nil
	case outcome.Exited && failure == nil:
		failure = s.exitFailure(r, outcome.ExitCode)
	case outcome.Exited && !r.f5:
		r.session.DismissFailure() // the service's own alert says that the adapter has failed
	}
	s.fail(r, failure)
	if r.completed {
		s.runPostDebugTask(r, r.postDebugTask)
	}
	if r.tasks != nil {
		r.tasks.Close()
	}
	s.flush(r)
	if failure == nil {
		s.note(r, "Stopped.")
	}
}

func (s *Services) watchEdits(r *serviceRun, launch *system.Launch) {
	folders, inputs := launch.Folders(s.solution.Get()), s.runner.Inputs(launch.Profile)
	if launch.Profile != nil && workspace.Describe(launch.Profile.Project).AppHost { // its build took in all its projects
		inputs = dotnet.Inputs{}
	}
	stop := s.edits().Watch(launch.Config, folders, inputs, func() {
		s.change(func() { r.edited = true })
	})
	r.run.OnEnd(func(run.Outcome) { stop() })
}
