package x11

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"slices"
	"time"

	"github.com/jezek/xgb/composite"
	"github.com/jezek/xgb/xproto"

	"flightdeck/internal/uiauto"
)

// repaintWait is how long a program gets to paint what was covered.
const repaintWait = 2 * time.Second

// Capture implements uiauto.Screen. X keeps no pixels for the covered part of a window. So a covered window gets a
// buffer of its own for a moment, and the program paints into that buffer. Nothing moves on the screen.
func (s *Screen) Capture(ctx context.Context, w uiauto.Window, paused bool) (picture *image.RGBA, err error) {
	id := xproto.Window(w.ID)
	var unseen []image.Rectangle
	redirected := false
	err = s.exclusively(func() error {
		bounds, _, ok := s.shown(id)
		if !ok {
			return uiauto.Fail(uiauto.CodeNoWindow, "the window %q has just closed", w.Title)
		}
		if s.composited() {
			picture, err = s.pixels(id, bounds, bounds)
			if err == nil {
				return nil
			}
		}
		unseen = s.unseen(id, bounds)
		if len(unseen) > 0 && s.Composite && !paused {
			redirected = composite.RedirectWindowChecked(s.conn, id, composite.RedirectAutomatic).Check() == nil
			if redirected {
				// The buffer starts as a copy of the screen, including the pixels of other programs.
				s.paintHidden(id, bounds, unseen)
				return nil
			}
		}
		picture, err = s.pixels(id, bounds, bounds.Intersect(s.area()))
		if err == nil {
			for _, r := range unseen {
				draw.Draw(picture, r, image.NewUniform(uiauto.HiddenColor), image.Point{}, draw.Src)
			}
		}
		return err
	})
	if !redirected {
		return picture, err
	}
	defer composite.UnredirectWindow(s.conn, id, composite.RedirectAutomatic)
	_, err = uiauto.Poll(ctx, repaintWait, func() (bool, error) {
		bounds, _, _ := s.shown(id)
		picture, err = s.pixels(id, bounds, bounds)
		return err == nil && !slices.ContainsFunc(unseen, func(r image.Rectangle) bool { return stillHidden(picture, r) }), err
	})
	return picture, err
}

// composited reports whether a compositor keeps every window's pixels.
func (s *Screen) composited() bool {
	owner, err := xproto.GetSelectionOwner(s.conn, s.atom(fmt.Sprint("_NET_WM_CM_S", s.conn.DefaultScreen))).Reply()
	return err == nil && owner != nil && owner.Owner != 0
}

// unseen lists the parts of a window that are covered, or beyond the screen.
func (s *Screen) unseen(id xproto.Window, bounds image.Rectangle) (parts []image.Rectangle) {
	screen, all := s.area(), bounds.Union(s.area())
	covers := []image.Rectangle{
		{all.Min, image.Pt(screen.Min.X, all.Max.Y)}, {all.Min, image.Pt(all.Max.X, screen.Min.Y)},
		{image.Pt(screen.Max.X, all.Min.Y), all.Max}, {image.Pt(all.Min.X, screen.Max.Y), all.Max},
	}
	for w := id; w != s.root; {
		tree, err := xproto.QueryTree(s.conn, w).Reply()
		if err != nil || tree == nil {
			return []image.Rectangle{bounds}
		}
		siblings, _ := s.children(tree.Parent)
		for _, above := range siblings[slices.Index(siblings, w)+1:] {
			if r, _, shown := s.shown(above); shown {
				geometry, _ := xproto.GetGeometry(s.conn, xproto.Drawable(above)).Reply()
				if geometry != nil {
					r = r.Inset(-int(geometry.BorderWidth))
				}
				covers = append(covers, r)
			}
		}
		w = tree.Parent
	}
	for _, cover := range covers {
		if cover.Overlaps(bounds) {
			parts = append(parts, cover.Intersect(bounds))
		}
	}
	return parts
}

func (s *Screen) paintHidden(id xproto.Window, bounds image.Rectangle, parts []image.Rectangle) {
	pen, err := xproto.NewGcontextId(s.conn)
	if err != nil {
		return
	}
	grey := 0xff<<24 | uint32(uiauto.HiddenColor.R)<<16 | uint32(uiauto.HiddenColor.G)<<8 | uint32(uiauto.HiddenColor.B)
	xproto.CreateGC(s.conn, pen, xproto.Drawable(id), xproto.GcForeground|xproto.GcSubwindowMode,
		[]uint32{grey, xproto.SubwindowModeIncludeInferiors})
	defer xproto.FreeGC(s.conn, pen)
	for _, part := range parts {
		r := part.Sub(bounds.Min)
		xproto.PolyFillRectangle(s.conn, xproto.Drawable(id), pen,
			[]xproto.Rectangle{{X: int16(r.Min.X), Y: int16(r.Min.Y), Width: uint16(r.Dx()), Height: uint16(r.Dy())}})
	}
}

// stillHidden reports whether a part has not been painted yet. A stray pixel of HiddenColor does not count.
func stillHidden(picture *image.RGBA, part image.Rectangle) bool {
	const run = 8
	part = part.Intersect(picture.Rect)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x, length := part.Min.X, 0; x < part.Max.X; x++ {
			length++
			if picture.RGBAAt(x, y) != uiauto.HiddenColor {
				length = 0
			} else if length == min(run, part.Dx()) {
				return true
			}
		}
	}
	return false
}

// pixels reads a part of a window into a picture that has the size of the whole window.
func (s *Screen) pixels(id xproto.Window, bounds, part image.Rectangle) (*image.RGBA, error) {
	picture, at := image.NewRGBA(bounds), part.Min.Sub(bounds.Min)
	if part.Empty() {
		return picture, nil
	}
	reply, err := xproto.GetImage(s.conn, xproto.ImageFormatZPixmap, xproto.Drawable(id), int16(at.X), int16(at.Y),
		uint16(part.Dx()), uint16(part.Dy()), ^uint32(0)).Reply()
	if err != nil || reply == nil {
		return nil, uiauto.Fail(uiauto.CodeNoWindow, "the window closed or changed while it was captured: try again")
	}
	read, size := pixelFormat(reply.Depth)
	stride := len(reply.Data) / part.Dy()
	if read == nil || stride < size*part.Dx() || s.setup.ImageByteOrder != xproto.ImageOrderLSBFirst {
		return nil, uiauto.Fail(uiauto.CodeUnavailable,
			"a window with %d bits of colour cannot be captured: use a display with 24", reply.Depth)
	}
	for y := range part.Dy() {
		from, to := reply.Data[y*stride:], picture.Pix[picture.PixOffset(part.Min.X, part.Min.Y+y):]
		for x := range part.Dx() {
			*(*[4]byte)(to[4*x:]) = read(from[size*x:])
		}
	}
	return picture, nil
}

func pixelFormat(depth byte) (read func([]byte) [4]byte, size int) {
	switch depth {
	case 32:
		return func(p []byte) [4]byte { return [4]byte{p[2], p[1], p[0], p[3]} }, 4
	case 24:
		return func(p []byte) [4]byte { return [4]byte{p[2], p[1], p[0], 0xff} }, 4
	case 16:
		return func(p []byte) [4]byte { return [4]byte{p[1] & 0xf8, p[1]<<5 | p[0]>>5<<2, p[0] << 3, 0xff} }, 2
	}
	return nil, 0
}
