package e2e

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"testing"

	"flightdeck/internal/graph/palette"
	"flightdeck/internal/testkit/rig"
)

func TestAnImageIsDrawnInATabBesideText(t *testing.T) {
	magenta, _ := palette.Color("magenta", false)
	picture := image.NewRGBA(image.Rect(0, 0, 2000, 1000))
	draw.Draw(picture, picture.Rect, image.NewUniform(magenta), image.Point{}, draw.Src)
	var file bytes.Buffer
	rig.Must(t, png.Encode(&file, picture))
	d := newDesk(t, 1)
	a := d.open(rig.Dir(t, map[string]string{"logo.png": file.String(), "notes.txt": "some text\n"}))
	open := func(name string) {
		d.key("ctrl+p")
		d.typeText(name)
		d.key("Return")
	}

	open("notes")
	a.awaitState("file", "notes.txt")
	open("logo")
	d.awaitTone("the image", monitor(0), "magenta")
	const leftOfTheEditor, intoItsLeftHalf = 240, 500
	left := image.Rect(leftOfTheEditor, 0, intoItsLeftHalf, monitorHeight)
	d.palette("Move Tab to the Other Side")
	rig.Eventually(t, "the image to move to the right", func() bool {
		return d.count(left, "magenta") == 0 && d.count(monitor(0), "magenta") > 0
	})
	d.keep("image-tab")
	d.key("ctrl+w")
	rig.Eventually(t, "the image to go", func() bool { return d.count(monitor(0), "magenta") == 0 })
	d.key("Down")
	a.awaitState("line", "2") // the text has the keyboard again
	a.quit()
}
