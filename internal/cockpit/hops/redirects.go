package hops

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/store"
	"flightdeck/internal/system"
	"flightdeck/internal/tracing"
)

// AddRedirect takes the place of any for the same calls. It holds for every call made after it returns.
func (h *Hops) AddRedirect(r tracing.Redirect) error {
	h.services.Reload()
	list := h.services.Get()
	to, err := list.Require(r.To)
	var from system.Service
	if err == nil && r.From != "" {
		from, err = list.Require(r.From)
	}
	r.Match = strings.TrimSpace(r.Match)
	if err != nil {
		return err
	} else if err := r.Check(); err != nil {
		return host.Fail(host.CodeInvalidArgument, "%w", err)
	} else if from.Window != "" {
		return host.Fail(host.CodeInvalidArgument, "%s runs in the window on %s: add its redirects there", from.Name, from.Window)
	} else if to.Address == "" {
		return host.Fail("no_host", "%s has no host to redirect to: give it one, such as http://localhost:3000", to.Name)
	}
	return h.Configure(func(s *Settings) { s.Redirects = append(slices.DeleteFunc(s.Redirects, r.Same), r) })
}

// RemoveRedirect removes the redirect of a service's calls for a prefix. Its code is redirect_not_found.
func (h *Hops) RemoveRedirect(from, match string) error {
	r := tracing.Redirect{From: from, Match: match}
	if !slices.ContainsFunc(h.Settings.Get().Redirects, r.Same) {
		return host.Fail("redirect_not_found", "%s has no redirect for %q", cmp.Or(from, "\"every service\""), match)
	}
	return h.Configure(func(s *Settings) { s.Redirects = slices.DeleteFunc(s.Redirects, r.Same) })
}

func (h *Hops) repoint(rename services.Rename) error {
	return h.Configure(func(s *Settings) {
		for i := range s.Redirects {
			for _, name := range []*string{&s.Redirects[i].From, &s.Redirects[i].To} {
				if *name == rename.From {
					*name = rename.To
				}
			}
		}
	})
}

func (h *Hops) rulesFile(service string) string {
	return filepath.Join(store.WorkspaceCacheDir(h.host.Root), "redirects", store.Key(filepath.Join(h.host.Root, service)))
}

// writeRules brings up to date the file of each service that has been started, and of those that are starting.
// A file needs no collector, and a tracer that reads it before each call is never behind.
func (h *Hops) writeRules(starting ...string) (err error) {
	h.writingRules.Lock()
	defer h.writingRules.Unlock()
	list, redirects := h.services.Get(), slices.Clone(h.Settings.Get().Redirects)
	for i, r := range redirects {
		from, _ := list.Find(r.From)
		redirects[i].From = cmp.Or(from.RunsAs, r.From)
	}
	for _, name := range append(slices.Collect(maps.Keys(h.rules)), starting...) {
		rules := tracing.Rules(name, redirects, func(to string) string {
			service, _ := list.Find(to)
			return service.Address
		})
		if rules == h.rules[name] && !slices.Contains(starting, name) {
			continue
		}
		file := h.rulesFile(name)
		h.rules[name] = rules
		if rules != "" {
			err = errors.Join(err, store.Write(file, []byte(rules)))
		} else if gone := os.Remove(file); !errors.Is(gone, fs.ErrNotExist) {
			err = errors.Join(err, gone)
		} else {
			err = errors.Join(err, store.MakeDir(filepath.Dir(file)))
		}
	}
	return err
}
