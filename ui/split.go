package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// Side is the edge that a Split's panel lies along.
type Side int

// The sides.
const (
	Left Side = iota
	Right
	Bottom
)

const (
	gripWidth = 7
	// leastPane keeps either part of a Split large enough to find and drag back.
	leastPane = 90
)

// Split puts a panel beside the main content, with a thin rule that can be
// dragged. The panel keeps its extent when the window is resized.
type Split struct {
	widget.BaseWidget
	Extent float32

	// rest is how much of a collapsed panel still shows, and 0 for one that is not collapsed.
	rest        float32
	side        Side
	main, panel fyne.CanvasObject
}

// NewSplit makes a Split.
func NewSplit(main fyne.CanvasObject, side Side, extent float32, panel fyne.CanvasObject) *Split {
	s := &Split{Extent: extent, side: side, main: main, panel: panel}
	s.ExtendBaseWidget(s)
	return s
}

// PanelShown reports whether the panel is open.
func (s *Split) PanelShown() bool { return s.panel.Visible() && s.rest == 0 }

// ShowPanel opens or closes the panel.
func (s *Split) ShowPanel(shown bool) {
	SetVisible(s.panel, shown)
	s.Refresh()
}

// Collapse shrinks the panel to its first rest units, or with 0 gives it its extent again.
func (s *Split) Collapse(rest float32) {
	s.rest = rest
	s.Refresh()
}

// CreateRenderer implements fyne.Widget.
func (s *Split) CreateRenderer() fyne.WidgetRenderer {
	rule, handle := NewFill(Border), &grip{split: s}
	handle.ExtendBaseWidget(handle)
	return &splitRenderer{NewRenderer(func() fyne.Size { return fyne.NewSquareSize(2 * leastPane) }, func(size fyne.Size) {
		SetVisible(rule, s.panel.Visible())
		SetVisible(handle, s.PanelShown())
		s.layout(size, rule, handle)
	}, s, s.main, s.panel, rule, handle), s, nil}
}

func (s *Split) layout(size fyne.Size, rule, handle fyne.CanvasObject) {
	length := size.Width
	span := func(o fyne.CanvasObject, from, extent float32) { Place(o, from, 0, extent, size.Height) }
	if s.side == Bottom {
		length = size.Height
		span = func(o fyne.CanvasObject, from, extent float32) { Place(o, 0, from, size.Width, extent) }
	}
	if !s.panel.Visible() {
		span(s.main, 0, length)
		return
	}
	at, first, second := float32(int(max(min(s.Extent, length-leastPane), leastPane))), s.panel, s.main
	if s.rest > 0 {
		at = s.rest
	}
	if s.side != Left {
		at, first, second = length-at-1, second, first
	}
	span(first, 0, at)
	span(second, at+1, length-at-1)
	span(rule, at, 1)
	span(handle, at-gripWidth/2, gripWidth)
}

// splitRenderer refreshes the panes only for a new theme, and not on each drag.
type splitRenderer struct {
	fyne.WidgetRenderer
	split *Split
	theme fyne.Theme
}

func (r *splitRenderer) Refresh() {
	r.WidgetRenderer.Refresh()
	if now := r.split.Theme(); now != r.theme {
		r.theme = now
		for _, part := range r.Objects() {
			part.Refresh()
		}
	}
}

type grip struct {
	widget.BaseWidget
	split *Split
}

func (g *grip) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(Grow()) }

func (g *grip) Cursor() desktop.Cursor {
	if g.split.side == Bottom {
		return desktop.VResizeCursor
	}
	return desktop.HResizeCursor
}

func (g *grip) Dragged(event *fyne.DragEvent) {
	s := g.split
	at := event.AbsolutePosition.Subtract(fyne.CurrentApp().Driver().AbsolutePositionForObject(s))
	s.Extent = [...]float32{Left: at.X, Right: s.Size().Width - at.X, Bottom: s.Size().Height - at.Y}[s.side]
	s.Refresh()
}

func (g *grip) DragEnd() {}
