package projectsview

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"flightdeck/internal/dotnet/scaffold"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/ui"
)

// pickTemplate asks the SDK for its templates once, however much is typed meanwhile.
func (v *view) pickTemplate(placeholder string, kind scaffold.Kind, dir string, chosen func(scaffold.Template)) {
	list := sync.OnceValues(func() ([]scaffold.Template, error) { return v.model.Templates(v.Host.Context(), kind, dir) })
	v.Pick(ui.Picker{Placeholder: placeholder, Search: func(_ context.Context, query string) ([]ui.Item, error) {
		templates, err := list()
		var exact, others []ui.Item
		for _, template := range templates {
			item := ui.Item{Label: template.Title, Detail: template.ShortName, Hint: template.Language, Run: func() { chosen(template) }}
			if strings.EqualFold(query, template.ShortName) || strings.EqualFold(query, template.Title) {
				exact = append(exact, item)
			} else {
				others = append(others, item)
			}
		}
		return append(exact, inLanguageOrder(ui.Filter(others, query), others)...), err
	}})
}

// inLanguageOrder undoes what the filter does to items with one title, so that C# comes before the other languages.
func inLanguageOrder(found, all []ui.Item) (ordered []ui.Item) {
	seen := map[string]bool{}
	for _, match := range found {
		for _, item := range all {
			if item.Detail == match.Detail && !seen[match.Detail] {
				ordered = append(ordered, item)
			}
		}
		seen[match.Detail] = true
	}
	return ordered
}

func (v *view) folderName(dir string) string {
	if dir == v.Host.Root {
		return filepath.Base(dir)
	}
	return v.Host.Rel(dir)
}

func (v *view) newSolution() {
	v.pickTemplate("The template of the solution's first project", scaffold.Project, "", func(template scaffold.Template) {
		v.Ask("Folder of the new solution, which is named after it", v.model.SolutionFolder(), func(folder string) {
			v.Ask("Name of its first project", filepath.Base(folder), func(name string) {
				v.Host.Go(func(ctx context.Context) error {
					other, err := v.model.NewSolution(ctx, template, folder, name)
					if other != "" {
						v.Post(func() { v.OpenWorkspace(other) })
					}
					return err
				})
			})
		})
	})
}

func (v *view) newProject(near workspace.Node) {
	if v.refusedForTrust() {
		return
	}
	dir := v.model.ProjectsFolder(near.Dir())
	v.pickTemplate("The template of the new project", scaffold.Project, dir, func(template scaffold.Template) {
		v.Ask("Name of the new project in "+v.folderName(dir), "", func(name string) {
			v.Host.Go(func(ctx context.Context) error { return v.model.NewProject(ctx, template, dir, name) })
		})
	})
}

func (v *view) newItem(near workspace.Node) {
	if v.refusedForTrust() {
		return
	}
	dir := cmp.Or(near.Dir(), v.Host.Root)
	v.pickTemplate("The template of the new item in "+v.folderName(dir), scaffold.Item, dir, func(template scaffold.Template) {
		create := func(name string) {
			v.Host.Go(func(ctx context.Context) error { return v.model.NewItem(ctx, template, dir, name) })
		}
		if template.Named() {
			v.Ask(fmt.Sprintf("Name of the new %s in %s", template.Title, v.folderName(dir)), "", create)
		} else {
			create("")
		}
	})
}

// refusedForTrust says so before the questions, and not after them.
func (v *view) refusedForTrust() bool {
	err := v.Host.Trust.Require()
	v.Host.Alerts.Notify(err)
	return err != nil
}
