// Package welcomeview is the page that fills the editor area while no tab is open.
package welcomeview

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/assets"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/store"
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
	docs  *documents.Documents
	items []ui.Item
	list  *ui.List
}

// Add makes the welcome page the placeholder of the PFD's editor area, and adds the commands that open another workspace.
func Add(window *pfd.Window, docs *documents.Documents) {
	w := &welcomeView{Window: window, docs: docs}
	w.list = ui.NewList(func() int { return len(w.items) }, func(i int) []ui.Cell {
		item := w.items[i]
		return []ui.Cell{{Text: item.Label}, {Text: item.Detail, Tone: ui.Muted, Grow: true}, {Text: item.Hint, Tone: ui.Muted}}
	})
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
		ui.Command{ID: "file.openWorkspace", Title: "File: Open Workspace", Keys: []string{"Ctrl+K Ctrl+O"}, Run: func() { w.browse(filepath.Dir(w.Host.Root)) }},
		ui.Command{ID: "file.openRecent", Title: "File: Open Recent Workspace", Keys: []string{"Ctrl+R"}, Run: w.pickRecent},
		ui.Command{ID: "file.openDemo", Title: "File: Open the Demo", Run: w.openDemo},
	)
}

func (w *welcomeView) starts() (items []ui.Item) {
	commands := w.Commands
	for _, start := range [][2]string{
		{"go.file", "Go to a file"}, {"go.symbol", "Go to a type or member"}, {"debug.start", "Start debugging"},
		{"view.palette", "Show all commands"}, {"file.openWorkspace", "Open another workspace"}, {"file.openDemo", "Open the demo"},
	} {
		if id := start[0]; id != "file.openDemo" || store.Resolve(assets.DemoDir()) != w.Host.Root {
			items = append(items, ui.Item{Label: start[1], Hint: commands.Key(id), Run: func() { commands.Run(id) }})
		}
	}
	return items
}

func (w *welcomeView) readme() []ui.Item {
	path := w.Host.Abs("README.md")
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	return []ui.Item{{Label: "Read README.md", Run: func() { w.Editors.Open(path, 1, 1) }}}
}

func (w *welcomeView) recents(context.Context) (items []ui.Item, err error) {
	roots, err := w.docs.RecentWorkspaces()
	for _, root := range roots {
		items = append(items, ui.Item{Label: filepath.Base(root), Detail: filepath.Dir(root), Hint: "recent", Run: func() { w.OpenWorkspace(root) }})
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
	dir := assets.DemoDir()
	ui.Load(w.Surface, &ui.Request{}, func(context.Context) (string, error) { return dir, assets.WriteDemo(dir) }, func(_ string, err error) {
		w.Host.Alerts.Notify(err)
		if err == nil {
			w.OpenWorkspace(dir)
		}
	})
}

// browse asks for a folder, solution or project, and completes the path as it is typed.
func (w *welcomeView) browse(dir string) {
	separator := string(filepath.Separator)
	w.Pick(ui.Picker{Placeholder: "The path of a folder, solution or project", Query: strings.TrimSuffix(dir, separator) + separator,
		Search: func(_ context.Context, query string) ([]ui.Item, error) {
			if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(query, "~") {
				query = home + query[1:]
			}
			folder, name := filepath.Split(query)
			return w.entries(w.Host.Abs(folder), name)
		}})
}

func (w *welcomeView) entries(dir, typed string) (items []ui.Item, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() && (entry.Name()[0] != '.' || typed != "") {
			items = append(items, ui.Item{Label: entry.Name(), Hint: "folder", Run: func() { w.browse(path) }})
		} else if slices.Contains([]string{".sln", ".slnx", ".slnf", ".csproj", ".fsproj"}, strings.ToLower(filepath.Ext(path))) {
			items = append(items, ui.Item{Label: entry.Name(), Hint: "open", Run: func() { w.OpenWorkspace(path) }})
		}
	}
	if typed == "" && err == nil {
		return append([]ui.Item{
			{Label: "Open this folder", Run: func() { w.OpenWorkspace(dir) }},
			{Label: "..", Hint: "folder", Run: func() { w.browse(filepath.Dir(dir)) }},
		}, items...), nil
	}
	return ui.Filter(items, typed), err
}
