package documentsview

import (
	"context"
	"path/filepath"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/ui"
	"flightdeck/ui/editor"
	"flightdeck/ui/shell"
)

// textTab is the shell.EditableTab of an open file.
type textTab struct {
	area  *Editors
	view  *editor.View
	title string
	dirty bool
}

// textTabs leaves out the tabs that show something other than text.
func textTabs(tabs []shell.Tab) (found []*textTab) {
	for _, tab := range tabs {
		if tab, isText := tab.(*textTab); isText {
			found = append(found, tab)
		}
	}
	return found
}

func (t *textTab) Key() any      { return t.view.Buffer() }
func (t *textTab) Title() string { return t.title }
func (t *textTab) File() string  { return t.view.File() }
func (t *textTab) Dirty() bool   { return t.dirty }
func (t *textTab) Removed()      { t.view.Close() }

func (t *textTab) Content(pane *shell.Pane) fyne.CanvasObject {
	return t.area.panes[pane.Index].content
}

func (t *textTab) Focus(pane *shell.Pane) { t.area.Focus(t.area.panes[pane.Index].Editor) }

// Beside gives a tab that shows the file at the same place in the other pane.
func (t *textTab) Beside(other *shell.Pane) shell.Tab {
	pane, view := t.area.panes[other.Index], t.view
	twin := pane.add(documents.Document{
		File: view.File(), Buffer: view.Buffer(), Style: view.Style, Generated: view.ReadOnly,
	})
	twin.title, twin.dirty = t.title, t.dirty
	twin.view.Restore(view.Caret(), view.Top())
	pane.Editor.Refresh()
	return twin
}

// RequestClose closes the file in the model, which takes the tab away. It asks first about unsaved changes.
func (t *textTab) RequestClose() {
	a, file := t.area, t.view.File()
	closeBy := func(finish func(file string) error) func() {
		return func() {
			a.closedFiles = append(a.closedFiles, file)
			a.Host.Go(func(context.Context) error { return finish(file) })
		}
	}
	closeSaved := func(file string) error {
		a.docs.CloseSaved(file)
		return nil
	}
	if document, _ := a.docs.Lookup(file); !document.Dirty {
		closeBy(closeSaved)()
		return
	}
	save := func(file string) error {
		defer a.docs.CloseSaved(file)
		return a.docs.Save(file)
	}
	discard := func(file string) error {
		a.docs.Close(file)
		return nil
	}
	a.Pick(ui.Picker{Placeholder: filepath.Base(file) + " has unsaved changes", Items: []ui.Item{
		{Label: "Save and close", Run: closeBy(save)},
		{Label: "Discard the changes", Run: closeBy(discard)},
		{Label: "Cancel"},
	}})
}
