package draw

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"flightdeck/internal/palette"
)

const (
	// smallestText is the size in pixels below which letters are only a smudge.
	smallestText = 4.5
	dashLength   = 4
	// pngScale makes an export sharp on a dense screen; pngPixels bounds its memory.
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

// Paint gives the pixels of an area of d, enlarged by scale. The area is in
// pixels, with d's origin at 0, 0; the image's own bounds start at 0, 0. It is
// nil if nothing of d lies there.
func (p Painter) Paint(d *Drawing, scale float64, area image.Rectangle) *image.RGBA {
	s := sheet{Painter: p, scale: scale, area: area}
	s.view = Rect{Pt(float64(area.Min.X), float64(area.Min.Y)).Scale(1 / scale), Pt(float64(area.Max.X), float64(area.Max.Y)).Scale(1 / scale)}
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

// sheet is one image being painted. Each pixel is covered according to its
// distance from an outline, which smooths edges and needs no clipping.
type sheet struct {
	Painter
	scale float64
	area  image.Rectangle
	view  Rect // the area, in the drawing's units
	image *image.RGBA
}

func (s *sheet) blend(x, y int, c color.NRGBA, cover float64) {
	if cover <= 0 {
		return
	}
	if s.image == nil {
		s.image = s.blank(s.area)
	}
	at := (y-s.area.Min.Y)*s.image.Stride + (x-s.area.Min.X)*4
	pixel := s.image.Pix[at : at+3 : at+3]
	if cover >= 1 {
		pixel[0], pixel[1], pixel[2] = c.R, c.G, c.B
		return
	}
	for i, channel := range [3]uint8{c.R, c.G, c.B} {
		pixel[i] = uint8(float64(pixel[i]) + (float64(channel)-float64(pixel[i]))*cover + 0.5)
	}
}

// each visits the pixels of r that are on the sheet, with the point at the middle of each.
func (s *sheet) each(r Rect, visit func(x, y int, at Point)) {
	area := pixels(r).Intersect(s.area)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			visit(x, y, Pt(float64(x)+0.5, float64(y)+0.5))
		}
	}
}

// snap moves a point to the middle of its pixel, so that thin lines are sharp.
func (s *sheet) snap(p Point) Point {
	return Pt(math.Floor(p.X*s.scale+0.01)+0.5, math.Floor(p.Y*s.scale+0.01)+0.5)
}

func (s *sheet) shape(shape Shape) {
	if !shape.Overlaps(s.view) {
		return
	}
	box := Rect{s.snap(shape.Min), s.snap(shape.Max)}
	centre, half := box.Centre(), Pt(box.W()/2, box.H()/2)
	radius, reach := min(shape.Radius*s.scale, half.X, half.Y), max(shape.Width*s.scale, 0.8)/2+0.5
	fill, stroke := s.color(shape.Fill), s.color(shape.Stroke)
	s.each(box.Grow(reach), func(x, y int, at Point) {
		dx, dy := math.Abs(at.X-centre.X)-half.X+radius, math.Abs(at.Y-centre.Y)-half.Y+radius
		outside := max(dx, dy) - radius
		if shape.Diamond {
			outside = (dx + dy + half.X - 2*radius) / math.Sqrt2
		} else if dx > 0 && dy > 0 {
			outside = math.Sqrt(dx*dx+dy*dy) - radius
		}
		if shape.Fill != "" {
			s.blend(x, y, fill, min(0.5-outside, 1)*(1-shape.Wash))
		}
		if shape.Stroke != "" {
			s.blend(x, y, stroke, reach-math.Abs(outside))
		}
	})
}

func (s *sheet) wire(wire Wire) {
	if !Around(wire.Points...).Grow(1).Overlaps(s.view) {
		return
	}
	line, ink := wire.Points, s.color(wire.Tone)
	if wire.Arrow {
		var corners [3]Point
		corners, line = wire.head()
		s.triangle(corners, ink)
	}
	// Snapping each point of a curve would make it wobble, so a wire with a curve moves as one.
	shift, square := s.snap(line[0]).Sub(line[0].Scale(s.scale)), true
	for i := 1; i < len(line); i++ {
		square = square && (math.Abs(line[i].X-line[i-1].X) < 1e-6 || math.Abs(line[i].Y-line[i-1].Y) < 1e-6)
	}
	for i := 1; i < len(line); i++ {
		a, b := line[i-1].Scale(s.scale).Add(shift), line[i].Scale(s.scale).Add(shift)
		if square {
			a, b = s.snap(line[i-1]), s.snap(line[i])
		}
		s.segment(a, b, wire, ink)
	}
}

func (s *sheet) segment(a, b Point, wire Wire, ink color.NRGBA) {
	width := wire.Width * s.scale
	// A line thinner than a pixel is drawn fainter instead.
	reach, strength := max(width, 1)/2+0.5, min(max(width, 0.35), 1)
	s.each(Around(a, b).Grow(reach), func(x, y int, at Point) {
		if !wire.Dashed || int(at.Distance(a)/max(dashLength*s.scale, 2))%2 == 0 {
			s.blend(x, y, ink, min(reach-at.toSegment(a, b), 1)*strength)
		}
	})
}

func (s *sheet) triangle(corners [3]Point, ink color.NRGBA) {
	shift := s.snap(corners[0]).Sub(corners[0].Scale(s.scale))
	for i := range corners {
		corners[i] = corners[i].Scale(s.scale).Add(shift)
	}
	s.each(Around(corners[:]...).Grow(1), func(x, y int, at Point) {
		outside := math.Inf(-1)
		for i, a := range corners {
			b := corners[(i+1)%len(corners)]
			outside = max(outside, ((b.X-a.X)*(at.Y-a.Y)-(b.Y-a.Y)*(at.X-a.X))/(a.Distance(b)+1e-9))
		}
		s.blend(x, y, ink, 0.5-outside)
	})
}

func (s *sheet) text(text Text) {
	size, ink := text.Size*s.scale, s.color(text.Tone)
	if !text.Overlaps(s.view) {
		return
	}
	if size < smallestText {
		s.shape(Shape{Rect: Centred(text.Centre(), text.W(), text.Size/3), Fill: text.Tone, Wash: 0.55})
		return
	}
	origin := Pt(text.Min.X, text.Centre().Y+baseline*text.Size).Scale(s.scale)
	s.Font.letters(text.Text, text.Bold, size, origin, func(mask *image.Alpha, at image.Point) {
		area := mask.Rect.Add(at).Intersect(s.area)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				s.blend(x, y, ink, float64(mask.AlphaAt(x-at.X, y-at.Y).A)/0xff)
			}
		}
	})
}
