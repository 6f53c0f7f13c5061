package servicesview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

func (p *Page) addServiceCommands() {
	add := func(id, title string, run func()) {
		p.Add(ui.Command{ID: "services." + id, Title: "Services: " + title, Run: run})
	}
	every := func(system.Service) bool { return true }
	active := func(s system.Service) bool { return s.State.Active() }
	p.Prompt("services.run", func() { p.PerformCommand("services.run", services.CanvasArguments{Canvas: p.list.Canvas}) })
	p.Prompt("services.stopAll", func() { p.PerformCommand("services.stopAll", nil) })
	p.Prompt("services.restartEdited", func() { p.PerformCommand("services.restartEdited", nil) })
	p.Prompt("services.start", func() {
		p.PickService("Start", func(s system.Service) bool { return !active(s) }, p.toggle)
	})
	p.Prompt("services.stop", func() { p.PickService("Stop", active, p.toggle) })
	p.Prompt("services.restart", func() { p.PickService("Restart", active, p.restart) })
	p.Order("services.run", "services.stopAll", "services.restartEdited", "services.start", "services.stop",
		"services.restart")
	add("place", "Put on the Canvas…", func() {
		p.PickService("Put on the canvas", every, func(name string) { p.put(name, nil) })
	})
	add("order", "Start One After Another…", func() { p.PickService("Which service waits?", p.OnCanvas, p.pickEarlier) })
	add("canvas", "Switch Canvas…", p.pickCanvas)
	add("arrange", "Arrange the Canvas", p.arrange)
	add("projects", "Add or Remove Projects…", p.pickProjects)
	add("logs", "Search the Logs", func() { p.ShowTab(logsTitle) })
	add("request", "Send a Request", func() { p.ShowTab(requestsTitle) })
	onBoard := func(id, title string, run func(), keys ...string) {
		p.Add(ui.Command{
			ID: "services." + id, Title: "Services: " + title, Keys: keys, When: p.board.Focused, Hidden: true, Run: run,
		})
	}
	onBoard("fit", "Fit the Canvas", p.board.Fit, "0", "F")
	onBoard("toggle", "Start or Stop the Selected Node", func() { p.toggle(p.selected) }, "Enter")
	onBoard("remove", "Take the Selected Node off the Canvas", func() { p.takeOff(p.selected) }, "Delete")
	for _, arrow := range graphview.Arrows {
		onBoard(strings.ToLower(arrow.Key), "Move "+arrow.Key+" on the Canvas", func() {
			p.board.move(arrow.Direction)
		}, arrow.Key)
	}
	button := func(text, id string, tone ui.Tone) *ui.Button {
		b := p.CommandButton(text, "services."+id)
		b.Tone = tone
		return b
	}
	p.chooser, p.restarter = button("", "canvas", ui.Ink), button("Restart edited", "restartEdited", ui.Amber)
	p.tools = ui.Row(ui.Gap/2, ui.Grow(), p.restarter, p.chooser,
		button("Arrange", "arrange", ui.Ink), button("Run", "run", ui.Green), button("Stop all", "stopAll", ui.Ink))
}

// ShowTab opens the page at one of the tabs under the canvas.
func (p *Page) ShowTab(title string) {
	p.Pages.Open(servicesTitle)
	p.Tabs.Focus(title)
}

// OnCanvas reports whether a service is on the current canvas.
func (p *Page) OnCanvas(s system.Service) bool { return p.list.Current().Has(s.Name) }

// Perform runs work in the background, and then calls done unless it is nil. An error is also shown on this page,
// because the alert line is in the other window.
func (p *Page) Perform(work func(context.Context) error, done func()) {
	ui.Load(p.Surface, new(ui.Request), func(ctx context.Context) (struct{}, error) {
		return struct{}{}, work(ctx)
	}, func(_ struct{}, err error) {
		if done != nil {
			done()
		}
		p.update(p.model.Get())
		if err != nil && !errors.Is(err, context.Canceled) {
			p.status.Set(p.Host.Relative(err.Error()), ui.Amber)
			p.Host.Alerts.Notify(err)
		}
	})
}

