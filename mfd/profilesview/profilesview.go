// Package profilesview is the Profiles page, which edits launch profiles and previews what each one starts.
package profilesview

import (
	"context"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/launchprofiles"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/mfd"
	"flightdeck/profiles"
	"flightdeck/ui"
)

const (
	profilesTitle     = "Profiles"
	profilesListWidth = 290
)

// profilesPage lists the launch profiles, edits the selected one, and previews what it starts.
type profilesPage struct {
	*mfd.Window
	runner   *run.Runner
	launch   *launchprofiles.Profiles
	solution *solution.Solution

	catalog profiles.Catalog
	list    *ui.List
	form    *profileForm
	preview *profilePreview
	status  *ui.Label

	editor, notice fyne.CanvasObject
	reason         *ui.Label
	// shown is the id of the profile in the form; it may not be in the catalog yet.
	shown string
	// drafts are the unsaved edits, by the id of their profile.
	drafts map[string]profileDraft
}

// profileDraft is an edit, with the profile as it was when the edit began.
type profileDraft struct {
	base profiles.Profile
	form profiles.Form
}

// Add adds the Profiles page to the MFD.
func Add(w *mfd.Window, launch *launchprofiles.Profiles, current *solution.Solution, runner *run.Runner) {
	p := &profilesPage{
		Window: w, launch: launch, solution: current, runner: runner,
		drafts: map[string]profileDraft{}, status: ui.NewLabel("", ui.Muted).Small().Stretch(),
	}
	p.list = ui.NewList(func() int { return len(p.catalog.Profiles) + len(p.catalog.Skipped) }, p.cells)
	p.list.OnActivate, p.list.OnKey = p.choose, p.key
	p.form, p.preview = p.newForm(), p.newPreview()
	p.reason, p.notice = ui.Notice("")
	p.editor = ui.Column(0, p.form.content, ui.NewFill(ui.Border), ui.Grow(p.preview.content))
	side := ui.On(ui.Panel, ui.Column(0, ui.Inset(ui.Gap, ui.Gap, ui.NewHeading("Launch profiles")), ui.Grow(p.list)))
	tools := p.addActions()
	ui.Watch(p.Surface, p.launch.Topic, p.update)
	ui.Watch(p.Surface, p.Host.Trust.Topic, func(bool) { p.preview.refresh() })
	w.AddPage(ui.Tab{
		Title: profilesTitle, Tools: tools,
		Content: ui.NewSplit(ui.Grow(p.editor, p.notice), ui.Left, profilesListWidth, side),
		Focus: func() {
			p.Focus(p.list)
			p.preview.refresh()
		},
	}, p.status)
}

func (p *profilesPage) cells(index int) []ui.Cell {
	if skipped := index - len(p.catalog.Profiles); skipped >= 0 {
		return []ui.Cell{
			{Text: p.catalog.Skipped[skipped].Name, Tone: ui.Muted, Grow: true}, {Text: "skipped", Tone: ui.Faint},
		}
	}
	id := p.catalog.Profiles[index].ID
	cells := []ui.Cell{{Text: id, Grow: true}}
	if _, edited := p.drafts[id]; edited {
		cells = append(cells, ui.Cell{Text: "unsaved", Tone: ui.Amber})
	}
	if id == p.catalog.Active {
		cells = append(cells, ui.Cell{Text: "active", Tone: ui.Cyan})
	}
	return cells
}

func (p *profilesPage) index(id string) int {
	return slices.IndexFunc(p.catalog.Profiles, func(profile profiles.Profile) bool { return profile.ID == id })
}

// update shows a new catalog. An unsaved edit stays as it is.
func (p *profilesPage) update(catalog profiles.Catalog) {
	p.catalog = catalog
	index := p.index(p.shown)
	if index < 0 && p.list.Selected() < 0 {
		index = p.index(catalog.Active)
	} else if index < 0 {
		index = p.list.Selected()
	}
	p.list.Select(index)
	p.choose(p.list.Selected())
	p.status.Set(p.summary())
}

func (p *profilesPage) summary() (string, ui.Tone) {
	file := p.Host.Rel(p.catalog.File)
	switch shown := p.catalog.Shown(p.Host.Root); {
	case len(shown.Problems) > 0:
		return shown.Problems[0].Error(), ui.Amber
	case shown.Importable > 0:
		return fmt.Sprintf("Stored in %s. launchSettings has %d more, which Import adds.", file, shown.Importable), ui.Muted
	case shown.Stored:
		return "Stored in " + file, ui.Muted
	}
	return "Discovered from the projects. The first change writes " + file, ui.Muted
}

// choose shows the profile of a row, or the reason why the row has none.
func (p *profilesPage) choose(index int) {
	p.shown = ""
	switch skipped := index - len(p.catalog.Profiles); {
	case index < 0:
		p.reason.Set("There are no launch profiles. Add one with New.", ui.Muted)
	case skipped >= 0:
		entry := p.catalog.Skipped[skipped]
		p.reason.Set(fmt.Sprintf("%s cannot run: %s (%s)", entry.Name, entry.Reason, p.Host.Rel(entry.File)), ui.Muted)
	default:
		p.shown = p.catalog.Profiles[index].ID
		p.form.fill(p.draft())
		p.preview.refresh()
	}
	ui.SetVisible(p.editor, p.shown != "")
	ui.SetVisible(p.notice, p.shown == "")
}

// key makes the form follow the selection.
func (p *profilesPage) key(key fyne.KeyName) bool {
	switch {
	case key == fyne.KeyReturn && p.shown != "":
		p.Focus(p.form.first)
	case key == fyne.KeyDelete:
		p.delete()
	case p.list.HandleKey(key):
		p.choose(p.list.Selected())
	}
	return true
}

// draft is the shown profile with its unsaved edits, if it has any.
func (p *profilesPage) draft() profileDraft {
	if draft, edited := p.drafts[p.shown]; edited {
		return draft
	}
	if i := p.index(p.shown); i >= 0 {
		return profileDraft{p.catalog.Profiles[i], p.catalog.Profiles[i].Form()}
	}
	return profileDraft{}
}

func (p *profilesPage) edited(form profiles.Form) {
	draft := profileDraft{p.draft().base, form}
	p.drafts[p.shown] = draft
	if form == draft.base.Form() {
		delete(p.drafts, p.shown)
	}
	p.form.validate(draft)
	p.list.Refresh()
	p.preview.refresh()
}

// apply runs a change in the background, and then shows the profile that it names.
func (p *profilesPage) apply(change func() (id string, err error), done func()) {
	ui.Load(p.Surface, new(ui.Request), func(context.Context) (string, error) { return change() },
		func(id string, err error) {
			if err != nil {
				p.status.Set(err.Error(), ui.Amber)
				p.Host.Alerts.Notify(err)
				return
			}
			p.shown = id
			if done != nil {
				done()
			}
			p.update(p.launch.Get())
		})
}
