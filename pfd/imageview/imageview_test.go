package imageview_test

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"slices"
	"testing"

	"fyne.io/fyne/v2/canvas"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/imageview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func encode(t *testing.T, width, height int) string {
	var file bytes.Buffer
	rig.Must(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))))
	return file.String()
}

func open(t *testing.T, files map[string]string) (*cockpit.Cockpit, *viewtest.Screen, *documentsview.Editors) {
	c := viewtest.Cockpit(t, rig.Dir(t, files))
	var editors *documentsview.Editors
	s := viewtest.PFD(t, c, func(w *pfd.Window) {
		editors = documentsview.Add(w, c.Documents, c.Preferences)
		imageview.Add(w, c.Documents)
	})
	return c, s, editors
}

func TestAnImageHasATabAmongTheTextTabs(t *testing.T) {
	c, s, editors := open(t, map[string]string{"notes.txt": "text", "Logo.PNG": encode(t, 3000, 1500)})
	s.Press("Ctrl+P")
	s.Answer("notes")
	s.Await("the text to have the keyboard", editors.Typing)
	s.Press("Ctrl+P")
	s.Answer("logo")
	s.AwaitText("3000 × 1500 pixels")
	pictures := viewtest.All[*canvas.Image](s)
	shown := pictures[slices.IndexFunc(pictures, func(p *canvas.Image) bool {
		return p.Image != nil && p.Resource == nil
	})].Size()
	if shown.Width > 1280 || math.Abs(float64(shown.Width-2*shown.Height)) > 1 || shown.Height < 100 {
		t.Errorf("the image is drawn at %v", shown)
	}
	s.Type("stray")
	if document, _ := c.Documents.Lookup("notes.txt"); document.Dirty {
		t.Error("typing reached the text behind the image")
	}

	rig.Write(t, c.Abs("Logo.PNG"), encode(t, 16, 16))
	s.Press("Ctrl+Tab", "Ctrl+Tab")
	s.AwaitText("16 × 16 pixels")
	s.Press("Ctrl+W")
	if s.Shows("Logo.PNG") || !editors.Typing() {
		t.Errorf("after the image is closed, the screen shows %s", s)
	}
}

func TestAFileThatIsNoImageSaysSo(t *testing.T) {
	// The header of a GIF of 65535 by 65535 pixels.
	const huge = "GIF89a\xff\xff\xff\xff\x00\x00\x00"
	_, s, editors := open(t, map[string]string{"broken.png": "not a picture", "huge.gif": huge})
	editors.Editors.Open("broken.png", 0, 0)
	s.AwaitText("broken.png cannot be shown as an image: image: unknown format")
	editors.Editors.Open("huge.gif", 0, 0)
	s.AwaitText("65535 by 65535 pixels is too large")
}
