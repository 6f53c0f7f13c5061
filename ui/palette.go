package ui

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// menuOrder is where the usual menus go; any other follows them.
var menuOrder = []string{"File", "Edit", "Selection", "Go", "Code", "View", "Map", "Profiles", "Build", "Debug", "Hypotheses", "Services", "Hops", "Agent", "Window", "Help"}

func (c *Commands) listed() []Command {
	rank := func(command Command) int {
		menu, _ := command.split()
		if i := slices.Index(menuOrder, menu); i >= 0 {
			return i
		}
		return len(menuOrder)
	}
	listed := slices.DeleteFunc(c.All(), func(command Command) bool { return command.Hidden })
	slices.SortStableFunc(listed, func(a, b Command) int { return cmp.Compare(rank(a), rank(b)) })
	return listed
}

// showPalette offers every command by name.
func (d *Deck) showPalette() {
	var items []Item
	for _, command := range d.Commands.listed() {
		items = append(items, Item{Label: command.Title, Hint: d.Commands.Key(command.ID), Run: command.Run})
	}
	d.Pick(Picker{Placeholder: "Run a command", Items: items})
}

// showKeys lists every command with the id by which settings rebind it.
func (d *Deck) showKeys() {
	var items []Item
	for _, command := range d.Commands.All() {
		items = append(items, Item{Label: command.Title, Detail: command.ID, Hint: d.Commands.Key(command.ID), Run: command.Run})
	}
	d.Pick(Picker{Placeholder: "Rebind a key by its command's id, under [keys] in settings", Items: items})
}

// MenuButton opens the menu of all commands.
func (d *Deck) MenuButton() fyne.CanvasObject {
	button := NewButton(d, "", nil)
	button.icon, button.Tone, button.Outlined = theme.MenuIcon(), Muted, false
	button.Tip = func() string { return "Menu. To search it, press " + d.Commands.Key("view.palette") }
	button.OnTapped = func() {
		widget.ShowPopUpMenuAtRelativePosition(d.menu(), d.Window.Canvas(), fyne.NewPos(0, button.Size().Height), button)
	}
	return button
}

func (d *Deck) menu() *fyne.Menu {
	root, menus := fyne.NewMenu(""), map[string]*fyne.Menu{}
	for _, command := range d.Commands.listed() {
		title, _ := command.split()
		if menus[title] == nil {
			menus[title] = fyne.NewMenu(title)
			root.Items = append(root.Items, &fyne.MenuItem{Label: title, ChildMenu: menus[title]})
		}
		menus[title].Items = append(menus[title].Items, fyne.NewMenuItem(d.Commands.Hint(command.ID), command.Run))
	}
	return root
}
