package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

// migratedID is the profile that a startup-project.json becomes.
const migratedID = "Default"

// Store reads and changes the launch profiles of a solution. It holds no state,
// and starts no process.
type Store struct{ Solution *workspace.Solution }

func (s Store) shared(name string) string {
	return filepath.Join(s.Solution.Dir, store.SharedFolder, name)
}

// path is the path of launch-profiles.toml.
func (s Store) path() string { return s.shared(workspace.ProfilesFile) }

func (s Store) memory() store.Record[memory] {
	return store.Record[memory]{Path: filepath.Join(store.PersonalDir(s.Solution.Dir), "launch-imports.json"), Version: 1}
}

// Sources lists the files that Load depends on, whether they exist or not.
func (s Store) Sources() []string {
	files := []string{s.path(), s.shared(workspace.StartupFile), s.memory().Path}
	for _, project := range s.Solution.Available() {
		files = append(files, project.LaunchSettings)
	}
	return files
}

// Load reads the profiles. A profile that a fault makes unreadable is taken from previous. Load writes nothing, except to
// migrate a startup-project.json that has no launch-profiles.toml beside it.
func (s Store) Load(previous Catalog) Catalog {
	c := Catalog{File: s.path(), dir: s.Solution.Dir, Skipped: skippedBySolution(s.Solution)}
	for _, other := range s.Solution.Choices {
		if other != s.Solution.File && s.Solution.File != "" {
			c.otherSolutions = append(c.otherSolutions, store.Display(s.Solution.Root, other))
		}
	}
	text, err := store.ReadText(s.path())
	if errors.Is(err, fs.ErrNotExist) && s.migrate(&c) {
		text, err = store.ReadText(s.path())
	}
	var stored *file
	c.Stored = !errors.Is(err, fs.ErrNotExist)
	if err == nil {
		stored, err = parseFile(s.path(), string(text))
	}
	switch {
	case !c.Stored:
		s.loadDiscovered(&c, previous)
	case err != nil:
		c.fault(*store.AsProblem(s.path(), err))
		c.keep(previous, func(Profile) bool { return true })
	default:
		s.loadStored(&c, stored, previous)
	}
	c.Problems = append(c.Problems, s.Solution.Problems...)
	if c.Fault == nil && len(c.Profiles) == 0 && len(c.Problems) > 0 {
		c.Fault = &c.Problems[0]
	}
	return c
}

func (c *Catalog) fault(problems ...store.Problem) {
	c.Problems = append(c.Problems, problems...)
	if c.Fault == nil && len(problems) > 0 {
		c.Fault = &problems[0]
	}
}

// report adds the skipped profiles and the faults of these projects' launchSettings to the catalog.
func (c *Catalog) report(sources discovery, previous Catalog) {
	for _, d := range sources {
		c.Skipped = append(c.Skipped, d.skipped...)
		c.fault(d.problems...)
		if len(d.problems) > 0 && !c.Stored {
			readable := len(c.Profiles)
			c.keep(previous, func(p Profile) bool { return p.Source == d.LaunchSettings && d.faultOf(p.Name) != "" })
			for i := readable; i < len(c.Profiles); i++ {
				c.Profiles[i].SourceFault = d.faultOf(c.Profiles[i].Name)
			}
		}
	}
}

func (s Store) loadDiscovered(c *Catalog, previous Catalog) {
	all := discover(s.Solution)
	c.Profiles = append(c.Profiles, all.profiles()...)
	if c.Active == "" && c.Fault == nil { // else a startup-project.json names what to start
		c.Active = all.defaultID(s.Solution)
	}
	c.report(all, previous)
}

func (s Store) loadStored(c *Catalog, stored *file, previous Catalog) {
	past, err := s.memory().Load()
	if err != nil {
		c.Problems = append(c.Problems, *store.AsProblem(s.memory().Path, err))
	}
	all := discover(s.Solution)
	current := follow(stored, past, all)
	c.Active, c.Profiles, c.faults = stored.active().Text, current.profiles, stored.faults
	for _, fault := range stored.faults {
		c.fault(*fault.Problem)
		c.keep(previous, func(p Profile) bool { return p.ID == fault.id })
	}
	c.report(current.sources, previous)
	c.Importable = len(importable(all, current))
	var reader msbuild.Reader
	for _, profile := range c.Profiles {
		if _, problem := c.projectOf(&reader, profile); problem != nil {
			c.Problems = append(c.Problems, *problem)
		}
	}
	if active, ok := lookUp(c.Profiles, c.Active); ok {
		c.Active = active.ID
	} else if c.Active != "" && !takenIDs(nil, stored.faults)[c.Active] {
		message := fmt.Sprintf("%s names %q, which is not a profile; %s", keyActive, c.Active, c.choices())
		c.Problems = append(c.Problems, store.Problem{File: c.File, Line: stored.active().Line, Message: message})
	}
}

// importable lists the launchSettings profiles that are neither followed nor in the file.
func importable(all discovery, current followed) []Profile {
	taken := takenIDs(current.profiles, nil)
	for _, d := range current.sources {
		for _, profile := range d.profiles {
			taken[profile.ID] = true
		}
	}
	return slices.DeleteFunc(all.profiles(), func(p Profile) bool { return p.Name == "" || taken[p.ID] })
}

// projectOf finds a profile's project file. A profile that starts an executable need not have one.
func (c Catalog) projectOf(reader *msbuild.Reader, profile Profile) (string, *store.Problem) {
	project, found := reader.Find(c.dir, profile.Project)
	var cause string
	switch {
	case profile.Project == "" && profile.Executable != "":
		return "", nil
	case profile.Project == "":
		cause = "it names no project"
	case !found:
		cause = profile.Project + " does not exist"
	case !workspace.IsProject(project) && !workspace.IsFileApp(project):
		cause = profile.Project + " is not a .csproj, .fsproj, .vbproj or .cs file"
	default:
		return project, nil
	}
	return "", c.problem(profile, cause)
}

// problem places a profile's fault in the file that it comes from.
func (c Catalog) problem(profile Profile, cause string) *store.Problem {
	file := c.File
	if profile.Line == 0 {
		file = cmp.Or(profile.Source, msbuild.Join(c.dir, profile.Project))
	}
	return &store.Problem{File: file, Line: profile.Line, Message: fmt.Sprintf("profile %q: %s", profile.ID, cause)}
}

// startup reads a startup-project.json as a profile. Without that file, the id is "".
func (s Store) startup() (Profile, error) {
	file := s.shared(workspace.StartupFile)
	root, err := keyed.ReadJSON(file)
	if errors.Is(err, fs.ErrNotExist) {
		return Profile{}, nil
	}
	if err != nil {
		return Profile{}, store.AsProblem(file, err)
	}
	project := root.Get("StartupProjectRelativePath")
	if project.Kind != keyed.String || project.Text == "" {
		return Profile{}, &store.Problem{
			File: file, Line: max(project.Line, root.Line), Message: "StartupProjectRelativePath must be the path of a project",
		}
	}
	return Profile{ID: migratedID, Name: migratedID, Project: project.Text}.complete(), nil
}

// migrate writes the file if there is a startup-project.json, and reports whether it did.
func (s Store) migrate(c *Catalog) bool {
	profile, err := s.startup()
	if profile.ID != "" {
		err = s.edit(func(*session) error { return nil })
		if err == nil {
			return true
		}
		c.Active, c.Profiles = profile.ID, []Profile{profile} // in a read-only folder, the profile is used from memory
	}
	if err != nil {
		c.fault(*store.AsProblem(s.path(), err))
	}
	return false
}
