package terminalview

import (
	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/terminals"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/terminal"
	"flightdeck/ui"
)

func (p *panel) addCommands() {
	g := p.grid
	inGrid := func() bool { return p.HasFocus(g) }
	inPanel := func() bool { return inGrid() || p.HasFocus(p.find.entry) }
	inScrollback := func() bool { return inGrid() && !g.Frame().FullScreen }
	open := func() bool { return p.model.Get().Active != nil }
	scroll := func(id, name, key string, top func() int) ui.Command {
		return ui.Command{
			ID: "terminal." + id, Title: "Terminal: " + name, Keys: []string{key}, When: inScrollback, Hidden: true,
			Run: func() { g.ScrollTo(top()) },
		}
	}
	p.KeysWhen("terminal.next", inPanel)
	p.KeysWhen("terminal.previous", inPanel)
	p.Add(
		ui.Command{ID: "view.terminal", Title: "View: Terminal", Keys: []string{"Ctrl+`"}, Run: p.toggle},
		ui.Command{
			ID: "terminal.copy", Title: "Terminal: Copy", Keys: []string{"Ctrl+Shift+C", "Ctrl+C", "Ctrl+Insert"},
			When: func() bool { return inGrid() && !g.Selection().Empty() }, Enabled: open, Run: p.copySelection,
		},
		ui.Command{
			ID: "terminal.paste", Title: "Terminal: Paste", Keys: []string{"Ctrl+Shift+V", "Ctrl+V", "Shift+Insert"},
			When: inGrid, Enabled: open, Run: func() { g.Paste(fyne.CurrentApp().Clipboard().Content()) },
		},
		ui.Command{ID: "terminal.selectAll", Title: "Terminal: Select All", Enabled: open, Run: func() { g.Select(g.Frame().All()) }},
		ui.Command{
			ID: "terminal.find", Title: "Terminal: Find", Keys: []string{"Ctrl+F"}, When: inPanel, Enabled: open, Run: p.find.open,
		},
		scroll("pageUp", "Scroll a Page Up", "Shift+PageUp", func() int { return g.Top() - g.Rows() + 1 }),
		scroll("pageDown", "Scroll a Page Down", "Shift+PageDown", func() int { return g.Top() + g.Rows() - 1 }),
		scroll("lineUp", "Scroll a Line Up", "Ctrl+Shift+Up", func() int { return g.Top() - 1 }),
		scroll("lineDown", "Scroll a Line Down", "Ctrl+Shift+Down", func() int { return g.Top() + 1 }),
		scroll("top", "Scroll to the Top", "Ctrl+Home", func() int { return g.Frame().First }),
		scroll("bottom", "Scroll to the Bottom", "Ctrl+End", func() int { return g.Frame().Top() }),
	)
}

// FolderMenu offers a shell in the folder of a row of the explorer.
func FolderMenu(model *terminals.Terminals) func(workspace.Node) []*fyne.MenuItem {
	return func(row workspace.Node) []*fyne.MenuItem {
		if row.Path == "" {
			return nil
		}
		return []*fyne.MenuItem{fyne.NewMenuItem("Open in Terminal", func() { model.NewShell(row.Dir()) })}
	}
}

// toggle goes to the terminal, or from there back to the editor.
func (p *panel) toggle() {
	if !p.HasFocus(p.grid) || !p.Bottom.Showing(title) {
		p.Bottom.Open(title)
		return
	}
	p.Bottom.Toggle()
	p.leave()
}

// copySelection also ends the selection, so that the next Ctrl+C interrupts the program.
func (p *panel) copySelection() {
	if selection := p.grid.Selection(); !selection.Empty() {
		ui.Copy(p.grid.Frame().Text(selection))
		p.grid.Select(terminal.Range{})
	}
}
