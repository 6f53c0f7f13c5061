package services

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/system/launchjson"
)

// FindCanvas gives the canvas of a name. Its code is canvas_not_found.
func (l List) FindCanvas(name string) (canvas.Canvas, error) {
	var names []string
	for _, c := range l.Canvases {
		if c.Name == name {
			return c, nil
		}
		names = append(names, `"`+c.Name+`"`)
	}
	if l.Fault != nil {
		return canvas.Canvas{}, host.Fail("canvas_not_found", "there is no canvas %q: %w", name, l.Fault)
	}
	return canvas.Canvas{}, host.Fail("canvas_not_found", "there is no canvas %q: choose one of %s", name,
		strings.Join(names, ", "))
}

// EditCanvas stores what edit makes of a canvas, a new name included. One that
// came from a compound or a .slnLaunch is the person's own from then on.
func (s *Services) EditCanvas(name string, edit func(canvas.Canvas) (canvas.Canvas, error)) error {
	return s.save(func(saved *system.Saved, catalog system.Catalog) error {
		all, current := saved.AllCanvases(catalog.Suggested)
		before, err := List{Canvases: all}.FindCanvas(name)
		if err != nil {
			return err
		}
		after, err := edit(before)
		after.Name = strings.TrimSpace(after.Name)
		for _, added := range host.Without(after.Names(), before.Has) {
			service, _ := s.Get().Find(added)
			err = cmp.Or(err, refuseChange(service))
		}
		if err != nil {
			return err
		} else if after.Name != name {
			err = checkCanvasName(all, after.Name)
		}
		saved.Canvas = current
		if current == name {
			saved.Canvas = after.Name
		}
		saved.Canvases = append(host.Without(saved.Canvases, func(c canvas.Canvas) bool { return c.Name == name }), after)
		return err
	})
}

func checkCanvasName(all []canvas.Canvas, name string) error {
	if name == "" {
		return host.Fail(host.CodeInvalidArgument, "a canvas needs a name")
	} else if canvas.Index(all, name) >= 0 {
		return host.Fail(host.CodeInvalidArgument, "there is a canvas %q already: choose another name", name)
	}
	return nil
}

// NewCanvas adds an empty canvas, and chooses it.
func (s *Services) NewCanvas(name string) error {
	return s.save(func(saved *system.Saved, catalog system.Catalog) error {
		name = strings.TrimSpace(name)
		err := checkCanvasName(slices.Concat(saved.Canvases, catalog.Suggested), name)
		saved.Canvases, saved.Canvas = append(saved.Canvases, canvas.Canvas{Name: name}), name
		return err
	})
}

// ChooseCanvas makes a canvas the current one.
func (s *Services) ChooseCanvas(name string) error {
	return s.save(func(saved *system.Saved, _ system.Catalog) error {
		_, err := s.Get().FindCanvas(name)
		saved.Canvas = name
		return err
	})
}

// DeleteCanvas removes a canvas. One that came from a file goes back to what that says.
func (s *Services) DeleteCanvas(name string) error {
	return s.save(func(saved *system.Saved, catalog system.Catalog) error {
		if canvas.Index(saved.Canvases, name) < 0 && canvas.Index(catalog.Suggested, name) >= 0 {
			return host.Fail(host.CodeInvalidArgument, "%q is a compound or a .slnLaunch entry: remove it from its file", name)
		}
		saved.Canvases = host.Without(saved.Canvases, func(c canvas.Canvas) bool { return c.Name == name })
		return nil
	})
}

// Gather makes a canvas, which is not stored, of some services, in the order that
// their files and the canvases give them. With no names it has every configuration
// that launches, or else the active launch profile.
func (s *Services) Gather(names []string) (canvas.Canvas, error) {
	list := s.Get()
	s.mu.Lock()
	catalog := s.catalog
	s.mu.Unlock()
	if len(names) == 0 {
		if list.Fault != nil {
			return canvas.Canvas{}, list.Fault
		}
		for _, d := range catalog.Definitions {
			if d.Project != nil && !d.Launch.Config.Attaches() {
				names = append(names, d.Name)
			}
		}
	}
	if active := catalog.Running(s.profiles.Get().Active); len(names) == 0 && len(active) > 0 {
		names = []string{active[0].Name}
	} else if len(names) == 0 {
		return canvas.Canvas{}, host.Fail("service_not_found",
			"there is nothing to start: add a configuration to .vscode/launch.json")
	}
	for _, name := range names {
		if _, err := list.Require(name); err != nil {
			return canvas.Canvas{}, err
		}
	}
	gathered := catalog.Arrange("", names)
	if err := gathered.Check(); err != nil {
		return gathered, err
	}
	return gathered.Ordered(list.Current()), nil
}

// Candidate is a project that could be added.
type Candidate struct {
	Path     string
	Services []string
}

// Candidates lists the projects below the workspace's folder that have not been added.
func (s *Services) Candidates(ctx context.Context) (found []Candidate) {
	s.mu.Lock()
	known := s.catalog.Projects
	s.mu.Unlock()
	for _, path := range launchjson.Nested(ctx, s.host.Root) {
		if slices.ContainsFunc(known, func(p *launchjson.Project) bool {
			return p.File == path || p.File == launchjson.FileIn(path)
		}) {
			continue
		}
		candidate := Candidate{Path: path}
		for _, project := range launchjson.Read(path) {
			for _, entry := range project.Entries {
				candidate.Services = append(candidate.Services, entry.Config.Text("name"))
			}
		}
		found = append(found, candidate)
	}
	return found
}

// AddProject adds the services of a folder or a .code-workspace, anywhere. The workspace's trust then covers them.
func (s *Services) AddProject(path string) error {
	path = store.Resolve(s.host.Abs(store.ExpandHome(strings.TrimSpace(path))))
	if folder := filepath.Dir(filepath.Dir(path)); launchjson.FileIn(folder) == path {
		path = folder
	}
	file := path
	if !launchjson.IsWorkspace(path) {
		file = launchjson.FileIn(path)
	}
	if _, err := os.Stat(file); err != nil {
		return host.Fail("not_found",
			"%s does not exist: name a folder that has a .vscode/launch.json, or a .code-workspace file", file)
	}
	return s.save(func(saved *system.Saved, _ system.Catalog) error {
		if !slices.Contains(saved.Projects, path) && path != s.host.Root {
			saved.Projects = append(saved.Projects, path)
		}
		return nil
	})
}

// RemoveProject takes away a project that was added. What is kept for its services stays.
func (s *Services) RemoveProject(path string) error {
	path = store.Resolve(s.host.Abs(path))
	return s.save(func(saved *system.Saved, _ system.Catalog) error {
		if !slices.Contains(saved.Projects, path) {
			return host.Fail("not_found", "%s is not among the projects that were added", path)
		}
		saved.Projects = host.Without(saved.Projects, func(p string) bool { return p == path })
		return nil
	})
}
