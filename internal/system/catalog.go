package system

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/system/launchjson"
	"flightdeck/profiles"
)

// Definition is a service as its files define it.
type Definition struct {
	// Name is unique among all projects. The name in Entry may not be.
	Name string
	// Project is nil for a launch profile.
	Project *launchjson.Project
	Entry   launchjson.Entry
	// Launch is resolved as far as is possible without asking the person.
	Launch *Launch
	// Folder is the folder of the service's project, and File is the file that defines the service.
	Folder, File string

	twin int // the line of another configuration with the same name
}

// Catalog is the services of a workspace's projects, and the canvases that their files suggest.
type Catalog struct {
	Projects    []*launchjson.Project
	Definitions []*Definition
	Suggested   []canvas.Canvas
	Problems    []store.Problem
	// Fault is the first file that cannot be read at all.
	Fault *store.Problem
	// Sources are the files to watch.
	Sources []string
	// Departed holds the last Looks of each service that has disappeared since the first catalog was loaded.
	Departed map[string]Looks
}

// Load reads the workspace's own launch.json and .code-workspace, the projects that were added, and the profiles. A file
// that can no longer be parsed keeps the services that it had in previous.
func Load(solution *workspace.Solution, launch profiles.Catalog, added []string, previous Catalog) Catalog {
	var c Catalog
	for _, path := range slices.Concat([]string{solution.Root}, workspaceFiles(solution.Root), added) {
		if slices.Contains(added, path) && !exists(path) {
			c.Problems = append(c.Problems,
				store.Problem{File: path, Message: "the project is no longer there: remove it from the projects"})
			continue
		}
		for _, project := range launchjson.Read(path) {
			c.addProject(project, previous)
		}
	}
	for _, project := range c.Projects {
		c.define(project)
	}
	for _, profile := range launch.Profiles {
		d := &Definition{
			Name: c.unique(profile.ID, profile.ID+" (profile)"), Launch: ForProfile(profile, solution.Dir),
			Folder: solution.Root, File: profile.Source,
		}
		if profile.Line > 0 {
			d.File, d.Entry.Line = launch.File, profile.Line
		}
		c.Definitions = append(c.Definitions, d)
	}
	for _, project := range c.Projects {
		c.suggestCompounds(project)
	}
	c.suggestStarts(solution.Starts)
	c.Departed = map[string]Looks{}
	maps.Copy(c.Departed, previous.Departed)
	for _, d := range previous.Definitions {
		if c.Find(d.Name) == nil {
			c.Departed[d.Name] = d.Looks()
		}
	}
	return c
}

func workspaceFiles(root string) (files []string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if launchjson.IsWorkspace(entry.Name()) {
			files = append(files, filepath.Join(root, entry.Name()))
		}
	}
	return files
}

func (c *Catalog) addProject(project *launchjson.Project, previous Catalog) {
	same := func(other *launchjson.Project) bool { return other.File == project.File }
	if i := slices.IndexFunc(previous.Projects, same); i >= 0 && project.Fault != nil {
		kept := *previous.Projects[i]
		kept.Problems, kept.Fault = project.Problems, project.Fault
		project = &kept
	}
	if i := slices.IndexFunc(c.Projects, same); i >= 0 {
		c.Projects[i] = project // a .code-workspace adds to what the folder's own files say
	} else {
		c.Projects = append(c.Projects, project)
	}
}

func (c *Catalog) define(project *launchjson.Project) {
	c.Problems, c.Sources = append(c.Problems, project.Problems...), append(c.Sources, project.Sources...)
	c.Fault = cmp.Or(c.Fault, project.Fault)
	first := map[string]*Definition{}
	for _, entry := range project.Entries {
		d := &Definition{Project: project, Entry: entry, Folder: project.Folder, File: project.File}
		// Resolve can fail only when it asks the person, which it does not do here.
		d.Launch, _ = Resolve(entry.Config, launchjson.Variables{Project: project})
		name := entry.Config.Text("name")
		if twin := first[name]; twin != nil {
			d.Name, d.twin, twin.twin = twin.Name, twin.Entry.Line, entry.Line
		} else {
			d.Name, first[name] = c.unique(name, project.Name+"/"+name), d
		}
		c.Definitions, c.Sources = append(c.Definitions, d), append(c.Sources, d.Launch.Files...)
		for _, fault := range d.Launch.Faults {
			if !slices.Contains(c.Problems, fault) {
				c.Problems = append(c.Problems, fault)
			}
		}
	}
}

