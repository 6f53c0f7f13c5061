package documentsview

import (
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/text"
	"flightdeck/ui"
	"flightdeck/ui/editor"
	"flightdeck/ui/shell"
)

// Pane is the text editor of one pane of the editor area, with its find bar.
// All of that pane's text tabs share it.
type Pane struct {
	Editor *editor.Editor

	area               *Editors
	tabs               *shell.Pane
	find               *findBar
	content            *fyne.Container
	marking, colouring ui.Request
}

func newPane(a *Editors, tabs *shell.Pane) *Pane {
	p := &Pane{area: a, tabs: tabs, Editor: editor.New()}
	p.find = newFindBar(p)
	p.content = ui.Column(0, p.find.content, ui.Grow(p.Editor))
	p.Editor.Hooks = editor.Hooks{
		Moved: func(typing bool) {
			a.report(typing)
			a.notify(func(o Observer) { o.CaretMoved(typing) })
		},
		Typing: func(r rune) {
			a.Host.Keyboard.Pressed() // an input method's text comes with no key
			a.notify(func(o Observer) { o.BeforeTyping(r) })
		},
		Typed: func(r rune) { a.notify(func(o Observer) { o.AfterTyping(r) }) },
		Undone: func(from, to int) {
			a.notify(Observer.Undone)
			a.docs.UndoMoved(p.View().Buffer(), from, to)
		},
		ViewMoved: func() {
			p.colourSoon()
			a.notify(func(o Observer) { o.Scrolled(p) })
		},
		Pointed: func(offset int) { a.notify(func(o Observer) { o.Pointed(p, offset) }) },
		Focus:   p.focused,
		Refused: func() {
			a.Host.Alerts.Inform("This file belongs to a library or is generated, so it cannot be edited.")
		},
		Tip:    func(tip string, corner fyne.Position, height float32) { a.ShowTipAt(corner, height, tip) },
		Follow: func() { a.Commands.Run("go.definition") },
		Bulb:   func() { a.Commands.Run("code.quickFix") },
		Menu:   a.showContextMenu,
	}
	return p
}

// View returns the file that the pane shows, or nil if the pane shows no text.
func (p *Pane) View() *editor.View { return p.Editor.View() }

func (p *Pane) focused(gained bool) {
	if !gained {
		p.area.interrupt()
	} else if p.area.Active() != p && p.View() != nil {
		p.activate()
	}
}

func (p *Pane) activate() { p.area.Editors.Activate(p.tabs) }

// add returns a file's tab in this pane, and makes the tab if there is none.
func (p *Pane) add(document documents.Document) *textTab {
	if tab, found := p.tabs.Find(document.Buffer).(*textTab); found {
		return tab
	}
	view := editor.NewView(document.File, document.Buffer, p.area.Editors.Decorations)
	view.Style, view.ReadOnly = document.Style, document.Generated
	tab := &textTab{area: p.area, view: view}
	p.tabs.Add(tab)
	return tab
}

// showCurrent puts the file of the tab at the front into the editor.
func (p *Pane) showCurrent() {
	var view *editor.View
	if tab, isText := p.tabs.Current().(*textTab); isText {
		view = tab.view
	}
	p.area.interrupt()
	p.Editor.SetView(view)
	p.textChanged()
}

// sync removes the tabs of files that are no longer open, follows renames, and notes which files still have a tab.
func (p *Pane) sync(open []documents.Document, hasTab map[*text.Buffer]bool) {
	for _, tab := range textTabs(p.tabs.Tabs()) {
		view := tab.view
		i := slices.IndexFunc(open, func(o documents.Document) bool { return o.Buffer == view.Buffer() })
		if i < 0 {
			p.tabs.Remove(tab)
			continue
		}
		hasTab[view.Buffer()] = true
		if document := open[i]; view.File() != document.File || view.Style != document.Style {
			view.Style = document.Style
			view.SetFile(document.File)
			p.Editor.Refresh()
		}
	}
}

// changed follows an edit of the file in view, whoever made it.
func (p *Pane) changed(change documents.Change) {
	p.Editor.Refresh()
	p.textChanged()
	if p.area.Active() == p && !change.Typed {
		p.area.report(true)
	}
}

func (p *Pane) textChanged() {
	p.find.search()
	p.markSoon()
	p.colourSoon()
	p.area.notify(func(o Observer) { o.TextChanged(p) })
}
