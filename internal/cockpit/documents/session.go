package documents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
	"flightdeck/internal/text/journal"
)

const (
	// layoutEvery spaces out the writes of the layout, which changes with each move of the cursor.
	layoutEvery = time.Second
	// journalEvery is the longest stretch of typing that a crash can lose. Waiting this long avoids a write for each
	// keystroke.
	journalEvery  = 50 * time.Millisecond
	recentsKept   = 12
	recoveryAlert = "recovery"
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
	journals, err := journal.Open(d.host.PersonalFile("unsaved"))
	if err == nil {
		defer journals.Close()
		d.host.Alerts.Report(recoveryAlert+":read", journals.Adopt(func(origin journal.Origin, content text.Snapshot) bool {
			return d.recover(origin, content) && d.journal(journals) == nil
		}))
	}
	d.host.Alerts.Report("recents", d.noteRecent())
	d.restoreLayout()
	if err != nil {
		d.host.Alerts.Report(recoveryAlert, unprotected(err))
		return nil
	}
	d.Follow(ctx, func([]Document) {
		d.host.Alerts.Report(recoveryAlert, d.journal(journals))
		host.Sleep(ctx, journalEvery)
	})
	return d.journal(journals)
}

func unprotected(cause error) error {
	return fmt.Errorf("unsaved changes will not survive quitting, so save them first: %w", cause)
}

func (d *Documents) journal(journals *journal.Set) error {
	unsaved := map[journal.Origin]*text.Revision{}
	for _, o := range d.Get() {
		if o.Dirty {
			unsaved[journal.Origin{File: o.File, Digest: o.digest, Encoding: o.Encoding}] = o.Buffer.Current()
		}
	}
	if err := journals.Keep(unsaved); err != nil {
		return unprotected(err)
	}
	return nil
}

// recover opens a file with its unsaved text, unless the file has other unsaved changes already.
func (d *Documents) recover(origin journal.Origin, content text.Snapshot) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	f := d.files[origin.File]
	if f == nil {
		disk, err := d.readDisk(origin.File) // a file that has gone counts as empty, and compare reports it
		if errors.Is(err, text.ErrBinary) {
			// The journal knows the charset of a file whose charset is not detected.
			disk, _ = text.ReadFileAs(origin.File, origin.Encoding.Charset)
			if disk.Digest == origin.Digest {
				d.chooseCharset(origin.File, origin.Encoding.Charset)
			}
		}
		f = d.add(origin.File, disk)
	}
	base := f.buffer.Current()
	if document, _ := d.Lookup(f.path); document.Dirty {
		return false
	}
	restored := f.buffer.Apply(base, text.Transaction{Edits: text.Diff(base.Text, content.String())})
	if restored == nil {
		return false
	}
	d.revise(f, func(o *Document) { o.digest, o.Encoding = origin.Digest, origin.Encoding })
	_ = d.compare(f) // a conflict goes to the alert line
	return true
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
