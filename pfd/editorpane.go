package pfd

import (
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/text"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// editorPane is one side of the split: a strip of tabs, a find bar and an editor.
type editorPane struct {
	area    *editorArea
	tabs    []*editor.View
	recent  []*editor.View // the same, the one shown last first
	editor  *editor.Editor
	strip   *tabStrip
	find    *findBar
	content *fyne.Container

	colouring, marking ui.Request
}

func newEditorPane(a *editorArea) *editorPane {
	p := &editorPane{area: a, editor: editor.New()}
	p.strip, p.find = newTabStrip(p), newFindBar(p)
	p.content = ui.Column(0, p.strip.content, ui.NewFill(ui.Border), p.find.content, ui.Grow(p.editor))
	p.editor.Hooks = editor.Hooks{
		Moved: func(typing bool) {
			a.report(typing)
			a.hover.dismiss()
			a.completion.moved(typing)
			a.signature.moved()
		},
		Typing: a.completion.typing,
		Typed: func(r rune) {
			a.completion.typed(r)
			a.signature.typed(r)
		},
		Travelled: func(from, to int) {
			a.completion.dismiss()
			a.documents.Travelled(p.view().Buffer(), from, to)
		},
		Shifted: func() {
			a.hover.dismiss()
			p.colourSoon()
		},
		Focus:   p.focused,
		Refused: func() { a.Cockpit.Alerts.Inform("This listing is generated from an assembly, and cannot be edited.") },
		Pointed: func(offset int) { a.hover.pointed(p, offset) },
		Tip:     func(tip string, corner fyne.Position, height float32) { a.ShowTipAt(corner, height, tip) },
		Follow:  a.goToDefinition,
		Menu:    a.showContextMenu,
	}
	return p
}

func (p *editorPane) view() *editor.View { return p.editor.View() }

func (p *editorPane) focused(gained bool) {
	if !gained {
		p.area.dismissCards()
	} else if p.area.active != p && p.view() != nil {
		p.activate()
	}
}

func (p *editorPane) activate() {
	p.area.active = p
	p.area.arrange()
	p.area.report(false)
}

func (p *editorPane) viewOf(buffer *text.Buffer) *editor.View {
	if i := slices.IndexFunc(p.tabs, func(view *editor.View) bool { return view.Buffer() == buffer }); i >= 0 {
		return p.tabs[i]
	}
	return nil
}

// add returns a file's tab, which it makes if need be.
func (p *editorPane) add(document cockpit.Document) *editor.View {
	view := p.viewOf(document.Buffer)
	if view == nil {
		view = editor.NewView(document.File, document.Buffer, p.area.decorations)
		view.Style, view.ReadOnly = document.Style, document.Generated
		p.tabs, p.recent = append(p.tabs, view), append(p.recent, view)
	}
	if p.view() == nil {
		p.show(view)
	}
	return view
}

func (p *editorPane) show(view *editor.View) {
	if view == p.view() {
		return
	}
	p.area.dismissCards()
	if view != nil {
		p.recent = slices.Insert(withoutView(p.recent, view), 0, view)
	}
	p.editor.SetView(view)
	p.find.search()
	p.annotateSoon()
}

// choose shows a tab at the person's wish.
func (p *editorPane) choose(view *editor.View) {
	if from := p.area.documents.Cursor.Get(); from.File != view.File() {
		p.area.documents.Remember(from)
	}
	p.show(view)
	p.activate()
	p.area.focus()
}

func withoutView(views []*editor.View, view *editor.View) []*editor.View {
	return slices.DeleteFunc(views, func(other *editor.View) bool { return other == view })
}

func (p *editorPane) remove(view *editor.View) {
	p.tabs, p.recent = withoutView(p.tabs, view), withoutView(p.recent, view)
	if view.Close(); len(p.recent) == 0 {
		p.show(nil)
	} else {
		p.show(p.recent[0])
	}
}

func (p *editorPane) takeOver(other *editorPane) {
	view := other.view()
	other.show(nil)
	p.tabs, p.recent, other.tabs, other.recent = other.tabs, other.recent, nil, nil
	p.show(view)
}

func (p *editorPane) sync(documents []cockpit.Document) {
	for _, view := range slices.Clone(p.tabs) {
		i := slices.IndexFunc(documents, func(o cockpit.Document) bool { return o.Buffer == view.Buffer() })
		if i < 0 {
			p.remove(view)
		} else if document := documents[i]; view.File() != document.File || view.Style != document.Style {
			view.Style = document.Style
			view.SetFile(document.File)
			p.editor.Refresh()
		}
	}
}

// changed follows an edit of the file in view, whoever made it.
func (p *editorPane) changed(change cockpit.Change) {
	p.editor.Refresh()
	p.find.search()
	p.annotateSoon()
	if p.area.active == p && !change.Typed {
		p.area.report(true)
	}
}
