package ui_test

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"flightdeck/ui"
)

func TestALongNameKeepsThePartThatDiffers(t *testing.T) {
	test.NewTempApp(t)
	for _, c := range []struct{ name, sibling, want string }{
		{"Jellyfin.MediaEncoding.Hls", "Jellyfin.MediaEncoding.Keyframes", "…Encoding.Hls"},
		{"Jellyfin.MediaEncoding.Hls", "Jellyfin.MediaEncoding.Keyframes", "Jellyfin.MediaEncoding.Hls"},
		{"JsonSerializerInternalReader.cs", "JsonSerializerInternalWriter.cs", "…Reader.cs"},
		{"JsonSerializerInternalReader.cs", "JsonSerializerInternalWriter.cs", "…Rea…"},
		{"Ordering.Infrastructure", "Ordering.Domain", "Ordering.Infrastr…"},
		{"Unrelated.Name", "Other", "Unrel…"},
	} {
		width := fyne.MeasureText(c.want, ui.TextSize, fyne.TextStyle{}).Width
		if got := ui.EllipsizeStart(c.name, ui.SharedStart(c.name, c.sibling), width, ui.TextSize, fyne.TextStyle{}); got != c.want {
			t.Errorf("%s beside %s shows as %q, want %q", c.name, c.sibling, got, c.want)
		}
	}
}
