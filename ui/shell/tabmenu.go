package shell

import (
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

// AddTabMenu adds a group of items to the menu of each tab for which items returns any.
func (a *EditorArea) AddTabMenu(items func(Tab) []*fyne.MenuItem) {
	a.tabMenus = append(a.tabMenus, items)
}

// TappedSecondary brings the tab to the front, because the commands of its menu act on that one.
func (t *tabHandle) TappedSecondary(event *fyne.PointEvent) {
	w := t.pane.area.window
	t.pane.Choose(t.tab)
	items := []*fyne.MenuItem{
		w.CommandItemNamed("Close", "file.close"), w.CommandItemNamed("Close Others", "file.closeOthers"),
		w.CommandItemNamed("Close to the Right", "file.closeRight"), w.CommandItemNamed("Close All", "file.closeAll"),
		fyne.NewMenuItemSeparator(),
		w.CommandItemNamed("Split", "view.split"), w.CommandItemNamed("Move to the Other Side", "view.moveTab"),
	}
	for _, menu := range t.pane.area.tabMenus {
		if more := menu(t.tab); len(more) > 0 {
			items = slices.Concat(items, []*fyne.MenuItem{fyne.NewMenuItemSeparator()}, more)
		}
	}
	w.ShowMenu(event.AbsolutePosition, items...)
}

func (a *EditorArea) closingCommands() []ui.Command {
	closing := func(choose func(tabs []Tab, current int) []Tab) func() {
		return func() {
			if pane := a.active; pane.current != nil {
				pane.closeSaved(choose(pane.Tabs(), slices.Index(pane.tabs, pane.current)))
			}
		}
	}
	return []ui.Command{
		{ID: "file.closeOthers", Title: "File: Close Other Tabs", Run: closing(func(tabs []Tab, i int) []Tab { return slices.Delete(tabs, i, i+1) })},
		{ID: "file.closeRight", Title: "File: Close Tabs to the Right", Run: closing(func(tabs []Tab, i int) []Tab { return tabs[i+1:] })},
		{ID: "file.closeAll", Title: "File: Close All Tabs", Keys: []string{"Ctrl+K W"}, Run: closing(func(tabs []Tab, _ int) []Tab { return tabs })},
	}
}

// closeSaved closes some tabs, except those with unsaved changes.
func (p *Pane) closeSaved(tabs []Tab) {
	area, unsaved := p.area, 0
	for _, tab := range tabs {
		if editable, ok := tab.(EditableTab); ok && editable.Dirty() {
			unsaved++
		} else {
			p.close(tab)
		}
	}
	if unsaved > 0 {
		area.window.Host.Alerts.Inform(ui.Count(unsaved, "tab has unsaved changes, and stays open.", "tabs have unsaved changes, and stay open."))
	}
}
