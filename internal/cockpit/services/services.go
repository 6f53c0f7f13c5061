// Package services runs the configurations of launch.json, and the launch profiles, side by side.
// It starts each through package run, and adds what a service has beyond a program: its tasks,
// its readiness, its log, its place on a canvas, and the requests that are sent to it.
package services

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/launchprofiles"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
	"flightdeck/internal/system"
	"flightdeck/internal/system/tasks"
)

const servicesKey = "services"

// Services publishes the list of services and canvases.
//
// A run's changes of state take mu, so mu is never held while a run is begun, changed or stopped.
type Services struct {
	*host.Topic[List]
	Logs *system.Logs
	// Printed carries every line as it is logged. A slow inline subscriber slows the service down.
	Printed *host.Event[Output]
	// Requests are the kept requests of all services, the latest first.
	Requests *host.Topic[[]system.Exchange]
	// Asked is for the windows to put a question to the person.
	Asked *host.Event[*Question]
	// Repointed says that what was kept for one name now belongs to another.
	Repointed *host.Event[Rename]

	host      *host.Host
	documents *documents.Documents
	solution  *solution.Solution
	profiles  *launchprofiles.Profiles
	debugger  *debug.Debugger
	runner    *run.Runner

	list      host.Publisher[List]
	printed   host.Emitter[Output]
	requests  host.Publisher[[]system.Exchange]
	asked     host.Emitter[*Question]
	repointed host.Emitter[Rename]
	// loads counts the times that the files or the settings were read.
	loads host.Counter

	file        store.Record[system.Saved]
	requestFile store.Record[[]system.Exchange]
	secrets     *requestSecrets
	tasks       tasks.Runner
	hops        HopSharing
	// asking is held by the one service that is asking the person something.
	asking chan struct{}
	// edits watches the running services' files, with a watcher of its own.
	edits func() *system.Edits

	storing sync.Mutex
	loading sync.Mutex
	watches host.WatchSet

	mu              sync.Mutex
	catalog         system.Catalog
	saved           system.Saved
	listed          []system.Service // the catalog's services, all shown as stopped
	hosted          []*hostedService
	adapterProblems map[string]system.Problem
	runs            map[string]*serviceRun // the latest run of each service
	waiting         map[string]string      // why a canvas has not started a service
	windows         []*window
	remote          map[string]remoteService
	newsSerial      int // the Serial of the last news for other windows
	canvasTasks     []*tasks.Use
	unstored        []func([]system.Exchange) []system.Exchange
	// profilesChanged closes when the launch profiles differ from those that the catalog was made from.
	profilesChanged <-chan struct{}
	senders         []func(*system.Exchange) (done func())
}

// Output is some lines of one service.
type Output struct {
	Service, Category string
	system.Printed
}

// Rename says that a service has a new name.
type Rename struct{ From, To string }

// New reads the services' files. It starts no service.
func New(h *host.Host, documents *documents.Documents, solution *solution.Solution, launchProfiles *launchprofiles.Profiles,
	debugger *debug.Debugger, runner *run.Runner,
) *Services {
	s := &Services{
		host: h, documents: documents, solution: solution, profiles: launchProfiles, debugger: debugger, runner: runner,
		Logs: &system.Logs{}, asking: make(chan struct{}, 1), runs: map[string]*serviceRun{}, waiting: map[string]string{},
		file:        store.Record[system.Saved]{Path: h.PersonalFile("services.json"), Version: 1},
		requestFile: store.Record[[]system.Exchange]{Path: h.PersonalFile("requests.json"), Version: 2},
		secrets:     newRequestSecrets(h),
	}
	s.Topic, s.Requests = &s.list.Topic, &s.requests.Topic
	s.Printed, s.Asked, s.Repointed = &s.printed.Event, &s.asked.Event, &s.repointed.Event
	s.tasks.LockBuilds = dotnet.Builder{Root: h.Root}.Lock
	s.edits = sync.OnceValue(func() *system.Edits {
		watcher := store.NewWatcher()
		context.AfterFunc(h.Context(), watcher.Close)
		return system.NewEdits(watcher)
	})
	s.declareCommands()
	s.followFiles()
	s.loadRequests()
	runner.Amend(s.followF5)
	debugger.NameSessions(s.session)
	h.OnClose(s.endCanvasTasks)
	if h.GUI {
		host.Follow(h, &s.loads.Topic, func(int) { s.checkAdapters(h.Context()) })
		s.joinWindows()
	}
	return s
}

// publish brings the list up to date with the runs.
func (s *Services) publish() { s.change(func() {}) }

// change runs apply under the lock, and publishes what it has changed.
func (s *Services) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
	list := List{Problems: s.catalog.Problems, Fault: s.catalog.Fault, Added: s.saved.Projects}
	for _, service := range s.listed {
		if s.hostedIndex(service.Name) >= 0 {
			continue
		}
		if problem, lacks := s.adapterProblems[service.Name]; lacks && service.Debug {
			service.Problems = append(slices.Clip(service.Problems), problem)
		}
		list.Services = append(list.Services, s.runs[service.Name].overlay(service))
	}
	for _, name := range slices.Sorted(maps.Keys(s.runs)) {
		r := s.runs[name]
		if r.hosted == nil && !r.over() && s.catalog.Find(name) == nil { // it has left launch.json, and can still be stopped
			list.Services = append(list.Services, r.overlay(r.service))
		}
	}
	for _, h := range slices.SortedFunc(slices.Values(s.hosted), func(a, b *hostedService) int { return cmp.Compare(a.Name, b.Name) }) {
		r := s.runs[h.Name]
		service := r.overlay(r.service)
		service.Proxies = h.proxies
		list.Services = append(list.Services, service)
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
		s.list.Set(list)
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
		refusal = change(&changed, catalog)
		if refusal == nil {
			changed.Remember(catalog)
			*saved = changed
		}
	})
	s.Reload()
	return errors.Join(refusal, err)
}
