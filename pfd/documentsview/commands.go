package documentsview

import (
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// OnView makes a command's handler that does nothing while no file is open.
func (a *Editors) OnView(run func(*editor.View)) func() {
	return func() {
		if view := a.Active().View(); view != nil {
			run(view)
		}
	}
}

// addFileCommands makes the model's commands of the File menu act on the active tab.
func (a *Editors) addFileCommands() {
	for _, id := range []string{"file.save", "file.overwrite", "file.revert", "file.saveAsUTF8"} {
		a.Prompt(id, a.OnView(func(view *editor.View) { a.Invoke(id, documents.FileArguments{File: view.File()}) }))
	}
	a.Prompt("file.saveCopy", a.OnView(func(view *editor.View) {
		file := view.File()
		a.Ask("Save a copy as", a.Host.Rel(file), func(path string) {
			a.Invoke("file.saveCopy", documents.CopyArguments{File: file, To: path})
		})
	}))
	a.Prompt("file.reopenWithEncoding", a.OnView(func(view *editor.View) { a.pickEncoding(view.File()) }))
	a.Add(ui.Command{ID: "file.openWithEncoding", Title: "File: Open with Encoding", Run: func() {
		a.Ask("The file to open", a.Host.Rel(a.docs.LastBinaryFile()), a.pickEncoding)
	}})
	a.Add(ui.Command{ID: "file.reopen", Title: "File: Reopen Closed Tab", Keys: []string{"Ctrl+Shift+T"}, Run: a.reopen})
	a.Order("file.save", "file.saveAll", "file.overwrite", "file.revert", "file.saveAsUTF8", "file.saveCopy",
		"file.reopenWithEncoding", "file.openWithEncoding",
		"file.close", "file.closeSaved", "file.reopen", "go.file", "go.line")
}

func (a *Editors) pickEncoding(file string) {
	a.PickOption("file.reopenWithEncoding", "The encoding of "+a.Host.Rel(a.Host.Abs(file)), a.docs.EncodingOptions(file))
}

func (a *Editors) reopen() {
	if n := len(a.closedFiles); n > 0 {
		a.open(a.closedFiles[n-1], 0, 0)
		a.closedFiles = a.closedFiles[:n-1]
	}
}

// AddMenuGroup adds commands to the editors' context menu, above Cut, Copy and Paste.
func (a *Editors) AddMenuGroup(ids ...string) { a.menu = append(a.menu, ids) }

func (a *Editors) showContextMenu(at fyne.Position) {
	var items []*fyne.MenuItem
	for _, group := range append(slices.Clip(a.menu), []string{"editor.cut", "editor.copy", "editor.paste"}) {
		items = append(items, fyne.NewMenuItemSeparator())
		for _, id := range group {
			items = append(items, a.CommandItem(id))
		}
	}
	a.ShowMenu(at, items[1:]...)
}
