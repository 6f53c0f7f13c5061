package pfd

import (
	"context"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// onView makes a command's handler that does nothing while no file is open.
func (a *editorArea) onView(run func(*editor.View)) func() {
	return func() {
		if view := a.active.view(); view != nil {
			run(view)
		}
	}
}

// onFile makes a handler that works on the active file in the background.
func (a *editorArea) onFile(work func(file string) error) func() {
	return a.onView(func(view *editor.View) {
		file := view.File()
		a.Cockpit.Go(func(context.Context) error { return work(file) })
	})
}

func (a *editorArea) fileCommands() []ui.Command {
	return []ui.Command{
		{ID: "file.save", Title: "File: Save", Keys: []string{"Ctrl+S"}, Run: a.onFile(a.documents.Save)},
		{ID: "file.saveAll", Title: "File: Save All", Keys: []string{"Ctrl+K S", "Ctrl+Shift+S"},
			Run: a.Do(func(context.Context) error { return a.documents.SaveAll() })},
		{ID: "file.overwrite", Title: "File: Save over the Disk's Version", Run: a.onFile(a.documents.Overwrite)},
		{ID: "file.revert", Title: "File: Revert to the Disk's Version", Run: a.onFile(a.documents.Revert)},
		{ID: "file.saveAsUTF8", Title: "File: Save as UTF-8", Run: a.onFile(a.documents.SaveAsUTF8)},
		{ID: "file.saveCopy", Title: "File: Save a Copy", Run: a.onView(a.saveCopy)},
		{ID: "file.close", Title: "File: Close Tab", Keys: []string{"Ctrl+W", "Ctrl+F4"},
			Run: a.onView(func(view *editor.View) { a.active.closeTab(view) })},
		{ID: "file.closeSaved", Title: "File: Close Saved Tabs", Keys: []string{"Ctrl+K Ctrl+W", "Ctrl+K U"}, Run: a.Do(a.closeSaved)},
		{ID: "file.reopen", Title: "File: Reopen Closed Tab", Keys: []string{"Ctrl+Shift+T"}, Run: func() {
			if n := len(a.closedFiles); n > 0 {
				a.open(a.closedFiles[n-1], 0, 0)
				a.closedFiles = a.closedFiles[:n-1]
			}
		}},
		{ID: "file.openWorkspace", Title: "File: Open Workspace", Keys: []string{"Ctrl+K Ctrl+O"}, Run: func() { a.welcome.browse(filepath.Dir(a.Cockpit.Root)) }},
		{ID: "file.openRecent", Title: "File: Open Recent Workspace", Keys: []string{"Ctrl+R"}, Run: a.welcome.pickRecent},
		{ID: "file.openDemo", Title: "File: Open the Demo", Run: a.welcome.openDemo},
	}
}

func (a *editorArea) saveCopy(view *editor.View) {
	file := view.File()
	a.Ask("Save a copy as", a.Cockpit.Rel(file), func(path string) {
		a.Cockpit.Go(func(context.Context) error { return a.documents.SaveCopy(file, path) })
	})
}

func (a *editorArea) closeSaved(context.Context) error {
	for _, document := range a.documents.Get() {
		a.documents.CloseSaved(document.File)
	}
	return nil
}

func (p *editorPane) closeTab(view *editor.View) {
	a, file := p.area, view.File()
	if a.panes[0].viewOf(view.Buffer()) != nil && a.panes[1].viewOf(view.Buffer()) != nil {
		p.remove(view)
		a.arrange()
		a.report(false)
		a.focus()
		return
	}
	closeAfter := func(prepare func(string) error) func() {
		return func() {
			a.closedFiles = append(a.closedFiles, file)
			a.Cockpit.Go(func(context.Context) error {
				defer a.documents.CloseSaved(file)
				return prepare(file)
			})
		}
	}
	if document, _ := a.documents.Lookup(file); !document.Dirty {
		closeAfter(func(string) error { return nil })()
		return
	}
	a.Pick(ui.Picker{Placeholder: filepath.Base(file) + " has unsaved changes", Items: []ui.Item{
		{Label: "Save and close", Run: closeAfter(a.documents.Save)},
		{Label: "Discard the changes", Run: closeAfter(func(string) error { a.documents.Close(file); return nil })},
		{Label: "Cancel"},
	}})
}

func (a *editorArea) tabCommands() []ui.Command {
	step := func(by int) func() {
		return a.onView(func(view *editor.View) {
			tabs := a.active.tabs
			a.active.choose(tabs[(slices.Index(tabs, view)+by+len(tabs))%len(tabs)])
		})
	}
	return []ui.Command{
		{ID: "view.nextTab", Title: "View: Next Tab", Keys: []string{"Ctrl+PageDown"}, Run: step(1)},
		{ID: "view.previousTab", Title: "View: Previous Tab", Keys: []string{"Ctrl+PageUp", "Ctrl+Shift+Tab"}, Run: step(-1)},
		{ID: "view.lastTab", Title: "View: Last Used Tab", Keys: []string{"Ctrl+Tab"},
			Run: a.onView(func(*editor.View) { a.active.choose(a.active.recent[min(1, len(a.active.recent)-1)]) })},
		{ID: "view.split", Title: "View: Split Editor", Keys: []string{`Ctrl+\`}, Run: a.onView(a.showBeside)},
		{ID: "view.moveTab", Title: "View: Move Tab to the Other Side", Keys: []string{"Ctrl+Alt+Right", "Ctrl+Alt+Left"},
			Run: a.onView(func(view *editor.View) {
				from := a.active
				a.showBeside(view)
				from.closeTab(view)
			})},
		{ID: "view.firstEditor", Title: "View: Focus the Editor", Keys: []string{"Ctrl+1"}, Run: func() { a.focusPane(a.panes[0]) }},
		{ID: "view.secondEditor", Title: "View: Focus the Second Editor", Keys: []string{"Ctrl+2"}, Run: func() { a.focusPane(a.panes[1]) }},
	}
}

// showBeside shows a file in the other pane too, at the same place.
func (a *editorArea) showBeside(view *editor.View) {
	if document, open := a.documents.Lookup(view.File()); open {
		other := a.otherPane()
		twin := other.add(document)
		twin.Restore(view.Caret(), view.Top())
		other.choose(twin)
		other.editor.Refresh()
	}
}

func (a *editorArea) focusPane(pane *editorPane) {
	a.Raise()
	if pane.view() != nil {
		pane.activate()
	} else if view := a.active.view(); view != nil {
		a.showBeside(view)
	}
	a.focus()
}

func (a *editorArea) showContextMenu(at fyne.Position) {
	menu := fyne.NewMenu("")
	for _, id := range []string{
		"go.definition", "go.implementation", "go.references", "", "code.rename", "code.quickFix", "code.format", "",
		"editor.cut", "editor.copy", "editor.paste",
	} {
		item := fyne.NewMenuItem(a.Commands.Hint(id), func() { a.Commands.Run(id) })
		item.IsSeparator = id == ""
		menu.Items = append(menu.Items, item)
	}
	widget.ShowPopUpMenuAtPosition(menu, a.Window.Canvas(), at)
}
