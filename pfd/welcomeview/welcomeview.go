// Package welcomeview is the page that fills the editor area while no tab is open.
package welcomeview

import (
	"context"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/workspaces"
	"flightdeck/pfd"
	"flightdeck/ui"
)

const (
	welcomeWidth   = 440
	welcomeRecents = 5
	titleSize      = 22
)

// welcomeView fills the editor area while no file is open.
type welcomeView struct {
	*pfd.Window
	docs       *documents.Documents
	workspaces *workspaces.Workspaces
	items      []ui.Item
	list       *ui.List
}

// Add makes the welcome page the placeholder of the PFD's editor area, and adds the commands that open another workspace.
func Add(window *pfd.Window, docs *documents.Documents, others *workspaces.Workspaces) {
	w := &welcomeView{Window: window, docs: docs, workspaces: others}
	w.list = ui.NewList(func() int { return len(w.items) }, func(i int) []ui.Cell { return w.items[i].Cells() })
	w.list.OnActivate = func(i int) { w.items[i].Run() }
	title := ui.NewLabel(filepath.Base(w.Host.Root), ui.Ink).Stretch()
	title.TextSize = titleSize
	heading := ui.Inset(ui.Gap, ui.Gap, ui.Column(4, ui.NewHeading("Flightdeck"), title))
	column := ui.Column(0, ui.Sized(0, ui.TabHeight, &fyne.Container{}), heading, ui.Grow(w.list))
	w.Editors.SetPlaceholder(ui.Row(0, ui.Grow(), ui.Sized(welcomeWidth, 0, column), ui.Grow()), func() { w.Focus(w.list) })
	ui.Load(w.Surface, &ui.Request{}, func(ctx context.Context) ([]ui.Item, error) {
		recents, err := w.recents(ctx)
		return append(w.readme(), recents[:min(len(recents), welcomeRecents)]...), err
	}, func(found []ui.Item, err error) {
		w.Host.Alerts.Report("recents", err)
		w.items = append(w.starts(), found...)
		w.list.Select(0)
	})
	w.Add(
		ui.Command{
			ID: "file.openWorkspace", Title: "File: Open Workspace", Keys: []string{"Ctrl+K Ctrl+O"}, Run: func() {
				w.browse(filepath.Dir(w.Host.Root))
			},
		},
		ui.Command{
			ID: "file.openRecent", Title: "File: Open Recent Workspace", Keys: []string{"Ctrl+R"}, Run: w.pickRecent,
		},
		ui.Command{ID: "file.openDemo", Title: "File: Open the Demo", Run: w.openDemo},
	)
}

func (w *welcomeView) starts() (items []ui.Item) {
	commands := w.Commands
	for _, start := range [][2]string{
		{"go.file", "Go to a file"}, {"go.symbol", "Go to a type or member"}, {"debug.start", "Start debugging"},
		{"view.palette", "Show all commands"}, {"file.openWorkspace", "Open another workspace"},
		{"project.newSolution", "Make a new solution"}, {"project.new", "Add a new project"}, {"file.openDemo", "Open the demo"},
	} {
		if id := start[0]; id != "file.openDemo" || !w.workspaces.IsDemo() {
			items = append(items, ui.Item{Label: start[1], Hint: commands.Key(id), Run: func() { commands.Run(id) }})
		}
	}
	return items
}

func (w *welcomeView) readme() []ui.Item {
	const path = "README.md"
	if !w.docs.Exists(path) {
		return nil
	}
	return []ui.Item{{Label: "Read README.md", Run: func() { w.Editors.Open(path, 1, 1) }}}
}

func (w *welcomeView) recents(context.Context) (items []ui.Item, err error) {
	roots, err := w.docs.RecentWorkspaces()
	for _, root := range roots {
		items = append(items, ui.Item{
			Label: filepath.Base(root), Detail: filepath.Dir(root), Hint: "recent", Run: func() { w.OpenWorkspace(root) },
		})
	}
	return items, err
}

func (w *welcomeView) pickRecent() {
	w.Pick(ui.Picker{Placeholder: "Open a recent workspace", Empty: "No other workspace has been opened yet",
		Search: func(ctx context.Context, query string) ([]ui.Item, error) {
			items, err := w.recents(ctx)
			return ui.Filter(items, query), err
		}})
}

func (w *welcomeView) openDemo() {
	write := func(context.Context) (string, error) { return w.workspaces.WriteDemo() }
	ui.Load(w.Surface, &ui.Request{}, write, func(dir string, err error) {
		w.Host.Alerts.Notify(err)
		if err == nil {
			w.OpenWorkspace(dir)
		}
	})
}

// browse asks for a folder, solution or project, and completes the path as it is typed.
func (w *welcomeView) browse(dir string) {
	separator := string(filepath.Separator)
	w.Pick(ui.Picker{Placeholder: "The path of a folder, solution or project",
		Query: strings.TrimSuffix(dir, separator) + separator,
		Search: func(_ context.Context, query string) ([]ui.Item, error) {
			listing, err := w.workspaces.Browse(query)
			if err != nil {
				return nil, err
			}
			return w.entries(listing), nil
		}})
}

func (w *welcomeView) entries(listing workspaces.Listing) (items []ui.Item) {
	if listing.Typed == "" {
		items = []ui.Item{
			{Label: "Open this folder", Run: func() { w.OpenWorkspace(listing.Folder) }},
			{Label: "..", Hint: "folder", Run: func() { w.browse(filepath.Dir(listing.Folder)) }},
		}
	}
	for _, entry := range listing.Entries {
		item := ui.Item{Label: filepath.Base(entry.Path), Hint: "open", Run: func() { w.OpenWorkspace(entry.Path) }}
		if entry.IsFolder {
			item.Hint, item.Run = "folder", func() { w.browse(entry.Path) }
		}
		items = append(items, item)
	}
	return ui.Filter(items, listing.Typed)
}
