// Package documentsview shows the open files as text tabs of the editor area,
// with find and replace, the search of the workspace, and quick open.
package documentsview

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/preferences"
	"flightdeck/internal/text"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/editor"
	"flightdeck/ui/shell"
)

// LargeFile is the size above which nothing, such as Roslyn or git, is asked about a file while the person types.
const LargeFile = 1 << 20

// Editors shows the open files as tabs of the editor area. Other features' views
// build on it: they observe the editors, and add to their menu and to quick open.
type Editors struct {
	*pfd.Window
	docs  *documents.Documents
	panes [2]*Pane

	observers []Observer
	menu      [][]string // groups of command ids
	prefixes  map[string]PrefixSearch
	results   *searchPanel

	position, format *ui.Label
	shown            int // the serial number of the last request to show a place that was carried out
	closedFiles      []string
}

// Add adds the text editors to the PFD.
func Add(w *pfd.Window, docs *documents.Documents, prefs *preferences.Preferences) *Editors {
	a := &Editors{
		Window: w, docs: docs, prefixes: map[string]PrefixSearch{},
		position: ui.NewLabel("", ui.Muted).Small().Stretch(), format: ui.NewLabel("", ui.Muted).Small(),
	}
	for i, pane := range w.Editors.Panes() {
		a.panes[i] = newPane(a, pane)
	}
	a.results = newSearchPanel(a)
	w.Editors.Restoring = true
	w.Editors.Arrange()
	w.Editors.AddOpener(func(file string, line, column int) bool {
		a.open(file, line, column)
		return true
	})
	w.Editors.OnShow(func(pane *shell.Pane) { a.panes[pane.Index].showCurrent() })
	w.Editors.OnActivate(a.activated)

	// A fixed width keeps each move of the cursor from laying the window out again.
	const positionWidth = 118
	a.position.Align = fyne.TextAlignTrailing
	w.AddStatusItem(ui.Row(ui.Gap, ui.Sized(positionWidth, 0, a.position), a.format))

	w.Add(editor.Commands(a.commanded, func() bool { return a.commanded().View() != nil && a.HasFocus(a.commanded()) })...)
	a.addFileCommands()
	w.Add(slices.Concat(a.findCommands(), a.results.commands(), a.goCommands())...)
	ui.Watch(w.Surface, prefs.FontSize, func(size float32) {
		for _, pane := range a.panes {
			pane.Editor.SetFontSize(size)
		}
	})
	ui.Watch(w.Surface, prefs.Editor, func(look preferences.EditorLook) {
		for _, pane := range a.panes {
			pane.Editor.SetWrap(look.WordWrap)
		}
	})
	a.followDocuments()
	return a
}

// Panes returns the editors of the left and the right pane.
func (a *Editors) Panes() [2]*Pane { return a.panes }

// Active returns the editor of the pane that commands act on.
func (a *Editors) Active() *Pane { return a.panes[a.Editors.Active().Index] }

func (a *Editors) other() *Pane { return a.panes[a.Editors.Other().Index] }

// Typing reports whether the keyboard is in the text of a file.
func (a *Editors) Typing() bool { return a.Active().View() != nil && a.HasFocus(a.Active().Editor) }

// commanded is the editor that the editing commands act on. A tab of another kind, such as a comparison, has its own.
func (a *Editors) commanded() *editor.Editor {
	if focused, is := a.Canvas().Focused().(*editor.Editor); is && a.Active().View() == nil {
		return focused
	}
	return a.Active().Editor
}

func (a *Editors) followDocuments() {
	ui.Watch(a.Surface, a.docs.Topic, func([]documents.Document) { a.syncTabs() })
	ui.OnEvent(a.Surface, a.docs.Changed, func(change documents.Change) {
		for _, pane := range a.panes {
			if view := pane.View(); view != nil && view.File() == change.File {
				pane.changed(change)
			}
		}
	})
	ui.Watch(a.Surface, a.docs.AgentEdits, a.markAgentEdits)
	ui.Watch(a.Surface, a.docs.Commits, func(int) {
		for _, pane := range a.panes {
			pane.markSoon()
		}
	})
	a.OnClose(a.recordLayout)
	// Nothing can be focused before the window has its content, so this also waits for the first frame.
	ui.Load(a.Surface, &ui.Request{}, func(ctx context.Context) (*documents.Layout, error) {
		return a.docs.Restored.Wait(ctx, func(layout *documents.Layout) bool { return layout != nil || !a.Host.GUI })
	}, func(layout *documents.Layout, _ error) {
		a.restore(layout)
		a.startEcho()
		ui.Watch(a.Surface, a.docs.Shown, func(documents.Showing) { a.followShown() })
	})
}

func (a *Editors) startEcho() {
	if echo := editor.NewEcho(a.FyneWindow()); echo != nil {
		a.OnClose(echo.Close)
		for _, pane := range a.panes {
			pane.Editor.SetEcho(echo)
		}
	}
}

