package servicesview

import (
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"flightdeck/internal/system"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

// serviceList lists every service under its project, and lets the person drag one onto the canvas. As a widget, it is a
// transparent layer over the list, because the list's scroller would take the drags.
type serviceList struct {
	widget.BaseWidget
	page    *Page
	list    *ui.List
	content fyne.CanvasObject
	rows    []serviceRow

	dragged string
	pointer fyne.Position
}

// serviceRow is a heading or a service.
type serviceRow struct {
	heading string
	service system.Service
}

func (p *Page) newServiceList() *serviceList {
	r := &serviceList{page: p}
	r.ExtendBaseWidget(r)
	r.list = ui.NewList(func() int { return len(r.rows) }, r.cells)
	r.list.Surface, r.list.Tip = p.Surface, func(i int) string { return r.rows[i].heading + r.rows[i].service.Name }
	r.list.OnActivate = func(i int) { p.selectService(r.rows[i].service.Name) }
	r.list.OnKey = r.key
	r.list.OnMenu = func(i int, at fyne.Position) {
		var target graphview.Target
		if i >= 0 {
			target.ID = r.rows[i].service.Name
		}
		p.ShowMenu(at, p.serviceMenu(target)...)
	}
	add := ui.NewButton(p.Surface, "Projects…", func() { p.Commands.Run("services.projects") })
	r.content = ui.On(ui.Panel, ui.Column(0,
		ui.Inset(ui.Gap, ui.Gap/2, ui.Row(0, ui.NewHeading("Services"), ui.Grow(), add)),
		ui.Grow(r.list, ui.Inset(ui.Gap, 0, r))))
	return r
}

// CreateRenderer implements fyne.Widget.
func (r *serviceList) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(ui.Grow())
}

func (r *serviceList) show() {
	r.rows = nil
	last := ""
	for _, service := range r.page.list.Services {
		heading := filepath.Base(service.Project)
		if service.Window != "" {
			heading += ", other window"
		} else if service.HostedBy != "" {
			heading = service.HostedBy
		} else if service.Profile {
			heading = "Launch profiles"
		}
		if heading != last {
			r.rows, last = append(r.rows, serviceRow{heading: heading}), heading
		}
		r.rows = append(r.rows, serviceRow{service: service})
	}
	if at := r.list.Selected(); at >= 0 && r.rows[at].service.Name == r.page.selected {
		r.list.Refresh()
	} else if selected := slices.IndexFunc(r.rows,
		func(row serviceRow) bool { return row.heading == "" && row.service.Name == r.page.selected }); selected >= 0 {
		r.list.Select(selected)
	} else {
		r.list.Unselect()
	}
}

func (r *serviceList) cells(i int) []ui.Cell {
	row := r.rows[i]
	if row.heading != "" {
		return []ui.Cell{{Text: row.heading, Tone: ui.Faint, Heading: true, Grow: true}}
	}
	_, tone := stateOf(row.service)
	word := string(row.service.State)
	if caution := cautionOf(row.service); caution != "" && (row.service.Edited || row.service.State == system.Stopped) {
		word, tone = caution, ui.Amber
	} else if row.service.State == system.Stopped {
		word, tone = row.service.Type, ui.Faint
	}
	return []ui.Cell{{Text: row.service.Name, Grow: true}, {Text: word, Tone: tone}}
}

// key makes the page follow the selection. Enter starts or stops the service, and Insert puts it on the canvas.
func (r *serviceList) key(key fyne.KeyName) bool {
	switch p := r.page; {
	case key == fyne.KeyReturn && p.selected != "":
		p.toggle(p.selected)
	case key == fyne.KeyInsert && p.selected != "":
		p.put(p.selected, nil)
	case r.list.HandleKey(key) && r.list.Selected() >= 0:
		p.selectService(r.rows[r.list.Selected()].service.Name)
	}
	return true
}

// Dragged implements fyne.Draggable.
func (r *serviceList) Dragged(event *fyne.DragEvent) {
	if i := r.list.IndexAt(event.Position.Y - event.Dragged.DY); r.dragged == "" && i >= 0 && i < len(r.rows) {
		r.dragged = r.rows[i].service.Name
		r.page.selectService(r.dragged)
	}
	r.pointer = event.AbsolutePosition
	r.page.ShowTipAt(r.pointer, ui.Gap, r.dragged)
}

// DragEnd implements fyne.Draggable.
func (r *serviceList) DragEnd() {
	r.page.HideTip()
	if at, over := r.page.board.PointAt(r.pointer); over && r.dragged != "" {
		r.page.board.Hold()
		r.page.put(r.dragged, &at)
	}
	r.dragged = ""
}
