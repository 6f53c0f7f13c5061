package cockpit

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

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
	if err := s.c.Trust.Require(); err != nil { // launch.json may name any host
		return system.Exchange{}, err
	}
	service, err := s.Get().Require(request.Service)
	if err != nil {
		return system.Exchange{}, err
	} else if service.Address == "" {
		return system.Exchange{}, Fail("no_host", "%s has no host to send to: give it one, such as http://localhost:3000", service.Name)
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
	answered := s.mindSilence(ctx, service.Name, x.Sent)
	err = x.Send(ctx)
	if answered(); err != nil && !service.State.Active() {
		err = Fail(Code(err), "%w; %s is not running, so start it first", err, service.Name)
	}
	for _, done := range slices.Backward(afterwards) {
		done()
	}
	s.c.Alerts.Report("requests", s.changeRequests(func(kept []system.Exchange) []system.Exchange { return system.Keep(kept, x.Abridged()) }))
	return *x, err
}

// mindSilence keeps a caution up while a request goes unanswered and no service's breakpoint explains that.
func (s *Services) mindSilence(ctx context.Context, name string, request system.Request) (answered func()) {
	paused := func(list ServiceList) bool {
		return slices.ContainsFunc(list.Services, func(service system.Service) bool { return service.State == system.Paused })
	}
	alert := Alert{
		Key: "silent:" + name, Level: LevelCaution,
		Text: fmt.Sprintf("%s has not answered %s %s for %v: it may be slow, or frozen", name, request.Method, request.Path, silenceLimit),
	}
	if service, _ := s.Get().Find(name); service.State.Active() { // and not an outside host
		alert.Choices = []Choice{{"Restart it", func() error { return s.Restart(s.c.ctx, name, StartOptions{Ask: s.AskPerson}) }}}
	}
	ctx, cancel := context.WithCancel(ctx)
	var minding sync.WaitGroup
	minding.Go(func() {
		for ctx.Err() == nil {
			patience, lose := context.WithTimeout(ctx, silenceLimit)
			_, silent := s.Wait(patience, paused)
			if lose(); silent != nil && ctx.Err() == nil {
				s.c.Alerts.Raise(alert)
				_, _ = s.Wait(ctx, paused)
				s.c.Alerts.Clear(alert.Key)
			}
			_, _ = s.Wait(ctx, func(list ServiceList) bool { return !paused(list) })
		}
	})
	return func() {
		cancel()
		minding.Wait()
	}
}

// Forget drops a kept request.
func (s *Services) Forget(request system.Request) error {
	return s.changeRequests(func(kept []system.Exchange) []system.Exchange {
		return without(kept, func(x system.Exchange) bool { return x.Request.Same(request) })
	})
}

// changeRequests publishes at once. Of a burst of changes, those that wait are stored together.
func (s *Services) changeRequests(change func([]system.Exchange) []system.Exchange) error {
	s.Requests.Update(change)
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
	return s.requests.Update(func(stored *[]system.Exchange) {
		for _, change := range changes {
			*stored = change(*stored)
		}
	})
}
