package shell

import (
	"cmp"
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"flightdeck/ui"
)

// menuOrder is where the usual menus go; any other follows them.
var menuOrder = []string{
	"File", "Edit", "Selection", "Go", "Code", "View", "Map", "Project", "Profiles", "Build", "Debug", "Recorder", "Test",
	"Hypotheses", "Services", "Hops", "Git", "Packages", "Terminal", "Agent", "Window", "Help",
}

func (c *Commands) listed() []ui.Command {
	place := func(command ui.Command) int { return cmp.Or(c.order[command.ID], math.MaxInt) }
	rank := func(command ui.Command) int {
		menu, _ := splitTitle(command.Title)
		if i := slices.Index(menuOrder, menu); i >= 0 {
			return i
		}
		return len(menuOrder)
	}
	listed := slices.DeleteFunc(c.All(), func(command ui.Command) bool { return command.Hidden })
	slices.SortStableFunc(listed, func(a, b ui.Command) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(place(a), place(b)))
	})
	return listed
}

// PaletteItems lists the commands as the palette offers them.
func (c *Commands) PaletteItems() (items []ui.Item) {
	for _, command := range c.listed() {
		items = append(items, ui.Item{
			Label: command.Title, Hint: c.Key(command.ID), Dimmed: !c.Enabled(command.ID), Run: command.Run,
		})
	}
	return items
}

func (w *Window) showPalette() {
	w.Pick(ui.Picker{Placeholder: "Run a command", Items: w.Commands.PaletteItems()})
}

// showKeys lists every command with the id by which settings rebind it.
func (w *Window) showKeys() {
	var items []ui.Item
	for _, command := range w.Commands.All() {
		items = append(items, ui.Item{
			Label: command.Title, Detail: command.ID, Hint: w.Commands.Key(command.ID), Run: command.Run,
		})
	}
	w.Pick(ui.Picker{Placeholder: "Rebind a key by its command's id, under [keys] in settings", Items: items})
}

// menuButton makes the button that opens the menu of all commands.
func (w *Window) menuButton() fyne.CanvasObject {
	button := ui.NewIconButton(w.Surface, theme.MenuIcon(), ui.Muted, nil)
	button.Tip = func() string { return "Menu. To search it, press " + w.Commands.Key("view.palette") }
	button.OnTapped = func() {
		widget.ShowPopUpMenuAtRelativePosition(w.menu(), w.Canvas(), fyne.NewPos(0, button.Size().Height), button)
	}
	return button
}

func (w *Window) menu() *fyne.Menu {
	root, menus := fyne.NewMenu(""), map[string]*fyne.Menu{}
	for _, command := range w.Commands.listed() {
		title, _ := splitTitle(command.Title)
		if menus[title] == nil {
			menus[title] = fyne.NewMenu(title)
			root.Items = append(root.Items, &fyne.MenuItem{Label: title, ChildMenu: menus[title]})
		}
		menus[title].Items = append(menus[title].Items, w.CommandItem(command.ID))
	}
	return root
}

// Order puts commands first in their menus, in the given order. The other commands follow as they were declared.
func (w *Window) Order(ids ...string) {
	order := w.Commands.order
	for _, id := range ids {
		if order[id] == 0 {
			order[id] = len(order) + 1
		}
	}
}
