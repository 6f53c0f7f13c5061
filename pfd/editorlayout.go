package pfd

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/text"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// The font sizes that can still be read, and that still leave room for code.
const leastFontSize, greatestFontSize = 6, 48

func (a *editorArea) restore(layout *cockpit.Layout) {
	if layout == nil {
		layout = &cockpit.Layout{}
	}
	for i, saved := range layout.Panes[:min(len(layout.Panes), len(a.panes))] {
		pane := a.panes[i]
		for j, tab := range saved.Tabs {
			if document, open := a.documents.Lookup(tab.File); open {
				view := pane.add(document)
				view.Restore(text.Position{Line: tab.Line, Column: tab.Column}, tab.Top)
				if j <= saved.Active {
					pane.show(view)
				}
			}
		}
		if i == layout.Active {
			a.active = pane
		}
	}
	a.restored = true
	a.syncTabs()
	if a.documents.Shown.Get().Serial == 0 {
		a.report(false)
	}
	a.focus()
}

func (a *editorArea) recordLayout() {
	if !a.restored {
		return
	}
	layout := cockpit.Layout{Active: slices.Index(a.panes[:], a.active)}
	for _, pane := range a.panes {
		saved := cockpit.PaneLayout{Active: slices.Index(pane.tabs, pane.view()), Tabs: make([]cockpit.TabLayout, len(pane.tabs))}
		for i, view := range pane.tabs {
			at := view.Caret()
			saved.Tabs[i] = cockpit.TabLayout{File: view.File(), Line: at.Line, Column: at.Column, Top: view.Top()}
		}
		layout.Panes = append(layout.Panes, saved)
	}
	a.documents.Arrange(layout)
}

// followFontSize applies the size in the settings, plus the steps that the person has zoomed by.
func (a *editorArea) followFontSize() {
	record := store.Record[float32]{Path: filepath.Join(store.ConfigDir(), "editor-zoom.json"), Version: 1}
	zoom, err := record.Load()
	a.Cockpit.Alerts.Report("zoom", err)
	size := float32(editor.DefaultFontSize)
	apply := func() {
		zoom = min(max(size+zoom, leastFontSize), greatestFontSize) - size
		for _, pane := range a.panes {
			pane.editor.SetFontSize(size + zoom)
		}
	}
	ui.Watch(a.Deck, &a.Cockpit.Settings.Topic, func(layers settings.Layers) {
		set, err := fontSize(layers)
		if a.Cockpit.Alerts.Report("settings:editor", err); err == nil {
			size = set
		}
		apply()
	})
	saving := &ui.Request{}
	zoomTo := func(next func() float32) func() {
		return func() {
			zoom = next()
			apply()
			chosen := zoom
			ui.Load(a.Deck, saving, func(ctx context.Context) (struct{}, error) {
				return struct{}{}, record.Update(func(stored *float32) {
					if ctx.Err() == nil { // or else a later step has overtaken this one
						*stored = chosen
					}
				})
			}, func(_ struct{}, err error) { a.Cockpit.Alerts.Report("zoom", err) })
		}
	}
	a.Add(
		ui.Command{ID: "view.fontLarger", Title: "View: Larger Font", Keys: []string{"Ctrl+=", "Ctrl+Shift+="}, Run: zoomTo(func() float32 { return zoom + 1 })},
		ui.Command{ID: "view.fontSmaller", Title: "View: Smaller Font", Keys: []string{"Ctrl+-"}, Run: zoomTo(func() float32 { return zoom - 1 })},
		ui.Command{ID: "view.fontReset", Title: "View: Reset Font Size", Keys: []string{"Ctrl+0"}, Run: zoomTo(func() float32 { return 0 })},
	)
}

func fontSize(layers settings.Layers) (float32, error) {
	var file struct {
		Editor struct {
			FontSize float32 `toml:"font_size"`
		} `toml:"editor"`
	}
	file.Editor.FontSize = editor.DefaultFontSize
	for _, layer := range layers {
		if err := layer.Decode(&file); err != nil {
			return 0, err
		}
		if size := file.Editor.FontSize; !(size >= leastFontSize && size <= greatestFontSize) {
			return 0, &store.Problem{File: layer.File, Line: layer.LineOf("editor.font_size"),
				Message: fmt.Sprintf("font_size must be from %d to %d", leastFontSize, greatestFontSize)}
		}
	}
	return file.Editor.FontSize, nil
}
