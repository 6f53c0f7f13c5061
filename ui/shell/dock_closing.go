package shell

import "flightdeck/ui"

// bottomShare is the part of a tall window's height that the bottom dock opens to.
const bottomShare = 0.36

// closing is what a Dock that Beside has placed knows about being closed.
type closing struct {
	atBottom, closed, everOpened bool
	// wantedEarly means that a panel was selected before the dock was placed.
	wantedEarly bool
}

// placed starts a dock at the bottom closed, until one of its panels has something to show.
func (d *Dock) placed(side ui.Side) {
	d.atBottom = side == ui.Bottom
	d.show(!d.atBottom || d.wantedEarly)
}

// show opens or closes the dock. One at the bottom keeps its tabs in view while it is closed, because their badges say
// what is waiting there.
func (d *Dock) show(open bool) {
	if open == !d.closed {
		return
	}
	d.closed = !open
	if !d.atBottom {
		d.split.ShowPanel(open)
		return
	}
	ui.SetVisible(d.Pages, open)
	ui.SetVisible(d.Tools, open)
	if !open {
		d.split.Collapse(ui.TabHeight)
		return
	}
	if !d.everOpened {
		d.everOpened, d.split.Extent = true, max(d.split.Extent, bottomShare*d.split.Size().Height)
	}
	d.split.Collapse(0)
	d.Pages.Refresh() // Fyne ignored the pages' refreshes while they were hidden
	d.Tools.Refresh()
}
