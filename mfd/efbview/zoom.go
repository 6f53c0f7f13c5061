package efbview

import (
	"context"
	"math"
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/efb"
	"flightdeck/internal/graph"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/ui"
	"flightdeck/ui/graphview"
)

const (
	// openZoom is the zoom beyond which zooming in opens the node under the pointer.
	openZoom = 1.4
	// foundZoom is the least zoom at which a search result is shown.
	foundZoom = 0.9
	// frameMargin keeps a node that has been opened away from the edge of the view.
	frameMargin = 24
)

// aim says what the view does once the next layout is drawn. The zero aim leaves the view where it is.
type aim struct {
	// fit shows the whole map, if that is readable. With fold, open nodes are drawn closed until it is.
	fit, fold bool
	// then moves the view. It is not called if the map has been fitted whole.
	then func()
}

// relayout draws the map anew in the background. Unless next is the zero aim, it replaces an aim that is still pending.
func (p *efbPage) relayout(next aim) {
	if next.fit || next.then != nil {
		p.aim = next
	}
	lay := p.prepareLayout()
	ui.Load(p.Surface, &p.request, func(context.Context) (layout.Fitted, error) { return lay(), nil },
		func(result layout.Fitted, _ error) { p.adopt(result) })
}

// prepareLayout returns a function that any goroutine may call.
func (p *efbPage) prepareLayout() func() layout.Fitted {
	solution, options, aim, size := p.chart.Solution, p.options(), p.aim, p.canvas.Size()
	return func() layout.Fitted {
		if !aim.fit || size.Width < 1 || size.Height < 1 {
			return layout.Fitted{Result: layout.Solution(solution, graphview.Font(), options)}
		}
		return layout.FitSolution(solution, graphview.Font(), options, draw.Pt(float64(size.Width), float64(size.Height)), aim.fold)
	}
}

func (p *efbPage) adopt(result layout.Fitted) {
	pending := p.aim
	p.aim, p.laidOut, p.canvas.ReadableZoom = aim{}, result.Result, result.LeastZoom
	for _, id := range result.Folded {
		p.folded[id] = true
	}
	if len(result.Shown.Nodes) > 0 {
		p.remember(func(l *efb.Layout) { l.Slots, l.Arrangement = result.Slots, p.chart.Arrangement() })
	}
	p.canvas.Update(result.Drawing)
	switch {
	case result.Whole || result.At > 0 && pending.then == nil:
		p.canvas.FitAt(result.At)
	case pending.then != nil:
		pending.then()
	}
	if p.canvas.Zoom() < result.LeastZoom {
		p.canvas.Look(p.canvas.InView().Centre(), p.canvas.Middle(), result.LeastZoom)
	}
	p.followZoom()
	p.caption()
}

// followZoom draws the map again if its text is not sized for the view's zoom.
func (p *efbPage) followZoom() {
	if layout.TextZoom(p.canvas.Zoom()) != p.laidOut.Zoom {
		p.relayout(aim{})
	}
}

// fit shows the whole map, with as much of it open as can be read.
func (p *efbPage) fit() {
	clear(p.folded)
	p.relayout(aim{fit: true, fold: true})
}

// zoom changes the detail along with the size. Where the names would become too small to read, it closes the innermost
// nodes instead. Where they are larger than they need be, it opens the node under the pointer.
func (p *efbPage) zoom(about fyne.Position, factor float64) {
	if p.aim.fit || p.aim.then != nil { // the map is about to move, and the pointer would mean another place
		return
	}
	at, now, least := p.canvas.Under(about), p.canvas.Zoom(), p.laidOut.LeastZoom
	if id := p.closedNear(at, about); factor > 1 && now*factor > openZoom && id != "" {
		p.remember(func(l *efb.Layout) { l.Open[id] = true })
		delete(p.folded, id)
		p.relayout(aim{then: func() { p.frame(id) }})
		return
	}
	if factor < 1 && now <= least {
		p.foldInnermost(at, about)
		return
	}
	p.canvas.Look(at, about, max(now*factor, least))
	p.followZoom()
}

// closedNear finds the node that zooming in on a point opens. The keys zoom about the middle of the view, and mean the
// selection if that is in view, or else the nearest node.
func (p *efbPage) closedNear(at draw.Point, about fyne.Position) string {
	spot, _ := p.laidOut.SpotAt(at)
	id, nearest := spot.ID, math.Inf(1)
	if about == p.canvas.Middle() {
		for _, spot := range p.laidOut.Spots {
			distance := spot.Centre().Distance(at)
			if spot.ID == p.selected {
				distance = 0
			}
			if spot.Part == draw.Body && !p.isOpen(spot.ID) && spot.Overlaps(p.canvas.InView()) && distance < nearest {
				id, nearest = spot.ID, distance
			}
		}
	}
	children := p.chart.Solution.Children(id)
	if id == "" || p.isOpen(id) || len(children) == 0 ||
		p.chart.Solution.Node(id).Kind != graph.Group && !slices.Contains(p.shown.Profile.Levels(), children[0].Kind) {
		return ""
	}
	return id
}

// foldInnermost closes the innermost open nodes, and keeps what is under the pointer there.
func (p *efbPage) foldInnermost(at draw.Point, about fyne.Position) {
	opened := p.laidOut.Opened
	if len(opened) == 0 {
		p.relayout(aim{fit: true})
		return
	}
	for _, id := range opened[len(opened)-1] {
		p.folded[id] = true
	}
	spot, _ := p.laidOut.SpotAt(at)
	holders := append([]string{spot.ID}, p.chart.Solution.Ancestors(spot.ID)...)
	p.relayout(aim{fit: true, then: func() {
		for _, id := range append(holders, opened[len(opened)-1]...) {
			if area, drawn := p.laidOut.Place(id); drawn {
				p.canvas.Look(area.Centre(), about, p.canvas.Zoom())
				return
			}
		}
	}})
}

func (p *efbPage) isOpen(id string) bool { return p.model.Layout.Get().Open[id] && !p.folded[id] }

// frame shows a node in the middle of the view, with as much of it as can be read.
func (p *efbPage) frame(id string) {
	if area, drawn := p.laidOut.Place(id); drawn {
		area, size := area.Grow(frameMargin), p.canvas.Size()
		p.canvas.Frame(area, max(min(float64(size.Width)/area.W(), float64(size.Height)/area.H(), 1), p.laidOut.LeastZoom))
	}
}

// centre shows a node that has been found in the middle of the view.
func (p *efbPage) centre(id string) {
	if area, drawn := p.laidOut.Place(id); drawn && !p.isOpen(id) {
		p.canvas.Frame(area, max(p.canvas.Zoom(), foundZoom))
		return
	}
	p.frame(id)
}
