package projects

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/scaffold"
	"flightdeck/internal/dotnet/workspace"
)

// solutionFile gives the file that lists the workspace's projects, or "" if the folder's projects are simply all open.
func (p *Projects) solutionFile(current *workspace.Solution) (string, error) {
	switch {
	case current.Undecided():
		return "", host.Fail("solution_not_found", "this folder has several solutions: run File: Choose Solution first")
	case strings.EqualFold(filepath.Ext(current.File), ".slnf"):
		return "", host.Fail("unsupported", "%s is a filter: open its solution to add or remove a project", p.host.Rel(current.File))
	case current.SolutionDir() == "":
		return "", nil
	}
	return current.File, nil
}

func (p *Projects) requireSolutionFile(current *workspace.Solution) error {
	file, err := p.solutionFile(current)
	if err == nil && file == "" {
		return host.Fail("solution_not_found", "this workspace has no solution file to add a project to or remove one from")
	}
	return err
}

func (p *Projects) lists(project string) bool {
	p.solution.Reload()
	return slices.ContainsFunc(p.solution.Get().Projects, func(listed workspace.Project) bool { return listed.File == project })
}

// addToSolution puts projects in the solution folder of their neighbours on disk.
func (p *Projects) addToSolution(ctx context.Context, tool scaffold.Tool, current *workspace.Solution, projects ...string) error {
	var folder *string
	for _, neighbour := range current.Available() {
		if !neighbour.FileBased() && filepath.Dir(neighbour.Dir()) == filepath.Dir(filepath.Dir(projects[0])) {
			folder = &neighbour.Folder
		}
	}
	if err := tool.AddProjects(ctx, current.File, folder, projects...); err != nil {
		return err
	}
	if !p.lists(projects[0]) { // the command reports a project that it cannot read, and succeeds
		return host.Fail("unsupported", "dotnet sln has not added %s: Output says why", p.host.Rel(projects[0]))
	}
	return nil
}

// Unlisted gives the workspace's project files that the solution does not hold.
func (p *Projects) Unlisted(ctx context.Context) (files []string, err error) {
	current := p.solution.Get()
	for _, file := range projectsAmong(p.documents.Files(ctx)) {
		file = p.host.Abs(file)
		if !slices.ContainsFunc(current.Projects, func(listed workspace.Project) bool { return listed.File == file }) {
			files = append(files, file)
		}
	}
	return files, p.requireSolutionFile(current)
}

// AddProject adds an existing project to the solution.
func (p *Projects) AddProject(ctx context.Context, project string) error {
	return p.change("Adding "+filepath.Base(project), func(tool scaffold.Tool, current *workspace.Solution) error {
		if err := p.requireSolutionFile(current); err != nil {
			return err
		}
		defer p.explorer.Reveal(project)
		return p.addToSolution(ctx, tool, current, project)
	})
}

// Users lists the projects that refer to one directly.
func (p *Projects) Users(project string) []workspace.Project {
	return host.Without(p.solution.Get().Available(), func(user workspace.Project) bool {
		return user.FileBased() || !slices.Contains(user.References, project)
	})
}

// RemoveProject takes a project out of the solution, together with the references to it. Its files stay.
func (p *Projects) RemoveProject(ctx context.Context, project string) error {
	return p.change("Removing "+filepath.Base(project), func(tool scaffold.Tool, current *workspace.Solution) error {
		if err := p.requireSolutionFile(current); err != nil {
			return err
		}
		users := p.Users(project)
		if err := tool.RemoveProject(ctx, current.File, project); err != nil {
			return err
		}
		if p.lists(project) {
			return host.Fail("unsupported", "dotnet sln has not removed %s: Output says why", p.host.Rel(project))
		}
		var firstFault error
		for _, user := range users {
			firstFault = cmp.Or(firstFault, p.removeReference(ctx, tool, user.File, project))
		}
		return firstFault
	})
}

// Referable lists the projects that one could refer to: not those that it does already, and none that would make a cycle.
func (p *Projects) Referable(project string) []workspace.Project {
	barred := []string{project}
	for i := 0; i < len(barred); i++ {
		for _, user := range p.Users(barred[i]) {
			if !slices.Contains(barred, user.File) {
				barred = append(barred, user.File)
			}
		}
	}
	return host.Without(p.solution.Get().Available(), func(other workspace.Project) bool {
		return other.FileBased() || slices.Contains(barred, other.File) ||
			slices.ContainsFunc(p.Users(other.File), func(user workspace.Project) bool { return user.File == project })
	})
}

// AddReference has a project refer to another.
func (p *Projects) AddReference(ctx context.Context, project, reference string) error {
	return p.change("Adding a reference", func(tool scaffold.Tool, _ *workspace.Solution) error {
		return tool.AddReference(ctx, project, reference)
	})
}

// RemoveReference ends a project's reference to another.
func (p *Projects) RemoveReference(ctx context.Context, project, reference string) error {
	return p.change("Removing a reference", func(tool scaffold.Tool, _ *workspace.Solution) error {
		return p.removeReference(ctx, tool, project, reference)
	})
}

func (p *Projects) removeReference(ctx context.Context, tool scaffold.Tool, project, reference string) error {
	if err := tool.RemoveReference(ctx, project, reference); err != nil {
		return err
	}
	if slices.Contains(workspace.Describe(project).References, reference) {
		return host.Fail("unsupported", "%s still refers to %s, through a property or an imported file such as "+
			"Directory.Build.props: remove the reference there", filepath.Base(project), filepath.Base(reference))
	}
	return nil
}
