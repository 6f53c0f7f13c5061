package e2e

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"flightdeck/internal/graph/palette"
	"flightdeck/internal/testkit/rig"
)

func init() { xgb.Logger = log.New(io.Discard, "", 0) }

func (d *desk) connect() (*xgb.Conn, xproto.Window) {
	conn, err := xgb.NewConnDisplay(d.display)
	rig.Must(d.t, err)
	return conn, xproto.Setup(conn).DefaultScreen(conn).Root
}

func (d *desk) boundsOf(id uint32) (image.Rectangle, error) {
	conn, root := d.connect()
	defer conn.Close()
	size, err := xproto.GetGeometry(conn, xproto.Drawable(id)).Reply()
	if err != nil {
		return image.Rectangle{}, err
	}
	at, err := xproto.TranslateCoordinates(conn, xproto.Window(id), root, 0, 0).Reply()
	if err != nil {
		return image.Rectangle{}, err
	}
	return image.Rect(0, 0, int(size.Width), int(size.Height)).Add(image.Pt(int(at.DstX), int(at.DstY))), nil
}

// shot is what the screen shows in an area.
func (d *desk) shot(area image.Rectangle) *image.RGBA {
	conn, root := d.connect()
	defer conn.Close()
	reply, err := xproto.GetImage(conn, xproto.ImageFormatZPixmap, xproto.Drawable(root),
		int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()), ^uint32(0)).Reply()
	rig.Must(d.t, err)
	picture := image.NewRGBA(area)
	for i := 0; i+3 < len(picture.Pix); i += 4 {
		picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2], picture.Pix[i+3] = reply.Data[i+2], reply.Data[i+1], reply.Data[i], 0xff
	}
	return picture
}

// pixels lists the pixels of an area that have a colour of the dark theme, such as "magenta", from the top left.
func (d *desk) pixels(area image.Rectangle, tone string) (found []image.Point) {
	const tolerance = 24 // small text is antialiased
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= tolerance }
	want, _ := palette.Color(tone, false)
	pixels := d.shot(area).Pix
	for i := 0; i < len(pixels); i += 4 {
		if near(pixels[i], want.R) && near(pixels[i+1], want.G) && near(pixels[i+2], want.B) {
			found = append(found, area.Min.Add(image.Pt(i/4%area.Dx(), i/4/area.Dx())))
		}
	}
	return found
}

func (d *desk) count(area image.Rectangle, tone string) int { return len(d.pixels(area, tone)) }

// awaitTone waits for a colour to show in an area.
func (d *desk) awaitTone(what string, area image.Rectangle, tone string) {
	d.t.Helper()
	const least = 10
	rig.Eventually(d.t, what, func() bool { return d.count(area, tone) >= least })
}

// awaitChange waits until an area no longer looks as it did.
func (d *desk) awaitChange(what string, before *image.RGBA) {
	d.t.Helper()
	rig.Eventually(d.t, what, func() bool { return !bytes.Equal(d.shot(before.Rect).Pix, before.Pix) })
}

// drawingTime lets the windows catch up with the model before a picture is kept. No check depends on it.
const drawingTime = time.Second

// keep saves the screen in FLIGHTDECK_SHOTS, if that names a folder.
func (d *desk) keep(name string) {
	if dir := os.Getenv("FLIGHTDECK_SHOTS"); dir != "" {
		time.Sleep(drawingTime)
		var file bytes.Buffer
		rig.Must(d.t, png.Encode(&file, d.shot(monitor(0).Union(monitor(1)))))
		rig.Write(d.t, filepath.Join(dir, name+".png"), file.String())
	}
}
