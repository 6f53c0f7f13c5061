package packagesview

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/packages"
	"flightdeck/internal/dotnet/nuget"
	"flightdeck/ui"
)

func (v *view) addCommands() {
	v.Prompt("packages.add", v.open)
	v.Prompt("packages.update", func() { v.pickPackage(v.changeVersion) })
	v.Prompt("packages.remove", func() { v.pickPackage(v.remove) })
	v.Prompt("packages.refresh", func() {
		v.open()
		if !v.refreshing {
			v.Invoke("packages.refresh", nil)
		}
	})
	v.Add(
		ui.Command{ID: "view.packages", Title: "View: Packages", Run: v.open},
		ui.Command{ID: "packages.updateAll", Title: "Packages: Update All…", Run: v.updateAll},
	)
}

func (v *view) actions(r row) (actions []ui.Action) {
	add := func(label string, key fyne.KeyName, run func()) {
		actions = append(actions, ui.Action{Label: label, Key: key, Run: run})
	}
	switch p := r.used; {
	case r.heading != "":
	case r.found.ID != "":
		add("Add…", "", func() { v.add(r.found.ID) })
	case p.Indirect():
		add("Add a Newer Version Directly…", "", func() { v.add(p.ID) })
	default:
		if p.Latest != "" {
			add("Update to "+p.Latest, "", func() { v.update(nuget.Update{Package: p, Version: p.Latest}) })
		}
		add("Change the Version…", "", func() { v.changeVersion(p) })
		if p.Resolved != "" {
			add("Add to Another Project…", "", func() { v.addVersion(p.ID, p.Resolved) })
		}
		add("Remove…", fyne.KeyDelete, func() { v.remove(p) })
	}
	for _, advisory := range r.used.Advisories {
		actions = append(actions, ui.CopyAction("Copy "+advisory.AdvisoryURL, advisory.AdvisoryURL))
	}
	return actions
}

// offer lists what can be done with a row.
func (v *view) offer(r row) {
	var items []ui.Item
	for _, action := range v.actions(r) {
		items = append(items, ui.Item{Label: action.Label, Run: action.Run})
	}
	if len(items) == 1 {
		items[0].Run()
	} else if len(items) > 1 {
		v.Pick(ui.Picker{Placeholder: r.used.ID + " " + r.used.Resolved, Items: items})
	}
}

// pickPackage asks for one of the solution's packages, once they are listed.
func (v *view) pickPackage(chosen func(nuget.Package)) {
	v.open()
	v.PickFrom(ui.Picker{Placeholder: "Which package?"}, func(ctx context.Context) (items []ui.Item, err error) {
		if err := v.Host.Trust.Require(); err != nil {
			return nil, err
		}
		state, err := v.model.Wait(ctx, func(s packages.State) bool { return s.Current && (s.Doing == "" || len(s.Packages) > 0) })
		for _, p := range state.Packages {
			if !p.Indirect() {
				items = append(items, ui.Item{Label: p.ID, Detail: usersOf(p), Hint: versionOf(p), Run: func() { chosen(p) }})
			}
		}
		return items, err
	})
}

// pickVersion asks for one of a package's versions in the feeds.
func (v *view) pickVersion(id string, chosen func(version string)) {
	used := v.model.Get().Packages
	picker := ui.Picker{Placeholder: "Which version of " + id + "?", Empty: "No feed has such a version"}
	v.PickFrom(picker, func(ctx context.Context) (items []ui.Item, err error) {
		versions, err := v.model.Versions(ctx, id)
		for _, found := range versions {
			item := ui.Item{Label: found.Version, Hint: found.Feed, Run: func() { chosen(found.Version) }}
			if slices.ContainsFunc(used, func(p nuget.Package) bool {
				return strings.EqualFold(p.ID, id) && nuget.Compare(p.Resolved, found.Version) == 0
			}) {
				item.Detail = "in use"
			}
			items = append(items, item)
		}
		if len(items) > 0 { // one feed that fails does not hide the others
			v.Host.Alerts.Notify(err)
			return items, nil
		}
		return nil, err
	})
}

// pickProjects asks for one of some projects, or for all of them.
func (v *view) pickProjects(question string, projects []string, chosen func([]string)) {
	var items []ui.Item
	for _, project := range projects {
		items = append(items, ui.Item{Label: projectName(project), Detail: v.Host.Rel(project), Run: func() { chosen([]string{project}) }})
	}
	if len(projects) > 1 {
		items = append(items, ui.Item{Label: "All " + ui.Count(len(projects), "project", "projects"), Run: func() { chosen(projects) }})
	}
	v.Pick(ui.Picker{Placeholder: question, Items: items, Empty: "There is no such project"})
}

func (v *view) add(id string) { v.pickVersion(id, func(version string) { v.addVersion(id, version) }) }

func (v *view) addVersion(id, version string) {
	var lacking []string
	for _, project := range v.model.Projects() {
		if !slices.ContainsFunc(v.model.Get().Packages, func(p nuget.Package) bool {
			return strings.EqualFold(p.ID, id) && !p.Indirect() && slices.Contains(p.Projects, project.File)
		}) {
			lacking = append(lacking, project.File)
		}
	}
	v.pickProjects("Add "+id+" "+version+" to which project?", lacking, func(projects []string) {
		v.Invoke("packages.add", packages.Reference{ID: id, Version: version, Projects: projects})
	})
}

func (v *view) remove(p nuget.Package) {
	v.pickProjects("Remove "+p.ID+" from which project?", p.Projects, func(projects []string) {
		v.Invoke("packages.remove", packages.Reference{ID: p.ID, Projects: projects})
	})
}

func (v *view) changeVersion(p nuget.Package) {
	v.pickVersion(p.ID, func(version string) { v.update(nuget.Update{Package: p, Version: version}) })
}

func (v *view) update(updates ...nuget.Update) {
	v.Invoke("packages.update", packages.Updates{Updates: updates})
}

func (v *view) updateAll() {
	state := v.model.Get()
	updates := state.Updates()
	if len(updates) == 0 || !state.Current {
		v.open()
		v.Host.Alerts.Inform(cmp.Or(state.Problem, "No package is known to be outdated yet."))
		return
	}
	v.Pick(ui.Picker{Placeholder: "Update to the newest versions, across major versions too?", Items: []ui.Item{
		{Label: "Update " + ui.Count(len(updates), "package", "packages"), Run: func() { v.update(updates...) }},
		{Label: "Cancel"},
	}})
}
