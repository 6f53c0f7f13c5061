package cockpit

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"flightdeck/internal/system/canvas"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/system/peers"
)

// StartOptions say how services are started.
type StartOptions struct {
	// Inputs answer ${input:ID}. Ask answers the rest; without it, their defaults do.
	Inputs map[string]string
	Ask    func(ctx context.Context, service string, question launchjson.Question) (string, error)
	// NoDebug starts them without their debuggers, whatever their settings say.
	NoDebug bool
}

// Starting is a service that is about to start, with its tasks and its build done.
type Starting struct {
	Name, Host string
	// Debug says that it starts under its debugger, and F5 that it does so as the launch profile.
	Debug, F5 bool
	// Config is its launch, and is the amender's to change. Its paths are absolute, its
	// env holds that of its env files, and a .NET project has become a coreclr program.
	Config launchjson.Config
}

// Amend lets a feature change every launch just before it starts, with or without
// a debugger. The amender's context ends with that run. Its error fails the start.
func (s *Services) Amend(amend func(context.Context, *Starting) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.amenders = append(s.amenders, amend)
}

func (s *Services) amend(ctx context.Context, starting *Starting) error {
	s.mu.Lock()
	amenders := s.amenders
	s.mu.Unlock()
	for _, amend := range amenders {
		if err := amend(ctx, starting); err != nil {
			return err
		}
	}
	return nil
}

// Start begins a service and waits until it is ready. One that runs already is left as it is.
func (s *Services) Start(ctx context.Context, name string, options StartOptions) error {
	if err := s.Begin(ctx, name, options); err != nil {
		return err
	}
	return s.Await(ctx, name)
}

// Begin saves the open files and begins a service. The end of ctx does not stop it.
func (s *Services) Begin(ctx context.Context, name string, options StartOptions) error {
	if err := s.c.Trust.Require(); err != nil {
		return err
	} else if err := s.c.Documents.SaveAll(); err != nil {
		return err
	}
	s.reload()
	service, err := s.Get().Require(name)
	if err != nil {
		return err
	} else if remote, ok := s.elsewhere(name); ok {
		return s.order(ctx, remote, peers.Order{Verb: peers.Start, Inputs: options.Inputs, Ask: options.Ask != nil})
	}
	if last := s.runOf(name); last != nil && s.isEnding(last) {
		select {
		case <-last.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	s.change(func() {
		definition := s.catalog.Find(name)
		if last := s.runs[name]; definition == nil || last != nil && !last.over {
			return
		}
		life, cancel := context.WithCancel(s.c.ctx)
		r := s.newRun(definition, service, cancel)
		r.options, s.runs[name] = options, r
		delete(s.waiting, name)
		s.c.Go(func(context.Context) error { s.execute(life, r); return nil })
	})
	return s.c.ctx.Err()
}

func (s *Services) runOf(name string) *serviceRun {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs[name]
}

func (s *Services) isEnding(r *serviceRun) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return r.over || r.stopping
}

// Await waits until a service that has begun is ready, or says why it will not be.
func (s *Services) Await(ctx context.Context, name string) error {
	list, err := s.Wait(ctx, func(list ServiceList) bool {
		service, _ := list.Find(name)
		return service.Ready || !service.State.Active()
	})
	switch service, _ := list.Find(name); {
	case err != nil:
		return err
	case service.Failure != nil:
		return fmt.Errorf("%s failed: %w", name, service.Failure)
	case !service.Ready:
		return Fail("cancelled", "%s was stopped before it was ready: %w", name, context.Canceled)
	}
	return nil
}

// Stop ends a service with all that it has started, or lets an attached one go,
// and waits for that and for its postDebugTask.
func (s *Services) Stop(ctx context.Context, name string) error {
	if _, err := s.Get().Require(name); err != nil {
		return err
	}
	var r *serviceRun
	s.change(func() {
		if delete(s.waiting, name); s.runs[name] != nil {
			r = s.runs[name]
			r.stopping, r.ready, r.failure, r.doing = true, false, nil, "stopping"
		}
	})
	s.c.Alerts.Clear(serviceKey(name))
	if remote, ok := s.elsewhere(name); ok {
		return s.order(ctx, remote, peers.Order{Verb: peers.Stop})
	} else if r == nil {
		return nil
	}
	r.cancel()
	select {
	case <-r.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Restart stops a service and begins it again, with the answers that it had.
func (s *Services) Restart(ctx context.Context, name string, options StartOptions) error {
	last := s.runOf(name)
	if last != nil && last.f5 && !s.isEnding(last) {
		_, err := s.c.Debug.Restart(ctx, true)
		return err
	} else if err := s.Stop(ctx, name); err != nil {
		return err
	}
	return s.Begin(ctx, name, last.again(options))
}

// again gives options with the answers of a run that is over.
func (r *serviceRun) again(options StartOptions) StartOptions {
	if r != nil && !r.f5 {
		answers := maps.Clone(r.answers)
		maps.Copy(answers, options.Inputs)
		options.Inputs, options.NoDebug = answers, options.NoDebug || r.options.NoDebug
	}
	return options
}

// RestartEdited restarts the services whose files have changed, in the current canvas's order, and names them.
func (s *Services) RestartEdited(ctx context.Context, options StartOptions) ([]string, error) {
	var edited canvas.Canvas
	list := s.Get()
	for _, service := range list.Services {
		if service.Edited && service.RunsAs == "" {
			edited = edited.Add(service.Name)
		}
	}
	outcomes, err := edited.Ordered(list.Current()).Run(func(name string) error {
		return cmp.Or(s.Restart(ctx, name, options), s.Await(ctx, name))
	})
	return edited.Names(), cmp.Or(err, summary(outcomes))
}
