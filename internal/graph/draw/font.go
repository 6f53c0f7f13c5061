package draw

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

const (
	// lineHeight is the height of a line of text, as a multiple of its size.
	lineHeight = 1.3
	// baseline is how far the letters stand below the middle of their line, as a multiple of their size.
	baseline = 0.36
	// measuringSize is the font size at which letters are measured. It is so large that rounding does not affect a
	// width.
	measuringSize = 1024
	// subpixels is the number of positions within a pixel at which a letter can start.
	subpixels = 3
	// masksKept limits the cache of painted letters, which grows with each zoom level.
	masksKept = 8192
)

// Style is the size and weight of text.
type Style struct {
	Size float64
	Bold bool
}

// Height returns the height of one line.
func (s Style) Height() float64 { return math.Ceil(s.Size * lineHeight) }

// Font measures and paints text. It is safe for concurrent use.
type Font struct {
	regular, bold *sfnt.Font

	mu     sync.Mutex
	buffer sfnt.Buffer
	glyphs map[letter]glyph
	masks  map[maskKey]*image.Alpha
	others systemFonts
}

type letter struct {
	char rune
	bold bool
}

type glyph struct {
	outline func(size fixed.Int26_6) sfnt.Segments
	advance float64 // at size 1
}

type maskKey struct {
	letter
	size  fixed.Int26_6
	phase int
}

// NewFont makes a Font from two TrueType files.
func NewFont(regular, bold []byte) (*Font, error) {
	f := &Font{glyphs: map[letter]glyph{}, masks: map[maskKey]*image.Alpha{}}
	var err error
	f.regular, err = sfnt.Parse(regular)
	if err == nil {
		f.bold, err = sfnt.Parse(bold)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the maps' font: %w", err)
	}
	return f, nil
}

// PlainFont is the font of exports that are made without a window.
func PlainFont() *Font {
	f, err := NewFont(goregular.TTF, gobold.TTF)
	if err != nil {
		panic(err) // both fonts are compiled into the program, so this cannot happen
	}
	return f
}

// Width is how wide a line of text is.
func (f *Font) Width(text string, style Style) float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	var width float64
	for _, char := range text {
		width += f.glyph(letter{char, style.Bold}).advance
	}
	return width * style.Size
}

// Wrap breaks text into lines that are no wider than width. It prefers to break after punctuation or a space, and then
// before a capital letter. Failing that, it breaks anywhere.
func (f *Font) Wrap(text string, style Style, width float64) []string {
	var lines []string
	rest := []rune(strings.Join(strings.Fields(text), " "))
	for f.Width(string(rest), style) > width && len(rest) > 1 {
		fits, natural, hump := 1, 0, 0
		for used := f.Width(string(rest[0]), style); fits < len(rest); fits++ {
			used += f.Width(string(rest[fits]), style)
			if used > width {
				break
			}
			if strings.ContainsRune(" .,(</", rest[fits]) || rest[fits] == '_' && unicode.IsLetter(rest[fits-1]) {
				natural = fits + 1
			} else if unicode.IsUpper(rest[fits]) {
				hump = fits
			}
		}
		fits = cmp.Or(natural, hump, fits)
		lines, rest = append(lines, strings.TrimSpace(string(rest[:fits]))), []rune(strings.TrimSpace(string(rest[fits:])))
	}
	return append(lines, string(rest))
}

func (f *Font) glyph(l letter) glyph {
	g, known := f.glyphs[l]
	if known {
		return g
	}
	face := f.regular
	if l.bold {
		face = f.bold
	}
	// If the lookup fails, the index is 0, which is the font's sign for a missing letter.
	index, _ := face.GlyphIndex(&f.buffer, l.char)
	if index == 0 {
		g, known = f.others.glyph(l.char)
	}
	if !known {
		advance, _ := face.GlyphAdvance(&f.buffer, index, fixed.I(measuringSize), font.HintingNone)
		g.advance = float64(advance) / float64(fixed.I(measuringSize))
		g.outline = func(size fixed.Int26_6) sfnt.Segments {
			outline, _ := face.LoadGlyph(&f.buffer, index, size, nil) // a glyph that has no outline stays blank
			return outline
		}
	}
	f.glyphs[l] = g
	return g
}

// letters calls put for each letter of a line, with the letter's mask and the pixel of its origin.
func (f *Font) letters(text string, bold bool, size float64, origin Point, put func(*image.Alpha, image.Point)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.masks) > masksKept {
		clear(f.masks)
	}
	for _, char := range text {
		whole := math.Floor(origin.X)
		key := maskKey{letter{char, bold}, fixed.Int26_6(size * 64), int((origin.X - whole) * subpixels)}
		g := f.glyph(key.letter)
		if f.masks[key] == nil {
			f.masks[key] = f.rasterize(g, key)
		}
		put(f.masks[key], image.Pt(int(whole), int(math.Floor(origin.Y+0.5))))
		origin.X += g.advance * size
	}
}

func (f *Font) rasterize(g glyph, key maskKey) *image.Alpha {
	outline := g.outline(key.size)
	box := outline.Bounds()
	area := image.Rect(box.Min.X.Floor(), box.Min.Y.Floor(), box.Max.X.Ceil()+1, box.Max.Y.Ceil())
	pen := vector.NewRasterizer(area.Dx(), area.Dy())
	for _, segment := range outline {
		var x, y [3]float32
		for i, p := range segment.Args {
			x[i] = float32(p.X)/64 - float32(area.Min.X) + float32(key.phase)/subpixels
			y[i] = float32(p.Y)/64 - float32(area.Min.Y)
		}
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			pen.MoveTo(x[0], y[0])
		case sfnt.SegmentOpLineTo:
			pen.LineTo(x[0], y[0])
		case sfnt.SegmentOpQuadTo:
			pen.QuadTo(x[0], y[0], x[1], y[1])
		case sfnt.SegmentOpCubeTo:
			pen.CubeTo(x[0], y[0], x[1], y[1], x[2], y[2])
		}
	}
	mask := image.NewAlpha(pen.Bounds())
	pen.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	mask.Rect = area
	return mask
}
