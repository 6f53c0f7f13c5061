package services

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/system"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
	"flightdeck/profiles"
)

func (s *Services) followFiles() {
	configure := func(settings.Layers) error {
		defer s.loads.Increment()
		return s.runner.Adapters.Configure(s.host.Settings.Trusted())
	}
	s.host.Settings.Apply(servicesKey, configure)
	// This is inline, so that a service that starts right after the answer uses the workspace's adapters.
	s.host.Trust.SubscribeInline(func(bool) { s.host.Alerts.Report("settings:"+servicesKey, configure(nil)) })
	host.OnChange(s.host, s.profiles.Topic, func(profiles.Catalog) { s.catchUp() })
	s.Reload()
	s.host.Watcher.File(s.file.Path, s.Reload)
	s.host.Watcher.Dir(s.host.Root, func(paths []string) {
		if slices.ContainsFunc(paths, launchjson.IsWorkspace) {
			s.Reload()
		}
	})
}

// catchUp reloads the services if the launch profiles have changed since they were last loaded.
func (s *Services) catchUp() {
	s.mu.Lock()
	changed := s.profilesChanged
	s.mu.Unlock()
	select {
	case <-changed:
		s.Reload()
	default:
	}
}

// Current reads the files again, and looks for each service's debug adapter.
func (s *Services) Current(ctx context.Context) List {
	s.profiles.Current()
	s.Reload()
	s.checkAdapters(ctx)
	return s.Get()
}

// Reload reads the files again.
func (s *Services) Reload() {
	s.loading.Lock()
	defer s.loading.Unlock()
	saved, err := s.file.Load()
	s.mu.Lock()
	previous := s.catalog
	if err != nil {
		saved = s.saved
	}
	s.mu.Unlock()
	s.host.Alerts.Report("saved-services", err)
	launchProfiles, profilesChanged := s.profiles.Next()
	catalog := system.Load(s.solution.Get(), launchProfiles, saved.Projects, previous)
	s.watches.Replace(catalog.Sources, func(file string) func() { return s.host.Watcher.File(file, s.Reload) })
	var listed []system.Service
	for _, d := range catalog.Definitions {
		listed = append(listed, d.Describe(saved.Services[d.Name]))
	}
	if !slices.Equal(catalog.Problems, previous.Problems) {
		s.host.Problems.Replace(servicesKey, host.DiagnosticsOf(catalog.Problems))
		s.host.Alerts.Clear(servicesKey)
		if len(catalog.Problems) > 0 {
			s.host.Alerts.Raise(host.AlertFor(servicesKey, host.LevelCaution, cmp.Or(catalog.Fault, &catalog.Problems[0])))
		}
	}
	s.solution.SetProjectsOptional(len(listed) > 0)
	s.change(func() {
		s.catalog, s.saved, s.listed, s.profilesChanged = catalog, saved, listed, profilesChanged
		for _, r := range s.runs {
			if now := catalog.Find(r.name); now != nil && r.hosted == nil && !r.definition.Launch.Same(now.Launch) {
				r.edited = true
			}
		}
	})
	s.loads.Increment()
}

func (s *Services) checkAdapters(ctx context.Context) {
	s.mu.Lock()
	definitions := s.catalog.Definitions
	s.mu.Unlock()
	s.runner.Adapters.Forget()
	adapterProblems := map[string]system.Problem{}
	for _, d := range definitions {
		config := maps.Clone(d.Launch.Config)
		// Looking for debugpy runs the project's Python, which needs trust.
		if kind := config.Kind(); kind == "" || kind == launchjson.Python && !s.host.Trust.Get() {
			continue
		}
		adapters.Complete(config, d.Project)
		if err := s.runner.CheckAdapter(ctx, config); err != nil {
			adapterProblems[d.Name] = system.Problem{Code: system.CodeAdapterMissing, Message: err.Error()}
		}
	}
	s.change(func() { s.adapterProblems = adapterProblems })
}
