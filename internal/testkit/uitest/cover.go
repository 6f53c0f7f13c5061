package uitest

import (
	"image"
	"image/color"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"flightdeck/internal/testkit/rig"
)

// CoverColor fills a Covering.
var CoverColor = color.RGBA{0xff, 0x00, 0xff, 0xff}

// Covering is a window that belongs to the test. It stays above all other windows, and counts the input that it gets.
type Covering struct {
	t      testing.TB
	conn   *xgb.Conn
	window xproto.Window
}

// Cover covers a part of the display.
func Cover(t testing.TB, r image.Rectangle) *Covering {
	t.Helper()
	conn, err := xgb.NewConn()
	rig.Must(t, err)
	t.Cleanup(conn.Close)
	window, err := xproto.NewWindowId(conn)
	rig.Must(t, err)
	xproto.CreateWindow(conn, 0, window, xproto.Setup(conn).DefaultScreen(conn).Root, int16(r.Min.X), int16(r.Min.Y),
		uint16(r.Dx()), uint16(r.Dy()), 0,
		xproto.WindowClassInputOutput, 0, xproto.CwBackPixel|xproto.CwOverrideRedirect|xproto.CwEventMask,
		[]uint32{0xff00ff, 1, xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease | xproto.EventMaskKeyPress})
	rig.Must(t, xproto.MapWindowChecked(conn, window).Check())
	return &Covering{t, conn, window}
}

// GrabKeyboard takes every key, as a locked screen does.
func (c *Covering) GrabKeyboard() {
	c.t.Helper()
	rig.Eventually(c.t, "the keyboard", func() bool {
		reply, err := xproto.GrabKeyboard(c.conn, false, c.window, xproto.TimeCurrentTime, xproto.GrabModeAsync,
			xproto.GrabModeAsync).Reply()
		return err == nil && reply.Status == xproto.GrabStatusSuccess
	})
}

// Close takes the window away, and says how many keys and buttons it got.
func (c *Covering) Close() (inputs int) {
	rig.Must(c.t, xproto.DestroyWindowChecked(c.conn, c.window).Check())
	for event, _ := c.conn.PollForEvent(); event != nil; event, _ = c.conn.PollForEvent() {
		if _, layout := event.(xproto.MappingNotifyEvent); !layout {
			inputs++
		}
	}
	return inputs
}