// PerformCommand is Perform for a command of the model. It first stores a setting that is still being typed.
func (p *Page) PerformCommand(id string, arguments any) {
	p.details.commit()
	p.Perform(func(ctx context.Context) error { return p.Host.Commands.Run(ctx, id, arguments) }, nil)
}

// toggle stops a service that is active, and starts any other.
func (p *Page) toggle(name string) {
	named := services.NameArguments{Name: name}
	if service, found := p.list.Find(name); service.State.Active() {
		p.PerformCommand("services.stop", named)
	} else if found {
		p.PerformCommand("services.start", services.StartArguments{NameArguments: named})
	}
}

func (p *Page) restart(name string) {
	p.PerformCommand("services.restart", services.NameArguments{Name: name})
}

func (p *Page) openConfiguration(name string) {
	if service, _ := p.list.Find(name); service.File != "" {
		p.Perform(func(context.Context) error { return p.docs.Open(service.File, max(service.Line, 1), 1) }, nil)
	}
}

// PickService asks the person to choose one of the services that fit.
func (p *Page) PickService(question string, fits func(system.Service) bool, chosen func(name string)) {
	var items []ui.Item
	for _, service := range p.list.Services {
		if state, _ := stateOf(service); fits(service) {
			items = append(items, ui.Item{
				Label: service.Name, Detail: service.Type, Hint: state, Run: func() { chosen(service.Name) },
			})
		}
	}
	p.Pick(ui.Picker{Placeholder: question, Items: items, Empty: "There is no such service"})
}

func (p *Page) pickNewName(old string) {
	missing, _ := p.missing(old)
	picker := ui.Picker{Placeholder: "Point " + old + " at"}
	for _, service := range p.list.Services {
		item := ui.Item{Label: service.Name, Detail: service.Type, Run: func() {
			rename := services.ConfigureArguments{NameArguments: services.NameArguments{Name: service.Name}, RenamedFrom: old}
			p.Perform(func(ctx context.Context) error {
				return p.Host.Commands.Run(ctx, "configure_service", rename)
			}, func() { p.selected = service.Name })
		}}
		if service.Name == missing.RenamedTo {
			item.Hint, picker.Selected = "looks the same", len(picker.Items)
		}
		picker.Items = append(picker.Items, item)
	}
	p.Pick(picker)
}

func (p *Page) serviceMenu(target graphview.Target) (items []*fyne.MenuItem) {
	add := func(label string, run func()) { items = append(items, fyne.NewMenuItem(label, run)) }
	name, edge, current := target.ID, canvas.Edge{From: target.From, To: target.To}, p.list.Current()
	if service, found := p.list.Find(name); found {
		p.selectService(name)
		if service.State.Active() {
			add("Stop", func() { p.toggle(name) })
			add("Restart", func() { p.restart(name) })
		} else {
			add("Start", func() { p.toggle(name) })
		}
		add("Send a Request", func() { p.ShowTab(requestsTitle) })
		add("Open Its Configuration", func() { p.openConfiguration(name) })
		if !current.Has(name) {
			add("Put on the Canvas", func() { p.put(name, nil) })
		}
	}
	if _, missing := p.missing(name); missing {
		add("Point This Node at…", func() { p.pickNewName(name) })
	}
	if current.Has(name) {
		add("Starts After…", func() { p.pickEarlier(name) })
		add("Take off the Canvas", func() { p.takeOff(name) })
	}
	if slices.Contains(current.Edges, edge) {
		add(fmt.Sprintf("Do Not Start %s After %s", edge.To, edge.From), func() { p.disconnect(edge) })
	}
	for _, extension := range p.extensions {
		items = append(items, extension.Menu(target)...)
	}
	if len(items) > 0 {
		items = append(items, fyne.NewMenuItemSeparator())
	}
	add("Arrange", p.arrange)
	add("Fit", p.board.Fit)
	return items
}
