package documentsview

import (
	"context"
	"fmt"
	"path/filepath"

	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
	"flightdeck/ui"
	"flightdeck/ui/editor"
)

// The font sizes that can still be read, and that still leave room for code.
const leastFontSize, greatestFontSize = 6, 48

// followFontSize applies the size in the settings, plus the steps that the person has zoomed by.
func (a *Editors) followFontSize() {
	record := store.Record[float32]{Path: filepath.Join(store.ConfigDir(), "editor-zoom.json"), Version: 1}
	zoom, err := record.Load()
	a.Host.Alerts.Report("zoom", err)
	size := float32(editor.DefaultFontSize)
	apply := func() {
		zoom = min(max(size+zoom, leastFontSize), greatestFontSize) - size
		for _, pane := range a.panes {
			pane.Editor.SetFontSize(size + zoom)
		}
	}
	ui.Watch(a.Surface, a.Host.Settings.Topic, func(layers settings.Layers) {
		set, err := fontSize(layers)
		a.Host.Alerts.Report("settings:editor", err)
		if err == nil {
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
			ui.Load(a.Surface, saving, func(ctx context.Context) (struct{}, error) {
				return struct{}{}, record.Update(func(stored *float32) {
					if ctx.Err() == nil { // or else a later step has overtaken this one
						*stored = chosen
					}
				})
			}, func(_ struct{}, err error) { a.Host.Alerts.Report("zoom", err) })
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
