package services

import (
	"context"
	"slices"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/system"
	"flightdeck/profiles"
)

// Hosted is a project that an app host has asked for. It is listed as a service until its host's run ends.
type Hosted struct {
	Name string
	// Host is the app host's run, and HostName is what the person knows it as.
	Host     *run.Run
	HostName string
	Profile  profiles.Profile
	// Env and Args go over the profile's. They may hold any secret, so they are never listed.
	Env  map[string]string
	Args []string
	// Built reports whether the host's build of the project still holds.
	Built           func() bool
	Debug, Untraced bool
	// Restart stops the project and begins it again, with no word from its host.
	Restart func(context.Context) error
}

type hostedService struct {
	Hosted
	definition *system.Definition
	proxies    []string
}

func (h *hostedService) describe() system.Service {
	service := h.definition.Describe(system.Settings{})
	service.Profile, service.HostedBy, service.Debug = false, h.HostName, h.Debug
	service.Host = system.HostAmong(profiles.URLs(h.Env["ASPNETCORE_URLS"]).List())
	service.Address = service.Host
	return service
}

// BeginHosted begins a project of an app host. observe is given the run before it begins.
func (s *Services) BeginHosted(hosted Hosted, observe func(*run.Run)) error {
	session, solution := s.debugger.SessionFor(hosted.Name), s.solution.Get()
	h := &hostedService{Hosted: hosted, definition: &system.Definition{
		Name: hosted.Name, Launch: system.ForProfile(hosted.Profile, solution.Dir), Folder: solution.Root, File: hosted.Profile.Project,
	}}
	service := h.describe()
	var begun *serviceRun
	s.change(func() {
		if last := s.runs[h.Name]; last != nil && !last.over() {
			return
		}
		if i := s.hostedIndex(h.Name); i >= 0 {
			h.proxies, s.hosted[i] = s.hosted[i].proxies, h
		} else {
			s.hosted = append(s.hosted, h)
		}
		begun = s.newRecord(h.definition, service)
		begun.session, begun.hosted = session, &h.Hosted
		begun.run = s.runner.NewRun(run.Job{
			Kind: run.AsService, Session: session, Parent: h.Host,
			Resolve:  func(ctx context.Context, launch *run.Launch) error { return s.resolveHosted(ctx, begun, launch) },
			Complete: func(_ context.Context, launch *run.Launch) error { return s.completeHosted(begun, launch) },
			Log:      func(line string) { s.note(begun, "%s", line) },
			Restart:  func(ctx context.Context, _ host.Call) error { return hosted.Restart(ctx) },
		})
		s.follow(begun, service.Host)
		s.runs[h.Name] = begun
	})
	if begun == nil {
		return host.Fail(host.CodeInvalidArgument, "a service of the name %q is running already", hosted.Name)
	}
	observe(begun.run)
	begun.run.Begin()
	return nil
}

func (s *Services) resolveHosted(_ context.Context, r *serviceRun, launch *run.Launch) error {
	s.beginLog(r)
	launch.Name, launch.Folder, launch.Debug, launch.Untraced = r.name, r.definition.Folder, r.hosted.Debug, r.hosted.Untraced
	launch.Profile, launch.Args, launch.Env = &r.hosted.Profile, r.hosted.Args, r.hosted.Env
	launch.Built = r.hosted.Built()
	return nil
}

func (s *Services) completeHosted(r *serviceRun, launch *run.Launch) error {
	launch.UsePlan()
	s.watchEdits(r, r.definition.Launch)
	return nil
}

// SetProxies says at which addresses the app host passes calls on to one of its projects.
func (s *Services) SetProxies(name string, addresses []string) {
	s.change(func() {
		if i := s.hostedIndex(name); i >= 0 {
			s.hosted[i].proxies = addresses
		}
	})
}

// ForgetHosted takes the projects of an app host off the list. Their runs must be over.
func (s *Services) ForgetHosted(appHost *run.Run) {
	s.change(func() {
		for _, h := range s.hosted {
			if h.Host == appHost {
				delete(s.runs, h.Name)
			}
		}
		s.hosted = host.Without(s.hosted, func(h *hostedService) bool { return h.Host == appHost })
	})
}

// NameIsTaken reports whether an app host must give its project another name. A project hides a stopped service of its name.
func (s *Services) NameIsTaken(name string) bool {
	service, found := s.Get().Find(name)
	return found && (service.State.Active() || service.HostedBy != "" || service.Window != "")
}

// hostedIndex needs the lock.
func (s *Services) hostedIndex(name string) int {
	return slices.IndexFunc(s.hosted, func(h *hostedService) bool { return h.Name == name })
}

// RefuseStart explains that only its app host can start a project, since the host's proxies follow only its own starts.
func RefuseStart(name, appHost string) error {
	return host.Fail(host.CodeInvalidArgument, "%s belongs to the app host %s: start it from that host's dashboard", name, appHost)
}

// refuseChange fails for a project of an app host, which has nothing to configure.
func refuseChange(service system.Service) error {
	if service.HostedBy == "" {
		return nil
	}
	return host.Fail(host.CodeInvalidArgument, "%s belongs to the app host %s, whose code configures it", service.Name, service.HostedBy)
}
