//go:build !windows && !darwin

package monitors

import (
	"image"
	"io"
	"log"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/xproto"
)

// Finder asks the X server. GLFW sees only physical outputs, and misses
// monitors that RandR defines on one, as for a split wide screen.
type Finder struct{ conn *xgb.Conn }

// NewFinder connects to the display.
func NewFinder() *Finder {
	xgb.Logger = log.New(io.Discard, "", 0)
	conn, err := xgb.NewConn()
	if err != nil {
		return &Finder{}
	}
	if randr.Init(conn) != nil {
		conn.Close()
		return &Finder{}
	}
	return &Finder{conn}
}

// Layout returns the monitors as they are now. It runs on the UI thread.
func (f *Finder) Layout() Layout {
	if f.conn == nil {
		return fromGLFW()
	}
	reply, err := randr.GetMonitors(f.conn, xproto.Setup(f.conn).DefaultScreen(f.conn).Root, true).Reply()
	if err != nil || len(reply.Monitors) == 0 {
		return fromGLFW()
	}
	var layout Layout
	for _, m := range reply.Monitors { // the server lists the primary one first
		layout = append(layout, image.Rect(0, 0, int(m.Width), int(m.Height)).Add(image.Pt(int(m.X), int(m.Y))))
	}
	return layout.usable()
}

// Close disconnects.
func (f *Finder) Close() {
	if f.conn != nil {
		f.conn.Close()
	}
}
