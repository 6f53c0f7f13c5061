package draw

import (
	"io"
	"log"
	"path/filepath"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"flightdeck/internal/store"
)

// systemFonts finds the letters that the maps' own font lacks, such as those of a method with a Japanese name. The
// machine's fonts are not read until one is needed. They are read with the editor's font library, because sfnt refuses
// some common fonts.
type systemFonts struct{ all *fontscan.FontMap }

func (s *systemFonts) glyph(char rune) (glyph, bool) {
	if s.all == nil {
		s.all = fontscan.NewFontMap(log.New(io.Discard, "", 0))
		// A machine without fonts is not an error. The letter then shows as a box.
		_ = s.all.UseSystemFonts(filepath.Join(store.CacheDir(), "fonts"))
		s.all.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
	}
	return glyphIn(s.all.ResolveFace(char), char)
}

func glyphIn(face *font.Face, char rune) (glyph, bool) {
	if face == nil {
		return glyph{}, false
	}
	id, found := face.NominalGlyph(char)
	shape, drawable := face.GlyphData(id).(font.GlyphOutline) // an emoji may be a picture
	units := float32(face.Upem())
	outline := func(size fixed.Int26_6) sfnt.Segments {
		segments, scale := make(sfnt.Segments, len(shape.Segments)), float32(size)/units
		for i, segment := range shape.Segments {
			// Both libraries number their operations as move, line, quadratic, cubic.
			segments[i].Op = sfnt.SegmentOp(segment.Op)
			for j, p := range segment.Args {
				segments[i].Args[j] = fixed.Point26_6{X: fixed.Int26_6(p.X * scale), Y: fixed.Int26_6(-p.Y * scale)}
			}
		}
		return segments
	}
	return glyph{outline, float64(face.HorizontalAdvance(id) / units)}, found && drawable
}
