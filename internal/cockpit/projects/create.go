package projects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/dotnet/scaffold"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

// usualTemplates come first in their list.
var usualTemplates = []string{"console", "classlib", "webapi", "class", "interface", "record"}

// Templates lists the installed templates of a kind, with the usual ones first. For an item, dir is where it is to go.
func (p *Projects) Templates(ctx context.Context, kind scaffold.Kind, dir string) ([]scaffold.Template, error) {
	current := p.solution.Get()
	tool, err := p.tool(current.Dir)
	if err != nil {
		return nil, err
	}
	var project string
	if !p.host.Trust.Get() { // dotnet would obey the folder's global.json, and evaluate a project there
		tool.Dir = tool.SDK.Root
	} else if kind == scaffold.Item {
		project = ownerOf(current, dir)
	}
	templates, err := tool.Templates(ctx, kind, project)
	language := cmp.Or(map[string]string{".fsproj": "F#", ".vbproj": "VB"}[filepath.Ext(project)], "C#")
	if kind == scaffold.Item {
		templates = slices.DeleteFunc(templates, func(t scaffold.Template) bool { return t.Language != "" && t.Language != language })
	}
	rank := func(t scaffold.Template) int {
		if place := slices.Index(usualTemplates, t.ShortName); place >= 0 {
			return place
		}
		return len(usualTemplates)
	}
	slices.SortStableFunc(templates, func(a, b scaffold.Template) int { return rank(a) - rank(b) })
	return templates, err
}

func ownerOf(solution *workspace.Solution, dir string) string {
	owner, _ := solution.ProjectOf(dir)
	return owner.File
}

