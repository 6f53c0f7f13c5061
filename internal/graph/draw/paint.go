package draw

import (
	"bytes"
	"image"
	"image/color"
	imagedraw "image/draw"
	"image/png"
	"io"
	"math"

	"flightdeck/internal/graph/palette"
)

const (
	// pngScale makes an export sharp on a dense screen, and pngPixels limits the memory that the export takes.
	pngScale  = 2
	pngPixels = 64 << 20
)

// Painter turns drawings into pixels.
type Painter struct {
	Font  *Font
	Light bool // use the light theme's colours
}

func (p Painter) color(tone Tone) color.NRGBA {
	c, _ := palette.Color(string(tone), p.Light)
	return c
}

// Paint returns the pixels of an area of d, enlarged by scale. The area is given in pixels, with the origin of d at 0,
// 0. The bounds of the image also start at 0, 0. The image is nil if no part of d lies in the area.
func (p Painter) Paint(d *Drawing, scale float64, area image.Rectangle) *image.RGBA {
	s := sheet{Painter: p, scale: scale, area: area}
	s.view = Rect{Pt(float64(area.Min.X), float64(area.Min.Y)).Scale(1 / scale),
		Pt(float64(area.Max.X), float64(area.Max.Y)).Scale(1 / scale)}
	s.view = s.view.Grow(8 + 2/scale) // strokes and arrowheads reach beyond their points
	for _, frame := range d.Frames {
		s.shape(frame)
	}
	for _, wire := range d.Wires {
		s.wire(wire)
	}
	for _, shape := range d.Shapes {
		s.shape(shape)
	}
	for _, text := range d.Texts {
		s.text(text)
	}
	return s.image
}

// Trim cuts the empty canvas from around a painted image. It returns the rest, with bounds that start at 0, 0, and the
// place where the rest was. The image is nil if nothing is left.
func (p Painter) Trim(picture *image.RGBA) (*image.RGBA, image.Point) {
	if picture == nil {
		return nil, image.Point{}
	}
	var used image.Rectangle
	bare, width := p.blank(image.Rect(0, 0, picture.Rect.Dx(), 1)).Pix, picture.Rect.Dx()
	for y := range picture.Rect.Dy() {
		row, left, right := picture.Pix[y*picture.Stride:][:4*width], 0, width
		if bytes.Equal(row, bare) {
			continue
		}
		for bytes.HasPrefix(row[4*left:], bare[:4]) {
			left++
		}
		for bytes.HasSuffix(row[:4*right], bare[:4]) {
			right--
		}
		used = used.Union(image.Rect(left, y, right, y+1))
	}
	switch {
	case used.Empty():
		return nil, image.Point{}
	case used == picture.Rect:
		return picture, image.Point{}
	}
	trimmed := image.NewRGBA(used.Sub(used.Min))
	imagedraw.Draw(trimmed, trimmed.Rect, picture, used.Min, imagedraw.Src)
	return trimmed, used.Min
}

// PNG writes all of d as an image.
func (p Painter) PNG(w io.Writer, d *Drawing) error {
	scale := min(pngScale, math.Sqrt(pngPixels/(d.Bounds.W()*d.Bounds.H()+1)))
	area := pixels(Rect{d.Bounds.Min.Scale(scale), d.Bounds.Max.Scale(scale)}.Grow(1))
	picture := p.Paint(d, scale, area)
	if picture == nil {
		picture = p.blank(area)
	}
	return png.Encode(w, picture)
}

func (p Painter) blank(area image.Rectangle) *image.RGBA {
	picture, c := image.NewRGBA(area.Sub(area.Min)), p.color(Canvas)
	for filled := copy(picture.Pix, []byte{c.R, c.G, c.B, 0xff}); filled < len(picture.Pix); {
		filled += copy(picture.Pix[filled:], picture.Pix[:filled])
	}
	return picture
}

func pixels(r Rect) image.Rectangle {
	return image.Rect(int(math.Floor(r.Min.X)), int(math.Floor(r.Min.Y)), int(math.Ceil(r.Max.X)), int(math.Ceil(r.Max.Y)))
}
