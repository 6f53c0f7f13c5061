package pfd

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/text"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// editorArea shows the cockpit's open files as tabs, in one pane or two.
type editorArea struct {
	*view
	documents   *cockpit.Documents
	decorations *editor.Decorations

	panes   [2]*editorPane
	active  *editorPane
	split   *ui.Split
	welcome *welcomeView
	cards   *fyne.Container // completion, signature help and hover, above the panes
	root    *fyne.Container

	position, format *ui.Label
	shown            int // the serial of the last request that was followed
	restored         bool
	closedFiles      []string

	completion *completion
	signature  *signatureHelp
	hover      *hoverCard
	results    *searchPanel
	refactor   ui.Request
}

func (v *view) newEditorArea() *editorArea {
	a := &editorArea{
		view: v, documents: v.Cockpit.Documents, decorations: &editor.Decorations{}, cards: &fyne.Container{},
		position: ui.NewLabel("", ui.Muted).Small(), format: ui.NewLabel("", ui.Muted).Small(),
	}
	a.completion, a.signature, a.hover = newCompletion(a), newSignatureHelp(a), newHoverCard(a)
	a.panes = [2]*editorPane{newEditorPane(a), newEditorPane(a)}
	a.active, a.welcome, a.results = a.panes[0], newWelcomeView(a), newSearchPanel(a)
	a.split = ui.NewSplit(a.panes[0].content, ui.Right, 0, a.panes[1].content)
	a.root = container.NewStack(a.split, a.welcome.content, a.cards)
	a.arrange()

	v.Add(editor.Commands(func() *editor.Editor { return a.active.editor }, a.typing)...)
	for _, commands := range [][]ui.Command{
		a.fileCommands(), a.tabCommands(), a.findCommands(), a.results.commands(), a.goCommands(), a.codeCommands(),
		a.hover.commands(), a.signature.commands(), a.completion.commands(),
	} {
		v.Add(commands...)
	}
	a.followFontSize()
	a.followDocuments()
	a.followProblems()
	return a
}

func (a *editorArea) content() fyne.CanvasObject { return a.root }

// status is the right end of the alert line: the position and the encoding.
func (a *editorArea) status() fyne.CanvasObject {
	// A width of its own keeps each move of the cursor from laying the window out again.
	const positionWidth = 118
	a.position.Stretch().Align = fyne.TextAlignTrailing
	return ui.Row(ui.Gap, ui.Sized(positionWidth, 0, a.position), a.format)
}

// focus gives the keyboard to the active editor.
func (a *editorArea) focus() {
	if a.active.view() == nil {
		a.Focus(a.welcome.list)
	} else {
		a.Focus(a.active.editor)
	}
}

// holds reports whether an object has the keyboard.
func (a *editorArea) holds(object fyne.Focusable) bool {
	return a.Window.Canvas().Focused() == object && a.InFront()
}

// typing reports whether the keyboard is in the text.
func (a *editorArea) typing() bool { return a.active.view() != nil && a.holds(a.active.editor) }

func (a *editorArea) followDocuments() {
	ui.Watch(a.Deck, &a.documents.Topic, func([]cockpit.Document) { a.syncTabs() })
	ui.Hear(a.Deck, &a.documents.Changed, func(change cockpit.Change) {
		for _, pane := range a.panes {
			if view := pane.view(); view != nil && view.File() == change.File {
				pane.changed(change)
			}
		}
	})
	ui.Watch(a.Deck, &a.Cockpit.Analysis.Compiled, func(int) { a.annotate() })
	ui.Watch(a.Deck, &a.documents.Commits, func(int) { a.annotate() })
	a.OnClose(a.recordLayout)
	// Nothing can be focused before the window has its content, so this waits for the first frame too.
	ui.Load(a.Deck, &ui.Request{}, func(ctx context.Context) (*cockpit.Layout, error) {
		return a.documents.Restored.Wait(ctx, func(layout *cockpit.Layout) bool { return layout != nil || !a.Cockpit.Options.GUI })
	}, func(layout *cockpit.Layout, _ error) {
		a.restore(layout)
		a.startEcho()
		ui.Watch(a.Deck, &a.documents.Shown, func(cockpit.Showing) { a.followShown() })
	})
}

func (a *editorArea) startEcho() {
	if echo := editor.NewEcho(a.Window); echo != nil {
		a.OnClose(echo.Close)
		for _, pane := range a.panes {
			pane.editor.SetEcho(echo)
		}
	}
}

