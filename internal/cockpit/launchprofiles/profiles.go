// Package launchprofiles holds the launch profiles, and follows the files that they come from.
package launchprofiles

import (
	"reflect"
	"sync"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/profiles"
)

const profilesKey = "launch-profiles"

// Profiles publishes the launch profiles. While one of their files is broken, its last good profiles stay.
type Profiles struct {
	*host.Topic[profiles.Catalog]

	host     *host.Host
	solution *solution.Solution
	catalog  host.Publisher[profiles.Catalog]

	mu      sync.Mutex
	watches host.WatchSet
}

// New reads the solution's launch profiles.
func New(h *host.Host, solution *solution.Solution) *Profiles {
	p := &Profiles{host: h, solution: solution}
	p.Topic = &p.catalog.Topic
	p.declareCommands()
	host.OnChange(h, solution.Topic, func(*workspace.Solution) { p.reload() })
	p.reload()
	return p
}

func (p *Profiles) store() profiles.Store { return profiles.Store{Solution: p.solution.Get()} }

// Current reads the files again, for a caller that may have changed them before the watcher has noticed.
func (p *Profiles) Current() profiles.Catalog {
	p.solution.Reload()
	p.reload()
	return p.Get()
}

func (p *Profiles) reload() {
	p.mu.Lock()
	defer p.mu.Unlock()
	source := p.store()
	p.watches.Replace(source.Sources(), func(file string) func() { return p.host.Watcher.File(file, p.reload) })
	catalog := source.Load(p.Get())
	if reflect.DeepEqual(catalog, p.Get()) {
		return
	}
	// The solution's problems come last in the list. They are left out, because package solution reports them.
	problems := catalog.Problems[:len(catalog.Problems)-len(source.Solution.Problems)]
	p.host.Problems.Replace(profilesKey, host.DiagnosticsOf(problems))
	if len(problems) > 0 {
		p.host.Alerts.Raise(host.AlertFor(profilesKey, host.LevelCaution, &problems[0]))
	} else {
		p.host.Alerts.Clear(profilesKey)
	}
	p.catalog.Set(catalog)
}

// change runs a change to the files, and publishes the result before it returns.
func (p *Profiles) change(apply func(profiles.Store) error) error {
	p.solution.Reload()
	defer p.reload()
	return apply(p.store())
}

// Use makes a profile the active one.
func (p *Profiles) Use(id string) error {
	return p.change(func(s profiles.Store) error { return s.Use(id) })
}

// Add stores a new profile, and returns its id. If the given id is taken, a number is put after it.
func (p *Profiles) Add(profile profiles.Profile) (id string, err error) {
	err = p.change(func(s profiles.Store) error {
		id, err = s.Add(profile)
		return err
	})
	return id, err
}

// Save stores the changes from before to after, which may include a new id.
func (p *Profiles) Save(before, after profiles.Profile) error {
	return p.change(func(s profiles.Store) error { return s.Save(before, after) })
}

// Delete removes a profile.
func (p *Profiles) Delete(id string) error {
	return p.change(func(s profiles.Store) error { return s.Delete(id) })
}

// Import imports the launchSettings of every project, or only one file if it is named. project names the project that the
// file belongs to, where that cannot be worked out.
func (p *Profiles) Import(file, project string) (result profiles.Imported, err error) {
	err = p.change(func(s profiles.Store) error {
		result, err = s.Import(file, project)
		return err
	})
	return result, err
}
