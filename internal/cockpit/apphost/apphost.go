// Package apphost runs the projects of an Aspire app host. It gives each launch of a host an endpoint for Aspire's IDE
// protocol, and starts each project that the host asks for as a service.
package apphost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/system/aspire"
	"flightdeck/profiles"
)

// AppHosts amends the launches of app hosts.
type AppHosts struct {
	host      *host.Host
	documents *documents.Documents
	solution  *solution.Solution
	runner    *run.Runner
	services  *services.Services
}

// New has every app host start with an endpoint.
func New(h *host.Host, documents *documents.Documents, solution *solution.Solution, runner *run.Runner, services *services.Services) *AppHosts {
	a := &AppHosts{host: h, documents: documents, solution: solution, runner: runner, services: services}
	runner.Amend(a.amend)
	return a
}

// system is one run of an app host, with its projects.
type system struct {
	*AppHosts
	run  *run.Run
	name string
	// profile and configuration are the host's, and inputs are what its build took in.
	profile, configuration string
	inputs                 dotnet.Inputs
	debug, untraced        bool

	mu        sync.Mutex
	resources []*resource
	// references holds the proxies' addresses that the projects were given, by resource.
	references map[string][]string
	ending     bool
}

func (a *AppHosts) amend(_ context.Context, launch *run.Launch) error {
	if !launch.AppHost {
		return nil
	}
	s := &system{
		AppHosts: a, run: launch.Run, name: cmp.Or(launch.Name, launch.Title, "the app host"),
		profile: launch.Config.Env()["DOTNET_LAUNCH_PROFILE"], configuration: profiles.DefaultConfiguration,
		debug: launch.Debug, untraced: launch.Kind == run.InTerminal, references: map[string][]string{},
	}
	if launch.Profile != nil {
		s.configuration, s.inputs = cmp.Or(launch.Profile.Configuration, s.configuration), a.runner.Inputs(launch.Profile)
	}
	endpoint, err := aspire.Listen(s)
	if err != nil {
		return err
	}
	for name, value := range endpoint.Variables(launch.Debug) {
		launch.Config.SetEnv(name, value)
	}
	// The projects end first, since they flush their telemetry to the dashboard, and wait for it if it is gone.
	launch.Run.BeforeStop(s.stopProjects)
	launch.Run.OnEnd(func(run.Outcome) {
		s.stopProjects()
		endpoint.Close()
		a.services.ForgetHosted(launch.Run)
	})
	return nil
}

func (s *system) stopProjects() {
	s.mu.Lock()
	s.ending = true
	resources := slices.Clone(s.resources)
	s.mu.Unlock()
	var stopping sync.WaitGroup
	for _, r := range resources {
		stopping.Go(r.stop)
	}
	stopping.Wait()
}

// Refused implements aspire.Launcher.
func (s *system) Refused(err error) {
	s.host.Alerts.Raise(host.Alert{
		Key: "apphost", Level: host.LevelFailure, Text: fmt.Sprintf("%s asked for a project that cannot start: %v.", s.name, err),
	})
}

// Launch implements aspire.Launcher.
func (s *system) Launch(ctx context.Context, request aspire.Request, session *aspire.Session) error {
	r, err := s.resourceFor(request)
	if err != nil {
		return err
	}
	key := "apphost:" + r.name
	s.host.Alerts.Clear(key)
	project, err := s.ownProject(request.Project)
	var profile profiles.Profile
	if err == nil {
		profile, err = s.profileFor(project, request)
	}
	if err == nil {
		err = r.serve(ctx, session, s.hosted(r, profile, request))
	}
	if err != nil {
		r.release()
	}
	// A run that has failed raises its own alert, and Aspire shows the reason nowhere.
	if _, reported := errors.AsType[runFailure](err); err != nil && !reported && !errors.Is(err, context.Canceled) {
		s.host.Alerts.Raise(host.AlertFor(key, host.LevelFailure, fmt.Errorf("%s cannot start: %w", r.name, err)))
	}
	return err
}

func (s *system) hosted(r *resource, profile profiles.Profile, request aspire.Request) services.Hosted {
	return services.Hosted{
		Name: r.name, Host: s.run, HostName: s.name, Profile: profile, Env: projectEnv(request), Args: request.Args,
		Debug: s.debug && !request.NoDebug, Untraced: s.untraced, Restart: r.restart,
		Built: func() bool {
			return profile.Configuration == s.configuration && s.inputs.Files[profile.Project] && !s.inputs.Changed()
		},
	}
}

// noteProxies tells the services where the host's proxies listen. A project's own launch profile names its proxies, and
// the projects that refer to it are given them too.
func (s *system) noteProxies(r *resource, hosted services.Hosted) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.references, aspire.Request{Env: hosted.Env}.References())
	r.profileURLs = hosted.Profile.ApplicationURLs.List()
	for _, each := range s.resources {
		s.services.SetProxies(each.name, slices.Concat(each.profileURLs, s.references[each.key]))
	}
}