// syncTabs gives each open file a tab, and takes away the tabs of closed files.
func (a *Editors) syncTabs() {
	if a.Editors.Restoring {
		return
	}
	open, hadKeyboard, before := a.docs.Get(), a.Typing(), a.Editors.Active().Current()
	hasTab := map[*text.Buffer]bool{}
	for _, pane := range a.panes {
		pane.sync(open, hasTab)
	}
	for _, document := range open {
		if !hasTab[document.Buffer] && !document.Aside {
			a.Active().add(document)
		}
	}
	for _, document := range open { // a pane's first tab comes to the front, which an agent's file must not do
		if !hasTab[document.Buffer] && a.Active().tabs.Current() != nil {
			a.Active().add(document)
		}
	}
	a.arrange()
	if a.Editors.Active().Current() == before {
		return
	}
	// For the first tab, the cursor is not reported if the model already has one, because the tab may be about to move there.
	if before != nil || a.docs.Cursor.Get().File == "" {
		a.report(false)
	}
	if hadKeyboard || before == nil {
		a.Editors.Focus()
	}
}

// arrange redraws the tabs. Two files with the same name are told apart by their folders.
func (a *Editors) arrange() {
	dirty, names := map[string]bool{}, map[string]int{}
	for _, document := range a.docs.Get() {
		dirty[document.File] = document.Dirty
		names[filepath.Base(document.File)]++
	}
	for _, tab := range append(textTabs(a.panes[0].tabs.Tabs()), textTabs(a.panes[1].tabs.Tabs())...) {
		file := tab.view.File()
		tab.title, tab.dirty = filepath.Base(file), dirty[file]
		if names[tab.title] > 1 {
			tab.title = filepath.Base(filepath.Dir(file)) + "/" + tab.title
		}
	}
	a.Editors.Arrange()
	a.drawStatus()
}

// followShown goes to the place that the model was last asked to show.
func (a *Editors) followShown() {
	request := a.docs.Shown.Get()
	document, open := a.docs.Lookup(request.File)
	if request.Serial == a.shown || !open || a.Editors.Restoring {
		return
	}
	a.shown = request.Serial
	hadKeyboard := a.Typing()
	a.interrupt()
	if view := a.other().View(); view != nil && view.Buffer() == document.Buffer &&
		a.Active().tabs.Find(document.Buffer) == nil {
		a.Editors.SetActive(a.Editors.Other())
	}
	a.Active().tabs.Show(a.Active().add(document))
	a.syncTabs() // agents' files get their tabs once there is another
	if request.Line > 0 {
		in := a.Active().View().Revision().Text
		a.Active().Editor.Place(text.Caret(in.Snap(in.Offset(text.Position{Line: request.Line, Column: request.Column}))))
	}
	a.report(request.Typing) // something else may have been reported since the request was made
	if !request.Typing {
		a.Raise()
	}
	if !request.Typing || hadKeyboard {
		a.Editors.Focus()
	}
}

// open shows a place. For a file that is open already, it does so before the next key is read.
func (a *Editors) open(file string, line, column int) {
	if _, open := a.docs.Lookup(file); open {
		a.Host.Alerts.Notify(a.docs.Open(file, line, column))
		a.followShown()
		return
	}
	a.Host.Go(func(context.Context) error { return a.docs.Open(file, line, column) })
}

// activated follows the person to another pane or tab. If the person chose the tab, the previous place is remembered for
// the command "Go: Back".
func (a *Editors) activated(chosen bool) {
	if from, view := a.docs.Cursor.Get(), a.Active().View(); chosen && view != nil && from.File != view.File() {
		a.docs.Remember(from)
	}
	a.report(false)
}

// report tells the cockpit where the cursor is.
func (a *Editors) report(typing bool) {
	if view := a.Active().View(); view != nil {
		at := view.Caret()
		a.docs.Move(documents.Cursor{
			File: view.File(), Line: at.Line, Column: at.Column, Version: view.Revision().Version, Typing: typing,
		})
		content, selection := view.State().Text, view.State().Selections[0]
		a.docs.Select(func() string { return content.Slice(selection.Start(), selection.End()) })
	}
	a.drawStatus()
	a.recordLayout()
}

func (a *Editors) drawStatus() {
	position, format := "", ""
	if view := a.Active().View(); view != nil {
		state, at := view.State(), view.Caret()
		position = fmt.Sprintf("Ln %d, Col %d", at.Line, at.Column)
		if len(state.Selections) > 1 {
			position = fmt.Sprintf("%d cursors", len(state.Selections))
		}
		document, _ := a.docs.Lookup(view.File())
		format = document.Encoding.String() + map[string]string{"\r\n": ", CRLF", "\r": ", CR"}[state.Text.EOL()]
	}
	a.position.Set(position, ui.Muted)
	a.format.Set(format, ui.Muted)
}
