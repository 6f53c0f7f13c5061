package services

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/system"
)

// silenceLimit is how long a request may go unanswered before the alert line says so. It stays open all the same.
const silenceLimit = 5 * time.Second

// AroundSend lets a feature see each request. before may change its Sent and set
// its TraceID; done, if not nil, runs once the answer or the failure is in.
func (s *Services) AroundSend(before func(*system.Exchange) (done func())) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.senders = append(s.senders, before)
}

// Send sends a request to a service's host and keeps it. It waits for as long as
// ctx lasts, since the service may be at a breakpoint.
func (s *Services) Send(ctx context.Context, request system.Request) (system.Exchange, error) {
	if err := s.host.Trust.Require(); err != nil { // launch.json may name any host
		return system.Exchange{}, err
	}
	service, err := s.Get().Require(request.Service)
	if err != nil {
		return system.Exchange{}, err
	} else if service.Address == "" {
		return system.Exchange{}, host.Fail("no_host",
			"%s has no host to send to: give it one, such as http://localhost:3000", service.Name)
	}
	x, err := system.NewExchange(request, service.Address)
	if err != nil {
		return system.Exchange{}, err
	}
	s.mu.Lock()
	senders := s.senders
	s.mu.Unlock()
	var afterwards []func()
	for _, before := range senders {
		if done := before(x); done != nil {
			afterwards = append(afterwards, done)
		}
	}
	answered := s.WarnIfUnanswered(ctx, service.Name, x.Sent)
	err = x.Send(ctx)
	answered()
	if err != nil && !service.State.Active() {
		err = host.Fail(host.Code(err), "%w; %s is not running, so start it first", err, service.Name)
	}
	for _, done := range slices.Backward(afterwards) {
		done()
	}
	s.host.Alerts.Report("requests", s.changeRequests(func(kept []system.Exchange) []system.Exchange {
		return system.Keep(kept, x.Abridged())
	}))
	return *x, err
}

// WarnIfUnanswered shows a caution while a request has no answer, unless a service that is paused at a breakpoint explains that.
func (s *Services) WarnIfUnanswered(ctx context.Context, name string, request system.Request) (answered func()) {
	paused := func(list List) bool {
		return slices.ContainsFunc(list.Services, func(service system.Service) bool { return service.State == system.Paused })
	}
	alert := host.Alert{
		Key: "silent:" + name, Level: host.LevelCaution,
		Text: fmt.Sprintf("%s has not answered %s %s for %v: it may be slow, or frozen", name, request.Method,
			request.Path, silenceLimit),
	}
	if service, _ := s.Get().Find(name); service.State.Active() { // and not an outside host
		alert.Choices = []host.Choice{
			{Label: "Restart it", Run: func() error { return s.Restart(s.host.Context(), name, StartOptions{Ask: s.AskPerson}) }},
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for ctx.Err() == nil {
			patience, stopWaiting := context.WithTimeout(ctx, silenceLimit)
			_, silent := s.Wait(patience, paused)
			stopWaiting()
			if silent != nil && ctx.Err() == nil {
				s.host.Alerts.Raise(alert)
				_, _ = s.Wait(ctx, paused)
				s.host.Alerts.Clear(alert.Key)
			}
			_, _ = s.Wait(ctx, func(list List) bool { return !paused(list) })
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

// Forget drops a kept request.
func (s *Services) Forget(request system.Request) error {
	return s.changeRequests(func(kept []system.Exchange) []system.Exchange {
		return host.Without(kept, func(x system.Exchange) bool { return x.Request.Same(request) })
	})
}

// changeRequests publishes at once. Changes that come while the file is being written are stored together.
func (s *Services) changeRequests(change func([]system.Exchange) []system.Exchange) error {
	s.requests.Update(change)
	s.mu.Lock()
	s.unstored = append(s.unstored, change)
	s.mu.Unlock()
	s.storing.Lock()
	defer s.storing.Unlock()
	s.mu.Lock()
	changes := s.unstored
	s.unstored = nil
	s.mu.Unlock()
	if len(changes) == 0 {
		return nil
	}
	return s.requestFile.Update(func(stored *[]system.Exchange) {
		for _, change := range changes {
			*stored = change(*stored)
		}
	})
}
