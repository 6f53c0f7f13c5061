package servicesview

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/system/canvas"
	"flightdeck/ui"
)

func (p *Page) editCanvas(edit func(canvas.Canvas) (canvas.Canvas, error), done func()) {
	name := p.list.Canvas
	p.Perform(func(context.Context) error { return p.model.EditCanvas(name, edit) }, done)
}

// put places a service on the canvas at a point, or at any free place if at is nil. The first time, it asks for the
// service's host if that is not known.
func (p *Page) put(name string, at *draw.Point) {
	placed := slices.ContainsFunc(p.list.Canvases, func(c canvas.Canvas) bool { return c.Has(name) })
	p.editCanvas(func(c canvas.Canvas) (canvas.Canvas, error) {
		if at == nil {
			return c.Add(name), nil
		}
		return c.Place(name, math.Round(at.X/snap)*snap, math.Round(at.Y/snap)*snap), nil
	}, nil)
	if service, _ := p.list.Find(name); !placed && service.Host == "" && !service.NoPort && !service.Profile {
		p.Ask("Where does "+name+" listen? Such as localhost:3000; leave it empty if it has no port.",
			service.Address, func(host string) {
				p.configure(name, services.ConfigureArguments{Host: &host, NoPort: new(strings.TrimSpace(host) == "")})
			})
	}
}

func (p *Page) takeOff(name string) {
	if p.list.Current().Has(name) {
		p.editCanvas(func(c canvas.Canvas) (canvas.Canvas, error) { return c.Remove(name), nil }, nil)
	}
}

func (p *Page) connect(edge canvas.Edge) {
	p.editCanvas(func(c canvas.Canvas) (canvas.Canvas, error) { return c.Connect(edge) }, nil)
}

func (p *Page) disconnect(edge canvas.Edge) {
	p.editCanvas(func(c canvas.Canvas) (canvas.Canvas, error) { return c.Disconnect(edge), nil }, nil)
}

// pickEarlier asks which other service a service starts after, and adds or removes that edge.
func (p *Page) pickEarlier(name string) {
	var items []ui.Item
	current := p.list.Current()
	for _, other := range current.Names() {
		if edge := (canvas.Edge{From: other, To: name}); slices.Contains(current.Edges, edge) {
			items = append(items, ui.Item{
				Label: other, Hint: "it does; choose to undo", Run: func() { p.disconnect(edge) },
			})
		} else if other != name {
			items = append(items, ui.Item{Label: other, Run: func() { p.connect(edge) }})
		}
	}
	p.Pick(ui.Picker{Placeholder: name + " starts after", Items: items, Empty: "Put another service on the canvas first"})
}

func (p *Page) arrange() {
	p.editCanvas(func(c canvas.Canvas) (canvas.Canvas, error) { return c.Arranged(), nil }, func() {
		p.update(p.model.Get())
		p.board.Fit()
	})
}

func (p *Page) pickCanvas() {
	var items []ui.Item
	do := func(change func(string) error) func(name string) {
		return func(name string) { p.Perform(func(context.Context) error { return change(name) }, nil) }
	}
	for _, c := range p.list.Canvases {
		items = append(items, ui.Item{
			Label: c.Name, Detail: strings.Join(c.Names(), ", "), Run: func() { do(p.model.ChooseCanvas)(c.Name) },
		})
	}
	current := p.list.Canvas
	items = append(items,
		ui.Item{Label: "New canvas…", Run: func() { p.Ask("The name of the new canvas", "", do(p.model.NewCanvas)) }},
		ui.Item{Label: "Rename this canvas…", Run: func() {
			p.Ask("The canvas's new name", current, func(name string) {
				p.editCanvas(func(c canvas.Canvas) (canvas.Canvas, error) { c.Name = name; return c, nil }, nil)
			})
		}},
		ui.Item{Label: "Delete this canvas", Detail: current, Run: func() { do(p.model.DeleteCanvas)(current) }})
	p.Pick(ui.Picker{
		Placeholder: "Canvases, compounds and .slnLaunch entries", Items: items,
		Selected: canvas.Index(p.list.Canvases, current),
	})
}

// pickProjects offers the folders below the workspace that have services, and any other path.
func (p *Page) pickProjects() {
	change := func(how func(string) error, paths ...string) func() {
		return func() {
			p.Perform(func(context.Context) (err error) {
				for i := 0; i < len(paths) && err == nil; i++ {
					err = how(paths[i])
				}
				return err
			}, nil)
		}
	}
	added := p.list.Added
	ui.Load(p.Surface, new(ui.Request), func(ctx context.Context) (items []ui.Item, _ error) {
		var all []string
		for _, found := range p.model.Candidates(ctx) {
			all = append(all, found.Path)
			items = append(items, ui.Item{
				Label: p.Host.Rel(found.Path), Detail: strings.Join(found.Services, ", "), Hint: "add",
				Run: change(p.model.AddProject, found.Path),
			})
		}
		if len(all) > 1 {
			items = append(items, ui.Item{
				Label: fmt.Sprintf("All %d of these", len(all)), Hint: "add", Run: change(p.model.AddProject, all...),
			})
		}
		items = append(items, ui.Item{Label: "Another folder or .code-workspace…", Hint: "add", Run: func() {
			p.Ask("Its path. Adding a project trusts its code.", "", func(path string) {
				change(p.model.AddProject, path)()
			})
		}})
		for _, path := range added {
			items = append(items, ui.Item{
				Label: p.Host.Rel(path), Hint: "remove", Run: change(p.model.RemoveProject, path),
			})
		}
		return items, nil
	}, func(items []ui.Item, _ error) { p.Pick(ui.Picker{Placeholder: "Projects", Items: items}) })
}
