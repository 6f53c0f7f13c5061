package services

import (
	"context"
	"crypto/rand"
	"reflect"
	"slices"
	"sync"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/secret"
	"flightdeck/internal/system"
)

// loadRequests reads the kept requests, and first takes out the secrets that an earlier version has left among them.
func (s *Services) loadRequests() {
	kept, err := s.requestFile.Load()
	if slices.ContainsFunc(kept, func(x system.Exchange) bool { return !x.Masked }) {
		kept, err = s.migrateRequests()
	}
	s.host.Alerts.Report("requests", err)
	s.requests.Set(kept)
	// A keyring may ask for its password, which a subcommand that sends no request should not cause.
	move := sync.OnceFunc(func() { s.secrets.soon(s.secrets.moveToKeyring) })
	s.host.OnCatchUp(func(context.Context) { move() })
	if s.host.GUI {
		s.host.Go(func(context.Context) error {
			move()
			return nil
		})
	}
}

// migrateRequests changes the file only once its secrets are safe in the private one.
func (s *Services) migrateRequests() (kept []system.Exchange, err error) {
	failure := s.requestFile.Update(func(stored *[]system.Exchange) {
		kept = slices.Clone(*stored)
		byID := map[string]system.Secrets{}
		for i, x := range kept {
			if x.Masked {
				continue
			}
			masked, secrets := x.Request.Split()
			if len(secrets) > 0 {
				masked.Secrets = rand.Text()
				byID[masked.Secrets] = secrets
				s.secrets.known.Store(masked.Secrets, secrets)
			}
			x.Sent = x.Request
			kept[i] = x.Shown(secret.Veil{})
			kept[i].Request, kept[i].Sent = masked, system.Request{}
		}
		err = s.secrets.inherit(byID)
		if err == nil {
			*stored = kept
		}
	})
	if failure != nil {
		return kept, failure
	}
	return kept, err
}

// sameMasked reports whether a kept request and a masked one differ in nothing but their secrets.
func sameMasked(kept, masked system.Request) bool {
	kept.Secrets = masked.Secrets
	return kept.Same(masked)
}

// Unmasked gives a request with the secrets of the kept request that it stands for. That is the one whose id it has, or
// else the latest that looks the same. A mask stays where there is no secret for it.
func (s *Services) Unmasked(ctx context.Context, request system.Request) system.Request {
	id := request.Secrets
	request.Secrets = ""
	for _, x := range s.Requests.Get() {
		kept := x.Request
		if kept.Secrets != "" && (kept.Secrets == id && kept.Service == request.Service || id == "" && sameMasked(kept, request)) {
			return request.Join(s.secrets.get(ctx, kept.Secrets))
		}
	}
	return request
}

// conceal gives a request as it is kept: masked, and with the id under which its secrets are stored.
func (s *Services) conceal(request system.Request) system.Request {
	masked, secrets := request.Split()
	if len(secrets) == 0 {
		return request
	}
	ctx, cancel := context.WithTimeout(s.host.Context(), keyringWait)
	defer cancel()
	masked.Secrets = rand.Text()
	for _, x := range s.Requests.Get() {
		if x.Request.Secrets == "" || !sameMasked(x.Request, masked) {
			continue
		}
		stored := s.secrets.get(ctx, x.Request.Secrets)
		if reflect.DeepEqual(stored, secrets) {
			return x.Request
		}
		if stored == nil { // its secrets were lost, and have been typed again
			masked.Secrets = x.Request.Secrets
		}
	}
	s.secrets.put(masked.Secrets, secrets)
	return masked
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
	var before, after []string
	err := s.requestFile.Update(func(stored *[]system.Exchange) {
		before = secretIDs(*stored)
		for _, change := range changes {
			*stored = change(*stored)
		}
		for i, x := range *stored {
			(*stored)[i] = x.Shown(secret.Veil{})
		}
		after = secretIDs(*stored)
	})
	if err == nil {
		s.secrets.drop(host.Without(before, func(id string) bool { return slices.Contains(after, id) }))
	}
	return err
}

func secretIDs(kept []system.Exchange) (ids []string) {
	for _, x := range kept {
		if x.Request.Secrets != "" {
			ids = append(ids, x.Request.Secrets)
		}
	}
	return ids
}
