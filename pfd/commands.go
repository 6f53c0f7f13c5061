package pfd

import (
	"context"

	"flightdeck/internal/store/settings"
	"flightdeck/ui"
)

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
		ui.Command{ID: "file.settings", Title: "File: Settings", Keys: []string{"Ctrl+,"}, Run: v.opensSettings(settings.UserFile())},
		ui.Command{ID: "file.workspaceSettings", Title: "File: Workspace Settings", Run: v.opensSettings(settings.WorkspaceFile(v.Cockpit.Root))},
		ui.Command{ID: "file.trust", Title: "File: Trust This Folder", Run: v.Do(func(context.Context) error { return v.Cockpit.Trust.Grant() })},
		ui.Command{ID: "code.restartAnalysis", Title: "Code: Restart Analysis", Run: v.Do(func(context.Context) error {
			v.Cockpit.Analysis.Restart()
			return nil
		})},
	)
}

func (v *view) opensSettings(path string) func() {
	return v.Do(func(context.Context) error {
		if err := settings.Ensure(path); err != nil {
			return err
		}
		return v.Cockpit.Documents.Open(path, 0, 0)
	})
}
