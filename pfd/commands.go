package pfd

import "flightdeck/ui"

func (v *view) addViewCommands() {
	toggle := func(split *ui.Split) func() { return func() { split.ShowPanel(!split.PanelShown()) } }
	show := func(title string) func() {
		return func() {
			v.Raise()
			v.bottom.Focus(title)
		}
	}
	v.Add(
		ui.Command{ID: "view.toggleExplorer", Title: "View: Toggle Explorer", Keys: []string{"Ctrl+B"}, Run: toggle(v.explorerSplit)},
		ui.Command{ID: "view.toggleFlow", Title: "View: Toggle Flow Map", Keys: []string{"Ctrl+Alt+B"}, Run: toggle(v.flowSplit)},
		ui.Command{ID: "view.togglePanel", Title: "View: Toggle Bottom Panel", Keys: []string{"Ctrl+J"}, Run: toggle(v.bottomSplit)},
		ui.Command{ID: "view.problems", Title: "View: Problems", Keys: []string{"Ctrl+Shift+M"}, Run: show("Problems")},
		ui.Command{ID: "view.output", Title: "View: Output", Keys: []string{"Ctrl+Shift+U"}, Run: show("Output")},
		ui.Command{ID: "view.debug", Title: "View: Debug", Keys: []string{"Ctrl+Shift+D"}, Run: show("Debug")},
		ui.Command{ID: "view.hypotheses", Title: "View: Hypotheses", Keys: []string{"Ctrl+Shift+Y"}, Run: show("Hypotheses")},
	)
}
