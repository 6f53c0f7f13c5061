package editor

import (
	"image"
	"image/color"
	"math"

	"flightdeck/internal/text"
)

// stroke is one thing drawn in a row. A row is painted again only when its strokes differ.
type stroke struct {
	kind     strokeKind
	from, to int // pixels
	clip     int // nothing is drawn left of this
	color    color.NRGBA
	text     string
	mark     Mark
}

type strokeKind uint8

const (
	strokeFill strokeKind = iota
	strokeText
	strokeSquiggle
	strokeFrame
	strokeMark
)

// Marks that only the editor itself draws.
const (
	markFolded Mark = -1 - iota
	markUnfolded
)

// scratch holds the pixels of the row being painted. Fyne copies them to a texture at once.
var scratch []uint8

// sheet is a row's pixels, with premultiplied alpha.
type sheet struct {
	*image.RGBA
	*face
	clip int
}

func paintRow(strokes []stroke, f *face, width, height int) *image.RGBA {
	const channels = 4
	scratch = append(scratch[:0], make([]uint8, width*height*channels)...)
	s := sheet{RGBA: &image.RGBA{Pix: scratch, Stride: width * channels, Rect: image.Rect(0, 0, width, height)}, face: f}
	for _, k := range strokes {
		s.clip = k.clip
		switch k.kind {
		case strokeFill:
			s.fill(k.from, 0, k.to, f.line, k.color)
		case strokeText:
			s.text(k)
		case strokeSquiggle:
			s.squiggle(k)
		case strokeFrame:
			s.frame(k)
		case strokeMark:
			s.mark(k)
		}
	}
	return s.RGBA
}

// flatten puts a picture on a background.
func flatten(picture *image.RGBA, back color.NRGBA) {
	for p := picture.Pix; len(p) >= 4; p = p[4:] {
		through := uint32(255 - p[3])
		p[0], p[1], p[2], p[3] = p[0]+uint8(uint32(back.R)*through/255), p[1]+uint8(uint32(back.G)*through/255),
			p[2]+uint8(uint32(back.B)*through/255), 255
	}
}

// hairline is the thinnest line that suits the text's size.
func (f *face) hairline() int { return max(f.cell/8, 1) }

func (s sheet) blend(x, y int, c color.NRGBA, coverage uint8) {
	if x < s.clip || x >= s.Rect.Max.X || y < 0 || y >= s.Rect.Max.Y {
		return
	}
	alpha := uint32(c.A) * uint32(coverage) / 255
	p := s.Pix[s.PixOffset(x, y):][:4]
	for i, channel := range [4]uint8{c.R, c.G, c.B, 255} {
		p[i] = uint8((uint32(channel)*alpha + uint32(p[i])*(255-alpha)) / 255)
	}
}

func (s sheet) fill(left, top, right, bottom int, c color.NRGBA) {
	left, right, bottom = max(left, s.clip, 0), min(right, s.Rect.Max.X), min(bottom, s.Rect.Max.Y)
	var under, over [4]uint8 // a tint mostly lies on one colour, which is blended only once
	known := false
	for y := top; y < bottom; y++ {
		for x := left; x < right; x++ {
			p := (*[4]uint8)(s.Pix[y*s.Stride+4*x:])
			if known && *p == under {
				*p = over
				continue
			}
			under = *p
			s.blend(x, y, c, 255)
			over, known = *p, true
		}
	}
}

func (s sheet) frame(k stroke) {
	t := s.hairline()
	s.fill(k.from, t, k.to, 2*t, k.color)
	s.fill(k.from, s.line-2*t, k.to, s.line-t, k.color)
	s.fill(k.from, 2*t, k.from+t, s.line-2*t, k.color)
	s.fill(k.to-t, 2*t, k.to, s.line-2*t, k.color)
}

func (s sheet) text(k stroke) {
	for cluster := range text.Clusters(k.text, 1) {
		left := k.from + cluster.Cell*s.cell
		if left >= s.Rect.Max.X {
			return
		}
		if cluster.Text != " " && cluster.Text != "\t" {
			s.stamp(s.glyph(cluster.Text, cluster.Width), left, k.color)
		}
	}
}

