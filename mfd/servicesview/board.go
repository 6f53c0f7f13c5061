package servicesview

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flightdeck/internal/graph/draw"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

// snap is the spacing of the grid on which dragged nodes line up.
const snap = 10

// serviceBoard draws the current canvas, and lets the person arrange it.
type serviceBoard struct {
	*graphview.View
	page   *Page
	hint   *ui.Label
	notice fyne.CanvasObject
	drawn  canvas.Picture

	// moved is the new place of a dragged node. It is drawn there until the model has stored that place.
	moved *canvas.Node
	// hosted holds the places to which an app host's projects were dragged. No stored canvas has those projects.
	hosted  map[string]canvas.Node
	pulling string
	pointer draw.Point
}

func (p *Page) newBoard() *serviceBoard {
	b := &serviceBoard{View: graphview.New(p.Surface), page: p, hosted: map[string]canvas.Node{}}
	b.hint, b.notice = ui.Notice("")
	b.Menu, b.Tip, b.OnDrag = p.serviceMenu, b.tip, b.drag
	b.OnClick = func(target graphview.Target, twice bool) {
		p.selectService(target.ID)
		if _, missing := p.missing(target.ID); missing {
			p.pickNewName(target.ID)
		} else if twice {
			p.openConfiguration(target.ID)
		}
	}
	return b
}

func (p *Page) missing(name string) (system.Missing, bool) {
	if i := slices.IndexFunc(p.list.Missing, func(m system.Missing) bool { return m.Name == name }); i >= 0 {
		return p.list.Missing[i], true
	}
	return system.Missing{}, false
}

func (b *serviceBoard) shows(id string) bool {
	_, shown := b.Drawing().Place(id)
	return shown
}

func (b *serviceBoard) box(name string) canvas.Box {
	service, found := b.page.list.Find(name)
	box := canvas.Box{ID: name, Title: name, Mark: cautionOf(service)}
	for _, extension := range b.page.extensions {
		_, word := extension.Remarks(service)
		box.Mark = cmp.Or(box.Mark, word)
	}
	var tone ui.Tone
	box.Status, tone = stateOf(service)
	if found {
		where := strings.TrimPrefix(service.Address, "http://")
		if service.NoPort {
			where = "no port"
		}
		box.Detail = strings.Join(slices.DeleteFunc([]string{service.Kind, service.Type, where},
			func(s string) bool { return s == "" }), " · ")
	}
	if missing, gone := b.page.missing(name); gone && !service.State.Active() {
		box.Status, box.Detail, tone = "not in launch.json", "click to point it at a service", ui.Amber
		if missing.RenamedTo != "" {
			box.Status = "renamed to " + missing.RenamedTo + "?"
		}
	}
	box.Tone = draw.Tone(tone)
	return box
}

func (b *serviceBoard) draw() {
	p, current := b.page, b.page.list.Current()
	picture := canvas.Picture{Canvas: current, Selected: p.selected, Pulling: b.pulling, Pointer: b.pointer}
	if b.moved != nil {
		picture.Canvas = current.Place(b.moved.Service, b.moved.X, b.moved.Y)
	}
	for _, name := range current.Names() {
		picture.Boxes = append(picture.Boxes, b.box(name))
	}
	for _, service := range p.list.Services { // a running service is drawn even if it is not on the canvas, as after F5
		hosted := service.HostedBy != ""
		if (hosted || service.State.Active()) && service.Window == "" && service.RunsAs == "" && !current.Has(service.Name) {
			guest := b.box(service.Name)
			guest.Faint, guest.Fixed = !hosted, hosted
			picture.Boxes = append(picture.Boxes, guest)
		}
		if at, moved := b.hosted[service.Name]; hosted && moved && (b.moved == nil || b.moved.Service != service.Name) {
			picture.Canvas = picture.Canvas.Place(at.Service, at.X, at.Y)
		}
	}
	for _, edge := range current.Edges {
		picture.Links = append(picture.Links, canvas.Link{From: edge.From, To: edge.To})
	}
	for _, extension := range p.extensions {
		more := extension.Overlay()
		picture.Boxes, picture.Links = append(picture.Boxes, more.Nodes...), append(picture.Links, more.Edges...)
	}
	b.showHint(len(picture.Boxes) == 0)
	if reflect.DeepEqual(picture, b.drawn) {
		return
	}
	drawing := picture.Draw(graphview.Font())
	if current.Name != b.drawn.Canvas.Name || !b.Panned() && drawing.Bounds != b.Drawing().Bounds {
		b.Replace(drawing)
	} else {
		b.Update(drawing)
	}
	b.drawn = picture
}

func (b *serviceBoard) showHint(empty bool) {
	switch {
	case !empty:
		b.hint.Set("", ui.Muted)
	case len(b.page.list.Services) == 0:
		b.hint.Set("There are no services. Add a configuration to .vscode/launch.json, or choose Projects…", ui.Muted)
	default:
		b.hint.Set("Drag services here from the list, then press Run.", ui.Muted)
	}
}

func (b *serviceBoard) tip(target graphview.Target) string {
	service, found := b.page.list.Find(target.ID)
	switch {
	case slices.Contains(b.page.list.Current().Edges, canvas.Edge{From: target.From, To: target.To}):
		return fmt.Sprintf("%s starts after %s is ready. Right-click to remove.", target.To, target.From)
	case target.Part == draw.Opener && !found:
		return "Drag to the service that is to answer in its place"
	case target.Part == draw.Opener:
		return "Drag to the service that starts after " + target.ID + ", or with Shift to redirect its calls there"
	case !found:
		return ""
	case service.Failure != nil:
		return service.Failure.Message
	case len(service.Problems) > 0:
		return service.Problems[0].Message
	case service.HostedBy != "":
		return "A project of the app host " + service.HostedBy + "."
	case !b.page.list.Current().Has(target.ID):
		return "It runs, and is not on this canvas. Drag it to put it there."
	}
	return ""
}

// drag moves a node, or draws an edge from its grip.
func (b *serviceBoard) drag(from graphview.Target, start, at draw.Point, done bool) bool {
	p := b.page
	service, found := p.list.Find(from.ID)
	if !found && !p.list.Current().Has(from.ID) && from.Part != draw.Opener {
		return false
	}
	b.Hold()
	if from.Part == draw.Opener {
		b.pulling, b.pointer = from.ID, at
	} else {
		middle := from.Centre().Add(at.Sub(start))
		b.moved = &canvas.Node{Service: from.ID, X: math.Round(middle.X/snap) * snap, Y: math.Round(middle.Y/snap) * snap}
	}
	switch over, _ := b.Drawing().SpotAt(at); {
	case !done:
	case b.pulling != "":
		b.pulling = ""
		if over.ID != "" && over.ID != from.ID {
			p.edgeDrawn(from.ID, over.ID)
		}
	case service.HostedBy != "":
		b.hosted[from.ID], b.moved = *b.moved, nil
	default:
		node := b.moved
		p.editCanvas(func(c canvas.Canvas) (canvas.Canvas, error) {
			return c.Place(node.Service, node.X, node.Y), nil
		}, func() {
			if b.moved == node {
				b.moved = nil
			}
		})
	}
	b.draw()
	return true
}

func shiftHeld() bool {
	keyboard, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	return ok && keyboard.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
}

func (b *serviceBoard) move(direction draw.Point) {
	next := cmp.Or(b.Neighbour(b.page.selected, direction), b.page.selected)
	b.page.selectService(next)
	b.Reveal(next, 0)
}
