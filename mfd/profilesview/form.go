package profilesview

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"flightdeck/profiles"
	"flightdeck/ui"
)

const (
	captionWidth = 120
	envRows      = 4
)

// profileForm edits one profile.
type profileForm struct {
	page    *profilesPage
	content fyne.CanvasObject
	first   fyne.Focusable
	// values holds what the entries show. Each entry writes to its own field.
	values  profiles.Form
	entries map[*string]*widget.Entry
	browser *widget.Check
	filling bool

	remark            *ui.Label
	save, revert, use *ui.Button
}

func (p *profilesPage) newForm() *profileForm {
	f := &profileForm{page: p, entries: map[*string]*widget.Entry{}, remark: ui.NewLabel("", ui.Muted).Small().Stretch()}
	f.save, f.revert, f.use = ui.NewButton(p.Surface, "Save", p.save), ui.NewButton(p.Surface, "Revert", p.revert),
		ui.NewButton(p.Surface, "Make active", p.use)
	f.browser = widget.NewCheck("Open a browser", func(on bool) {
		f.values.LaunchBrowser = on
		f.changed()
	})
	name, v := f.entry(&f.values.ID, ""), &f.values
	f.first = name
	choose := ui.NewButton(p.Surface, "Choose…", func() {
		p.pickProject(func(_, project string) { f.entries[&v.Project].SetText(project) })
	})
	f.content = ui.Inset(2*ui.Gap, ui.Gap, ui.Column(ui.Gap/2,
		captioned("Name", ui.Grow(name)),
		captioned("Project", ui.Grow(f.entry(&v.Project, "from the solution's folder")), choose),
		ui.Row(2*ui.Gap, ui.Grow(captioned("Configuration",
			ui.Grow(f.entry(&v.Configuration, profiles.DefaultConfiguration)))),
			ui.Grow(captioned("Framework", ui.Grow(f.entry(&v.Framework, "the project's first"))))),
		captioned("Arguments", ui.Grow(f.entry(&v.Args, `such as --seed "two words"`))),
		ui.Row(2*ui.Gap, ui.Grow(captioned("Working folder",
			ui.Grow(f.entry(&v.WorkingDirectory, "the project's folder")))),
			ui.Grow(captioned("Executable", ui.Grow(f.entry(&v.Executable, "what the project builds"))))),
		captioned("URLs", ui.Grow(f.entry(&v.URLs, "such as https://localhost:7001;http://localhost:5001"))),
		captioned("Page", ui.Grow(f.entry(&v.LaunchURL, "such as swagger")), ui.Outlined(f.browser)),
		captioned("Environment", ui.Grow(f.environment())),
		captioned("", f.save, f.revert, f.use, ui.Grow(f.remark)),
	))
	return f
}

func captioned(caption string, objects ...fyne.CanvasObject) fyne.CanvasObject {
	return ui.Row(ui.Gap/2, append([]fyne.CanvasObject{
		ui.Sized(captionWidth, 0, ui.NewLabel(caption, ui.Muted)),
	}, objects...)...)
}

func (f *profileForm) entry(field *string, placeholder string) *ui.Entry {
	entry := ui.NewEntry(placeholder)
	entry.OnSubmitted = func(string) { f.page.save() }
	entry.OnKey = func(key fyne.KeyName) bool {
		if key == fyne.KeyEscape {
			f.page.Focus(f.page.list)
		}
		return key == fyne.KeyEscape
	}
	f.bind(field, &entry.Entry)
	return entry
}

func (f *profileForm) environment() fyne.CanvasObject {
	entry := ui.NewLinesEntry("NAME=value, one on each line", envRows)
	f.bind(&f.values.Env, &entry.Entry)
	return entry
}

func (f *profileForm) bind(field *string, entry *widget.Entry) {
	f.entries[field] = entry
	entry.OnChanged = func(text string) {
		*field = text
		f.changed()
	}
}

func (f *profileForm) changed() {
	if !f.filling {
		f.page.edited(f.values)
	}
}

func (f *profileForm) fill(draft profileDraft) {
	f.filling, f.values = true, draft.form
	for field, entry := range f.entries {
		if entry.Text != *field {
			entry.SetText(*field)
		}
	}
	f.browser.SetChecked(draft.form.LaunchBrowser)
	f.filling = false
	f.validate(draft)
}

// validate says what is wrong with a draft, or else where its profile comes from, and enables the buttons that apply.
func (f *profileForm) validate(draft profileDraft) {
	_, err := draft.base.Edited(draft.form)
	edited := draft.form != draft.base.Form()
	f.save.SetEnabled(edited && err == nil)
	f.revert.SetEnabled(edited)
	f.use.SetEnabled(draft.base.ID != f.page.catalog.Active)
	switch {
	case err != nil:
		f.remark.Set(err.Error(), ui.Amber)
	case draft.base.Source != "":
		f.remark.Set("What you leave unchanged follows "+f.page.Host.Rel(draft.base.Source), ui.Muted)
	default:
		f.remark.Set("", ui.Muted)
	}
}
