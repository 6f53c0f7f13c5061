package profiles

import (
	"fmt"
	"slices"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

// Imported says what an import did.
type Imported struct {
	Added   []string // ids
	Skipped []Skipped
	// Problems are the faults of launchSettings files, whose other profiles were imported.
	Problems []store.Problem
}

// With adds the profiles that an import skipped, and its problems, to the catalog's own lists.
func (c Catalog) With(result Imported) Catalog {
	c.Skipped, c.Problems = union(c.Skipped, result.Skipped), union(c.Problems, result.Problems)
	return c
}

func union[T comparable](items, more []T) []T {
	return slices.Concat(items, slices.DeleteFunc(slices.Clone(more), func(item T) bool { return slices.Contains(items, item) }))
}

// Import writes launchSettings profiles into the file: those of every project, or those of the file source if it is set.
// It brings followed profiles up to date, restores deleted ones, and replaces nothing that the person wrote. project
// names the project that source belongs to, where that cannot be worked out.
func (s Store) Import(source, project string) (Imported, error) {
	var result Imported
	before := s.Load(Catalog{})
	err := s.edit(func(edit *session) error {
		sources, err := edit.sourcesFor(source, project)
		if err != nil {
			return err
		}
		result = Imported{}
		edit.current.memory.Everything = edit.current.memory.Everything || source == ""
		for _, d := range sources {
			result.Skipped, result.Problems = append(result.Skipped, d.skipped...), append(result.Problems, d.problems...)
			result.Skipped = append(result.Skipped, edit.importFrom(d)...)
		}
		if len(sources.profiles()) == 0 && len(result.Problems) > 0 {
			return &result.Problems[0]
		}
		had := takenIDs(before.Profiles, nil)
		for _, profile := range edit.current.profiles {
			if !before.Stored || !had[profile.ID] {
				result.Added = append(result.Added, profile.ID)
			}
		}
		return edit.finish()
	})
	return result, err
}

func (s *session) sourcesFor(source, project string) (discovery, error) {
	if source == "" {
		return s.all, nil
	}
	source = store.Resolve(source)
	if i := slices.IndexFunc(s.all,
		func(d *discovered) bool { return store.Resolve(d.LaunchSettings) == source && !d.absent }); i >= 0 {
		return s.all[i : i+1], nil
	}
	owner, err := s.ownerOf(source, project)
	if err != nil {
		return nil, err
	}
	foreign := offerOf(s.Solution, owner, source)
	if foreign.absent {
		return nil, &store.Problem{File: source, Message: "does not exist"}
	}
	foreign.profiles = slices.DeleteFunc(foreign.profiles, func(p Profile) bool { return p.Name == "" })
	others := slices.DeleteFunc(discover(s.Solution), func(d *discovered) bool { return d.File == owner.File })
	append(others, foreign).assignIDs()
	return discovery{foreign}, nil
}

// ownerOf finds the project for a file that is no project's own launchSettings.
func (s *session) ownerOf(source, project string) (workspace.Project, error) {
	if project != "" {
		named := workspace.Describe(store.Resolve(project))
		if named.Unavailable != "" {
			return named, fail(CodeUnresolved, "%s: %s", project, named.Unavailable)
		}
		return named, nil
	}
	if enclosing, ok := s.Solution.ProjectOf(source); ok {
		return enclosing, nil
	}
	running := slices.DeleteFunc(slices.Clone(s.all), func(d *discovered) bool { return !d.runs() })
	if len(running) != 1 {
		return workspace.Project{}, fail(CodeUnresolved,
			"%s lies in no project's folder; say which project its profiles start with --project", source)
	}
	return running[0].Project, nil
}

// importFrom adds the profiles that are missing, and lists those whose id the person has already used.
func (s *session) importFrom(d *discovered) (kept []Skipped) {
	for _, offered := range d.profiles {
		own := offered.Source == d.LaunchSettings || offered.Name == ""
		key := originKey{offered.Project, offered.Name}
		if own && slices.ContainsFunc(s.current.memory.Imports, func(o origin) bool {
			return o.key() == key && s.index(o.ID) >= 0
		}) {
			continue
		}
		if offered.Name == "" && slices.ContainsFunc(s.current.profiles, func(p Profile) bool {
			return p.Project == offered.Project
		}) {
			s.remember(originOf("", offered))
			continue
		}
		link := offered.ID
		switch i := s.index(offered.ID); {
		case i < 0 && !takenIDs(nil, s.faults)[offered.ID]:
			s.relink(offered.ID, "")
			s.current.profiles = append(s.current.profiles, offered)
		case i < 0 || !s.current.profiles[i].Same(offered):
			link = ""
			reason := fmt.Sprintf("there is already a different profile %q, which is kept; rename it and import again", offered.ID)
			kept = append(kept, Skipped{offered.Name, offered.Source, reason})
		}
		if own {
			s.remember(originOf(link, offered))
		}
	}
	return kept
}

func (s *session) remember(from origin) {
	imports := slices.DeleteFunc(slices.Clone(s.current.memory.Imports), func(o origin) bool { return o.key() == from.key() })
	imports = append(imports, from)
	s.current.memory.Imports = imports
}
