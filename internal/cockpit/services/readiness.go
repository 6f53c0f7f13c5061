package services

import (
	"cmp"
	"context"
	"fmt"

	"flightdeck/internal/system"
	"flightdeck/internal/system/launchjson"
)

// expect sets the pattern that makes a run ready. The pattern of serverReadyAction ignores case, as in VS Code.
func (s *Services) expect(r *serviceRun, config launchjson.Config) (err error) {
	if config.Attaches() { // an attached program printed its ready line long ago
		return nil
	}
	s.mu.Lock()
	own := s.saved.Services[r.name].ReadyPattern
	s.mu.Unlock()
	r.printing.Lock()
	defer r.printing.Unlock()
	r.pattern, err = system.CompilePattern(cmp.Or(own, config.Object("serverReadyAction").Text("pattern")), own == "")
	return err
}

// awaitReadiness begins the wait for a launched service: for its ready pattern, else for its port, else for nothing.
func (s *Services) awaitReadiness(ctx context.Context, r *serviceRun, address string) {
	r.printing.Lock()
	hasPattern := r.pattern != nil
	r.printing.Unlock()
	switch port := system.Port(address); {
	case hasPattern:
		s.change(func() { r.awaited = "waiting for its ready pattern" })
	case port == 0:
		s.becomeReady(r, "")
	default:
		s.change(func() { r.awaited = fmt.Sprint("waiting for port ", port) })
		s.host.Go(func(context.Context) error {
			if system.AwaitPort(ctx, address) {
				s.becomeReady(r, "")
			}
			return nil
		})
	}
}

// becomeReady marks a service as ready. announced is the address that its ready line gave, if any.
func (s *Services) becomeReady(r *serviceRun, announced string) {
	became := false
	s.change(func() {
		became = !r.ready && !r.ending()
		if became {
			r.ready, r.address = true, cmp.Or(announced, r.address)
		}
	})
	if became {
		s.note(r, "Ready.")
	}
}