func (c *Catalog) unique(name, qualified string) string {
	return Unique(name, qualified, func(name string) bool { return c.Find(name) != nil })
}

// Unique returns name if that is not taken. Otherwise it returns qualified, with a number added if necessary.
func Unique(name, qualified string, taken func(string) bool) string {
	if !taken(name) {
		return name
	}
	name = qualified
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s %d", qualified, n)
	}
	return name
}

// Find gives the service of a name, or nil.
func (c Catalog) Find(name string) *Definition {
	return c.first(func(d *Definition) bool { return d.Name == name })
}

func (c Catalog) first(match func(*Definition) bool) *Definition {
	if i := slices.IndexFunc(c.Definitions, match); i >= 0 {
		return c.Definitions[i]
	}
	return nil
}

// Running lists the services that F5 runs when it starts a launch profile: the
// profile's own, and then the configurations that name the same project and profile.
func (c Catalog) Running(id string) (same []*Definition) {
	own := c.first(func(d *Definition) bool { return d.Project == nil && d.Launch.Profile.ID == id })
	if own == nil {
		return nil
	}
	same = append(same, own)
	for _, d := range c.Definitions {
		profile, program := own.Launch.Profile, d.Launch.Config.Text("program")
		sameProject := d.Launch.Profile != nil && d.Launch.Profile.Project == profile.Project ||
			profile.Project != "" && store.Within(filepath.Join(filepath.Dir(profile.Project), "bin"), program)
		if d.Project != nil && sameProject && !d.Launch.Config.Remote() && d.Launch.profileName == profile.Name {
			same = append(same, d)
		}
	}
	return same
}

// Resolve works out a new Launch, which the caller may change and start.
func (d *Definition) Resolve(variables launchjson.Variables) (*Launch, error) {
	if d.Project != nil {
		return Resolve(d.Entry.Config, variables)
	}
	launch := *d.Launch
	launch.Config = maps.Clone(launch.Config)
	return &launch, nil
}

// Problems lists what keeps the service from starting, as far as that is known beforehand.
func (d *Definition) Problems() []Problem {
	problems := append([]Problem{}, d.Launch.Check(false)...)
	if duplicate := d.Duplicate(); duplicate != nil {
		problems = append(problems, *duplicate)
	}
	return problems
}

// Duplicate gives the problem that another configuration has the same name, or nil.
func (d *Definition) Duplicate() *Problem {
	if d.twin == 0 {
		return nil
	}
	return new(problemf(CodeDuplicateName, "the configurations on lines %d and %d of %s have the same name: rename one",
		min(d.twin, d.Entry.Line), max(d.twin, d.Entry.Line), filepath.Base(d.File)))
}

// Describe gives the definition as a stopped service with these settings.
func (d *Definition) Describe(settings Settings) Service {
	c := d.Launch.Config
	s := Service{
		Name: d.Name, Type: c.Text("type"), Request: c.Text("request"), Cwd: c.Text("cwd"), Program: c.Text("program"),
		Args: c.List("args"), Env: c.Env(), State: Stopped, Problems: d.Problems(), Notes: d.Launch.Notes,
		ReadyPattern: cmp.Or(settings.ReadyPattern, c.Object("serverReadyAction").Text("pattern")),
		NoPort:       settings.NoPort, Kind: settings.Kind, Debug: !settings.NoDebug && c["noDebug"] != true,
		Project: d.Folder, File: d.File, Line: d.Entry.Line, Profile: d.Project == nil,
	}
	if d.Launch.Profile != nil {
		s.Program = d.Launch.Profile.Project
	}
	if !s.NoPort {
		s.Host = cmp.Or(settings.Host, reachable(d.defaults().Host), HostAmong(d.Launch.URLs))
		s.Address = cmp.Or(s.Host, d.Launch.Guess())
	}
	return s
}

