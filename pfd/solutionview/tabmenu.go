package solutionview

import (
	"fyne.io/fyne/v2"

	"flightdeck/ui"
	"flightdeck/ui/shell"
)

// tabMenu gives the items that the tab of a file has in its menu.
func (e *tree) tabMenu(tab shell.Tab) []*fyne.MenuItem {
	shown, isFile := tab.(interface{ File() string })
	if !isFile {
		return nil
	}
	file := shown.File()
	return []*fyne.MenuItem{
		fyne.NewMenuItem("Copy Path", func() { ui.Copy(file) }),
		fyne.NewMenuItem("Copy Relative Path", func() { ui.Copy(e.Host.Rel(file)) }),
		fyne.NewMenuItem("Reveal in the Explorer", func() {
			e.Left.Open(explorerTitle)
			e.reveal(file)
		}),
	}
}
