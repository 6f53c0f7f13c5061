// Package termgrid is the widget that shows a terminal's frames, and turns keys and clicks into its program's input.
package termgrid

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"flightdeck/internal/terminal"
	"flightdeck/ui/editor"
)

// View is how one terminal is looked at. The zero View follows the output, with nothing selected.
type View struct {
	// top is the first row in view while scrolled is set.
	top       int
	scrolled  bool
	layout    int
	selection terminal.Range
}

// Grid shows one terminal at a time. Set its callbacks before it is shown.
type Grid struct {
	widget.BaseWidget
	// Send gets the program's input.
	Send func(keys string)
	// Measured is called when the number of cells or the theme may have changed.
	Measured func(terminal.Size)
	// Focused is called when the grid gains or loses the keyboard.
	Focused func(focused bool)
	// KeepsKeyboard is asked before each key.
	KeepsKeyboard func() bool
	// Pointed is called when the pointer comes to rest on another cell, and Followed for a click there with Ctrl.
	Pointed, Followed func(terminal.Place)
	// Menu is called for a right click, with its position in the window.
	Menu func(at fyne.Position)

	frame   *terminal.Frame
	view    *View
	matches []terminal.Range
	link    terminal.Range
	focused bool
	pointer pointer

	fontSize, scale float32
	letters         *editor.Lettering
}

// New makes an empty Grid.
func New(fontSize float32) *Grid {
	g := &Grid{frame: &terminal.Frame{}, view: &View{}, fontSize: fontSize}
	g.ExtendBaseWidget(g)
	return g
}

// Frame is what the grid shows.
func (g *Grid) Frame() *terminal.Frame { return g.frame }

// Present shows a frame of the terminal that a view belongs to.
func (g *Grid) Present(frame *terminal.Frame, view *View) {
	if view != g.view || frame.Layout != view.layout {
		g.matches, g.link = nil, terminal.Range{}
	}
	if frame.Layout != view.layout {
		*view = View{layout: frame.Layout}
	}
	if frame != g.frame || view != g.view {
		g.frame, g.view = frame, view
		g.Refresh()
	}
}

// SetFontSize changes the size of the letters, and with it the number of cells.
func (g *Grid) SetFontSize(size float32) {
	g.fontSize = size
	g.Refresh()
}

// SetMatches marks the matches of a search, which must be in order.
func (g *Grid) SetMatches(matches []terminal.Range) {
	g.matches = matches
	g.Refresh()
}

// SetLink underlines the link under the pointer. An empty range is none.
func (g *Grid) SetLink(link terminal.Range) {
	if link != g.link {
		g.link = link
		g.Refresh()
	}
}

// Selection is the selected range.
func (g *Grid) Selection() terminal.Range { return g.view.selection }

// Select selects a range.
func (g *Grid) Select(r terminal.Range) {
	g.view.selection = r
	g.Refresh()
}

// Top is the number of the first row in view.
func (g *Grid) Top() int {
	if !g.view.scrolled {
		return g.frame.Top()
	}
	return min(max(g.view.top, g.frame.First), g.frame.Top())
}

// Rows is how many rows are in view.
func (g *Grid) Rows() int { return g.frame.End() - g.frame.Top() }

// ScrollTo puts a row at the top, as far as that can be done. At the end, the view follows the output again.
func (g *Grid) ScrollTo(top int) {
	g.view.top, g.view.scrolled = max(top, g.frame.First), top < g.frame.Top()
	g.Refresh()
}

// Reveal scrolls a row into view, if it is not there.
func (g *Grid) Reveal(row int) {
	if row < g.Top() || row >= g.Top()+g.Rows() {
		g.ScrollTo(row - g.Rows()/2)
	}
}

// measure follows the display's scale and the font's size, and reports how many cells fit.
func (g *Grid) measure() {
	const probe = 1000 // large enough that rounding does not matter
	g.scale = 1
	if canvas := fyne.CurrentApp().Driver().CanvasForObject(g); canvas != nil {
		x, _ := canvas.PixelCoordinateForPosition(fyne.NewPos(probe, 0))
		g.scale = float32(x) / probe
	}
	if size := g.fontSize * g.scale; g.letters == nil || g.letters.Size != size {
		g.letters = editor.NewLettering(size)
	}
	size := terminal.Size{
		Columns: int((g.Size().Width-barReach)*g.scale) / g.letters.Cell, Rows: int(g.Size().Height*g.scale) / g.letters.Line,
	}
	if size.Columns >= leastColumns && size.Rows >= leastRows {
		g.Measured(size)
	}
}

// A grid that is smaller than this is taken to be folded away, and its terminals keep their size.
const leastColumns, leastRows = 10, 2
