package services

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/secret"
	"flightdeck/internal/system"
	"flightdeck/internal/system/launchjson"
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
//
// A mask in the request stands for the secret of a kept request. The person is asked for a secret that cannot be had.
func (s *Services) Send(ctx context.Context, request system.Request) (system.Exchange, error) {
	return s.send(ctx, request, func(part, before string) (string, error) {
		const shown = 20
		prompt := "The secret in the " + part
		if lead := []rune(before); len(lead) > 0 {
			prompt += ", after " + string(lead[max(len(lead)-shown, 0):])
		}
		return s.AskPerson(ctx, request.Service, launchjson.Question{Prompt: prompt, Secret: true})
	})
}

func refuseMask(part, _ string) (string, error) {
	return "", host.Fail("secret_needed", "the %s holds %s, which stands for a secret that Flightdeck does not have for this "+
		"request: give the real value, or ask the person to reveal secrets on the Services page", part, secret.Masked)
}

func (s *Services) send(
	ctx context.Context, request system.Request, ask func(part, before string) (string, error),
) (system.Exchange, error) {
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
	request, err = s.Unmasked(ctx, request).Complete(ask)
	if err != nil {
		return system.Exchange{}, err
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
	x.Request = s.conceal(x.Request)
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
			s.host.Secrets.Veil().Text(request.Path), silenceLimit),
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
