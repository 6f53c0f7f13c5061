package editor

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"log"
	"math"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2/theme"
	"github.com/go-text/render"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"

	"flightdeck/assets/fonts"
)

const (
	lineSpacing = 1.55
	// maxGlyphs is more than a screen of Chinese text needs. Beyond it, the cache is emptied.
	maxGlyphs = 8000
)

// face draws characters at one size. Fyne's own text is not used, because it keeps a texture of every distinct string for
// a minute, and paging through a file would pile those up.
type face struct {
	size                 float32
	cell, line, baseline int
	glyphs               map[string]*glyph
}

// glyph is a picture of a cluster, white unless it has colours of its own.
type glyph struct {
	*image.RGBA
	coloured bool
}

var (
	monoFont  = sync.OnceValue(func() *font.Face { return parseFont(fonts.Mono()) })
	emojiFont = sync.OnceValue(func() *font.Face { return parseFont(theme.DefaultEmojiFont().Content()) })
	// systemFonts shares the font index that Fyne has made. Without an index, a character that our font lacks shows as a box.
	systemFonts = sync.OnceValue(func() *fontscan.FontMap {
		all := fontscan.NewFontMap(log.New(io.Discard, "", 0))
		_ = all.UseSystemFonts("")
		all.SetQuery(fontscan.Query{Families: []string{fontscan.Monospace}})
		return all
	})
	lastFace *face
)

func parseFont(data []byte) *font.Face {
	parsed, err := font.ParseTTF(bytes.NewReader(data))
	if err != nil {
		panic(err) // the font is part of the program
	}
	return parsed
}

func faceOf(size float32) *face {
	if lastFace == nil || lastFace.size != size {
		f := &face{size: size, line: int(math.Round(float64(size * lineSpacing))), glyphs: map[string]*glyph{}}
		sample := shape("M", monoFont(), size)
		f.cell = max(sample.Advance.Round(), 1)
		f.baseline = (f.line + sample.Glyphs[0].YBearing.Round() + 1) / 2
		lastFace = f
	}
	return lastFace
}

func shape(cluster string, in *font.Face, size float32) shaping.Output {
	runes := []rune(cluster)
	return (&shaping.HarfbuzzShaper{}).Shape(shaping.Input{
		Text: runes, RunEnd: len(runes), Face: in, Size: fixed.I(int(math.Round(float64(size)))),
		Script: language.LookupScript(runes[0]),
	})
}

func (f *face) glyph(cluster string, cells int) *glyph {
	if g := f.glyphs[cluster]; g != nil {
		return g
	}
	if len(f.glyphs) >= maxGlyphs {
		clear(f.glyphs)
	}
	g := f.rasterise(cluster, cells*f.cell)
	f.glyphs[strings.Clone(cluster)] = g
	return g
}

func (f *face) rasterise(cluster string, width int) *glyph {
	if r, _ := utf8.DecodeRuneInString(cluster); unicode.In(r, unicode.Cc, unicode.Cf) {
		cluster = "▯" // so that nothing invisible hides in the code
	}
	cluster = strings.TrimSuffix(cluster, "\ufe0f")
	in, size := fontFor(cluster, width > f.cell), float32(math.Round(float64(f.size)))
	run := shape(cluster, in, size)
	for run.Advance.Round() > width && size > 1 {
		size--
		run = shape(cluster, in, size)
	}
	g := &glyph{RGBA: image.NewRGBA(image.Rect(0, 0, width+1, f.line))}
	(&render.Renderer{FontSize: size, Color: color.White}).DrawShapedRunAt(run, g.RGBA, (width-run.Advance.Round())/2,
		f.baseline)
	for i := 0; i < len(g.Pix) && !g.coloured; i += 4 {
		g.coloured = g.Pix[i] != g.Pix[i+3] || g.Pix[i+2] != g.Pix[i+3]
	}
	return g
}

func fontFor(cluster string, wide bool) *font.Face {
	r, _ := utf8.DecodeRuneInString(cluster)
	has := func(in *font.Face) bool {
		_, found := in.NominalGlyph(r)
		return found
	}
	switch {
	case wide && has(emojiFont()):
		return emojiFont()
	case has(monoFont()):
		return monoFont()
	case has(emojiFont()):
		return emojiFont()
	}
	if found := systemFonts().ResolveFace(r); found != nil && has(found) {
		return found
	}
	return monoFont()
}
