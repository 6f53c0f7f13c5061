package services

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/system/launchjson"
)

// Run starts a canvas's services, each once the services before it are ready, and waits
// for them all. Its error says which failed and why, and which then did not start.
func (s *Services) Run(ctx context.Context, c canvas.Canvas, options StartOptions) error {
	if err := cmp.Or(s.host.Trust.Require(), c.Check()); err != nil {
		return err
	} else if len(c.Nodes) == 0 {
		return host.Fail("nothing_to_run", "the canvas %q is empty: drag a service onto it", c.Name)
	} else if err := s.runCanvasTask(ctx, c, options); err != nil {
		return err
	}
	s.change(func() {
		for _, name := range c.Names() {
			s.waiting[name] = "waiting"
		}
	})
	s.sayWhatIsAwaited(c)
	outcomes, _ := c.Run(func(name string) error {
		defer s.sayWhatIsAwaited(c)
		s.mu.Lock()
		_, wanted := s.waiting[name]
		s.mu.Unlock()
		if service, _ := s.Get().Find(name); !wanted && service.State.Active() { // another run, or a click, has started it
			return s.Await(ctx, name)
		} else if !wanted || ctx.Err() != nil {
			return context.Canceled
		}
		defer s.change(func() { delete(s.waiting, name) })
		return s.Start(ctx, name, options)
	})
	s.change(func() {
		for _, outcome := range outcomes {
			if _, wanted := s.waiting[outcome.Service]; wanted && outcome.Blocked != "" {
				s.waiting[outcome.Service] = "not started: needs " + outcome.Blocked
			} else {
				delete(s.waiting, outcome.Service)
			}
		}
	})
	return summary(outcomes)
}

// sayWhatIsAwaited has each waiting service of a canvas name the services before it that are not up yet.
func (s *Services) sayWhatIsAwaited(c canvas.Canvas) {
	s.change(func() {
		list := s.Get()
		for _, name := range c.Names() {
			if _, waits := s.waiting[name]; !waits {
				continue
			}
			var awaited []string
			for earlier := c.Before(name); len(earlier) > 0; earlier = earlier[1:] {
				service, _ := list.Find(earlier[0])
				if service.State.Active() && service.State != system.Starting {
					earlier = slices.Concat(earlier, host.Without(c.Before(earlier[0]), func(n string) bool { return slices.Contains(earlier, n) }))
				} else if !slices.Contains(awaited, earlier[0]) {
					awaited = append(awaited, earlier[0])
				}
			}
			s.waiting[name] = strings.TrimSuffix("waiting for "+strings.Join(awaited, ", "), " for ")
		}
	})
}

// summary is nil if all have started, and a cancellation if the rest were only stopped.
func summary(outcomes []canvas.Outcome) error {
	var failures []error
	var stopped error
	for _, outcome := range outcomes {
		if errors.Is(outcome.Err, context.Canceled) {
			stopped = outcome.Err
			continue
		} else if outcome.Err == nil {
			continue
		}
		var blocked []string
		for _, other := range outcomes {
			if other.Blocked == outcome.Service {
				blocked = append(blocked, other.Service)
			}
		}
		failure := outcome.Err
		if detailed, ok := errors.AsType[*system.Failure](failure); ok { // its output is in its log
			failure = fmt.Errorf("%s failed: %w", outcome.Service, detailed.Problem)
		}
		if len(blocked) > 0 {
			failure = fmt.Errorf("%w. Not started because of that: %s", failure, strings.Join(blocked, ", "))
		}
		failures = append(failures, failure)
	}
	return cmp.Or(errors.Join(failures...), stopped)
}

// runCanvasTask runs a compound's preLaunchTask. A background one stays until StopAll.
func (s *Services) runCanvasTask(ctx context.Context, c canvas.Canvas, options StartOptions) error {
	s.mu.Lock()
	i := slices.IndexFunc(s.catalog.Projects, func(p *launchjson.Project) bool { return p.File == c.TaskOf })
	projects := s.catalog.Projects
	s.mu.Unlock()
	if i < 0 {
		return nil
	}
	r := s.newRecord(&system.Definition{Name: c.Name, Project: projects[i]}, system.Service{})
	r.options = options
	task, err := s.variables(ctx, r).Task(c.Task)
	if err != nil {
		return err
	}
	use := s.tasks.Use(logWriter{s, r})
	s.change(func() { s.canvasTasks = append(s.canvasTasks, use) })
	return s.runner.InBuildTurn(ctx, r.setDoing, func() error { return use.Run(ctx, task) })
}

// StopAll stops this window's services and those of a canvas, the last to start first.
func (s *Services) StopAll(ctx context.Context, c canvas.Canvas) error {
	s.change(func() { clear(s.waiting) })
	var active canvas.Canvas
	for _, service := range s.Get().Services {
		if service.State.Active() && (service.Window == "" || c.Has(service.Name)) {
			active = active.Add(service.Name)
		}
	}
	var mu sync.Mutex
	var failure error
	// A service that will not stop must not keep the others running.
	_, _ = active.Ordered(c).Reversed().Run(func(name string) error {
		err := s.Stop(ctx, name)
		mu.Lock()
		defer mu.Unlock()
		failure = errors.Join(failure, err)
		return nil
	})
	s.endCanvasTasks()
	return failure
}

func (s *Services) endCanvasTasks() {
	s.mu.Lock()
	uses := s.canvasTasks
	s.canvasTasks = nil
	s.mu.Unlock()
	for _, use := range uses {
		use.Close()
	}
}
