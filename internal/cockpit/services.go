package cockpit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/system"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/system/tasks"
	"flightdeck/profiles"
)

const servicesKey = "services"

// Services runs the configurations of launch.json, and the launch profiles, side by side.
//
// One goroutine owns each run, from its first task to its last. Its lock is
// never held across a call to a debug session, whose callbacks take it.
type Services struct {
	Topic[ServiceList]
	Logs *system.Logs
	// Printed carries every line as it is logged. A slow subscriber slows the service down.
	Printed Event[ServiceOutput]
	// Requests are the kept requests of all services, the latest first.
	Requests Topic[[]system.Exchange]
	// Asked is for the windows to put a question to the person.
	Asked Event[*ServiceQuestion]
	// Repointed says that what was kept for one name is now another's.
	Repointed Event[Rename]

	c        *Cockpit
	file     store.Record[system.Saved]
	requests store.Record[[]system.Exchange]
	finder   adapters.Finder
	tasks    tasks.Runner
	// building and asking are each held by one service at a time.
	building, asking chan struct{}
	// edits watches the running services' files, apart from the few that the cockpit watches.
	edits func() *system.Edits
	loads Topic[int]

	storing sync.Mutex
	loading sync.Mutex
	watches watchSet

	mu          sync.Mutex
	catalog     system.Catalog
	saved       system.Saved
	listed      []system.Service // the catalog's, as if stopped
	lacking     map[string]system.Problem
	runs        map[string]*serviceRun // the last of each service
	waiting     map[string]string      // why a canvas has not started a service
	windows     []*serviceWindow
	remote      map[string]remoteService
	told        int // the Serial of the last news for other windows
	canvasTasks []*tasks.Use
	unstored    []func([]system.Exchange) []system.Exchange
	amenders    []func(context.Context, *Starting) error
	senders     []func(*system.Exchange) (done func())
}

// ServiceOutput is some lines of one service.
type ServiceOutput struct {
	Service, Category string
	system.Printed
}

func newServices(c *Cockpit) *Services {
	s := &Services{
		c: c, Logs: &system.Logs{}, building: make(chan struct{}, 1), asking: make(chan struct{}, 1),
		runs: map[string]*serviceRun{}, waiting: map[string]string{},
		file:     store.Record[system.Saved]{Path: c.personalFile("services.json"), Version: 1},
		requests: store.Record[[]system.Exchange]{Path: c.personalFile("requests.json"), Version: 1},
	}
	s.tasks.LockBuilds = func(ctx context.Context) (func(), error) { return dotnetBuilds(c).Lock(ctx) }
	s.edits = sync.OnceValue(func() *system.Edits {
		watcher := store.NewWatcher()
		context.AfterFunc(c.ctx, watcher.Close)
		return system.NewEdits(watcher)
	})
	return s
}

func (s *Services) start() {
	configure := func(settings.Layers) error {
		defer s.loads.Update(func(n int) int { return n + 1 })
		return s.finder.Configure(s.c.Settings.Trusted())
	}
	s.c.Settings.Apply(servicesKey, configure)
	s.c.Trust.Subscribe(func(bool) { s.c.Alerts.Report("settings:"+servicesKey, configure(nil)) })
	s.reload()
	s.c.Launch.Subscribe(func(profiles.Catalog) { s.reload() })
	s.c.watcher.File(s.file.Path, s.reload)
	s.c.watcher.Dir(s.c.Root, func(paths []string) {
		if slices.ContainsFunc(paths, launchjson.IsWorkspace) {
			s.reload()
		}
	})
	kept, err := s.requests.Load()
	s.c.Alerts.Report("requests", err)
	s.Requests.Set(kept)
	s.c.onClose(s.endCanvasTasks)
	if s.c.Options.GUI {
		s.c.Go(func(ctx context.Context) error {
			s.loads.Follow(ctx, func(int) { s.checkAdapters(ctx) })
			return nil
		})
		s.meetWindows()
	}
}

// Current reads the files again, and looks for each service's debug adapter.
func (s *Services) Current(ctx context.Context) ServiceList {
	s.c.Launch.Current()
	s.reload()
	s.checkAdapters(ctx)
	return s.Get()
}

