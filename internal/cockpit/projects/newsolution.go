package projects

import (
	"cmp"
	"context"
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

// SolutionFolder suggests the folder of a new solution: the workspace's own if that has no project, or else one beside it.
func (p *Projects) SolutionFolder() string {
	if current := p.solution.Get(); current.File == "" && len(current.Projects) == 0 {
		return p.host.Root
	}
	return filepath.Join(filepath.Dir(p.host.Root), "NewSolution")
}

// NewSolution makes a solution that is named after its folder, with a first project. It gives the folder if that is
// another workspace, which the caller may open.
func (p *Projects) NewSolution(ctx context.Context, template scaffold.Template, folder, project string) (other string, err error) {
	folder, project = store.Resolve(p.host.Abs(store.ExpandHome(strings.TrimSpace(folder)))), strings.TrimSpace(project)
	p.turn.Lock()
	defer p.turn.Unlock()
	if err := p.checkNewSolution(folder, project); err != nil {
		return "", err
	}
	p.host.Activity.Progress(task, "Making "+filepath.Base(folder))
	defer p.host.Activity.Progress(task, "")
	tool, err := p.tool(folder)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	files, err := p.createProject(ctx, tool, template, filepath.Join(folder, project))
	if err != nil {
		return "", err
	}
	if err := p.create(ctx, tool, scaffold.Solution, filepath.Base(folder), folder, ""); err != nil {
		return "", err
	}
	if made := projectsAmong(files); len(made) > 0 {
		if err := tool.AddProjects(ctx, workspace.Load(folder, "").File, new(""), made...); err != nil {
			return "", err
		}
	}
	if folder != p.host.Root {
		return folder, nil
	}
	return "", p.showNewProject(files)
}

func (p *Projects) checkNewSolution(folder, project string) error {
	if err := cmp.Or(checkName(filepath.Base(folder)), checkName(project), p.requireEmpty(filepath.Join(folder, project))); err != nil {
		return err
	}
	isTaken := func(name string) bool { return workspace.Shapes(name) && !isBuildFile(name) }
	if taken := firstIn(folder, isTaken); taken != "" {
		return host.Fail("already_exists", "%s has %s already; choose another folder", folder, filepath.Base(taken))
	}
	// A new solution runs none of the workspace's code, unless the SDK finds some on its way up from the new folder.
	for _, dir := range msbuild.Ancestors(folder) {
		steers := func(name string) bool { return isBuildFile(name) || workspace.IsProject(name) || name == "global.json" }
		if !p.host.Trust.Get() && firstIn(dir, steers) != "" {
			return p.host.Trust.Require()
		}
	}
	return nil
}

func isBuildFile(name string) bool {
	return slices.Contains([]string{".props", ".targets", ".rsp"}, strings.ToLower(filepath.Ext(name)))
}

// firstIn gives the first file of a folder whose name is wanted, or "".
func firstIn(folder string, wanted func(name string) bool) string {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if wanted(entry.Name()) {
			return filepath.Join(folder, entry.Name())
		}
	}
	return ""
}
