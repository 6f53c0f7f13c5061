package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// Framed puts the strip and the tools above the pages. Tools that do not fit beside the strip get a row of their own, and
// a strip that is too wide scrolls.
func (t *Tabs) Framed() fyne.CanvasObject {
	t.Pages.Layout = nil // each page has its own top, so that none changes its size when another is selected
	frame := &tabsFrame{Tabs: t, strip: container.NewHScroll(t.Strip), tools: Inset(Gap/2, 0, t.Tools), rule: NewFill(Border)}
	// The tools come last, because Fyne forgets that they have a new size if a later sibling has one in the same frame.
	framed := container.New(frame, frame.strip, frame.rule, t.Pages, frame.tools)
	t.stripChanged = func() { frame.Layout(nil, framed.Size()) }
	return framed
}

type tabsFrame struct {
	*Tabs
	strip, tools, rule fyne.CanvasObject
}

func (f *tabsFrame) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSquareSize(TabHeight) }

func (f *tabsFrame) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	stripWidth := min(f.Strip.MinSize().Width, size.Width)
	rowOf := func(tools fyne.CanvasObject) (top float32) {
		if tools != nil && stripWidth+tools.MinSize().Width+Gap > size.Width {
			return TabHeight + 1
		}
		return 0
	}
	Place(f.strip, 0, 0, stripWidth, TabHeight)
	Place(f.rule, 0, TabHeight, size.Width, 1)
	Place(f.Pages, 0, 0, size.Width, size.Height)
	for _, head := range f.tabs {
		row := rowOf(head.Tools)
		Place(head.Content, 0, row+TabHeight+1, size.Width, size.Height-row-TabHeight-1)
		if head.Title == f.selected {
			width := f.tools.MinSize().Width
			Place(f.tools, size.Width-width, row, width, TabHeight)
		}
	}
}
