// Package solutionview is the explorer, which shows the solution's projects and their files.
package solutionview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/build"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/explorer"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

const (
	explorerTitle  = "Explorer"
	explorerIndent = 12
	explorerHead   = 38
	chevronWidth   = 16
)

// tree shows the solution's projects, which open into their files.
type tree struct {
	*pfd.Window
	solution *solution.Solution
	docs     *documents.Documents
	builds   *build.Builder
	model    *explorer.Explorer
	list     *ui.List
	rows     []workspace.Node
	// current is the file in the editor. wanted is a path to select as soon as it has a row.
	current, wanted string
	menus           []Menu
}

// Add adds the explorer to the PFD, and the SDK's version to the alert line.
func Add(
	w *pfd.Window, current *solution.Solution, model *explorer.Explorer, docs *documents.Documents, builds *build.Builder,
) Explorer {
	showSDK := w.AddStatusText(ui.Muted)
	ui.Load(w.Surface, &ui.Request{}, func(context.Context) (int, error) {
		return builds.SDKVersion()
	}, func(major int, err error) {
		if err == nil {
			showSDK(fmt.Sprintf(".NET %d", major))
		}
	})
	e := &tree{Window: w, solution: current, model: model, docs: docs, builds: builds}
	e.list = ui.NewList(func() int { return len(e.rows) }, e.markedCells)
	w.FileMarks.OnChange = e.list.Refresh
	e.list.OnActivate, e.list.OnKey, e.list.OnMenu = e.activate, e.key, e.menu
	e.list.Surface, e.list.Tip = w.Surface, e.tip
	heading := ui.NewHeading("").Stretch()
	ui.Watch(w.Surface, current.Topic, func(solution *workspace.Solution) {
		heading.Set(strings.ToUpper(solution.Name), ui.Muted)
	})
	ui.Watch(w.Surface, e.model.Topic, e.show)
	ui.Watch(w.Surface, docs.Cursor, func(cursor documents.Cursor) {
		if cursor.File != e.current {
			e.current = cursor.File
			e.reveal(cursor.File)
		}
	})
	e.addCommands()
	w.Editors.AddTabMenu(e.tabMenu)
	e.model.Start()
	content := ui.Column(0, ui.Sized(0, explorerHead, ui.Inset(ui.Gap, 0, heading)), ui.Grow(e.list))
	w.Left.Add(shell.Panel{
		Tab:     ui.Tab{Title: explorerTitle, Content: content, Focus: e.focus},
		Command: ui.Command{ID: "view.explorer", Title: "View: Explorer", Keys: []string{"Ctrl+Shift+E"}},
	})
	return Explorer{e}
}

func (e *tree) cells(index int) []ui.Cell {
	const cellGap = 8
	row := e.rows[index]
	name := ui.Cell{Text: row.Name, Spare: e.sharedStart(index), Grow: true}
	switch {
	case row.Unavailable != "":
		name.Text, name.Tone = row.Name+" (unavailable)", ui.Faint
	case row.Kind >= workspace.NodeGroup:
		name.Tone = ui.Muted
	case row.Path == e.current:
		name.Tone = ui.Cyan
	}
	chevron := ui.Cell{Width: chevronWidth, Tone: ui.Muted}
	if row.Branch() {
		chevron.Icon = map[bool]fyne.Resource{true: ui.ChevronDown, false: ui.ChevronRight}[row.Open]
	}
	icon := e.icon(row)
	icon.Joined = true
	if row.Depth == 0 {
		return []ui.Cell{chevron, icon, name}
	}
	return withDetail(row, []ui.Cell{{Width: float32(row.Depth*explorerIndent - cellGap)}, chevron, icon, name})
}

// show replaces the rows, and keeps the selection on the row that had it.
func (e *tree) show(rows []workspace.Node) {
	selected, had := e.selected()
	before := e.list.Selected()
	e.rows = rows
	if now := slices.IndexFunc(rows, func(row workspace.Node) bool { return row.ID == selected.ID }); had && now >= 0 &&
		now != before {
		e.list.Select(now)
	}
	e.selectWanted()
}

func (e *tree) reveal(path string) {
	e.wanted = path
	e.model.Reveal(path)
	e.selectWanted()
}

func (e *tree) selectWanted() {
	if i := slices.IndexFunc(e.rows, func(row workspace.Node) bool { return row.Path == e.wanted }); i >= 0 &&
		e.wanted != "" {
		if selected, _ := e.selected(); selected.Path != e.wanted {
			e.list.Select(i)
		}
		e.wanted = ""
	}
	e.list.Refresh()
}

func (e *tree) selected() (workspace.Node, bool) {
	if i := e.list.Selected(); i >= 0 {
		return e.rows[i], true
	}
	return workspace.Node{}, false
}

func (e *tree) activate(index int) {
	switch row := e.rows[index]; {
	case row.Branch():
		e.model.SetOpen(row.ID, !row.Open)
	case row.Unavailable != "":
		e.Host.Alerts.Inform(row.Name + ": " + row.Unavailable)
	case row.Kind == workspace.NodeDependency:
		e.Editors.Open(cmp.Or(row.Reference, row.Owner), 0, 0)
	default:
		e.Editors.Open(row.Path, 0, 0)
	}
}

func (e *tree) key(key fyne.KeyName) bool {
	row, selected := e.selected()
	index := e.list.Selected()
	switch {
	case key == fyne.KeyEscape:
		e.Editors.Focus()
	case !selected:
		return false
	case key == fyne.KeyRight && row.Open:
		e.list.Select(index + 1)
	case key == fyne.KeyRight && row.Branch(), key == fyne.KeyLeft && row.Open, key == fyne.KeySpace:
		e.activate(index)
	case key == fyne.KeyLeft && row.Depth > 0:
		for e.rows[index].Depth >= row.Depth {
			index--
		}
		e.list.Select(index)
	default:
		return false
	}
	return true
}

func (e *tree) focused() bool { return e.HasFocus(e.list) }

func (e *tree) focus() {
	e.list.Select(e.list.Selected())
	e.Focus(e.list)
}
