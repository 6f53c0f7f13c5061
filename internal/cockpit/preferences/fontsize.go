package preferences

import (
	"fmt"
	"sync"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
)

// DefaultFontSize is the size of the editors' text unless the settings give another.
const DefaultFontSize = 13

// The font sizes that can still be read, and that still leave room for code.
const leastFontSize, greatestFontSize = 6, 48

// followFontSize publishes the size in the settings, plus the steps that the person has zoomed by.
func (p *Preferences) followFontSize() {
	zoom := storedChoice[float32](p.host, "editor-zoom.json", "zoom")
	var mu sync.Mutex
	base := float32(DefaultFontSize)
	size := func(steps float32) float32 { return min(max(base+steps, leastFontSize), greatestFontSize) }
	p.host.Settings.Apply("editor", func(layers settings.Layers) error {
		set, err := fontSize(layers)
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			base = set
		}
		p.fontSize.Set(size(zoom.Get()))
		return err
	})
	declare := func(id, title string, next func(steps float32) float32, keys ...string) {
		host.DeclareImmediate(p.host.Commands, id, title, func() {
			mu.Lock()
			defer mu.Unlock()
			p.fontSize.Set(size(next(p.fontSize.Get() - base)))
			zoom.Set(p.fontSize.Get() - base)
		}, keys...)
	}
	declare("view.fontLarger", "View: Larger Font", func(steps float32) float32 { return steps + 1 }, "Ctrl+=",
		"Ctrl+Shift+=")
	declare("view.fontSmaller", "View: Smaller Font", func(steps float32) float32 { return steps - 1 }, "Ctrl+-")
	declare("view.fontReset", "View: Reset Font Size", func(float32) float32 { return 0 }, "Ctrl+0")
}

func fontSize(layers settings.Layers) (float32, error) {
	var file struct {
		Editor struct {
			FontSize float32 `toml:"font_size"`
		} `toml:"editor"`
	}
	file.Editor.FontSize = DefaultFontSize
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
