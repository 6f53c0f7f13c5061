package services

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/system"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
)

// lastTaskTimeout is how long a postDebugTask may hold up Flightdeck's own end.
const lastTaskTimeout = 10 * time.Second

// resolve is a service's first step in the launch pipeline. It works out the configuration, and runs the preLaunchTask.
func (s *Services) resolve(ctx context.Context, r *serviceRun, launch *run.Launch) error {
	s.beginLog(r)
	if duplicate := r.definition.Duplicate(); duplicate != nil {
		return *duplicate
	}
	variables := s.variables(ctx, r)
	resolved, err := r.definition.Resolve(variables)
	if err != nil {
		return err
	}
	before, err := variables.Task(resolved.Config["preLaunchTask"])
	if err != nil {
		return err
	}
	after, err := variables.Task(resolved.Config["postDebugTask"])
	if err != nil {
		return err
	}
	// A folder or program that the task may still make is looked for after the task.
	problems := slices.DeleteFunc(resolved.Check(false), func(p system.Problem) bool {
		return before != nil && (p.Code == system.CodeCwdMissing || p.Code == system.CodeProgramMissing)
	})
	if err := cmp.Or(firstProblem(problems), s.expect(r, resolved.Config), s.claimPort(ctx, r, resolved.Config)); err != nil {
		return err
	}
	if before != nil {
		r.tasks = s.tasks.Use(r.session.Output.Writer(host.CategoryBuild))
		if err := s.runner.InBuildTurn(ctx, r.setDoing, func() error { return r.tasks.Run(ctx, before) }); err != nil {
			return err
		}
		resolved, err = r.definition.Resolve(variables) // the task may have written an env file
		if err != nil {
			return err
		}
	}
	r.resolved, r.postDebugTask = resolved, after
	launch.Name, launch.Host, launch.Folder = r.name, r.service.Host, r.definition.Folder
	launch.Profile, launch.Debug = resolved.Profile, r.service.Debug && !r.options.NoDebug
	return firstProblem(resolved.Check(true))
}

// beginLog clears what the service's last run has left, and logs the output of this one.
func (s *Services) beginLog(r *serviceRun) {
	s.host.Alerts.Clear(serviceKey(r.name))
	r.session.Stop()
	r.session.Output.Clear()
	r.stopLogging = r.session.Output.Printed.SubscribeInline(func(piece host.OutputLine) { s.print(r, piece) })
	s.note(r, "Starting.")
}

// complete finishes a service's configuration after its build.
func (s *Services) complete(ctx context.Context, r *serviceRun, launch *run.Launch) error {
	resolved := r.resolved
	if launch.Plan != nil {
		resolved.Built(launch.Plan)
	}
	for _, note := range resolved.Notes {
		s.note(r, "%s", note)
	}
	for _, fault := range resolved.Faults {
		s.note(r, "%v", &fault)
	}
	adapters.Complete(resolved.Config, r.definition.Project)
	resolved.Listen(r.service.Host)
	launch.Config = resolved.Config
	if err := cmp.Or(adapters.Runtime(launch.Config),
		adapters.ChooseProcess(ctx, launch.Config, s.variables(ctx, r).Ask)); err != nil {
		return err
	}
	r.completed = true
	if !launch.Config.Attaches() {
		s.watchEdits(r, resolved)
	}
	return nil
}

func firstProblem(problems []system.Problem) error {
	if len(problems) > 0 {
		return problems[0]
	}
	return nil
}

// claimPort fails if another service, or any other program, has the host's port.
func (s *Services) claimPort(ctx context.Context, r *serviceRun, config launchjson.Config) error {
	port := system.Port(r.service.Host)
	if port == 0 || config.Attaches() || config.Remote() { // a tunnel to a remote program holds its port
		return nil
	}
	s.mu.Lock()
	for _, other := range s.runs {
		if other.port == port && !other.over() && other.failure == nil {
			s.mu.Unlock()
			return system.PortInUse(port, "the service "+other.name)
		}
	}
	r.port = port
	s.mu.Unlock()
	return system.CheckPort(ctx, r.service.Host)
}

// runPostDebugTask runs a postDebugTask. Its failure is logged, and is not the service's.
func (s *Services) runPostDebugTask(r *serviceRun, task *launchjson.Task) {
	if task == nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(s.host.Context(), func() { time.AfterFunc(lastTaskTimeout, cancel) })()
	s.change(func() { r.cleaningUp = true })
	use := s.tasks.Use(r.session.Output.Writer(host.CategoryBuild))
	defer use.Close()
	if err := use.Run(ctx, task); err != nil {
		s.note(r, "%v", err)
		s.host.Alerts.Notify(fmt.Errorf("%s: %w", r.name, err))
	}
}
