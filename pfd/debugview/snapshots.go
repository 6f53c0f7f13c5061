package debugview

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/ui"
)

// snapshotRow is a snapshot's heading or, with cells, one of its variables or differences.
type snapshotRow struct {
	snapshot debug.Snapshot
	cells    []ui.Cell
}

// snapshotsPage lists the snapshots. One of them is open, and shows either its values or how they differ from
// another's.
type snapshotsPage struct {
	list       *ui.RowList[snapshotRow]
	snapshots  *debug.Snapshots
	open, base string
}

func (v *view) newSnapshotsPage() debugPage {
	debugger := v.debugger
	p := &snapshotsPage{snapshots: debugger.Snapshots}
	p.list = ui.NewRowList(v.Surface, "A snapshot keeps the variables of a stop, to compare later.", p.cells)
	p.list.OnActivateItem(func(row snapshotRow) {
		if row.cells == nil {
			p.toggle(row.snapshot.Name)
		}
	})
	p.list.SetActions(p.actions)
	take := func(name string) {
		v.Host.Go(func(ctx context.Context) error {
			_, err := debugger.Snapshots.Create(ctx, debugger.Current(), name)
			return err
		})
	}
	entry := ui.NewEntry("Name a snapshot (Enter takes it)")
	entry.OnSubmitted = func(name string) {
		entry.SetText("")
		take(name)
	}
	v.Add(ui.Command{ID: "debug.snapshot", Title: "Debug: Take Snapshot", Run: func() {
		take("")
		v.Commands.Run("debug.showSnapshots")
	}})
	ui.Watch(v.Surface, debugger.Snapshots.Topic, func(all []debug.Snapshot) {
		p.open = ""
		if len(all) > 0 {
			p.toggle(all[len(all)-1].Name)
		}
		p.fill()
	})
	return debugPage{"Snapshots", withEntry(p.list.Content, entry), entry}
}

// toggle closes a snapshot that is open. It opens any other, compared with the snapshot before it.
func (p *snapshotsPage) toggle(name string) {
	all := p.snapshots.Get()
	if i := slices.IndexFunc(all, func(s debug.Snapshot) bool { return s.Name == name }); name == p.open {
		p.show("", "")
	} else if i > 0 {
		p.show(name, all[i-1].Name)
	} else {
		p.show(name, "")
	}
}

func (p *snapshotsPage) show(open, base string) {
	p.open, p.base = open, base
	p.fill()
}

func (p *snapshotsPage) actions(row snapshotRow) []ui.Action {
	name := row.snapshot.Name
	actions := []ui.Action{{Label: "Show All Values", Run: func() { p.show(name, "") }}}
	for _, other := range p.snapshots.Get() {
		if other.Name != name {
			actions = append(actions, ui.Action{
				Label: "Compare with " + other.Name, Run: func() { p.show(name, other.Name) },
			})
		}
	}
	return append(actions, ui.Action{
		Label: "Remove Snapshot", Key: fyne.KeyDelete, Run: func() { p.snapshots.Remove(name) },
	})
}

func (p *snapshotsPage) fill() {
	var rows []snapshotRow
	for _, snapshot := range slices.Backward(p.snapshots.Get()) {
		rows = append(rows, snapshotRow{snapshot: snapshot})
		if snapshot.Name == p.open {
			for _, cells := range p.details(snapshot) {
				rows = append(rows, snapshotRow{snapshot, cells})
			}
		}
	}
	p.list.SetItems(rows)
}

func (p *snapshotsPage) details(snapshot debug.Snapshot) (rows [][]ui.Cell) {
	add := func(sign, name, value string, tone ui.Tone) {
		rows = append(rows, []ui.Cell{
			{Width: 8}, {Text: sign, Tone: tone, Mono: true, Width: 8},
			{Text: name, Tone: ui.CodeKeyword, Mono: true}, {Text: clip(value), Tone: tone, Mono: true, Grow: true},
		})
	}
	diff, err := p.snapshots.Diff(p.base, snapshot.Name)
	if err != nil {
		for _, v := range snapshot.Variables {
			add("", v.Name, v.Value, ui.Ink)
		}
		return rows
	}
	for _, change := range diff.Changed {
		add("•", change.After.Name, change.Before.Value+" → "+change.After.Value, ui.Magenta)
	}
	for _, v := range diff.Added {
		add("+", v.Name, v.Value, ui.Ink)
	}
	for _, v := range diff.Removed {
		add("-", v.Name, v.Value, ui.Muted)
	}
	return append(rows, []ui.Cell{
		{Width: 24}, {Text: fmt.Sprintf("%d the same as in %s", diff.Unchanged, p.base), Tone: ui.Muted, Grow: true},
	})
}

func (p *snapshotsPage) cells(row snapshotRow) []ui.Cell {
	if row.cells != nil {
		return row.cells
	}
	s, twisty := row.snapshot, "▸"
	if s.Name == p.open {
		twisty = "▾"
	}
	return []ui.Cell{
		{Text: twisty, Tone: ui.Muted, Mono: true, Width: 8}, {Text: s.Name},
		{Text: fmt.Sprintf("%s:%d", shortFrameName(s.Frame), s.Frame.Line), Tone: ui.Muted, Grow: true},
		{Text: s.Time.Format(time.TimeOnly), Tone: ui.Muted},
	}
}
