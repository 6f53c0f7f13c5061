package solutionview

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/ui"
)

func (e *tree) addCommands() {
	e.Prompt("file.chooseSolution", e.pickSolution)
	e.Order("file.new", "file.newFolder")
	e.Add(
		ui.Command{ID: "file.new", Title: "File: New File", Keys: []string{"Ctrl+N"}, Run: e.newFile},
		ui.Command{ID: "file.newFolder", Title: "File: New Folder", Keys: []string{"Ctrl+Shift+N"}, Run: e.newFolder},
		ui.Command{ID: "file.rename", Title: "File: Rename", Keys: []string{"F2"}, When: e.focused, Run: e.rename},
		ui.Command{ID: "file.delete", Title: "File: Delete", Keys: []string{"Delete"}, When: e.focused, Run: e.delete},
		ui.Command{ID: "file.deleteForGood", Title: "File: Delete for Good", Keys: []string{"Shift+Delete"}, When: e.focused, Run: e.deleteForGood},
	)
}

// subject is what a command acts on: the selected row while the explorer has the
// keyboard, and otherwise the editor's file.
func (e *tree) subject() workspace.Node {
	file := e.docs.Cursor.Get().File
	if row, ok := e.selected(); ok && (e.focused() || file == "") {
		return row
	}
	if file == "" {
		return workspace.Node{Kind: workspace.NodeGroup}
	}
	return workspace.Node{Name: filepath.Base(file), Path: file}
}

func (e *tree) newFile() { e.create("file", e.model.CreateFile) }

func (e *tree) newFolder() { e.create("folder", e.model.CreateFolder) }

func (e *tree) create(what string, create func(dir, name string) error) {
	dir := cmp.Or(e.subject().Dir(), e.Host.Root)
	where := e.Host.Rel(dir)
	if dir == e.Host.Root {
		where = filepath.Base(dir)
	}
	e.Ask(fmt.Sprintf("Name of the new %s in %s", what, where), "", func(name string) {
		e.wanted = msbuild.Join(dir, name)
		e.Host.Go(func(context.Context) error { return create(dir, name) })
	})
}

// onDisk reports whether a row is a file or a folder. If it is neither, onDisk tells the person to select one.
func (e *tree) onDisk(row workspace.Node) bool {
	if row.Kind > workspace.NodeFolder {
		e.Host.Alerts.Inform("Select a file or folder in the explorer first.")
	}
	return row.Kind <= workspace.NodeFolder
}

func (e *tree) rename() {
	if row := e.subject(); e.onDisk(row) {
		e.Ask("Rename "+e.Host.Rel(row.Path)+" to", row.Name, func(name string) {
			e.wanted = msbuild.Join(filepath.Dir(row.Path), name)
			e.Host.Go(func(context.Context) error { return e.model.Rename(row.Path, name) })
		})
	}
}

func (e *tree) menu(_ int, at fyne.Position) {
	e.Focus(e.list)
	row, _ := e.selected()
	items := []*fyne.MenuItem{fyne.NewMenuItem("New File…", e.newFile), fyne.NewMenuItem("New Folder…", e.newFolder)}
	if row.Project != "" {
		items = append(items, fyne.NewMenuItem("Open Project File", func() { e.Editors.Open(row.Project, 0, 0) }),
			fyne.NewMenuItem("Build", e.Do(func(ctx context.Context) error {
				return e.builds.Project(ctx, row.Project, "")
			})))
	}
	if row.Path != "" && row.Kind <= workspace.NodeFolder {
		items = append(items, fyne.NewMenuItemSeparator(), fyne.NewMenuItem("Rename…", e.rename),
			fyne.NewMenuItem("Delete…", e.delete))
	}
	if row.Path != "" && row.Kind != workspace.NodeFile && e.Editors.FindIn != nil {
		items = append(items, fyne.NewMenuItem("Find in Folder…", func() { e.Editors.FindIn(row.Path) }))
	}
	if row.Path != "" {
		items = append(items, fyne.NewMenuItem("Copy Path", func() { ui.Copy(cmp.Or(row.Project, row.Path)) }))
	}
	e.ShowMenu(at, append(items, e.addedItems(row)...)...)
}

func (e *tree) pickSolution() {
	current := e.solution.Get()
	var items []ui.Item
	for _, file := range current.Choices {
		items = append(items, ui.Item{Label: e.Host.Rel(file), Run: func() { e.Invoke("file.chooseSolution", file) }})
	}
	e.Pick(ui.Picker{
		Placeholder: "Search solutions", Items: items, Selected: slices.Index(current.Choices, current.File),
		Empty: "This workspace has no other solution",
	})
}