func (s sheet) stamp(g *glyph, left int, ink color.NRGBA) {
	for y := range g.Rect.Dy() {
		row := g.Pix[y*g.Stride:][:g.Stride]
		for x := range g.Rect.Dx() {
			switch p := row[4*x:][:4]; {
			case p[3] == 0:
			case g.coloured:
				s.blend(left+x, y, color.NRGBAModel.Convert(color.RGBA{p[0], p[1], p[2], p[3]}).(color.NRGBA), 255)
			default:
				s.blend(left+x, y, ink, p[3])
			}
		}
	}
}

func (s sheet) squiggle(k stroke) {
	unit := float64(s.hairline())
	for x := max(k.from, s.clip); x < min(k.to, s.Rect.Max.X); x++ {
		wave := float64(s.line) - 2.5*unit + 1.1*unit*math.Sin(float64(x)/unit*math.Pi/3)
		for y := s.line - 5*int(unit); y < s.line; y++ {
			s.blend(x, y, k.color, coverage(math.Abs(float64(y)+0.5-wave)-0.6*unit))
		}
	}
}

// coverage is how much of a pixel a shape covers, given the distance to its edge.
func coverage(outside float64) uint8 { return uint8(255 * min(max(0.5-outside, 0), 1)) }

// outlines gives the distance from a point to each mark's edge, in units of its radius.
var outlines = map[Mark]func(x, y float64) float64{
	MarkDot:     func(x, y float64) float64 { return math.Hypot(x, y) - 1 },
	MarkRing:    func(x, y float64) float64 { return math.Abs(math.Hypot(x, y)-0.85) - 0.15 },
	MarkBarred:  func(x, y float64) float64 { return max(math.Hypot(x, y)-1, -max(math.Abs(x)-0.6, math.Abs(y)-0.2)) },
	MarkDiamond: func(x, y float64) float64 { return math.Abs(diamond(x, y)-0.14) - 0.13 }, // wide enough to show around a dot
	MarkLozenge: diamond,
	MarkArrow:   func(x, y float64) float64 { return max(-x-0.7, (x-0.9)*0.53+math.Abs(y)*0.85) },
	MarkWedge:   func(x, y float64) float64 { return max(-x-0.3, (x-0.8)*0.7+math.Abs(y+1.3)*0.7) },
	MarkPlay:    func(x, y float64) float64 { return math.Abs(max(-x-0.6, (x-0.9)*0.5+math.Abs(y)*0.87)+0.1) - 0.13 },
	MarkCheck: func(x, y float64) float64 {
		return min(bar(x, y, -0.8, 0.1, -0.25, 0.65), bar(x, y, -0.25, 0.65, 0.85, -0.6))
	},
	MarkCross: func(x, y float64) float64 { return bar(math.Abs(x), math.Abs(y), 0, 0, 0.68, 0.68) },
	MarkDash:  func(x, y float64) float64 { return bar(x, y, -0.7, 0, 0.7, 0) },
	MarkBulb: func(x, y float64) float64 {
		return min(math.Hypot(x, y+0.25)-0.68, max(math.Abs(x)-0.3, math.Abs(y-0.75)-0.22))
	},
	markFolded:   chevron,
	markUnfolded: func(x, y float64) float64 { return chevron(y, x) },
}

func diamond(x, y float64) float64 { return (math.Abs(x) + math.Abs(y) - 1.15) / math.Sqrt2 }

// bar is a thick line between two points.
func bar(x, y, fromX, fromY, toX, toY float64) float64 {
	dx, dy := toX-fromX, toY-fromY
	along := min(max(((x-fromX)*dx+(y-fromY)*dy)/(dx*dx+dy*dy), 0), 1)
	return math.Hypot(x-fromX-along*dx, y-fromY-along*dy) - 0.19
}

func chevron(x, y float64) float64 {
	return max(math.Abs(x+math.Abs(y)-0.35)/math.Sqrt2-0.12, math.Abs(y)-0.75)
}

func (s sheet) mark(k stroke) {
	radius, outline := float64(s.cell)*0.66, outlines[k.mark]
	for y := range s.line {
		for x := k.from; x < k.to; x++ {
			dx, dy := float64(x)+0.5-float64(k.from+k.to)/2, float64(y)+0.5-float64(s.line)/2
			s.blend(x, y, k.color, coverage(outline(dx/radius, dy/radius)*radius))
		}
	}
}