func (a *editorArea) annotate() {
	for _, pane := range a.panes {
		pane.annotateSoon()
	}
}

// syncTabs gives each open file a tab, and takes away those of closed files.
func (a *editorArea) syncTabs() {
	if !a.restored {
		return
	}
	documents, hadKeyboard := a.documents.Get(), a.typing()
	before := a.active.view()
	for _, pane := range a.panes {
		pane.sync(documents)
	}
	for _, document := range documents {
		if a.panes[0].viewOf(document.Buffer) == nil && a.panes[1].viewOf(document.Buffer) == nil {
			a.active.add(document)
		}
	}
	if a.arrange(); a.active.view() != before {
		// A first tab may be about to be given its place, which the cockpit has already.
		if before != nil || a.documents.Cursor.Get().File == "" {
			a.report(false)
		}
		if hadKeyboard || before == nil {
			a.focus()
		}
	}
}

// arrange closes a pane that has no tabs, and shows the welcome view if none has.
func (a *editorArea) arrange() {
	left, right := a.panes[0], a.panes[1]
	if len(left.tabs) == 0 && len(right.tabs) > 0 {
		left.takeOver(right)
	}
	if len(right.tabs) == 0 {
		a.active = left
	}
	if split := len(right.tabs) > 0; split != a.split.PanelShown() {
		a.split.Extent = a.split.Size().Width / 2
		a.split.ShowPanel(split)
	}
	ui.SetVisible(a.split, len(left.tabs) > 0)
	ui.SetVisible(a.welcome.content, len(left.tabs) == 0 && a.restored)
	for _, pane := range a.panes {
		pane.drawTabs()
	}
	a.drawStatus()
}

func (a *editorArea) followShown() {
	request := a.documents.Shown.Get()
	document, open := a.documents.Lookup(request.File)
	if request.Serial == a.shown || !open || !a.restored {
		return
	}
	a.shown = request.Serial
	hadKeyboard := a.typing()
	a.dismissCards()
	if other := a.otherPane(); other.view() != nil && other.view().Buffer() == document.Buffer && a.active.viewOf(document.Buffer) == nil {
		a.active = other
	}
	a.active.show(a.active.add(document))
	a.arrange()
	if request.Line > 0 {
		in := a.active.view().Revision().Text
		a.active.editor.Place(text.Caret(in.Snap(in.Offset(text.Position{Line: request.Line, Column: request.Column}))))
	}
	a.report(request.Typing) // something else may have been reported since the request was made
	if !request.Typing {
		a.Raise()
	}
	if !request.Typing || hadKeyboard {
		a.focus()
	}
}

func (a *editorArea) otherPane() *editorPane { return a.panes[1-slices.Index(a.panes[:], a.active)] }

// open shows a place. For a file that is open it does so before the next key is read.
func (a *editorArea) open(file string, line, column int) {
	if _, open := a.documents.Lookup(file); open {
		a.Cockpit.Alerts.Notify(a.documents.Open(file, line, column))
		a.followShown()
		return
	}
	a.Cockpit.Go(func(context.Context) error { return a.documents.Open(file, line, column) })
}

// report tells the cockpit where the cursor is.
func (a *editorArea) report(typing bool) {
	if view := a.active.view(); view != nil {
		at := view.Caret()
		a.documents.Move(cockpit.Cursor{File: view.File(), Line: at.Line, Column: at.Column, Version: view.Revision().Version, Typing: typing})
		content, selection := view.State().Text, view.State().Selections[0]
		a.documents.Selection.Set(func() string { return content.Slice(selection.Start(), selection.End()) })
	}
	a.drawStatus()
	a.recordLayout()
}

func (a *editorArea) drawStatus() {
	position, format := "", ""
	if view := a.active.view(); view != nil {
		state, at := view.State(), view.Caret()
		if position = fmt.Sprintf("Ln %d, Col %d", at.Line, at.Column); len(state.Selections) > 1 {
			position = fmt.Sprintf("%d cursors", len(state.Selections))
		}
		document, _ := a.documents.Lookup(view.File())
		format = document.Encoding.String() + map[string]string{"\r\n": ", CRLF", "\r": ", CR"}[state.Text.EOL()]
	}
	a.position.Set(position, ui.Muted)
	a.format.Set(format, ui.Muted)
}

func (a *editorArea) dismissCards() {
	a.completion.dismiss()
	a.signature.dismiss()
	a.hover.dismiss()
}

// pause waits in a background load, so that a burst of requests costs one. It reports whether to go on.
func pause(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(delay):
		return true
	}
}