func (d *Definition) defaults() launchjson.Defaults {
	if d.Project == nil {
		return launchjson.Defaults{}
	}
	return d.Project.Defaults[d.Entry.Config.Text("name")]
}

// absent stands in for a configuration that has been removed, since launch.json may still have defaults for it.
func (c Catalog) absent(name string) *Definition {
	d := &Definition{Name: name, Entry: launchjson.Entry{Config: launchjson.Config{"name": name}}}
	for _, project := range slices.Backward(c.Projects) {
		if _, found := project.Defaults[name]; found {
			d.Project = project
		}
	}
	return d
}

// SharedHost is the default host that launch.json gives a service's name, even if no configuration has that name.
func (c Catalog) SharedHost(name string) string { return reachable(c.absent(name).defaults().Host) }

// member finds a configuration by the name that a project's file calls it.
func (c Catalog) member(project *launchjson.Project, m launchjson.Member) *Definition {
	named := func(d *Definition) bool { return d.Project != nil && d.Entry.Config.Text("name") == m.Name }
	return cmp.Or(
		c.first(func(d *Definition) bool { return named(d) && d.Project.Name == m.Folder }),
		c.first(func(d *Definition) bool { return named(d) && d.Project == project }),
		c.first(named))
}

// Arrange makes a canvas of some services, in the order that their files ask for.
func (c Catalog) Arrange(title string, names []string) canvas.Canvas {
	made := canvas.Canvas{Name: title}
	for _, name := range names {
		made = made.Place(name, 0, 0)
	}
	for _, node := range made.Nodes {
		d := c.Find(node.Service)
		if d == nil {
			d = c.absent(node.Service)
		}
		for _, name := range d.defaults().StartsAfter {
			if before := c.member(d.Project, launchjson.Member{Name: name}); before != nil {
				name = before.Name
			}
			if made.Has(name) {
				made.Edges = append(made.Edges, canvas.Edge{From: name, To: d.Name})
			}
		}
	}
	return made.Arranged()
}

func (c *Catalog) suggest(title, qualifier string, names []string) *canvas.Canvas {
	taken := func(name string) bool {
		return slices.ContainsFunc(c.Suggested, func(other canvas.Canvas) bool { return other.Name == name })
	}
	title = cmp.Or(title, qualifier)
	c.Suggested = append(c.Suggested, c.Arrange(Unique(title, qualifier+"/"+title, taken), names))
	return &c.Suggested[len(c.Suggested)-1]
}

func (c *Catalog) suggestCompounds(project *launchjson.Project) {
	for _, compound := range project.Compounds {
		var names []string
		for _, m := range compound.Members {
			if d := c.member(project, m); d != nil {
				m.Name = d.Name
			}
			names = append(names, m.Name)
		}
		if made := c.suggest(compound.Name, project.Name, names); compound.PreLaunchTask != "" {
			made.Task, made.TaskOf = compound.PreLaunchTask, project.File
		}
	}
}

func (c *Catalog) suggestStarts(starts []workspace.Start) {
	for _, start := range starts {
		var names []string
		for _, target := range start.Targets {
			ofProject := func(d *Definition) bool { return d.Project == nil && d.Launch.Profile.Project == target.Project }
			name := strings.TrimSuffix(filepath.Base(target.Project), filepath.Ext(target.Project))
			if d := cmp.Or(c.first(func(d *Definition) bool {
				return ofProject(d) && strings.EqualFold(d.Launch.profileName, target.Profile)
			}), c.first(ofProject)); d != nil {
				name = d.Name
			}
			names = append(names, name)
		}
		c.suggest(start.Name, filepath.Base(start.File), names)
	}
}
