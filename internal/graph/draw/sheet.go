package draw

import (
	"image"
	"image/color"
	imagedraw "image/draw"
	"math"
)

const (
	// smallestText is the size in pixels below which letters are only a smudge.
	smallestText = 4.5
	dashLength   = 4
)

// sheet is one image that is being painted. How much a pixel is covered depends on its distance from an outline. That
// smooths the edges, and needs no clipping.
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

func (s *sheet) fill(area image.Rectangle, c color.NRGBA) {
	if area.Empty() {
		return
	}
	if s.image == nil {
		s.image = s.blank(s.area)
	}
	imagedraw.Draw(s.image, area.Sub(s.area.Min), image.NewUniform(c), image.Point{}, imagedraw.Src)
}

// each visits the pixels of r that are on the sheet, and passes the point at the middle of each pixel.
func (s *sheet) each(r Rect, visit func(x, y int, at Point)) { s.around(r, image.Rectangle{}, visit) }

// around is like each, but skips the pixels of a hole.
func (s *sheet) around(r Rect, hole image.Rectangle, visit func(x, y int, at Point)) {
	area := pixels(r).Intersect(s.area)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if image.Pt(x, y).In(hole) {
				x = hole.Max.X - 1
				continue
			}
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
	// The inside of an open project can fill the whole sheet, so it is painted without computing distances.
	var plain image.Rectangle
	if inset := radius + reach + 2; !shape.Diamond && shape.Wash == 0 && shape.Fill != "" && min(half.X, half.Y) > inset {
		plain = pixels(box.Grow(-inset)).Intersect(s.area)
		s.fill(plain, fill)
	}
	s.around(box.Grow(reach), plain, func(x, y int, at Point) {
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
	// Snapping each point of a curve would make the curve wobble, so a wire that has a curve is shifted as a whole.
	shift, square := s.snap(line[0]).Sub(line[0].Scale(s.scale)), true
	for i := 1; i < len(line); i++ {
		square = square && (math.Abs(line[i].X-line[i-1].X) < 1e-6 || math.Abs(line[i].Y-line[i-1].Y) < 1e-6)
	}
	gone := 0.0 // dashes run on from one segment into the next
	for i := 1; i < len(line); i++ {
		a, b := line[i-1].Scale(s.scale).Add(shift), line[i].Scale(s.scale).Add(shift)
		if square {
			a, b = s.snap(line[i-1]), s.snap(line[i])
		}
		s.segment(a, b, gone, wire, ink)
		gone += a.Distance(b)
	}
}

func (s *sheet) segment(a, b Point, gone float64, wire Wire, ink color.NRGBA) {
	width := wire.Width * s.scale
	// A line thinner than a pixel is drawn fainter instead.
	reach, strength := max(width, 1)/2+0.5, min(max(width, 0.35), 1)
	s.each(Around(a, b).Grow(reach), func(x, y int, at Point) {
		if !wire.Dashed || int((gone+at.Distance(a))/max(dashLength*s.scale, 2))%2 == 0 {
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
