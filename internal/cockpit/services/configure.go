package services

import (
	"cmp"
	"context"
	"slices"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/system/peers"
)

// Configure changes a service's host, ready pattern, kind or debugging. They apply from its next start.
func (s *Services) Configure(ctx context.Context, name string, change system.Change) error {
	s.Reload()
	service, err := s.Get().Require(name)
	if err := cmp.Or(err, refuseChange(service)); err != nil {
		return err
	} else if remote, ok := s.inOtherWindow(name); ok {
		return s.order(ctx, remote, peers.Order{Verb: peers.Configure, Change: change})
	}
	return s.save(func(saved *system.Saved, _ system.Catalog) error {
		settings, err := change.Apply(saved.Services[name])
		saved.Set(name, settings)
		return err
	})
}

// Repoint gives the nodes, settings and requests of a name that has left launch.json to a service.
func (s *Services) Repoint(from, to string) error {
	s.Reload()
	list := s.Get()
	if _, err := list.Require(to); err != nil {
		return err
	} else if !slices.ContainsFunc(list.Missing, func(m system.Missing) bool { return m.Name == from }) {
		return host.Fail(host.CodeInvalidArgument,
			"%q cannot be pointed at another service: it is still in launch.json, or nothing is kept for it", from)
	}
	err := s.save(func(saved *system.Saved, catalog system.Catalog) error {
		if settings := saved.Services[from]; settings.Host == "" && catalog.SharedHost(from) != "" {
			settings.Host = catalog.SharedHost(from)
			saved.Set(from, settings)
		}
		for _, c := range list.Canvases {
			if c.Has(from) && canvas.Index(saved.Canvases, c.Name) < 0 {
				saved.Canvases = append(saved.Canvases, c)
			}
		}
		saved.Repoint(from, to)
		return nil
	})
	if err != nil {
		return err
	}
	s.repointed.Emit(Rename{From: from, To: to})
	return s.changeRequests(func(kept []system.Exchange) []system.Exchange {
		kept = slices.Clone(kept)
		for i := range kept {
			if kept[i].Request.Service == from {
				kept[i].Request.Service = to
			}
		}
		return kept
	})
}
