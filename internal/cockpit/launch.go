package cockpit

import (
	"reflect"
	"sync"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/profiles"
)

const profilesKey = "launch-profiles"

// Launch holds the launch profiles, and follows the files that they come from.
// While one of those is broken, its last good profiles stay.
type Launch struct {
	Topic[profiles.Catalog]
	Build *Build
	c     *Cockpit

	mu      sync.Mutex
	watches watchSet
}

func newLaunch(c *Cockpit) *Launch { return &Launch{c: c, Build: newBuild(c)} }

func (l *Launch) start() {
	l.reload()
	l.c.Solution.Subscribe(func(*workspace.Solution) { l.reload() })
	l.Build.start()
}

func (l *Launch) store() profiles.Store { return profiles.Store{Solution: l.c.Solution.Get()} }

// Current reads the files again, for a caller that may be ahead of the watcher.
func (l *Launch) Current() profiles.Catalog {
	l.c.Solution.Reload()
	l.reload()
	return l.Get()
}

func (l *Launch) reload() {
	l.mu.Lock()
	defer l.mu.Unlock()
	source := l.store()
	l.watches.replace(source.Sources(), func(file string) func() { return l.c.watcher.File(file, l.reload) })
	catalog := source.Load(l.Get())
	if reflect.DeepEqual(catalog, l.Get()) {
		return
	}
	// The solution's problems come last, and it reports those itself.
	problems := catalog.Problems[:len(catalog.Problems)-len(source.Solution.Problems)]
	l.c.Problems.Replace(profilesKey, diagnosticsOf(problems))
	if len(problems) > 0 {
		l.c.Alerts.Raise(alertFor(profilesKey, LevelCaution, &problems[0]))
	} else {
		l.c.Alerts.Clear(profilesKey)
	}
	l.Set(catalog)
}

// change runs a change to the files, and publishes the result before it returns.
func (l *Launch) change(apply func(profiles.Store) error) error {
	l.c.Solution.Reload()
	defer l.reload()
	return apply(l.store())
}

// Use makes a profile the active one.
func (l *Launch) Use(id string) error {
	return l.change(func(s profiles.Store) error { return s.Use(id) })
}

// Add stores a new profile, and returns its id: the one given, or if that is
// taken, that with a number after it.
func (l *Launch) Add(profile profiles.Profile) (id string, err error) {
	err = l.change(func(s profiles.Store) error {
		id, err = s.Add(profile)
		return err
	})
	return id, err
}

// Save stores the changes that were made from before to after, a new id among them.
func (l *Launch) Save(before, after profiles.Profile) error {
	return l.change(func(s profiles.Store) error { return s.Save(before, after) })
}

// Delete removes a profile.
func (l *Launch) Delete(id string) error {
	return l.change(func(s profiles.Store) error { return s.Delete(id) })
}

// Import takes in the launchSettings of every project, or one file if it is named.
// project says whose profiles that file holds, where that cannot be told.
func (l *Launch) Import(file, project string) (result profiles.Imported, err error) {
	err = l.change(func(s profiles.Store) error {
		result, err = s.Import(file, project)
		return err
	})
	return result, err
}