func (s *Services) reload() {
	s.loading.Lock()
	defer s.loading.Unlock()
	saved, err := s.file.Load()
	s.mu.Lock()
	previous := s.catalog
	if err != nil {
		saved = s.saved
	}
	s.mu.Unlock()
	s.c.Alerts.Report("saved-services", err)
	catalog := system.Load(s.c.Solution.Get(), s.c.Launch.Get(), saved.Projects, previous)
	s.watches.replace(catalog.Sources, func(file string) func() { return s.c.watcher.File(file, s.reload) })
	var listed []system.Service
	for _, d := range catalog.Definitions {
		listed = append(listed, d.Describe(saved.Services[d.Name]))
	}
	if !slices.Equal(catalog.Problems, previous.Problems) {
		s.c.Problems.Replace(servicesKey, diagnosticsOf(catalog.Problems))
		if s.c.Alerts.Clear(servicesKey); len(catalog.Problems) > 0 {
			s.c.Alerts.Raise(alertFor(servicesKey, LevelCaution, cmp.Or(catalog.Fault, &catalog.Problems[0])))
		}
	}
	if solution := s.c.Solution.Get(); len(listed) > 0 && len(solution.Projects)+len(solution.Problems) == 0 {
		s.c.Alerts.Clear(solutionKey) // services need no .NET project
	}
	s.change(func() {
		s.catalog, s.saved, s.listed = catalog, saved, listed
		for _, r := range s.runs {
			if now := catalog.Find(r.name); now != nil && !r.definition.Launch.Same(now.Launch) {
				r.edited = true
			}
		}
	})
	s.loads.Update(func(n int) int { return n + 1 })
}

func (s *Services) checkAdapters(ctx context.Context) {
	s.mu.Lock()
	definitions := s.catalog.Definitions
	s.mu.Unlock()
	s.finder.Forget()
	lacking := map[string]system.Problem{}
	for _, d := range definitions {
		config := maps.Clone(d.Launch.Config)
		// To find debugpy is to run the project's Python.
		if kind := config.Kind(); kind == "" || kind == launchjson.Python && !s.c.Trust.Get() {
			continue
		}
		adapters.Complete(config, d.Project)
		if _, err := s.findDebugger(ctx, config); err != nil {
			lacking[d.Name] = system.Problem{Code: system.CodeAdapterMissing, Message: err.Error()}
		}
	}
	s.change(func() { s.lacking = lacking })
}

// change runs apply under the lock, and publishes what it has changed.
func (s *Services) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
	list := ServiceList{Problems: s.catalog.Problems, Fault: s.catalog.Fault, Added: s.saved.Projects}
	for _, service := range s.listed {
		if problem, lacks := s.lacking[service.Name]; lacks && service.Debug {
			service.Problems = append(slices.Clip(service.Problems), problem)
		}
		list.Services = append(list.Services, s.runs[service.Name].overlay(service))
	}
	for _, name := range slices.Sorted(maps.Keys(s.runs)) {
		if r := s.runs[name]; !r.over && s.catalog.Find(name) == nil { // it has left launch.json, and can still be stopped
			list.Services = append(list.Services, r.overlay(r.service))
		}
	}
	list.Services = s.withRemote(list.Services)
	for i := range list.Services {
		if service := &list.Services[i]; !service.State.Active() {
			service.Doing = s.waiting[service.Name]
		}
	}
	list.Canvases, list.Canvas = s.saved.AllCanvases(s.catalog.Suggested)
	list.Missing = s.saved.Missing(s.catalog, list.Canvases, func(name string) bool {
		_, remote := s.remote[name]
		return remote || s.catalog.Find(name) != nil
	})
	if !reflect.DeepEqual(list, s.Get()) {
		s.Set(list)
	}
}

// save changes what is stored, and publishes it. Nothing is stored if change fails.
func (s *Services) save(change func(*system.Saved, system.Catalog) error) error {
	s.mu.Lock()
	catalog := s.catalog
	s.mu.Unlock()
	var refusal error
	err := s.file.Update(func(saved *system.Saved) {
		changed := saved.Clone()
		if refusal = change(&changed, catalog); refusal == nil {
			changed.Remember(catalog)
			*saved = changed
		}
	})
	s.reload()
	return errors.Join(refusal, err)
}
