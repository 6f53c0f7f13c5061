package e2e

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"testing"

	"flightdeck/internal/graph/palette"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

// The samples of the formats that only the windows read. The others are opened in internal/cockpit.
func TestTheWindowsReadTheirStoredFormats(t *testing.T) {
	d := newDesk(t, 2)
	dir, settings := rig.Samples(t, "1", d.config), filepath.Join(d.config, "settings.toml")
	rig.Must(t, os.Remove(filepath.Join(d.config, "trusted.json"))) // an untrusted folder does not start Roslyn
	rig.Must(t, os.Rename(settings, settings+".later"))             // the settings would override the records
	a := d.start(dir)

	d.awaitOn("PFD", 1)
	placed := image.Rect(100, 50, 1200, 850)
	rig.Await(t, "the MFD in its place", func() (window, bool) {
		const frame = 30
		w, shown := d.find("MFD")
		return w, shown && w.bounds.In(placed) && placed.Inset(frame).In(w.bounds)
	})
	awaitTheme := func(light bool) {
		want, _ := palette.Color("panel", light)
		explorer := image.Rect(100, 600, 101, 601).Add(monitor(1).Min)
		rig.Await(t, "the theme", func() (color.RGBA, bool) {
			got := d.shot(explorer).RGBAAt(explorer.Min.X, explorer.Min.Y)
			return got, got == color.RGBA(want)
		})
	}
	awaitZoom := func(want float32) {
		rig.Await(t, "the zoom", func() (float32, bool) {
			zoom, _ := store.Record[float32]{Path: filepath.Join(d.config, "editor-zoom.json"), Version: 1}.Load()
			return zoom, zoom == want
		})
	}
	awaitTheme(true)
	d.key("ctrl+equal")
	awaitZoom(3.5)

	rig.Must(t, os.Rename(settings+".later", settings))
	awaitTheme(false)
	d.key("shift+F7")
	awaitZoom(1) // from font_size to the greatest

	d.unplug(1)
	d.awaitOn("PFD", 0)
	d.awaitNo("MFD")
	a.quit()
}
