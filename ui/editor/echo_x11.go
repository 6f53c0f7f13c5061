//go:build linux && !wayland

package editor

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver"
	"github.com/go-gl/glfw/v3.3/glfw"
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// maxPut keeps a picture within the size of one X request.
const maxPut = 250_000

// x11Echo has its own X connection, and one goroutine that ends with that connection.
type x11Echo struct {
	conn   *xgb.Conn
	window xproto.Drawable
	pen    xproto.Gcontext
	depth  byte
	closed bool
}

// NewEcho makes the Echo of a window that is showing. It gives nil if a graphics card draws the frames, because such a
// window needs no Echo and must not be drawn over.
func NewEcho(window fyne.Window) Echo {
	var handle uintptr
	if native, ok := window.(driver.NativeWindow); ok {
		native.RunNative(func(context any) {
			if x11, ok := context.(driver.X11WindowContext); ok {
				handle = x11.WindowHandle
			}
		})
	}
	if handle == 0 {
		return nil
	}
	conn, err := xgb.NewConn()
	if err != nil {
		return nil
	}
	e := &x11Echo{conn: conn, window: xproto.Drawable(handle)}
	if accelerated(conn) || !e.attach() {
		conn.Close()
		return nil
	}
	go e.forwardKeys()
	return e
}

func accelerated(conn *xgb.Conn) bool {
	for _, name := range []string{"DRI2", "DRI3", "NV-GLX"} {
		if reply, err := xproto.QueryExtension(conn, uint16(len(name)), name).Reply(); err != nil || reply.Present {
			return true
		}
	}
	return false
}

// attach reports whether the window has the usual pixel format, and whether we can draw on it and receive its events.
func (e *x11Echo) attach() bool {
	geometry, err := xproto.GetGeometry(e.conn, e.window).Reply()
	if err != nil || geometry.Depth != 24 && geometry.Depth != 32 ||
		xproto.Setup(e.conn).ImageByteOrder != xproto.ImageOrderLSBFirst {
		return false
	}
	e.depth = geometry.Depth
	e.pen, err = xproto.NewGcontextId(e.conn)
	return err == nil && xproto.CreateGCChecked(e.conn, e.pen, e.window, 0, nil).Check() == nil &&
		xproto.ChangeWindowAttributesChecked(e.conn, xproto.Window(e.window), xproto.CwEventMask,
			[]uint32{xproto.EventMaskKeyPress}).Check() == nil
}

// forwardKeys watches for each key in the window, and makes GLFW read its own copy of the event at once.
func (e *x11Echo) forwardKeys() {
	for {
		event, err := e.conn.WaitForEvent()
		if event == nil && err == nil {
			return
		}
		if _, pressed := event.(xproto.KeyPressEvent); pressed {
			fyne.Do(func() {
				if !e.closed {
					glfw.PollEvents()
				}
			})
		}
	}
}

func (e *x11Echo) Put(picture *image.RGBA, at image.Point) {
	if e.closed {
		return
	}
	pixels := picture.Pix
	for i := 0; i+3 < len(pixels); i += 4 {
		pixels[i], pixels[i+2] = pixels[i+2], pixels[i]
	}
	for y, step := 0, max(maxPut/picture.Stride, 1); y < picture.Rect.Dy(); y += step {
		rows := min(step, picture.Rect.Dy()-y)
		xproto.PutImage(e.conn, xproto.ImageFormatZPixmap, e.window, e.pen, uint16(picture.Rect.Dx()), uint16(rows),
			int16(at.X), int16(at.Y+y), 0, e.depth, pixels[y*picture.Stride:][:rows*picture.Stride])
	}
}

func (e *x11Echo) Close() {
	e.closed = true
	e.conn.Close()
}
