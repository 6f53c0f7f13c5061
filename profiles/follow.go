package profiles

import (
	"fmt"
	"slices"
)

// memory records what was imported into launch-profiles.toml. It is needed to distinguish the person's changes from
// changes to launchSettings, and a profile that the person deleted from a new one.
type memory struct {
	// Everything says that projects which are added later are followed too.
	Everything bool     `json:"everything"`
	Imports    []origin `json:"imports"`
}

// origin is a launchSettings profile as it was when it was last written to the file.
type origin struct {
	ID      string  `json:"id"` // the id in the file, or "" once the person has deleted the profile
	Name    string  `json:"name"`
	Profile Profile `json:"profile"`
	URLs    string  `json:"urls"` // as written, which Profile's JSON does not keep
}

func originOf(id string, offered Profile) origin {
	return origin{id, offered.Name, offered, string(offered.ApplicationURLs)}
}

func (o origin) base() Profile {
	o.Profile.ApplicationURLs = URLs(o.URLs)
	return o.Profile.complete()
}

type originKey struct{ project, name string }

func (o origin) key() originKey { return originKey{o.Profile.Project, o.Name} }

// followed is the file's profiles brought up to date with launchSettings.
type followed struct {
	profiles []Profile
	memory   memory    // what to remember once they are written
	sources  discovery // the projects that are followed
}

// follow applies what has changed in launchSettings since the import. A key that the person changed keeps the person's value.
func follow(stored *file, past memory, all discovery) followed {
	next := followed{profiles: slices.Clone(stored.profiles), memory: memory{Everything: past.Everything}}
	projects, offers, index := map[string]*discovered{}, map[originKey]Profile{}, map[string]int{}
	for _, d := range all {
		projects[d.relative] = d
		for _, profile := range d.profiles {
			offers[originKey{d.relative, profile.Name}] = profile
		}
	}
	for i, profile := range stored.profiles {
		index[profile.ID] = i
	}
	known, imported, gone := map[originKey]bool{}, map[string]bool{}, map[string]bool{}
	for _, from := range past.Imports {
		d := projects[from.Profile.Project]
		imported[from.Profile.Project] = true
		offered, present := offers[from.key()]
		i, inFile := index[from.ID]
		switch {
		case inFile && present:
			next.profiles[i] = offered.withChanges(from.base(), stored.profiles[i])
			next.profiles[i].ID, next.profiles[i].Line = from.ID, stored.profiles[i].Line
			from = originOf(from.ID, offered)
		case inFile && d.withdrew(from.Name) && stored.profiles[i].Same(from.base()):
			gone[from.ID] = true
			continue
		case inFile:
			next.profiles[i].Name, next.profiles[i].SourceFault = from.Name, d.faultOf(from.Name)
		}
		known[from.key()] = true
		next.memory.Imports = append(next.memory.Imports, from)
	}
	next.profiles = slices.DeleteFunc(next.profiles, func(p Profile) bool { return gone[p.ID] })
	next.sources = slices.DeleteFunc(slices.Clone(all), func(d *discovered) bool {
		return !past.Everything && !imported[d.relative]
	})
	next.addNew(stored, known, imported)
	return next
}

// withdrew reports whether a profile that is no longer offered was removed on purpose. That is not so if its file is
// broken or gone.
func (d *discovered) withdrew(name string) bool {
	return d != nil && name != "" && !d.absent && !d.broken && !slices.Contains(d.faulty, name)
}

// faultOf says where and why the launchSettings profile of this name cannot be read, or returns "".
func (d *discovered) faultOf(name string) string {
	switch {
	case d == nil:
		return ""
	case d.broken:
		return d.problems[0].Error()
	}
	if i := slices.Index(d.faulty, name); i >= 0 {
		return d.problems[i].Error()
	}
	return ""
}

func (f *followed) addNew(stored *file, known map[originKey]bool, imported map[string]bool) {
	taken := takenIDs(f.profiles, stored.faults)
	for _, offered := range f.sources.profiles() {
		standIn := offered.Name == "" && imported[offered.Project]
		if !known[originKey{offered.Project, offered.Name}] && !standIn {
			offered.ID = freeID(offered.ID, taken)
			taken[offered.ID] = true
			f.profiles, f.memory.Imports = append(f.profiles, offered), append(f.memory.Imports, originOf(offered.ID, offered))
		}
	}
}

func takenIDs(profiles []Profile, faults []fault) map[string]bool {
	taken := map[string]bool{}
	for _, profile := range profiles {
		taken[profile.ID] = true
	}
	for _, fault := range faults {
		taken[fault.id] = true
	}
	return taken
}

// freeID is wanted, or else the first of "wanted 2", "wanted 3"... that is not taken.
func freeID(wanted string, taken map[string]bool) string {
	id := wanted
	for n := 2; taken[id]; n++ {
		id = fmt.Sprintf("%s %d", wanted, n)
	}
	return id
}
