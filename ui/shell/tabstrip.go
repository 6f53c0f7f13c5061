package shell

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"flightdeck/ui"
)

const (
	closeWidth   = 26
	longestTitle = 220
)

// tabLook is all that decides how a tab is drawn.
type tabLook struct {
	tab                      Tab
	title                    string
	dirty, shown, activePane bool
}

// tabStrip is the row of a pane's tabs.
type tabStrip struct {
	pane    *Pane
	looks   []tabLook
	row     *fyne.Container
	scroll  *container.Scroll
	content fyne.CanvasObject
}

func newTabStrip(p *Pane) *tabStrip {
	s := &tabStrip{pane: p, row: ui.Row(0)}
	s.scroll = container.NewHScroll(s.row)
	s.content = ui.On(ui.Panel, ui.Sized(0, ui.TabHeight, s.scroll))
	return s
}

// update redraws the strip if any of its tabs looks different now.
func (s *tabStrip) update() {
	pane := s.pane
	looks := make([]tabLook, len(pane.tabs))
	for i, tab := range pane.tabs {
		editable, ok := tab.(EditableTab)
		looks[i] = tabLook{tab, tab.Title(), ok && editable.Dirty(), tab == pane.current, pane == pane.area.active}
	}
	if !slices.Equal(looks, s.looks) {
		s.draw(looks)
	}
}

func (s *tabStrip) draw(looks []tabLook) {
	s.looks, s.row.Objects = looks, nil
	titles := make([]string, len(looks))
	for i, look := range looks {
		titles[i] = look.title
	}
	var x float32
	for _, look := range looks {
		t := &tabHandle{tabLook: look, pane: s.pane, shared: ui.SharedStart(look.title, titles...)}
		t.ExtendBaseWidget(t)
		s.row.Objects = append(s.row.Objects, t)
		end := x + t.MinSize().Width
		if width := s.scroll.Size().Width; look.shown && width > 0 {
			s.scroll.Offset.X = min(max(s.scroll.Offset.X, end-width), x)
		}
		x = end
	}
	s.row.Resize(fyne.NewSize(max(x, s.scroll.Size().Width), ui.TabHeight))
	s.scroll.Refresh()
}

// tabHandle is the part of a tab that is in the strip. Its cross is a dot while the tab has unsaved changes.
type tabHandle struct {
	widget.BaseWidget
	tabLook
	pane  *Pane
	cross *ui.Label
	// shared counts the bytes with which the title begins as that of another tab does.
	shared int
}

func (t *tabHandle) CreateRenderer() fyne.WidgetRenderer {
	title := ui.NewLabel(ui.EllipsizeStart(t.title, t.shared, longestTitle, ui.TextSize, fyne.TextStyle{}), ui.Muted)
	t.cross = ui.NewLabel("", ui.Muted).Stretch()
	t.cross.Align = fyne.TextAlignCenter
	t.MouseOut()
	face := container.NewStack(ui.Row(0, ui.Sized(ui.Gap+2, 0, ui.Grow()), title, ui.Sized(closeWidth, 0, t.cross)))
	if t.shown {
		accent := ui.NewFill(ui.Faint)
		title.Tone = ui.Ink
		if t.activePane {
			accent.Tone = ui.Cyan
		}
		face.Objects = []fyne.CanvasObject{ui.NewFill(ui.Canvas), face.Objects[0], ui.Column(0, ui.Sized(0, 2, accent))}
	}
	face.Resize(t.Size())
	return widget.NewSimpleRenderer(face)
}

func (t *tabHandle) Tapped(event *fyne.PointEvent) {
	if event.Position.X > t.Size().Width-closeWidth {
		t.pane.area.Focus()
		t.pane.close(t.tab)
	} else {
		t.pane.Choose(t.tab)
	}
}

func (t *tabHandle) MouseDown(*desktop.MouseEvent) {}

func (t *tabHandle) MouseUp(event *desktop.MouseEvent) {
	if event.Button == desktop.MouseButtonTertiary {
		t.pane.close(t.tab)
		fyne.Do(t.pane.area.Focus) // Fyne takes the keyboard away once this has returned
	}
}

func (t *tabHandle) MouseIn(*desktop.MouseEvent) { t.cross.Set("×", ui.Ink) }

func (t *tabHandle) MouseMoved(*desktop.MouseEvent) {}

func (t *tabHandle) MouseOut() {
	switch {
	case t.dirty:
		t.cross.Set("•", ui.Amber)
	case t.shown:
		t.cross.Set("×", ui.Faint)
	default:
		t.cross.Set("", ui.Muted)
	}
}
