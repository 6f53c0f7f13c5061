package servicesview

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/system"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

// failureLines is how many lines of a failed service's last output fit beside the canvas. The log has the rest.
const failureLines = 5

// serviceDetails shows the selected service, and edits its settings.
type serviceDetails struct {
	page    *Page
	content fyne.CanvasObject
	shown   system.Service

	form, nothing         fyne.CanvasObject
	title, origin, state  *ui.Label
	toggle, restart, kind *ui.Button
	host, pattern         *settingEntry
	noPort, debug         *widget.Check
	remarks, settings     *fyne.Container
	filling               bool
}

func (p *Page) newServiceDetails() *serviceDetails {
	d := &serviceDetails{
		page: p, title: ui.NewLabel("", ui.Ink).Stretch(), origin: ui.NewLabel("", ui.Muted).Small().Stretch(),
		state: ui.NewLabel("", ui.Muted).Stretch(), remarks: ui.Column(2),
	}
	d.title.Style.Bold = true
	d.toggle = ui.NewButton(p.Surface, "Start", func() { p.toggle(d.shown.Name) })
	d.restart = ui.NewButton(p.Surface, "Restart", func() { p.restart(d.shown.Name) })
	d.kind = ui.NewButton(p.Surface, "", d.pickKind)
	d.host = newSettingEntry(func(text *string) { d.configure(services.ConfigureArguments{Host: text}) })
	d.pattern = newSettingEntry(func(text *string) { d.configure(services.ConfigureArguments{ReadyPattern: text}) })
	d.noPort = widget.NewCheck("It has no port", func(on bool) { d.configure(services.ConfigureArguments{NoPort: &on}) })
	d.debug = widget.NewCheck("Start under its debugger", func(on bool) { d.configure(services.ConfigureArguments{Debug: &on}) })
	d.settings = ui.Column(ui.Gap/2,
		ui.NewHeading("Host"), d.host, ui.Outlined(d.noPort), ui.NewHeading("Ready pattern"), d.pattern, ui.Outlined(d.debug),
		ui.Row(ui.Gap, ui.NewHeading("Label on the canvas"), d.kind))
	d.form = container.NewVScroll(ui.Inset(ui.Gap, ui.Gap, ui.Column(ui.Gap/2,
		d.title, ui.NewTappable(d.origin, func() { p.openConfiguration(d.shown.Name) }),
		ui.Row(ui.Gap/2, ui.Grow(d.state), d.restart, d.toggle), d.remarks,
		d.settings,
	)))
	_, d.nothing = ui.Notice("Select a service")
	d.content = container.NewStack(d.nothing, d.form)
	return d
}

func (d *serviceDetails) commit() {
	d.host.commit()
	d.pattern.commit()
}

func (d *serviceDetails) configure(change services.ConfigureArguments) {
	if !d.filling {
		d.page.configure(d.shown.Name, change)
	}
}

func (p *Page) configure(name string, change services.ConfigureArguments) {
	change.Name = name
	p.Perform(func(ctx context.Context) error { return p.Host.Commands.Run(ctx, "configure_service", change) }, nil)
}

func (d *serviceDetails) pickKind() {
	var items []ui.Item
	for _, kind := range append([]string{""}, system.Kinds...) {
		items = append(items, ui.Item{
			Label: cmp.Or(kind, "none"), Run: func() { d.configure(services.ConfigureArguments{Kind: &kind}) },
		})
	}
	d.page.Pick(ui.Picker{Placeholder: "The label of " + d.shown.Name + " on the canvas", Items: items})
}

func (d *serviceDetails) show() {
	s, found := d.page.list.Find(d.page.selected)
	ui.SetVisible(d.form, found)
	ui.SetVisible(d.nothing, !found)
	another := s.Name != d.shown.Name
	if reflect.DeepEqual(s, d.shown) {
		return
	}
	d.shown, d.filling = s, true
	defer func() { d.filling = false }()
	d.title.Set(s.Name, ui.Ink)
	origin := s.Type
	if s.File != "" {
		origin = strings.TrimSuffix(fmt.Sprintf("%s, %s:%d", s.Type, d.page.Host.Rel(s.File), s.Line), ":0")
	}
	d.origin.Set(origin, ui.Muted)
	d.state.Set(stateOf(s))
	d.toggle.Text, d.kind.Text = "Start", cmp.Or(s.Kind, "none")
	if s.State.Active() {
		d.toggle.Text = "Stop"
	}
	ui.SetVisible(d.restart, s.State.Active())
	ui.SetVisible(d.toggle, s.State.Active() || s.HostedBy == "")
	ui.SetVisible(d.settings, s.HostedBy == "")
	d.host.fill(s.Host, cmp.Or(s.Address, "such as http://localhost:3000"), another)
	d.pattern.fill(s.ReadyPattern, "such as listening (at|on)", another)
	d.noPort.SetChecked(s.NoPort)
	d.debug.SetChecked(s.Debug)
	d.remark(s)
	d.form.Refresh()
}

func (d *serviceDetails) remark(s system.Service) {
	d.remarks.Objects = nil
	addLines := func(text string, tone ui.Tone) {
		for _, line := range graphview.Font().Wrap(text, draw.Style{Size: float64(ui.SmallSize)},
			float64(ui.DetailsWidth-3*ui.Gap)) {
			d.remarks.Add(ui.NewLabel(line, tone).Small().Stretch())
		}
	}
	said := ""
	if failure := s.Failure; failure != nil {
		said = failure.Message
		addLines(ui.Sentence(d.page.Host.Relative(said)), ui.Red)
		for _, line := range failure.LastOutput[max(len(failure.LastOutput)-failureLines, 0):] {
			d.remarks.Add(ui.NewLabel(line, ui.Muted).Mono().Stretch())
		}
	}
	for _, problem := range s.Problems {
		if problem.Message != said && !strings.Contains(strings.Join(s.Notes, ""), problem.Message) {
			addLines(ui.Sentence(d.page.Host.Relative(problem.Message)), ui.Amber)
		}
	}
	for _, note := range s.Notes {
		addLines(d.page.Host.Relative(note), ui.Amber)
	}
	for _, extension := range d.page.extensions {
		if text, _ := extension.Remarks(s); text != "" {
			addLines(d.page.Host.Relative(text), ui.Muted)
		}
	}
	if s.Edited {
		addLines("Its files have changed since it started.", ui.Amber)
	}
	if s.HostedBy != "" {
		addLines("The app host "+s.HostedBy+" configures it, and its dashboard starts it.", ui.Muted)
	}
	if s.Window != "" {
		addLines("It starts in the window on "+s.Window+".", ui.Muted)
	}
	ui.SetVisible(d.remarks, len(d.remarks.Objects) > 0)
}
