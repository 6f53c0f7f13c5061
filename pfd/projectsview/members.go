package projectsview

import (
	"context"
	"strings"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/ui"
)

// addExisting offers the workspace's projects that the solution lacks. A typed path may name one elsewhere.
func (v *view) addExisting() {
	add := func(file string) ui.Item {
		return v.projectItem(file, v.Do(func(ctx context.Context) error { return v.model.AddProject(ctx, file) }))
	}
	v.Pick(ui.Picker{
		Placeholder: "Add a project to the solution", Empty: "No other project is in this folder. Type the path of a project file.",
		Search: func(ctx context.Context, query string) (items []ui.Item, err error) {
			files, err := v.model.Unlisted(ctx)
			if err != nil {
				return nil, err
			}
			for _, file := range files {
				items = append(items, add(file))
			}
			if items = ui.Filter(items, query); len(items) == 0 && workspace.IsProject(query) {
				items = append(items, add(v.Host.Abs(query)))
			}
			return items, nil
		},
	})
}

func (v *view) remove(project workspace.Project) {
	detail := "Its files stay."
	var users []string
	for _, user := range v.model.Users(project.File) {
		users = append(users, user.Name)
	}
	if len(users) > 0 {
		detail += " The references from " + strings.Join(users, ", ") + " go too."
	}
	v.Pick(ui.Picker{Placeholder: "Remove " + project.Name + " from the solution?", Items: []ui.Item{
		{Label: "Keep it"},
		{Label: "Remove " + project.Name, Detail: detail, Run: v.Do(func(ctx context.Context) error {
			return v.model.RemoveProject(ctx, project.File)
		})},
	}})
}

func (v *view) addReference(project workspace.Project) {
	picker := ui.Picker{
		Placeholder: "The project that " + project.Name + " is to use",
		Empty:       "No project is left that " + project.Name + " could use without a cycle",
	}
	for _, other := range v.model.Referable(project.File) {
		picker.Items = append(picker.Items, v.projectItem(other.File, v.Do(func(ctx context.Context) error {
			return v.model.AddReference(ctx, project.File, other.File)
		})))
	}
	v.Pick(picker)
}

func (v *view) removeReference(project workspace.Project) {
	picker := ui.Picker{Placeholder: "The project that " + project.Name + " is to stop using"}
	for _, reference := range project.References {
		picker.Items = append(picker.Items, v.projectItem(reference, v.Do(func(ctx context.Context) error {
			return v.model.RemoveReference(ctx, project.File, reference)
		})))
	}
	v.Pick(picker)
}
