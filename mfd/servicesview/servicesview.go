// Package servicesview is the Services page: the list of services, the canvas that orders them, their logs, and
// requests to them.
package servicesview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/system"
	"flightdeck/mfd"
	"flightdeck/ui"
)

const (
	servicesTitle     = "Services"
	servicesListWidth = 230
	servicesTabHeight = 300
)

// Page lists the services, draws those of a canvas, and shows their logs and requests beneath.
type Page struct {
	*mfd.Window
	// Tabs are the tabs under the canvas, to which another feature may add its own.
	Tabs *ui.Tabs

	docs  *documents.Documents
	model *services.Services
	list  services.List
	// selected is a node's id, which for a service is its name.
	selected string

	sidebar  *serviceList
	board    *serviceBoard
	details  *serviceDetails
	logs     *serviceLogs
	requests *serviceRequests

	extensions []Extension
	// onSelect holds what is called when another service is selected.
	onSelect []func()

	split              *ui.Split
	status             *ui.Label
	tools              *fyne.Container
	chooser, restarter *ui.Button
}

// Add adds the Services page to the MFD.
func Add(w *mfd.Window, model *services.Services, docs *documents.Documents) *Page {
	p := &Page{Window: w, model: model, docs: docs, status: ui.NewLabel("", ui.Muted).Small().Stretch()}
	p.list = p.model.Get()
	p.sidebar, p.board, p.details = p.newServiceList(), p.newBoard(), p.newServiceDetails()
	p.Tabs = ui.NewTabs(p.newLogs(), p.newRequests())
	p.addServiceCommands()

	below := ui.On(ui.Panel, p.Tabs.Framed())
	above := ui.NewSplit(container.NewStack(p.board.notice, p.board.View), ui.Right, ui.DetailsWidth,
		ui.On(ui.Panel, p.details.content))
	p.split = ui.NewSplit(above, ui.Bottom, servicesTabHeight, below)
	content := ui.NewSplit(p.split, ui.Left, servicesListWidth, p.sidebar.content)
	w.AddPage(ui.Tab{Title: servicesTitle, Content: content, Tools: p.tools, Focus: func() {
		p.Focus(p.sidebar.list)
		p.logs.refresh()
	}}, p.status)
	ui.Watch(p.Surface, p.model.Topic, p.update)
	ui.OnEvent(p.Surface, p.model.Asked, p.ask)
	return p
}

func (p *Page) update(list services.List) {
	p.list = list
	if _, known := list.Find(p.selected); !known && !list.Current().Has(p.selected) && !p.board.shows(p.selected) {
		p.selected = ""
	}
	p.sidebar.show()
	p.Redraw()
	p.details.show()
	p.requests.showTarget()
	p.requests.showWait()
	count := func(match func(system.Service) bool) int {
		return len(slices.DeleteFunc(slices.Clone(list.Services), func(s system.Service) bool {
			return !match(s) || s.RunsAs != ""
		}))
	}
	active := count(func(s system.Service) bool { return s.State.Active() })
	failed := count(func(s system.Service) bool { return s.State == system.Failed })
	if title := ui.Ellipsize(list.Canvas, servicesListWidth, ui.SmallSize,
		fyne.TextStyle{}); p.chooser.Text != "Canvas: "+title {
		p.chooser.Text = "Canvas: " + title
		p.chooser.Refresh()
	}
	ui.SetVisible(p.restarter, p.Commands.Enabled("services.restartEdited"))
	p.Pages.Tools.Refresh()
	if failed > 0 {
		p.Pages.SetBadge(servicesTitle, fmt.Sprint(failed, " failed"), ui.Red)
	} else {
		p.Pages.SetBadge(servicesTitle, strings.TrimPrefix(fmt.Sprint(active), "0"), ui.Green)
	}
	summary := fmt.Sprintf("%d of %d services up. Drag one onto the canvas; drag from the dot under a node to the one "+
		"that starts after it. Solid arrows are that order, and dashed ones are calls.", active, len(list.Services))
	if problems := list.Shown(p.Host.Root).Problems; len(problems) > 0 {
		p.status.Set(problems[0].Error(), ui.Amber)
	} else {
		p.status.Set(summary, ui.Muted)
	}
}

// Redraw draws the canvas again, as after an Extension's overlay has changed.
func (p *Page) Redraw() { p.board.draw() }

// selectService selects a node or a service; "" selects nothing.
func (p *Page) selectService(name string) {
	if name == p.selected {
		return
	}
	p.details.commit()
	p.selected = name
	p.sidebar.show()
	p.Redraw()
	p.details.show()
	for _, selected := range p.onSelect {
		selected()
	}
}

// stateOf returns the words and the colour for a service's state.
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

// cautionOf returns a short warning for a service's node, or "" if there is nothing to warn of.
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
