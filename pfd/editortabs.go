package pfd

import (
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"flightdeck/ui"
	"flightdeck/ui/editor"
)

const (
	closeWidth   = 26
	longestTitle = 220
)

// tabLook is all that decides how a tab is drawn.
type tabLook struct {
	view                     *editor.View
	title                    string
	dirty, shown, activePane bool
}

// tabStrip is the row of a pane's tabs.
type tabStrip struct {
	pane    *editorPane
	looks   []tabLook
	row     *fyne.Container
	scroll  *container.Scroll
	content fyne.CanvasObject
}

func newTabStrip(p *editorPane) *tabStrip {
	s := &tabStrip{pane: p, row: ui.Row(0)}
	s.scroll = container.NewHScroll(s.row)
	s.content = ui.On(ui.Panel, ui.Sized(0, tabBarHeight, s.scroll))
	return s
}

func (p *editorPane) drawTabs() {
	dirty, names := map[string]bool{}, map[string]int{}
	for _, document := range p.area.documents.Get() {
		dirty[document.File] = document.Dirty
		names[filepath.Base(document.File)]++
	}
	looks := make([]tabLook, len(p.tabs))
	for i, view := range p.tabs {
		title := filepath.Base(view.File())
		if names[title] > 1 {
			title = filepath.Base(filepath.Dir(view.File())) + "/" + title
		}
		looks[i] = tabLook{view, title, dirty[view.File()], view == p.view(), p == p.area.active}
	}
	if !slices.Equal(looks, p.strip.looks) {
		p.strip.draw(looks)
	}
}

func (s *tabStrip) draw(looks []tabLook) {
	s.looks, s.row.Objects = looks, nil
	var x float32
	for _, look := range looks {
		t := &fileTab{tabLook: look, pane: s.pane}
		t.ExtendBaseWidget(t)
		s.row.Objects = append(s.row.Objects, t)
		end := x + t.MinSize().Width
		if width := s.scroll.Size().Width; look.shown && width > 0 {
			s.scroll.Offset.X = min(max(s.scroll.Offset.X, end-width), x)
		}
		x = end
	}
	s.row.Resize(fyne.NewSize(max(x, s.scroll.Size().Width), tabBarHeight))
	s.scroll.Refresh()
}

// fileTab is one tab. Its cross is a dot while the file has unsaved changes.
type fileTab struct {
	widget.BaseWidget
	tabLook
	pane  *editorPane
	cross *ui.Label
}

func (t *fileTab) CreateRenderer() fyne.WidgetRenderer {
	title := ui.NewLabel(ui.Ellipsize(t.title, longestTitle, ui.TextSize, fyne.TextStyle{}), ui.Muted)
	t.cross = ui.NewLabel("", ui.Muted).Stretch()
	t.cross.Align = fyne.TextAlignCenter
	t.MouseOut()
	face := container.NewStack(ui.Row(0, ui.Sized(ui.Gap+2, 0, ui.Grow()), title, ui.Sized(closeWidth, 0, t.cross)))
	if t.shown {
		accent := ui.NewFill(ui.Faint)
		if title.Tone = ui.Ink; t.activePane {
			accent.Tone = ui.Cyan
		}
		face.Objects = []fyne.CanvasObject{ui.NewFill(ui.Canvas), face.Objects[0], ui.Column(0, ui.Sized(0, 2, accent))}
	}
	face.Resize(t.Size())
	return widget.NewSimpleRenderer(face)
}

func (t *fileTab) Tapped(event *fyne.PointEvent) {
	if event.Position.X > t.Size().Width-closeWidth {
		t.pane.area.focus()
		t.pane.closeTab(t.view)
	} else {
		t.pane.choose(t.view)
	}
}

func (t *fileTab) MouseDown(*desktop.MouseEvent) {}

func (t *fileTab) MouseUp(event *desktop.MouseEvent) {
	if event.Button == desktop.MouseButtonTertiary {
		t.pane.closeTab(t.view)
		fyne.Do(t.pane.area.focus) // Fyne takes the keyboard away once this has returned
	}
}

func (t *fileTab) MouseIn(*desktop.MouseEvent) { t.cross.Set("×", ui.Ink) }

func (t *fileTab) MouseMoved(*desktop.MouseEvent) {}

func (t *fileTab) MouseOut() {
	switch {
	case t.dirty:
		t.cross.Set("•", ui.Amber)
	case t.shown:
		t.cross.Set("×", ui.Faint)
	default:
		t.cross.Set("", ui.Muted)
	}
}
