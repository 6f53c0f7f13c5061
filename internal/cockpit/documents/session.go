package documents

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
)

const (
	// layoutEvery spaces out the writes of the layout, which changes with each move of the cursor.
	layoutEvery = time.Second
	recentsKept = 12
)

// Layout is how the editor's tabs are arranged.
type Layout struct {
	Panes  []PaneLayout `json:"panes"`
	Active int          `json:"active"`
}

// PaneLayout is one side of a split.
type PaneLayout struct {
	Tabs   []TabLayout `json:"tabs"`
	Active int         `json:"active"`
}

// TabLayout is a file, its cursor, and the first line in view.
type TabLayout struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Top    int    `json:"top"`
}

// Arrange records the layout for the next start.
func (d *Documents) Arrange(layout Layout) { d.layout.Set(&layout) }

// keepSession restores the work of the last run, and then records the work of this run.
func (d *Documents) keepSession(ctx context.Context) error {
	d.recoverSet(&d.journals.user, false)
	d.recoverSet(&d.journals.agents, true)
	d.host.Alerts.Report("recents", d.noteRecent())
	d.restoreLayout()
	return d.keepJournals(ctx)
}

func (d *Documents) restoreLayout() {
	record := store.Record[Layout]{Path: d.host.PersonalFile("editors.json"), Version: 1}
	layout, err := record.Load()
	d.host.Alerts.Report("layout", err)
	for _, pane := range layout.Panes {
		for _, tab := range pane.Tabs {
			_, _ = d.Load(tab.File) // a file that has gone gets no tab
		}
	}
	defer d.restored.Set(&layout)
	save := func(now *Layout) {
		if now != nil {
			d.host.Alerts.Report("layout", record.Save(*now))
		}
	}
	d.host.Go(func(ctx context.Context) error {
		d.layout.Follow(ctx, func(*Layout) {
			host.Sleep(ctx, layoutEvery)
			save(d.layout.Get())
		})
		save(d.layout.Get())
		return nil
	})
}

func recents() store.Record[[]string] {
	return store.Record[[]string]{Path: filepath.Join(store.ConfigDir(), "recent-workspaces.json"), Version: 1}
}

func (d *Documents) noteRecent() error {
	return recents().Update(func(roots *[]string) {
		*roots = append([]string{d.host.Root}, host.Without(*roots, func(root string) bool { return root == d.host.Root })...)
		*roots = (*roots)[:min(len(*roots), recentsKept)]
	})
}

// RecentWorkspaces lists the other workspaces that were opened lately and still exist, the latest first.
func (d *Documents) RecentWorkspaces() ([]string, error) {
	roots, err := RecentWorkspaces()
	return host.Without(roots, func(root string) bool { return root == d.host.Root }), err
}

// RecentWorkspaces lists the workspaces that were opened lately and still exist, the latest first.
func RecentWorkspaces() ([]string, error) {
	roots, err := recents().Load()
	return slices.DeleteFunc(roots, func(root string) bool {
		_, err := os.Stat(root)
		return err != nil
	}), err
}
