// Package projectsview has the commands that make and change solutions and projects, and their items in the explorer's menu.
package projectsview

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/projects"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/pfd"
	"flightdeck/pfd/solutionview"
	"flightdeck/ui"
)

type view struct {
	*pfd.Window
	explorer solutionview.Explorer
	model    *projects.Projects
	solution *solution.Solution
}

// action is something to do with one project. It is a command, and an item of that project's menu.
type action struct {
	id, title string
	suits     func(workspace.Project) bool
	run       func(workspace.Project)
}

// Add adds the commands, and their items in the explorer's menu.
func Add(w *pfd.Window, explorer solutionview.Explorer, model *projects.Projects, current *solution.Solution) {
	v := &view{Window: w, explorer: explorer, model: model, solution: current}
	w.Add(
		ui.Command{ID: "project.newSolution", Title: "Project: New Solution…", Run: v.newSolution},
		ui.Command{ID: "project.new", Title: "Project: New Project…", Run: func() { v.newProject(explorer.Subject()) }},
		ui.Command{ID: "project.newItem", Title: "Project: New Item…", Run: func() { v.newItem(explorer.Subject()) }},
		ui.Command{ID: "project.add", Title: "Project: Add Existing Project…", Run: v.addExisting},
	)
	for _, a := range v.actions() {
		w.Add(ui.Command{ID: a.id, Title: "Project: " + a.title, Run: func() { v.chooseProject(a) }})
	}
	explorer.AddMenu(v.projectMenu)
	explorer.AddMenu(v.newMenu)
}

func (v *view) actions() []action {
	runnable := func(p workspace.Project) bool { return p.Runnable && p.Unavailable == "" }
	hasFile := func(p workspace.Project) bool { return !p.FileBased() && p.Unavailable == "" }
	do := func(work func(context.Context, string) error) func(workspace.Project) {
		return func(p workspace.Project) { v.Host.Go(func(ctx context.Context) error { return work(ctx, p.File) }) }
	}
	start := func(debug bool) func(workspace.Project) {
		return do(func(ctx context.Context, file string) error {
			v.Host.Keyboard.SetDriver(host.Call{})
			return v.model.Start(ctx, file, debug)
		})
	}
	return []action{
		{"project.debug", "Debug", runnable, start(true)},
		{"project.run", "Run", runnable, start(false)},
		{"project.makeActive", "Make Active", runnable, do(func(_ context.Context, file string) error { return v.model.MakeActive(file) })},
		{"project.addReference", "Add Reference…", hasFile, v.addReference},
		{"project.removeReference", "Remove Reference…", func(p workspace.Project) bool { return hasFile(p) && len(p.References) > 0 },
			v.removeReference},
		{"project.userSecrets", "Open User Secrets", hasFile, do(v.model.OpenUserSecrets)},
		{"project.remove", "Remove from Solution…",
			func(p workspace.Project) bool { return !p.FileBased() && v.solution.Get().SolutionDir() != "" }, v.remove},
	}
}

// projectOf gives the project of a row, or of the file that the row stands for.
func (v *view) projectOf(row workspace.Node) (project workspace.Project, found bool) {
	current := v.solution.Get()
	for _, project := range current.Projects {
		if project.File == cmp.Or(row.Project, row.Owner) {
			return project, true
		}
	}
	if row.Path == "" {
		return project, false
	}
	return current.ProjectOf(row.Path)
}

// chooseProject runs an action on the one project that it suits, or asks which, starting at the one that is in view.
func (v *view) chooseProject(a action) {
	subject, _ := v.projectOf(v.explorer.Subject())
	picker := ui.Picker{Placeholder: strings.TrimSuffix(a.title, "…") + ": choose the project", Empty: "There is no project for that"}
	for _, project := range v.solution.Get().Projects {
		if !a.suits(project) {
			continue
		}
		if project.File == subject.File {
			picker.Selected = len(picker.Items)
		}
		picker.Items = append(picker.Items, v.projectItem(project.File, func() { a.run(project) }))
	}
	if len(picker.Items) == 1 {
		picker.Items[0].Run()
	} else {
		v.Pick(picker)
	}
}

func (v *view) projectItem(file string, run func()) ui.Item {
	return ui.Item{Label: projectName(file), Detail: v.Host.Rel(filepath.Dir(file)), Run: run}
}

func projectName(file string) string {
	return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
}

func (v *view) projectMenu(row workspace.Node) (items []*fyne.MenuItem) {
	project, found := v.projectOf(row)
	switch {
	case !found:
	case row.Reference != "":
		items = append(items, fyne.NewMenuItem("Remove Reference", v.Do(func(ctx context.Context) error {
			return v.model.RemoveReference(ctx, row.Owner, row.Reference)
		})))
	case row.Kind == workspace.NodeDependencies:
		items = append(items, fyne.NewMenuItem("Add Reference…", func() { v.addReference(project) }))
	case row.Kind == workspace.NodeProject || row.Path == project.File:
		for _, a := range v.actions() {
			if a.suits(project) {
				items = append(items, fyne.NewMenuItem(a.title, func() { a.run(project) }))
			}
		}
	}
	return items
}

func (v *view) newMenu(row workspace.Node) []*fyne.MenuItem {
	items := []*fyne.MenuItem{fyne.NewMenuItem("New Item from Template…", func() { v.newItem(row) })}
	if row.Owner == "" {
		items = append(items, fyne.NewMenuItem("New Project…", func() { v.newProject(row) }),
			fyne.NewMenuItem("Add Existing Project…", v.addExisting))
	}
	return items
}
