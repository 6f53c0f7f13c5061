package services

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/system/peers"
)

// StartOptions note how services are started.
type StartOptions struct {
	// Inputs answer ${input:ID}. Ask answers the other inputs. Without Ask, each input gets its default.
	Inputs map[string]string
	Ask    func(ctx context.Context, service string, question launchjson.Question) (string, error)
	// NoDebug starts them without their debuggers, whatever their settings note.
	NoDebug bool
	// Record has the flight recorder record them.
	Record bool
}

// OptionsFor gives the options with which a caller starts services. Only the person is asked for inputs.
func (s *Services) OptionsFor(call host.Call, inputs map[string]string) StartOptions {
	if call.ByAgent {
		return StartOptions{Inputs: inputs}
	}
	return StartOptions{Inputs: inputs, Ask: s.AskPerson}
}

// Start begins a service and waits until it is ready. A service that runs already is left as it is.
func (s *Services) Start(ctx context.Context, name string, options StartOptions) error {
	if err := s.Begin(ctx, name, options); err != nil {
		return err
	}
	return s.Await(ctx, name)
}

// Begin saves the open files and begins a service. The end of ctx does not stop it.
func (s *Services) Begin(ctx context.Context, name string, options StartOptions) error {
	if err := s.host.Trust.Require(); err != nil {
		return err
	} else if err := s.documents.SaveAll(); err != nil {
		return err
	}
	s.Reload()
	service, err := s.Get().Require(name)
	if err != nil {
		return err
	} else if remote, ok := s.inOtherWindow(name); ok {
		return s.order(ctx, remote, peers.Order{Verb: peers.Start, Inputs: options.Inputs, Ask: options.Ask != nil})
	} else if service.HostedBy != "" && !service.State.Active() {
		return RefuseStart(name, service.HostedBy)
	}
	if last := s.runOf(name); last != nil && last.ending() {
		if err := last.run.AwaitEnd(ctx); err != nil {
			return err
		}
	}
	session := s.debugger.SessionFor(name)
	var begun *serviceRun
	s.change(func() {
		definition := s.catalog.Find(name)
		if last := s.runs[name]; definition == nil || last != nil && !last.over() {
			return
		}
		begun = s.newServiceRun(definition, service, session, options)
		s.runs[name] = begun
		delete(s.waiting, name)
	})
	if begun != nil {
		begun.run.Begin()
	}
	return s.host.Context().Err()
}

func (s *Services) runOf(name string) *serviceRun {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs[name]
}

// session gives the debug session of a service of this window, or nil.
func (s *Services) session(name string) *debug.Session {
	if service, found := s.Get().Find(name); !found || service.Window != "" {
		return nil
	}
	if r := s.runOf(name); r != nil && r.f5 {
		return s.debugger.Main()
	}
	return s.debugger.SessionFor(name)
}

// Await waits until a service that has begun is ready, or says why it will not be.
func (s *Services) Await(ctx context.Context, name string) error {
	list, err := s.Wait(ctx, func(list List) bool {
		service, _ := list.Find(name)
		return service.Ready || !service.State.Active()
	})
	switch service, _ := list.Find(name); {
	case err != nil:
		return err
	case service.Failure != nil:
		return fmt.Errorf("%s failed: %w", name, service.Failure)
	case !service.Ready:
		return host.Fail("cancelled", "%s was stopped before it was ready: %w", name, context.Canceled)
	}
	return nil
}

// Stop ends a service with all that it has started, or lets an attached one go,
// and waits for that and for its postDebugTask.
func (s *Services) Stop(ctx context.Context, name string) error {
	if _, err := s.Get().Require(name); err != nil {
		return err
	}
	s.change(func() { delete(s.waiting, name) })
	if remote, ok := s.inOtherWindow(name); ok {
		return s.order(ctx, remote, peers.Order{Verb: peers.Stop})
	}
	if r := s.runOf(name); r != nil {
		defer s.publish() // the list must show the end by now, even if another goroutine is passing it on
		return r.run.Stop(ctx)
	}
	return nil
}

// Restart stops a service and begins it again, with the answers that it had.
func (s *Services) Restart(ctx context.Context, name string, options StartOptions) error {
	last := s.runOf(name)
	if last != nil && last.f5 && !last.ending() {
		_, err := s.runner.Restart(ctx, true)
		return err
	} else if last != nil && last.hosted != nil {
		return last.hosted.Restart(ctx)
	} else if err := s.Stop(ctx, name); err != nil {
		return err
	}
	return s.Begin(ctx, name, last.withAnswers(options))
}

// withAnswers adds to options the answers that a finished run was given.
func (r *serviceRun) withAnswers(options StartOptions) StartOptions {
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
