package shell

import (
	"slices"

	"flightdeck/ui"
)

func (a *EditorArea) commands() []ui.Command {
	onTab := func(run func(pane *Pane, tab Tab)) func() {
		return func() {
			if tab := a.active.current; tab != nil {
				run(a.active, tab)
			}
		}
	}
	step := func(by int) func() {
		return onTab(func(p *Pane, tab Tab) { p.Choose(p.tabs[(slices.Index(p.tabs, tab)+by+len(p.tabs))%len(p.tabs)]) })
	}
	lastUsed := onTab(func(p *Pane, _ Tab) { p.Choose(p.recent[min(1, len(p.recent)-1)]) })
	split := onTab(func(_ *Pane, tab Tab) { a.showBeside(tab) })
	move := onTab(func(from *Pane, tab Tab) {
		a.showBeside(tab)
		from.close(tab)
	})
	focus := func(index int) func() { return func() { a.focusPane(a.panes[index]) } }
	return []ui.Command{
		{ID: "file.close", Title: "File: Close Tab", Keys: []string{"Ctrl+W", "Ctrl+F4"}, Run: onTab((*Pane).close)},
		{ID: "view.nextTab", Title: "View: Next Tab", Keys: []string{"Ctrl+PageDown"}, Run: step(1)},
		{
			ID: "view.previousTab", Title: "View: Previous Tab", Keys: []string{"Ctrl+PageUp", "Ctrl+Shift+Tab"},
			Run: step(-1),
		},
		{ID: "view.lastTab", Title: "View: Last Used Tab", Keys: []string{"Ctrl+Tab"}, Run: lastUsed},
		{ID: "view.split", Title: "View: Split Editor", Keys: []string{`Ctrl+\`}, Run: split},
		{
			ID: "view.moveTab", Title: "View: Move Tab to the Other Side",
			Keys: []string{"Ctrl+Alt+Right", "Ctrl+Alt+Left"}, Run: move,
		},
		{ID: "view.firstEditor", Title: "View: Focus the Editor", Keys: []string{"Ctrl+1"}, Run: focus(0)},
		{ID: "view.secondEditor", Title: "View: Focus the Second Editor", Keys: []string{"Ctrl+2"}, Run: focus(1)},
	}
}

// showBeside shows a tab's content in the other pane too.
func (a *EditorArea) showBeside(tab Tab) {
	other := a.Other()
	other.Choose(other.Add(tab.Beside(other)))
}

func (a *EditorArea) focusPane(pane *Pane) {
	a.window.Raise()
	if pane.current != nil {
		a.Activate(pane)
	} else if tab := a.active.current; tab != nil {
		a.showBeside(tab)
	}
	a.Focus()
}
