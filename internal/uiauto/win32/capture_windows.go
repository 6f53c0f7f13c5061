package win32

import (
	"context"
	"image"
	"image/draw"
	"slices"
	"unsafe"

	"flightdeck/internal/uiauto"
)

// Capture implements uiauto.Screen.
func (s *Screen) Capture(ctx context.Context, w uiauto.Window, paused bool) (*image.RGBA, error) {
	taken := make(chan *image.RGBA, 1)
	// The goroutine ends when the program answers or exits.
	go func() { taken <- capture(uintptr(w.ID), !paused && s.answers()) }()
	select {
	case picture := <-taken:
		if picture == nil {
			return nil, uiauto.Fail(uiauto.CodeNoWindow, "the window %q could not be captured: it may have closed", w.Title)
		}
		return picture, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// bitmapHeader is a BITMAPINFOHEADER.
type bitmapHeader struct {
	size, width, height int32
	planes, bits        uint16
	_                   [6]uint32
}

// capture asks the window to draw itself, if its program answers. Otherwise it copies what the window shows on the
// screen.
func capture(window uintptr, answers bool) *image.RGBA {
	const fullContent, copySource = 2, 0x00cc0020
	defer InPixels()()
	area, source := outline(window), call(getWindowDC, window)
	if source == 0 || area.Empty() {
		return nil
	}
	defer call(releaseDC, window, source)
	header := bitmapHeader{width: int32(area.Dx()), height: -int32(area.Dy()), planes: 1, bits: 32} // from the top down
	header.size = int32(unsafe.Sizeof(header))
	var bits *byte
	bitmap := call(createDIBSection, source, uintptr(unsafe.Pointer(&header)), 0, uintptr(unsafe.Pointer(&bits)), 0, 0)
	if bitmap == 0 {
		return nil
	}
	defer call(deleteObject, bitmap)
	canvas := call(createCompatibleDC, source)
	defer call(deleteDC, canvas)
	call(selectObject, canvas, bitmap)

	pixels := unsafe.Slice(bits, 4*area.Dx()*area.Dy())
	drawn := answers && call(printWindow, window, canvas, fullContent) != 0
	call(gdiFlush)
	var covers []image.Rectangle
	if !drawn || !slices.ContainsFunc(pixels, func(b byte) bool { return b != 0 }) {
		covers = above(window)
		if call(bitBlt, canvas, 0, 0, uintptr(area.Dx()), uintptr(area.Dy()), source, 0, 0, copySource) == 0 {
			return nil
		}
		call(gdiFlush)
		covers = append(covers, above(window)...) // adds any window that has covered it meanwhile
	}
	picture := image.NewRGBA(area)
	for i := 0; i < len(pixels); i += 4 {
		*(*[4]byte)(picture.Pix[i:]) = [4]byte{pixels[i+2], pixels[i+1], pixels[i], 0xff}
	}
	for _, cover := range covers {
		draw.Draw(picture, cover, image.NewUniform(uiauto.HiddenColor), image.Point{}, draw.Src)
	}
	return picture.SubImage(bounds(window)).(*image.RGBA)
}

func above(window uintptr) (covers []image.Rectangle) {
	for _, other := range stack() {
		if other == window {
			break
		} else if !hidden(other) {
			covers = append(covers, bounds(other))
		}
	}
	return covers
}
