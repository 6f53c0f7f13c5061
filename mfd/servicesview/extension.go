package servicesview

import (
	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
	"flightdeck/ui/graphview"
)

// Extension is what another feature adds to the Services page.
type Extension interface {
	// Overlay returns more nodes and edges for the canvas. Call Redraw when they change.
	Overlay() canvas.Overlay
	// Menu returns more items for the menu of a node or an edge.
	Menu(target graphview.Target) []*fyne.MenuItem
	// Connect is offered each edge that the person draws, and reports whether it has
	// handled the edge. An edge that no extension handles means "starts after".
	Connect(from, to string, shift bool) (handled bool)
	// Remarks returns a sentence for a service's details, and a word for its node. Call RedrawRemarks when they change.
	Remarks(service system.Service) (sentence, word string)
}

// Extend adds an extension to the page.
func (p *Page) Extend(extension Extension) { p.extensions = append(p.extensions, extension) }

// MakeRoom gives the tabs under the canvas the greater part of the page, unless the person has chosen their height.
func (p *Page) MakeRoom() {
	const share = 0.6
	if p.split.Extent == servicesTabHeight {
		p.split.Extent = max(servicesTabHeight, share*p.split.Size().Height)
		p.split.Refresh()
	}
}

// List returns the services and canvases as the page shows them.
func (p *Page) List() services.List { return p.list }

// RedrawRemarks asks the extensions for their remarks again.
func (p *Page) RedrawRemarks() {
	p.details.remark(p.details.shown)
	p.details.form.Refresh()
	p.Redraw()
}

// edgeDrawn handles an edge that the person has drawn from one node to another.
func (p *Page) edgeDrawn(from, to string) {
	for _, extension := range p.extensions {
		if extension.Connect(from, to, shiftHeld()) {
			return
		}
	}
	p.connect(canvas.Edge{From: from, To: to})
}
