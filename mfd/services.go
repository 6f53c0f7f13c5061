package mfd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

const (
	servicesTitle     = "Services"
	servicesListWidth = 230
	servicesTabHeight = 300
	servicesBarHeight = 34
)

// servicesPage lists the services, draws those of a canvas, and shows their logs and requests beneath.
type servicesPage struct {
	*view
	model *cockpit.Services
	list  cockpit.ServiceList
	// selected is a node's id, which for a service is its name.
	selected string

	roster   *serviceRoster
	board    *serviceBoard
	details  *serviceDetails
	logs     *serviceLogs
	requests *serviceRequests
	tabs     *ui.Tabs

	// overlay, if set, gives further nodes and edges; call redraw when they change.
	overlay func() canvas.Overlay
	// menus add items to the menu of a node or edge, and selections hear of each one.
	menus      []func(graphview.Target) []*fyne.MenuItem
	selections []func()
	// pulled sees each edge that is drawn, and reports whether it is no "starts after".
	pulled func(from, to string, shift bool) bool
	// remarks gives a further sentence for a service's details, and a word for its node.
	remarks func(system.Service) (text, mark string)

	status                        *ui.Label
	tools                         *fyne.Container
	chooser, run, stop, restarter *ui.Button
}

func (v *view) newServicesPage() page {
	p := &servicesPage{view: v, model: v.Cockpit.Services, status: ui.NewLabel("", ui.Muted).Small().Stretch()}
	p.list = p.model.Get()
	p.roster, p.board, p.details = p.newRoster(), p.newBoard(), p.newServiceDetails()
	p.tabs = ui.NewTabs(p.newLogs(), p.newRequests())
	p.addServiceCommands()
	p.addHops()

	bar := ui.Sized(0, servicesBarHeight, ui.Row(0, p.tabs.Strip, ui.Grow(), ui.Inset(ui.Gap/2, 0, p.tabs.Tools)))
	below := ui.On(ui.Panel, ui.Column(0, bar, ui.NewFill(ui.Border), ui.Grow(p.tabs.Pages)))
	above := ui.NewSplit(container.NewStack(p.board.notice, p.board.View), ui.Right, detailsWidth, ui.On(ui.Panel, p.details.content))
	content := ui.NewSplit(ui.NewSplit(above, ui.Bottom, servicesTabHeight, below), ui.Left, servicesListWidth, p.roster.content)
	ui.Watch(v.Deck, &p.model.Topic, p.update)
	ui.Hear(v.Deck, &p.model.Asked, p.ask)
	return page{status: p.status, Tab: ui.Tab{Title: servicesTitle, Content: content, Tools: p.tools, Focus: func() {
		v.Focus(p.roster.list)
		p.logs.refresh()
	}}}
}

func (p *servicesPage) update(list cockpit.ServiceList) {
	p.list = list
	if _, known := list.Find(p.selected); !known && !list.Current().Has(p.selected) && !p.board.shows(p.selected) {
		p.selected = ""
	}
	p.roster.show()
	p.redraw()
	p.details.show()
	p.requests.aim()
	count := func(match func(system.Service) bool) int {
		return len(slices.DeleteFunc(slices.Clone(list.Services), func(s system.Service) bool { return !match(s) || s.RunsAs != "" }))
	}
	active, edited := count(func(s system.Service) bool { return s.State.Active() }), count(func(s system.Service) bool { return s.Edited })
	failed := count(func(s system.Service) bool { return s.State == system.Failed })
	if title := ui.Ellipsize(list.Canvas, servicesListWidth, ui.SmallSize, fyne.TextStyle{}); p.chooser.Text != "Canvas: "+title {
		p.chooser.Text = "Canvas: " + title
		p.chooser.Refresh()
	}
	p.run.SetEnabled(len(list.Current().Nodes) > 0)
	p.stop.SetEnabled(active > 0)
	ui.SetVisible(p.restarter, edited > 0)
	p.pages.Tools.Refresh()
	if failed > 0 {
		p.pages.SetBadge(servicesTitle, fmt.Sprint(failed, " failed"), ui.Red)
	} else {
		p.pages.SetBadge(servicesTitle, strings.TrimPrefix(fmt.Sprint(active), "0"), ui.Green)
	}
	summary := fmt.Sprintf("%d of %d services up. Drag one onto the canvas; drag from the dot under a node to the one that starts after it. Solid arrows are that order, and dashed ones are calls.", active, len(list.Services))
	if problems := list.Shown(p.Cockpit.Root).Problems; len(problems) > 0 {
		p.status.Set(problems[0].Error(), ui.Amber)
	} else {
		p.status.Set(summary, ui.Muted)
	}
}

func (p *servicesPage) redraw() { p.board.draw() }

// selectService selects a node or a service; "" selects nothing.
func (p *servicesPage) selectService(name string) {
	if name == p.selected {
		return
	}
	p.details.commit()
	p.selected = name
	p.roster.show()
	p.redraw()
	p.details.show()
	for _, heard := range p.selections {
		heard()
	}
}

// stateOf says a service's state in words, and in a tone.
func stateOf(s system.Service) (string, ui.Tone) {
	switch {
	case s.State == system.Failed && s.Failure.ExitCode != nil:
		return fmt.Sprint("failed, exit code ", *s.Failure.ExitCode), ui.Red
	case s.State == system.Failed:
		return "failed", ui.Red
	case s.State == system.Paused:
		return "paused", ui.Magenta
	case s.State == system.Starting:
		return cmp.Or(s.Doing, "starting"), ui.Amber
	case s.State == system.Running && s.Doing == "":
		return "running", ui.Green
	}
	return cmp.Or(s.Doing, "stopped"), ui.Muted
}

// cautionOf is what else deserves a word on a service's node.
func cautionOf(s system.Service) string {
	switch {
	case s.Edited:
		return "edited"
	case len(s.Problems) == 0 || s.State == system.Failed || s.Doing != "":
		return ""
	case s.Problems[0].Code == system.CodeAdapterMissing:
		return "no debugger"
	}
	return strings.ReplaceAll(s.Problems[0].Code, "_", " ")
}
