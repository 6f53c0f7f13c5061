package profilesview

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/launchprofiles"
	"flightdeck/profiles"
	"flightdeck/ui"
)

// addActions registers the page's commands, and returns their buttons.
func (p *profilesPage) addActions() fyne.CanvasObject {
	onPage := func(id, title string, run func()) ui.Command {
		return ui.Command{ID: id, Title: title, Run: func() {
			p.Pages.Open(profilesTitle)
			run()
		}}
	}
	showing := func() bool { return p.InFront() && p.Pages.Selected() == profilesTitle }
	p.Add(
		onPage("profiles.new", "Profiles: New", p.add), onPage("profiles.duplicate", "Profiles: Duplicate", p.duplicate),
		onPage("profiles.rename", "Profiles: Rename", p.rename), onPage("profiles.delete", "Profiles: Delete", p.delete),
		onPage("profiles.use", "Profiles: Make Active", p.use),
		onPage("profiles.revert", "Profiles: Revert Edits", p.revert),
		onPage("profiles.import", "Profiles: Import from launchSettings", p.importAll),
		onPage("profiles.export", "Profiles: Copy as launchSettings", p.export),
		ui.Command{ID: "profiles.save", Title: "Profiles: Save", Keys: []string{"Ctrl+S"}, When: showing, Run: p.save},
	)
	return ui.Row(ui.Gap/2, p.CommandButton("New", "profiles.new"), p.CommandButton("Duplicate", "profiles.duplicate"),
		p.CommandButton("Delete", "profiles.delete"), p.CommandButton("Import", "profiles.import"))
}

// pickProject offers the projects that build a program, as a profile names them.
func (p *profilesPage) pickProject(picked func(name, project string)) {
	var items []ui.Item
	for _, project := range p.solution.Get().Available() {
		if path := p.catalog.Relative(project.File); project.Runnable {
			items = append(items, ui.Item{
				Label: project.Name, Detail: path, Hint: string(project.Kind), Run: func() { picked(project.Name, path) },
			})
		}
	}
	p.Pick(ui.Picker{Placeholder: "The project to start", Items: items, Empty: "No project builds a program"})
}

func (p *profilesPage) add() {
	p.pickProject(func(name, project string) { p.store(profiles.Profile{ID: name, Project: project}) })
}

func (p *profilesPage) duplicate() {
	draft := p.draft()
	copied, err := draft.base.Edited(draft.form)
	p.Host.Alerts.Notify(err)
	if err == nil {
		copied.ID += " copy"
		p.store(copied)
	}
}

func (p *profilesPage) store(profile profiles.Profile) {
	p.apply(func() (string, error) { return p.launch.Add(profile) }, func() { p.Focus(p.form.first) })
}

func (p *profilesPage) rename() {
	if draft := p.draft(); p.shown != "" {
		p.Ask("Rename "+p.shown+" to", p.shown, func(id string) {
			draft.form.ID = id
			p.commit(draft)
		})
	}
}

func (p *profilesPage) save() {
	if draft, edited := p.drafts[p.shown]; edited {
		p.commit(draft)
	}
}

func (p *profilesPage) commit(draft profileDraft) {
	p.apply(func() (string, error) {
		after, err := draft.base.Edited(draft.form)
		if err != nil {
			return "", err
		}
		return after.ID, p.launch.Save(draft.base, after)
	}, func() { delete(p.drafts, draft.base.ID) })
}

func (p *profilesPage) revert() {
	delete(p.drafts, p.shown)
	p.update(p.catalog)
}

func (p *profilesPage) use() {
	if id := p.shown; id != "" {
		use := launchprofiles.UseArguments{ProfileName: id}
		p.apply(func() (string, error) {
			return id, p.Host.Commands.Run(p.Host.Context(), "launch.switchProfile", use)
		}, nil)
	}
}

func (p *profilesPage) delete() {
	if id := p.shown; id != "" {
		remove := func() {
			p.apply(func() (string, error) { return "", p.launch.Delete(id) }, func() { delete(p.drafts, id) })
		}
		p.Pick(ui.Picker{
			Placeholder: "Delete the launch profile " + id + "?", Items: []ui.Item{
				{Label: "Delete " + id, Run: remove}, {Label: "Keep it"},
			},
		})
	}
}

func (p *profilesPage) importAll() {
	id := p.shown
	p.apply(func() (string, error) {
		result, err := p.launch.Import("", "")
		if err == nil {
			p.Host.Alerts.Inform(fmt.Sprintf("Launch profiles imported: %d. Skipped: %d.", len(result.Added),
				len(result.Skipped)))
		}
		return id, err
	}, nil)
}

func (p *profilesPage) export() {
	content, remarks, err := p.catalog.Export(p.shown)
	if err != nil {
		p.Host.Alerts.Notify(err)
		return
	}
	ui.Copy(string(content))
	p.Host.Alerts.Inform(strings.Join(append([]string{"Copied as launchSettings JSON"}, remarks...), "; "))
}
