package solutionview

import (
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/ui"
)

// Explorer is the explorer as other features' views see it.
type Explorer struct{ tree *tree }

// Menu gives a feature's items for the menu of a row. With no row selected, it gets the zero Node.
type Menu = func(row workspace.Node) []*fyne.MenuItem

// AddMenu adds a group of items to the rows' menus.
func (e Explorer) AddMenu(menu Menu) { e.tree.menus = append(e.tree.menus, menu) }

// Subject is what a command acts on: the selected row while the explorer has the keyboard, and otherwise the editor's file.
func (e Explorer) Subject() workspace.Node { return e.tree.subject() }

func (e *tree) addedItems(row workspace.Node) (items []*fyne.MenuItem) {
	for _, menu := range e.menus {
		if group := menu(row); len(group) > 0 {
			items = append(append(items, fyne.NewMenuItemSeparator()), group...)
		}
	}
	return items
}

func withDetail(row workspace.Node, cells []ui.Cell) []ui.Cell {
	if row.Detail == "" {
		return cells
	}
	cells[len(cells)-1].Grow = false // the name keeps its room
	return append(cells, ui.Cell{Text: row.Detail, Tone: ui.Faint, Grow: true})
}

func (e *tree) tip(index int) string {
	return strings.TrimSpace(e.rows[index].Name + " " + e.rows[index].Detail)
}
