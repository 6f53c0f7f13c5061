package documentsview

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/store/settings"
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

// onFile makes a handler that works on the active file in the background.
func (a *Editors) onFile(work func(file string) error) func() {
	return a.OnView(func(view *editor.View) {
		file := view.File()
		a.Host.Go(func(context.Context) error { return work(file) })
	})
}

func (a *Editors) fileCommands() []ui.Command {
	return []ui.Command{
		{ID: "file.save", Title: "File: Save", Keys: []string{"Ctrl+S"}, Run: a.onFile(a.docs.Save)},
		{ID: "file.saveAll", Title: "File: Save All", Keys: []string{"Ctrl+K S", "Ctrl+Shift+S"},
			Run: a.Do(func(context.Context) error { return a.docs.SaveAll() })},
		{ID: "file.overwrite", Title: "File: Save over the Disk's Version", Run: a.onFile(a.docs.Overwrite)},
		{ID: "file.revert", Title: "File: Revert to the Disk's Version", Run: a.onFile(a.docs.Revert)},
		{ID: "file.saveAsUTF8", Title: "File: Save as UTF-8", Run: a.onFile(a.docs.SaveAsUTF8)},
		{ID: "file.saveCopy", Title: "File: Save a Copy", Run: a.OnView(a.saveCopy)},
		{ID: "file.closeSaved", Title: "File: Close Saved Tabs", Keys: []string{"Ctrl+K Ctrl+W", "Ctrl+K U"}, Run: a.Do(a.closeSaved)},
		{ID: "file.reopen", Title: "File: Reopen Closed Tab", Keys: []string{"Ctrl+Shift+T"}, Run: func() {
			if n := len(a.closedFiles); n > 0 {
				a.open(a.closedFiles[n-1], 0, 0)
				a.closedFiles = a.closedFiles[:n-1]
			}
		}},
		{ID: "file.settings", Title: "File: Settings", Keys: []string{"Ctrl+,"}, Run: a.openSettings(settings.UserFile())},
		{ID: "file.workspaceSettings", Title: "File: Workspace Settings", Run: a.openSettings(settings.WorkspaceFile(a.Host.Root))},
	}
}

func (a *Editors) saveCopy(view *editor.View) {
	file := view.File()
	a.Ask("Save a copy as", a.Host.Rel(file), func(path string) {
		a.Host.Go(func(context.Context) error { return a.docs.SaveCopy(file, path) })
	})
}

func (a *Editors) closeSaved(context.Context) error {
	for _, document := range a.docs.Get() {
		a.docs.CloseSaved(document.File)
	}
	return nil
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

// openSettings makes the handler that opens a settings file, which it creates first if there is none.
func (a *Editors) openSettings(path string) func() {
	return a.Do(func(context.Context) error {
		if err := settings.Ensure(path); err != nil {
			return err
		}
		return a.docs.Open(path, 0, 0)
	})
}