// checkName refuses a name that some system or MSBuild cannot have in a path.
func checkName(name string) error {
	const forbidden = `<>:"|?*;%/\`
	switch {
	case strings.Trim(name, ". ") == "":
		return host.Fail("invalid_name", "type a name")
	case strings.ContainsAny(name, forbidden) || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }):
		return host.Fail("invalid_name", "%q cannot be a name: use none of %s", name, forbidden)
	case strings.ContainsAny(name[:1], "-@"):
		return host.Fail("invalid_name", "%q cannot be a name: the SDK's commands would take it for an option", name)
	}
	return nil
}

// place gives the path of a name that the person has typed, which may lead through folders.
func (p *Projects) place(dir, name string) (string, error) {
	name = strings.TrimSpace(name)
	path := msbuild.Join(dir, name)
	if err := checkName(name[strings.LastIndexAny(name, `/\`)+1:]); err != nil {
		return "", err
	}
	if !store.Within(dir, path) && !store.Within(p.host.Root, path) { // dir may be that of a project outside the workspace
		return "", host.Fail("invalid_name", "%s lies outside the workspace", path)
	}
	return path, store.Confine(p.host.Root, path)
}

func (p *Projects) requireEmpty(folder string) error {
	entries, err := os.ReadDir(folder)
	if len(entries) > 0 {
		return host.Fail("already_exists", "%s already exists; choose another name", p.host.Rel(folder))
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// create runs a template. If only a later step has failed, it tells the person and goes on.
func (p *Projects) create(ctx context.Context, tool scaffold.Tool, template scaffold.Template, name, folder, project string) error {
	err := tool.New(ctx, template, name, folder, project)
	if errors.Is(err, scaffold.ErrUnfinished) {
		p.host.Alerts.Notify(fmt.Errorf("%s was made, but %w", cmp.Or(name, template.Title), err))
		return nil
	}
	return err
}

// createProject makes a project that is named after its folder, and lists its files.
func (p *Projects) createProject(ctx context.Context, tool scaffold.Tool, template scaffold.Template, folder string) ([]string, error) {
	if err := p.create(ctx, tool, template, filepath.Base(folder), folder, ""); err != nil {
		return nil, err
	}
	files := filesIn(folder)
	for _, project := range projectsAmong(files) {
		p.host.Alerts.Notify(scaffold.SuitCentralVersions(project))
	}
	return files, nil
}

// filesIn lists the files of a folder and of those in it, without what builds leave.
func filesIn(folder string) (files []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path != folder && slices.Contains([]string{"bin", "obj", "node_modules", ".git"}, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir():
			files = append(files, path)
		}
		return nil
	})
	return files
}

func projectsAmong(files []string) []string {
	return host.Without(files, func(file string) bool { return !workspace.IsProject(file) })
}

// showNewProject opens the file that one starts to write in.
func (p *Projects) showNewProject(files []string) error {
	p.solution.Reload()
	for _, start := range []string{"Program.", "Class1.", "Library.", "UnitTest1.", "Test1."} {
		for _, file := range files {
			if strings.HasPrefix(filepath.Base(file), start) {
				return p.documents.Open(file, 1, 1)
			}
		}
	}
	if made := projectsAmong(files); len(made) > 0 {
		return p.documents.Open(made[0], 1, 1)
	}
	return nil
}

// ProjectsFolder gives the folder for a new project beside a path, which may be "". That is where the project that holds
// the path is, or else where most projects other than tests are.
func (p *Projects) ProjectsFolder(near string) string {
	current := p.solution.Get()
	folder, counts := current.Dir, map[string]int{}
	for _, project := range current.Available() {
		parent := filepath.Dir(project.Dir())
		if project.FileBased() || !store.Within(p.host.Root, parent) {
			continue
		}
		if near != "" && project.File == ownerOf(current, near) {
			return parent
		}
		if project.Kind != workspace.KindTest {
			counts[parent]++
		}
		if counts[parent] > counts[folder] {
			folder = parent
		}
	}
	return folder
}

// NewProject makes a project in a new folder under dir, and adds it to the solution file if there is one.
func (p *Projects) NewProject(ctx context.Context, template scaffold.Template, dir, name string) error {
	return p.change("Making "+name, func(tool scaffold.Tool, current *workspace.Solution) error {
		folder, err := p.place(dir, name)
		if err != nil {
			return err
		}
		file, err := p.solutionFile(current)
		if err := cmp.Or(err, p.requireEmpty(folder)); err != nil {
			return err
		}
		if owner := ownerOf(current, folder); owner != "" {
			return host.Fail("invalid_name", "%s would lie inside %s, which would then compile its files too: choose another folder",
				p.host.Rel(folder), filepath.Base(owner))
		}
		files, err := p.createProject(ctx, tool, template, folder)
		if err != nil {
			return err
		}
		if made := projectsAmong(files); file != "" && len(made) > 0 {
			err = p.addToSolution(ctx, tool, current, made...)
		}
		return errors.Join(err, p.showNewProject(files))
	})
}

// NewItem makes an item in dir, and opens it. name is empty for a template that wants none.
func (p *Projects) NewItem(ctx context.Context, template scaffold.Template, dir, name string) error {
	return p.change("Making "+cmp.Or(name, template.Title), func(tool scaffold.Tool, current *workspace.Solution) error {
		if template.Named() {
			path, err := p.place(dir, name)
			if err != nil {
				return err
			}
			dir, name = filepath.Dir(path), filepath.Base(path)
			if extension := filepath.Ext(name); slices.Contains([]string{".cs", ".fs", ".vb", ".razor", ".cshtml", ".proto"}, extension) {
				name = strings.TrimSuffix(name, extension) // the template adds it
			}
		}
		before := map[string]bool{}
		for _, file := range filesIn(dir) {
			before[file] = true
		}
		if err := p.create(ctx, tool, template, name, dir, ownerOf(current, dir)); err != nil {
			return err
		}
		for _, file := range filesIn(dir) {
			if !before[file] {
				p.explorer.Reveal(file)
				return p.documents.Open(file, 1, 1)
			}
		}
		return nil
	})
}
